// Custom operators for the tests, right and wrong ones. Those that loop take only float64.

#include <cmath>
#include <vector>

#include "paddle/phi/api/all.h"

using paddle::Tensor;
using Shape = std::vector<int64_t>;

std::vector<Tensor> Double(const Tensor& x) { return {x + x}; }

// Right for the cotangent of a mean, whose elements are all alike.
std::vector<Tensor> DoubleGradFromFirstElement(const Tensor& cotangent) {
  return {paddle::full(cotangent.shape(), 2 * cotangent.data<double>()[0], cotangent.type())};
}

PD_BUILD_OP(careless_double).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Double));
PD_BUILD_GRAD_OP(careless_double)
    .Inputs({paddle::Grad("Out")})
    .Outputs({paddle::Grad("X")})
    .SetKernelFn(PD_KERNEL(DoubleGradFromFirstElement));

PD_BUILD_OP(forward_double).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Double));

std::vector<Tensor> Total(const std::vector<Tensor>& terms, const paddle::optional<Tensor>& bias) {
  Tensor total = terms[0] + terms[1];
  return {bias ? total + *bias : total};
}

std::vector<Shape> TotalShape(const std::vector<Shape>& terms, const paddle::optional<Shape>&) {
  return {terms[0]};
}

std::vector<paddle::DataType> TotalDtype(const std::vector<paddle::DataType>& terms,
                                         const paddle::optional<paddle::DataType>&) {
  return {terms[0]};
}

PD_BUILD_OP(total_of_two)
    .Inputs({paddle::Vec("Terms"), paddle::Optional("Bias")})
    .Outputs({"Out"})
    .SetKernelFn(PD_KERNEL(Total))
    .SetInferShapeFn(PD_INFER_SHAPE(TotalShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(TotalDtype));

// Double gradients. Only a `factor` of 2 is right.

using paddle::Grad;

std::vector<Tensor> Square(const Tensor& x) { return {x * x}; }

std::vector<Tensor> SquareGrad(const Tensor& x, const Tensor& dout) { return {(x + x) * dout}; }

template <int factor>
std::vector<Tensor> SquareDoubleGrad(const Tensor& x, const Tensor& dout, const Tensor& ddx) {
  return {dout * ddx * factor, (x + x) * ddx};
}

std::vector<Shape> TwoOfThreeShapes(const Shape& first, const Shape& second, const Shape&) {
  return {first, second};
}

#define SQUARE(name, factor)                                                            \
  PD_BUILD_OP(name).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Square));      \
  PD_BUILD_GRAD_OP(name)                                                                \
      .Inputs({"X", Grad("Out")})                                                       \
      .Outputs({Grad("X")})                                                             \
      .SetKernelFn(PD_KERNEL(SquareGrad));                                              \
  PD_BUILD_DOUBLE_GRAD_OP(name)                                                         \
      .Inputs({"X", Grad("Out"), Grad(Grad("X"))})                                      \
      .Outputs({paddle::New(Grad("X")), Grad(Grad("Out"))})                             \
      .SetKernelFn(PD_KERNEL(SquareDoubleGrad<factor>))                                 \
      .SetInferShapeFn(PD_INFER_SHAPE(TwoOfThreeShapes))

SQUARE(right_square, 2);
SQUARE(wrong_square, 3);

// In place, with a gradient that works in place too. Only a `factor` of 1 is right.

void Exp(Tensor& x) {
  for (int64_t i = 0; i < x.numel(); ++i) x.data<double>()[i] = std::exp(x.data<double>()[i]);
}

template <int factor>
void ExpGrad(const Tensor& x, const Tensor& out, Tensor& dout) {
  const double* slopes = out.data<double>();
  for (int64_t i = 0; i < out.numel(); ++i) dout.data<double>()[i] *= factor * slopes[i];
}

#define EXP_IN_PLACE(name, factor)                 \
  PD_BUILD_OP(name)                                \
      .Inputs({"X"})                               \
      .Outputs({"Out"})                            \
      .SetInplaceMap({{"X", "Out"}})               \
      .SetKernelFn(PD_KERNEL(Exp));                \
  PD_BUILD_GRAD_OP(name)                           \
      .Inputs({"X", "Out", Grad("Out")})           \
      .Outputs({Grad("X")})                        \
      .SetInplaceMap({{Grad("Out"), Grad("X")}})   \
      .SetKernelFn(PD_KERNEL(ExpGrad<factor>))

