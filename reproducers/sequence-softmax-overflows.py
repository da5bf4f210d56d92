# It does not subtract the maximum, so the exponentials overflow or vanish. Beside an infinity, it
# gives 0 in place of NaN.
# sequence_softmax, output check, eager path, float64, cpu: wrong Out.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequences.py::TestSequenceSoftmax::test[witness-sequence-softmax-overflows]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-0.05, 1000.0, 0.8, -1000.0, 0.5, -0.5, 1000.0, -2.0, 0.9, 0.9]).reshape([10, 1]))
x.get_tensor().set_recursive_sequence_lengths([[4, 1, 2, 3]])
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("sequence_softmax", {"X": [x]}, results, {})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
expected = np.array([0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.026775, 0.486613, 0.486613]).reshape([10, 1])
np.testing.assert_allclose(out.numpy(), expected, rtol=9.7e-06, atol=3.7e-12)
