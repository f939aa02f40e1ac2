// Loads the embedded fatbin through the driver API, launches its kernel, and
// checks the result.

#include "kernels.h"
#include "kernels.launch.h"
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <numeric>
#include <vector>

static void check(CUresult Result) {
  if (Result == CUDA_SUCCESS)
    return;
  const char *Name = "an unknown error";
  cuGetErrorName(Result, &Name);
  std::fprintf(stderr, "the CUDA driver reports %s\n", Name);
  std::exit(1);
}

static float *upload(const std::vector<float> &Values) {
  CUdeviceptr Buffer = 0;
  check(cuMemAlloc(&Buffer, Values.size() * sizeof(float)));
  check(cuMemcpyHtoD(Buffer, Values.data(), Values.size() * sizeof(float)));
  return reinterpret_cast<float *>(Buffer);
}

int main() {
  CUdevice Device = 0;
  CUcontext Context = nullptr;
  check(cuInit(0));
  check(cuDeviceGet(&Device, 0));
  check(cuDevicePrimaryCtxRetain(&Context, Device));
  check(cuCtxSetCurrent(Context));

  CUmodule Module = nullptr;
  CUfunction Saxpy = nullptr;
  check(cuModuleLoadData(&Module, kernels));
  check(cuModuleGetFunction(&Saxpy, Module, kernels_saxpy_name));

  int Count = 1000;
  float A = 2;
  std::vector<float> X(Count), Y(Count, 1);
  std::iota(X.begin(), X.end(), 0);
  float *DeviceX = upload(X), *DeviceY = upload(Y);
  unsigned Threads = kernels_saxpy_max_threads;
  kernels_shape Shape = {
      {(Count + Threads - 1) / Threads, 1, 1}, {Threads, 1, 1}, 0};
  check(
      kernels_saxpy_launch(Saxpy, Shape, nullptr, A, DeviceX, DeviceY, Count));
  check(cuMemcpyDtoH(Y.data(), reinterpret_cast<CUdeviceptr>(DeviceY),
                     Y.size() * sizeof(float)));

  for (int I = 0; I < Count; ++I) {
    if (Y[I] != A * X[I] + 1) {
      std::fprintf(stderr, "element %d is %g\n", I, Y[I]);
      return 1;
    }
  }
  std::printf("all %d elements are right\n", Count);
}
