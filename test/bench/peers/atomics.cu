// atomics.rs in CUDA C++, without its checks.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL(NAME, T)                                                        \
  extern "C" __global__ void NAME(const unsigned *__restrict__ Keys,           \
                                  const T *__restrict__ X, T *Bins,            \
                                  size_t Count)

#define SCATTER(NAME, T)                                                       \
  KERNEL(NAME, T) {                                                            \
    size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x;                  \
    if (I < Count)                                                             \
      atomicAdd(&Bins[Keys[I]], X[I]);                                         \
  }

SCATTER(float32, float)
SCATTER(float64, double)
SCATTER(float16, __half2)
SCATTER(bfloat16, __nv_bfloat162)

KERNEL(in_shared, float) {
  __shared__ float Own[256];
  for (unsigned Bin = threadIdx.x; Bin < 256; Bin += blockDim.x)
    Own[Bin] = 0;
  __syncthreads();
  for (size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x; I < Count;
       I += size_t(gridDim.x) * blockDim.x)
    atomicAdd(&Own[Keys[I]], X[I]);
  __syncthreads();
  for (unsigned Bin = threadIdx.x; Bin < 256; Bin += blockDim.x)
    atomicAdd(&Bins[Bin], Own[Bin]);
}
