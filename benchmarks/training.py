"""Small training scripts for `traced.py`. It prints a hash of its results, and what it has cost.

python benchmarks/training.py {frozen,transformer,lstm,cnn} STEPS
"""

import hashlib
import sys
import time

import numpy as np
import paddle
from paddle import nn, optimizer


class Transformer(nn.Layer):
    def __init__(self, is_frozen: bool) -> None:
        super().__init__()
        self.words, self.norm, self.out = nn.Embedding(50, 16), nn.LayerNorm(16), nn.Linear(16, 5)
        layer = nn.TransformerEncoderLayer(16, 2, 32, activation="gelu")
        self.encoder = nn.TransformerEncoder(layer, 2)
        self.norm.weight.set_value(paddle.rand([16]) + 0.5)  # as if it had been trained
        self.norm.weight.stop_gradient = is_frozen

    def forward(self, x):
        hidden = self.encoder(self.words(x) * 4.0)
        hidden = self.norm(hidden)
        return self.out(hidden[:, 0] + hidden.mean(1))


class Lstm(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.out = nn.Embedding(50, 16, padding_idx=0), nn.Linear(24, 5)
        self.lstm, self.dropout = nn.LSTM(16, 12, 2, direction="bidirect"), nn.Dropout(0.2)

    def forward(self, x):
        return self.out(self.dropout(self.lstm(self.words(x))[0][:, -1]))


def cnn() -> nn.Layer:
    return nn.Sequential(
        *(nn.Conv2D(3, 8, 3, padding=1), nn.BatchNorm2D(8), nn.ReLU(), nn.MaxPool2D(2)),
        *(nn.Conv2D(8, 8, 3, groups=8), nn.BatchNorm2D(8), nn.Hardswish()),
        *(nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Dropout(0.1), nn.Linear(8, 5)),
    )


kind, steps = sys.argv[1], int(sys.argv[2])
paddle.seed(1)
np.random.seed(1)
model = {"cnn": cnn, "lstm": Lstm}.get(kind, lambda: Transformer(kind == "frozen"))()
method, clip = {
    "cnn": (optimizer.Momentum, nn.ClipGradByValue),
    "lstm": (optimizer.Adam, nn.ClipGradByNorm),
}.get(kind, (optimizer.AdamW, nn.ClipGradByGlobalNorm))
rate = optimizer.lr.CosineAnnealingDecay(0.01, steps)
update = method(rate, parameters=model.parameters(), weight_decay=1e-4, grad_clip=clip(1.0))
start = time.process_time()
for _ in range(steps):
    x = paddle.randn([4, 3, 12, 12]) if kind == "cnn" else paddle.randint(0, 50, [4, 7])
    labels = paddle.to_tensor(np.random.randint(0, 5, 4))
    nn.functional.cross_entropy(model(x), labels).backward()
    update.step()
    update.clear_grad()
    rate.step()
seconds = time.process_time() - start
model.eval()
with paddle.no_grad():
    results = [model(x), paddle.rand([3]), *model.parameters()]
print("hash", hashlib.sha256(b"".join(each.numpy().tobytes() for each in results)).hexdigest())
with open("/proc/self/status") as status:  # `ru_maxrss` would start at the parent's
    peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
print(f"The script: {seconds:.1f} s of CPU time in its loop, and at most {peak / 1024:.0f} MB")
