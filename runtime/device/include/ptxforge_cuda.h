// Comes before every .cu file when there is a CUDA toolkit.

#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

#undef __USE_FAST_MATH__
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define __USE_FAST_MATH__ 1
#endif

// Cooperative groups offers clusters only to compilers that it knows.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Clang would ignore it, and the host would not see the variable.
#undef __managed__
#define __managed__                                                            \
  __attribute__((device, unavailable("ptxcc does not support __managed__")))

// nvcc has these without an #include.
#include <assert.h>
#include <new>