EXP_IN_PLACE(right_exp, 1);
EXP_IN_PLACE(wrong_exp, 2);

// In place, with a double gradient.

std::vector<Tensor> ExpGradApart(const Tensor& out, const Tensor& dout) { return {out * dout}; }

std::vector<Tensor> ExpDoubleGrad(const Tensor& out, const Tensor& dout, const Tensor& ddx) {
  return {dout * ddx, out * ddx};
}

std::vector<Shape> FirstOfTwoShapes(const Shape& first, const Shape&) { return {first}; }

PD_BUILD_OP(smooth_exp)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetInplaceMap({{"X", "Out"}})
    .SetKernelFn(PD_KERNEL(Exp));
PD_BUILD_GRAD_OP(smooth_exp)
    .Inputs({"Out", Grad("Out")})
    .Outputs({Grad("X")})
    .SetKernelFn(PD_KERNEL(ExpGradApart))
    .SetInferShapeFn(PD_INFER_SHAPE(FirstOfTwoShapes));
PD_BUILD_DOUBLE_GRAD_OP(smooth_exp)
    .Inputs({"Out", Grad("Out"), Grad(Grad("X"))})
    .Outputs({paddle::New(Grad("Out")), Grad(Grad("Out"))})
    .SetKernelFn(PD_KERNEL(ExpDoubleGrad))
    .SetInferShapeFn(PD_INFER_SHAPE(TwoOfThreeShapes));

// In place, with a second input that must stay as it is.

void AddTo(Tensor& total, const Tensor& step) {
  for (int64_t i = 0; i < step.numel(); ++i) total.data<double>()[i] += step.data<double>()[i];
}

std::vector<Tensor> AddToGrad(const Tensor& total, const Tensor& step, Tensor& dout) {
  return {dout * 1};
}

PD_BUILD_OP(add_to)
    .Inputs({"Total", "Step"})
    .Outputs({"Out"})
    .SetInplaceMap({{"Total", "Out"}})
    .SetKernelFn(PD_KERNEL(AddTo));
PD_BUILD_GRAD_OP(add_to)
    .Inputs({"Total", "Step", Grad("Out")})
    .Outputs({Grad("Total"), Grad("Step")})
    .SetInplaceMap({{Grad("Out"), Grad("Total")}})
    .SetKernelFn(PD_KERNEL(AddToGrad));

void AddToAndScribble(Tensor& total, const Tensor& step) {
  AddTo(total, step);
  const_cast<double*>(step.data<double>())[0] = 7;
}

// By its name, the output looks like the twin of `Step`. The map says otherwise.
PD_BUILD_OP(scribbling_add_to)
    .Inputs({"Total", "Step"})
    .Outputs({"StepOut"})
    .SetInplaceMap({{"Total", "StepOut"}})
    .SetKernelFn(PD_KERNEL(AddToAndScribble));

std::vector<Tensor> AddToEach(const Tensor& step, paddle::optional<std::vector<Tensor>>& totals) {
  for (size_t i = 0; totals && i < totals->size(); ++i) AddTo(totals->at(i), step);
  return {step + step};
}

std::vector<Shape> StepShape(const Shape& step, const paddle::optional<std::vector<Shape>>&) {
  return {step};
}

std::vector<paddle::DataType> StepDtype(const paddle::DataType& step,
                                        const paddle::optional<std::vector<paddle::DataType>>&) {
  return {step};
}

PD_BUILD_OP(add_to_each)
    .Inputs({"Step", paddle::Optional(paddle::Vec("Totals"))})
    .Outputs({paddle::Optional(paddle::Vec("Sums")), "Twice"})
    .SetInplaceMap(
        {{paddle::Optional(paddle::Vec("Totals")), paddle::Optional(paddle::Vec("Sums"))}})
    .SetKernelFn(PD_KERNEL(AddToEach))
    .SetInferShapeFn(PD_INFER_SHAPE(StepShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(StepDtype));
