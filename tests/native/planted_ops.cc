// Custom operators for the tests: one with a wrong gradient, one with none, and unusual inputs.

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
