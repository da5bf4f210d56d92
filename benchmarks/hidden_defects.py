"""A script for `optest trace`, in which each line meets the listed defect that its comment names.

optest trace --no-scripts benchmarks/hidden_defects.py
"""

from contextlib import suppress

import paddle
from paddle import nn, randn, to_tensor
from paddle.nn import functional as F


def t(*shape):
    tensor = randn(shape)
    tensor.stop_gradient = False
    return tensor


paddle.seed(0)
# conv-same-padding-ignores-dilation
nn.Conv2D(2, 3, 3, padding="SAME", dilation=2)(t(1, 2, 7, 7))
# smoothed-cross-entropy-mean
nn.CrossEntropyLoss(ignore_index=7, label_smoothing=0.1)(t(4, 8), to_tensor([1, 7, 2, 3]))
(linear := nn.Linear(3, 2))(t(2, 3)).backward()
# momentum-ignores-rescale-grad
paddle.optimizer.Momentum(0.1, parameters=linear.parameters(), rescale_grad=0.5).step()
# gather-gradient-with-0-d-index
paddle.gather(t(2, 3, 4), to_tensor(1), axis=1).backward()
# prod-gradient-at-zero
F.relu(t(3, 4)).prod(1).backward()
# log-softmax-clipped-at-64
F.log_softmax(t(3, 4) * 100)
# gumbel-softmax-gradient-lacks-temperature
F.gumbel_softmax(t(3, 4), temperature=0.5).backward()
# rnn-reverse-gradient-with-lengths
nn.GRU(4, 3, direction="bidirect")(t(2, 5, 4), t(2, 2, 3), to_tensor([5, 2]))[0].backward()
# local-response-norm-takes-the-mean
nn.LocalResponseNorm(3, alpha=0.5)(t(1, 4, 3, 3))
# area-interpolation-ignores-data-format
F.interpolate(t(1, 4, 4, 2), size=[2, 2], mode="area", data_format="NHWC")
# avg-pool-uneven-padding-divisor
nn.AvgPool2D(2, 1, padding="SAME", exclusive=False)(t(1, 1, 3, 3))
# new-axis-before-array-in-key
t(2, 3)[None, to_tensor([0])]
with suppress(ValueError):
    # instance-norm-refuses-frozen-input
    nn.InstanceNorm2D(2)(randn([1, 2, 3, 3])).backward()
# nll-loss-ignored-label-corrupts-memory
F.nll_loss(t(3, 4), to_tensor([0, -100, 1]))
if paddle.__version__ >= "3":
    # group-norm-gradient-without-weight
    nn.GroupNorm(2, 4, weight_attr=False, bias_attr=False)(t(2, 4, 3, 3)).backward()
    # subscript-of-view-takes-wrong-axis
    t(3, 4).transpose([1, 0])[:, to_tensor([0, 2])]
    # masked-fill-value-gradient
    paddle.masked_fill(t(3, 4), randn([3, 4]) > 0, t()).backward()
else:
    # bce-pos-weight
    nn.BCEWithLogitsLoss(pos_weight=paddle.full([3], 3.0))(t(4, 3), paddle.rand([4, 3]))
    # max-pool-mask-ignores-ceil-mode
    nn.MaxPool2D(2, ceil_mode=True, return_mask=True)(t(1, 1, 5, 5))
    # cosine-similarity-norm-before-broadcast
    F.cosine_similarity(t(2, 3), t(2, 1))
    # flatten-in-place-before-last-axis
    randn([2, 3, 4]).flatten_(0, 1)
    # index-fill-in-place-ignores-axis
    randn([3, 3]).index_fill_(to_tensor([0]), 1, -1.0)
