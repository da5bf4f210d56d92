// from_polar(radius, angle, offset) = radius * (cos, sin)(angle + offset), with its gradient.

#include <cmath>
#include <vector>

#include "paddle/phi/api/all.h"

using paddle::Tensor;
using Shape = std::vector<int64_t>;

std::vector<Tensor> Forward(const Tensor& radius, const Tensor& angle, float offset) {
  PD_CHECK(radius.shape() == angle.shape(), "radius and angle must have one shape");
  Tensor x = paddle::empty_like(radius), y = paddle::empty_like(radius);
  PD_DISPATCH_FLOATING_TYPES(radius.type(), "from_polar", ([&] {
    for (int64_t i = 0; i < radius.numel(); ++i) {
      data_t turned = angle.data<data_t>()[i] + offset;
      x.data<data_t>()[i] = radius.data<data_t>()[i] * std::cos(turned);
      y.data<data_t>()[i] = radius.data<data_t>()[i] * std::sin(turned);
    }
  }));
  return {x, y};
}

std::vector<Tensor> Backward(const Tensor& radius, const Tensor& angle, const Tensor& dx,
                             const Tensor& dy, float offset) {
  Tensor dradius = paddle::empty_like(radius), dangle = paddle::empty_like(angle);
  PD_DISPATCH_FLOATING_TYPES(radius.type(), "from_polar_grad", ([&] {
    for (int64_t i = 0; i < radius.numel(); ++i) {
      data_t turned = angle.data<data_t>()[i] + offset;
      data_t cos = std::cos(turned), sin = std::sin(turned);
      // For a 0-D output that nothing uses, Paddle passes no tensor instead of a zero.
      data_t along_x = dx.initialized() ? dx.data<data_t>()[i] : 0;
      data_t along_y = dy.initialized() ? dy.data<data_t>()[i] : 0;
      dradius.data<data_t>()[i] = along_x * cos + along_y * sin;
      dangle.data<data_t>()[i] = radius.data<data_t>()[i] * (along_y * cos - along_x * sin);
    }
  }));
  return {dradius, dangle};
}

std::vector<Shape> InferShape(const Shape& radius, const Shape& angle) { return {radius, radius}; }

std::vector<paddle::DataType> InferDtype(const paddle::DataType& radius,
                                         const paddle::DataType& angle) {
  return {radius, radius};
}

PD_BUILD_OP(from_polar)
    .Inputs({"Radius", "Angle"})
    .Outputs({"X", "Y"})
    .Attrs({"offset: float"})
    .SetKernelFn(PD_KERNEL(Forward))
    .SetInferShapeFn(PD_INFER_SHAPE(InferShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(InferDtype));

PD_BUILD_GRAD_OP(from_polar)
    .Inputs({"Radius", "Angle", paddle::Grad("X"), paddle::Grad("Y")})
    .Outputs({paddle::Grad("Radius"), paddle::Grad("Angle")})
    .Attrs({"offset: float"})
    .SetKernelFn(PD_KERNEL(Backward));
