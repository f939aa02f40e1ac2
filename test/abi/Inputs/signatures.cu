// A kernel and a function for each type.
#include "types.h"

#define DEFINE(name, T)                                                        \
  extern "C" __attribute__((used)) __device__ T function_##name(T x) {         \
    return x;                                                                  \
  }                                                                            \
  extern "C" __global__ void kernel_##name(uint8_t, T x, T *out) { *out = x; }
EACH_TYPE(DEFINE);
