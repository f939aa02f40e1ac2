// Device functions that nvcc has built in, and that Clang's headers lack or
// give another meaning.

#pragma once
#pragma clang system_header

#define __PTXFORGE_DEVICE static __device__ __forceinline__
// Wins over a function of Clang's with the same parameters, and so is no
// redefinition, whether or not that exists.
#define __PTXFORGE_PREFERRED __attribute__((enable_if(true, "")))

// Since C++11 an integer exponent is converted, and the result is a double.
#if __cplusplus >= 201103L
__PTXFORGE_DEVICE double pow(float __x, int __y) __PTXFORGE_PREFERRED {
  return __nv_pow(__x, __y);
}
__PTXFORGE_DEVICE double pow(double __x, int __y) __PTXFORGE_PREFERRED {
  return __nv_pow(__x, __y);
}
#endif

__PTXFORGE_DEVICE double nan(const char *__tag) __PTXFORGE_PREFERRED {
  return __nv_nan((const signed char *)__tag);
}
__PTXFORGE_DEVICE float nanf(const char *__tag) __PTXFORGE_PREFERRED {
  return __nv_nanf((const signed char *)__tag);
}

__PTXFORGE_DEVICE clock_t clock() __PTXFORGE_PREFERRED { return clock64(); }

__PTXFORGE_DEVICE float __tanhf(float __x) __PTXFORGE_PREFERRED {
#if __CUDA_ARCH__ >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
  return __x;
#else
  return tanhf(__x);
#endif
}

#if defined(__USE_FAST_MATH__) && CUDA_VERSION >= 12080
__PTXFORGE_DEVICE float tanhf(float __x) __PTXFORGE_PREFERRED {
  return __tanhf(__x);
}
__PTXFORGE_DEVICE float tanh(float __x) __PTXFORGE_PREFERRED {
  return __tanhf(__x);
}
#endif

namespace std {
using ::clock;
using ::nan;
using ::nanf;
using ::pow;
using ::tanh;
using ::tanhf;
} // namespace std

__PTXFORGE_DEVICE int __signbit(double __x) __PTXFORGE_PREFERRED {
  return __nv_signbitd(__x);
}

#if __CUDA_ARCH__ >= 800
__PTXFORGE_DEVICE int __reduce_add_sync(unsigned __mask,
                                        int __value) __PTXFORGE_PREFERRED {
  return __nvvm_redux_sync_add(__value, __mask);
}
#endif

// The toolkit's headers call these, and leave them to the compiler.
extern "C" {
__device__ inline unsigned short __nv_bswap16_impl(unsigned short __x) {
  return __builtin_bswap16(__x);
}
__device__ inline unsigned __nv_bswap32_impl(unsigned __x) {
  return __builtin_bswap32(__x);
}
__device__ inline unsigned long long __nv_bswap64_impl(unsigned long long __x) {
  return __builtin_bswap64(__x);
}

__device__ inline unsigned __nv_isGridConstant_impl(const void *__address) {
  unsigned __result;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(__result)
      : "l"(__address));
  return __result;
}

__device__ void *__cuda_syscall_aligned_malloc(size_t, size_t);
__device__ inline void *__nv_aligned_device_malloc(size_t __size,
                                                   size_t __alignment) {
  return __cuda_syscall_aligned_malloc(__size, __alignment);
}
}

// Arithmetic on two floats at once.
#if __CUDA_ARCH__ >= 1000
#define __PTXFORGE_PAIR(x) __builtin_bit_cast(unsigned long long, x)
#define __PTXFORGE_BINARY(name, instruction)                                   \
  __PTXFORGE_DEVICE float2 name(float2 __x, float2 __y) __PTXFORGE_PREFERRED { \
    unsigned long long __result;                                               \
    asm(instruction ".f32x2 %0, %1, %2;"                                       \
        : "=l"(__result)                                                       \
        : "l"(__PTXFORGE_PAIR(__x)), "l"(__PTXFORGE_PAIR(__y)));               \
    return __builtin_bit_cast(float2, __result);                               \
  }
#define __PTXFORGE_ROUNDED(suffix, mode)                                       \
  __PTXFORGE_BINARY(__fadd2_##suffix, "add" mode)                              \
  __PTXFORGE_BINARY(__fmul2_##suffix, "mul" mode)                              \
  __PTXFORGE_DEVICE float2 __ffma2_##suffix(float2 __x, float2 __y,            \
                                            float2 __z) __PTXFORGE_PREFERRED { \
    unsigned long long __result;                                               \
    asm("fma" mode ".f32x2 %0, %1, %2, %3;"                                    \
        : "=l"(__result)                                                       \
        : "l"(__PTXFORGE_PAIR(__x)), "l"(__PTXFORGE_PAIR(__y)),                \
          "l"(__PTXFORGE_PAIR(__z)));                                          \
    return __builtin_bit_cast(float2, __result);                               \
  }
__PTXFORGE_ROUNDED(rn, ".rn")
__PTXFORGE_ROUNDED(rz, ".rz")
__PTXFORGE_ROUNDED(rd, ".rm")
__PTXFORGE_ROUNDED(ru, ".rp")
#undef __PTXFORGE_BINARY
#undef __PTXFORGE_PAIR
#undef __PTXFORGE_ROUNDED
#endif

#undef __PTXFORGE_DEVICE
#undef __PTXFORGE_PREFERRED
