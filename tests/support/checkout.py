"""The definitions in a small checkout of Paddle, written for these tests."""

NEW, OLD = "paddle/phi/ops/yaml", "paddle/phi/api/yaml"
OPS = """\
# A comment.
- op : blend
  args : (Tensor x, Tensor[] y, Tensor mask, Scalar(float) weight = 0.5f, IntArray axes = {0, -1}, str mode = "a, b", DataType dtype = DataType::FLOAT32)
  output : Tensor(out), Tensor[](parts){y.size()}, Tensor (saved)
  infer_meta :
    func : BlendInferMeta
  kernel :
    func : blend {dense -> dense}, blend_sr {selected_rows -> selected_rows}
  optional : mask
  intermediate : saved
  inplace : (x -> out)
  backward : blend_grad

- op : step_
  args : (Tensor param, float lambda)
  output : Tensor
  infer_meta : {func: StepInferMeta}
"""  # noqa: E501
BACKWARD = """\
- backward_op : blend_grad
  forward : blend (Tensor x, Tensor[] y, Tensor mask, Scalar weight, IntArray axes, str mode, DataType dtype) -> Tensor(out), Tensor[](parts), Tensor(saved)
  args : (Tensor saved, Tensor out_grad, Scalar weight, bool fast = true)
  output : Tensor(x_grad)
  kernel :
    func : blend_grad
"""  # noqa: E501
COMPAT = """\
- op : blend (blend_v2)
  backward : blend_grad (blend_v2_grad)
  inputs : {x : X, y : Y}
  outputs :
    out : Out
  attrs : {axes : dims, scale_in : Scale_in}
  extra :
    attrs : [float Scale_in = 1.0f]
  scalar :
    weight :
      support_tensor : true
"""
