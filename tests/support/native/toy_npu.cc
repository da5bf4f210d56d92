// A custom device with host memory, and float32 only.
// tanh is right, sigmoid is wrong in the backward, exp has no backward, log kills the device, and
// the rest is missing. TOY_NPU_BREAKS may name: feed, fetch, copy, fill, fork, thread.

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

#include "paddle/phi/backends/device_ext.h"
#include "paddle/phi/capi/all.h"

namespace {

using phi::Context;
using phi::DenseTensor;

const pid_t kFirstProcess = getpid();
bool is_dead = false;

bool Breaks(const char* what) {
  const char* names = std::getenv("TOY_NPU_BREAKS");
  return names && std::strstr(names, what);
}

template <typename T, typename Function>
void Fill(const Context& context, DenseTensor* out, Function element) {
  T* data = context.template Alloc<T>(out);
  for (int64_t i = 0; i < out->numel(); ++i) data[i] = element(i);
}

template <typename T>
void Tanh(const Context& context, const DenseTensor& x, DenseTensor* out) {
  const bool is_lost = Breaks("thread") && gettid() != getpid();
  Fill<T>(context, out, [&](int64_t i) { return std::tanh(x.data<T>()[i]) + is_lost; });
}

template <typename T>
void TanhGrad(const Context& context, const DenseTensor& y, const DenseTensor& dy, DenseTensor* dx) {
  Fill<T>(context, dx, [&](int64_t i) { return dy.data<T>()[i] * (1 - std::pow(y.data<T>()[i], 2)); });
}

template <typename T>
void Sigmoid(const Context& context, const DenseTensor& x, DenseTensor* out) {
  Fill<T>(context, out, [&](int64_t i) { return 1 / (1 + std::exp(-x.data<T>()[i])); });
}

template <typename T>
void WrongSigmoidGrad(const Context& context, const DenseTensor& y, const DenseTensor& dy,
                      DenseTensor* dx) {
  Fill<T>(context, dx, [&](int64_t i) { return dy.data<T>()[i] * y.data<T>()[i]; });
}

template <typename T>
void Exp(const Context& context, const DenseTensor& x, DenseTensor* out) {
  Fill<T>(context, out, [&](int64_t i) { return std::exp(x.data<T>()[i]); });
}

template <typename T>
void DeadlyLog(const Context&, const DenseTensor&, DenseTensor*) {
  is_dead = true;
  PD_CHECK(false, "a trap");
}

template <typename T>
void Assign(const Context& context, const DenseTensor& x, DenseTensor* out) {
  Fill<T>(context, out, [&](int64_t i) { return x.data<T>()[i] + Breaks("copy"); });
}

template <typename T>
void AssignRaw(const Context& context, const paddle::optional<DenseTensor>& x, DenseTensor* out) {
  Assign<T>(context, *x, out);
}

template <typename T>
void Full(const Context& context, const phi::IntArray&, const phi::Scalar& value, phi::DataType,
          DenseTensor* out) {
  Fill<T>(context, out, [&](int64_t) { return value.to<T>() + Breaks("fill"); });
}

template <typename T>
void ToHost(const Context& context, const DenseTensor& x, int, DenseTensor* out) {
  if (Breaks("fetch")) std::abort();
  std::memcpy(context.template HostAlloc<T>(out), x.data<T>(), x.numel() * sizeof(T));
}

const auto kNothingToDo = [](auto...) { return C_SUCCESS; };

C_Status Allocate(C_Device, void** pointer, size_t size) {
  return (*pointer = std::malloc(size)) ? C_SUCCESS : C_FAILED;
}

C_Status Free(C_Device, void* pointer, size_t) { return std::free(pointer), C_SUCCESS; }

C_Status Copy(C_Device, void* to, const void* from, size_t size) {
  if (is_dead || (Breaks("fork") && getpid() != kFirstProcess)) return C_FAILED;
  return std::memcpy(to, from, Breaks("feed") ? size / 2 : size), C_SUCCESS;
}

}  // namespace

PD_BUILD_PHI_KERNEL(tanh, toy_npu, ALL_LAYOUT, Tanh, float) {}
PD_BUILD_PHI_KERNEL(tanh_grad, toy_npu, ALL_LAYOUT, TanhGrad, float) {}
PD_BUILD_PHI_KERNEL(sigmoid, toy_npu, ALL_LAYOUT, Sigmoid, float) {}
PD_BUILD_PHI_KERNEL(sigmoid_grad, toy_npu, ALL_LAYOUT, WrongSigmoidGrad, float) {}
PD_BUILD_PHI_KERNEL(exp, toy_npu, ALL_LAYOUT, Exp, float) {}
PD_BUILD_PHI_KERNEL(log, toy_npu, ALL_LAYOUT, DeadlyLog, float) {}
PD_BUILD_PHI_KERNEL(assign, toy_npu, ALL_LAYOUT, Assign, float) {}
PD_BUILD_PHI_KERNEL(assign_raw, toy_npu, ALL_LAYOUT, AssignRaw, float) {}
PD_BUILD_PHI_KERNEL(full, toy_npu, ALL_LAYOUT, Full, float) {}
PD_BUILD_PHI_KERNEL(memcpy_d2h, toy_npu, ALL_LAYOUT, ToHost, float) {}

void InitPlugin(CustomRuntimeParams* params) {
  PADDLE_CUSTOM_RUNTIME_CHECK_VERSION(params);
  params->device_type = const_cast<char*>("toy_npu");
  params->sub_device_type = const_cast<char*>("v1");
  C_DeviceInterface& device = *params->interface;
  device.set_device = device.synchronize_device = kNothingToDo;
  device.get_device = [](C_Device current) { return current->id = 0, C_SUCCESS; };
  device.create_stream = kNothingToDo;
  device.destroy_stream = device.synchronize_stream = kNothingToDo;
  device.create_event = kNothingToDo;
  device.destroy_event = device.synchronize_event = kNothingToDo;
  device.record_event = device.stream_wait_event = kNothingToDo;
  device.device_memory_allocate = device.host_memory_allocate = Allocate;
  device.device_memory_deallocate = device.host_memory_deallocate = Free;
  device.memory_copy_h2d = device.memory_copy_d2h = device.memory_copy_d2d = Copy;
  device.get_device_count = [](size_t* count) { return *count = 1, C_SUCCESS; };
  device.get_device_list = [](size_t* ids) { return ids[0] = 0, C_SUCCESS; };
  device.device_memory_stats = [](C_Device, size_t* total, size_t* free) {
    return *total = *free = 1 << 28, C_SUCCESS;
  };
  device.device_min_chunk_size = [](C_Device, size_t* size) { return *size = 64, C_SUCCESS; };
}
