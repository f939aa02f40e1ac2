// Comes before every .cu file when there is no CUDA toolkit: the keywords, the
// indices, and the commonest functions.

#pragma once
#pragma clang system_header

#define __CUDACC__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(n) __attribute__((aligned(n)))

#include <stddef.h>

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1,
                                     unsigned z = 1)
      : x(x), y(y), z(z) {}
};

#include "ptxforge/keywords.h"

__device__ const int warpSize = 32;

extern "C" {
// What `<<<...>>>` in host code calls.
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);

__device__ int printf(const char *, ...);
__device__ void *malloc(size_t) __attribute__((nothrow));
__device__ void free(void *) __attribute__((nothrow));
}

// Clang's <new> expects these of the host.
#if __has_include(<stdlib.h>)
#include <stdlib.h>
#endif

#define __PTXFORGE_DEVICE static __device__ __forceinline__

__PTXFORGE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__PTXFORGE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__PTXFORGE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
__PTXFORGE_DEVICE void __syncwarp(unsigned __mask = ~0u) {
  __nvvm_bar_warp_sync(__mask);
}

// ptxcc knows the inner functions by name, and gives them nvcc's ordering.
#define __PTXFORGE_ATOMIC(prefix, name, builtin, type, as)                     \
  __PTXFORGE_DEVICE type __##prefix##Atomic##name(type *__p, type __v) {       \
    return __nvvm_atom_##builtin((as *)__p, __v);                              \
  }                                                                            \
  __PTXFORGE_DEVICE type atomic##name(type *__p, type __v) {                   \
    return __##prefix##Atomic##name(__p, __v);                                 \
  }
__PTXFORGE_ATOMIC(i, Add, add_gen_i, int, int)
__PTXFORGE_ATOMIC(u, Add, add_gen_i, unsigned, int)
__PTXFORGE_ATOMIC(ull, Add, add_gen_ll, unsigned long long, long long)
__PTXFORGE_ATOMIC(f, Add, add_gen_f, float, float)
__PTXFORGE_ATOMIC(d, Add, add_gen_d, double, double)

#define __PTXFORGE_MATH(name)                                                  \
  __PTXFORGE_DEVICE float name##f(float __x) {                                 \
    return __builtin_##name##f(__x);                                           \
  }                                                                            \
  __PTXFORGE_DEVICE double name(double __x) { return __builtin_##name(__x); }
__PTXFORGE_MATH(sqrt)
__PTXFORGE_MATH(fabs)
__PTXFORGE_MATH(floor)
__PTXFORGE_MATH(ceil)

__PTXFORGE_DEVICE float fminf(float __x, float __y) {
  return __builtin_fminf(__x, __y);
}
__PTXFORGE_DEVICE float fmaxf(float __x, float __y) {
  return __builtin_fmaxf(__x, __y);
}
__PTXFORGE_DEVICE float fmaf(float __x, float __y, float __z) {
  return __builtin_fmaf(__x, __y, __z);
}

#undef __PTXFORGE_ATOMIC
#undef __PTXFORGE_DEVICE
#undef __PTXFORGE_MATH
