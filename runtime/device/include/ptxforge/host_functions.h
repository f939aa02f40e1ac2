// Functions that nvcc lets host code call too, and Clang's headers do not. Host
// code is dropped, so only their types matter.

#pragma once
#pragma clang system_header

// Takes what the device function takes. As a variadic template it yields to any
// other function of its name, such as the program's own or std::min.
#define __PTXFORGE_HOST(name)                                                  \
  template <class, class...> struct __ptxforge_##name {};                      \
  template <class... _A>                                                       \
  struct __ptxforge_##name<decltype(void(::name(_A()...))), _A...> {           \
    typedef decltype(::name(_A()...)) __type;                                  \
  };                                                                           \
  template <class... _A>                                                       \
  __host__ typename __ptxforge_##name<void, _A...>::__type name(_A...) {       \
    __builtin_trap();                                                          \
  }

__PTXFORGE_HOST(min)
__PTXFORGE_HOST(max)
__PTXFORGE_HOST(umin)
__PTXFORGE_HOST(umax)
__PTXFORGE_HOST(llmin)
__PTXFORGE_HOST(llmax)
__PTXFORGE_HOST(ullmin)
__PTXFORGE_HOST(ullmax)
__PTXFORGE_HOST(sincos)

#define __PTXFORGE_MATH(name) __PTXFORGE_HOST(name) __PTXFORGE_HOST(name##f)
__PTXFORGE_MATH(cospi)
__PTXFORGE_MATH(erfcinv)
__PTXFORGE_MATH(erfcx)
__PTXFORGE_MATH(erfinv)
__PTXFORGE_MATH(normcdf)
__PTXFORGE_MATH(normcdfinv)
__PTXFORGE_MATH(rcbrt)
__PTXFORGE_MATH(rsqrt)
__PTXFORGE_MATH(sincospi)
__PTXFORGE_MATH(sinpi)

#if CUDA_VERSION >= 12000
#define __PTXFORGE_SIGNED(name, suffix)                                        \
  __PTXFORGE_HOST(name##_s32##suffix) __PTXFORGE_HOST(name##_s16x2##suffix)
#define __PTXFORGE_ANY_SIGN(name)                                              \
  __PTXFORGE_SIGNED(name, )                                                    \
  __PTXFORGE_HOST(name##_u32) __PTXFORGE_HOST(name##_u16x2)
#define __PTXFORGE_DPX(extreme)                                                \
  __PTXFORGE_SIGNED(__vi##extreme, _relu)                                      \
  __PTXFORGE_SIGNED(__vi##extreme##3, _relu)                                   \
  __PTXFORGE_SIGNED(__viadd##extreme, _relu)                                   \
  __PTXFORGE_ANY_SIGN(__vi##extreme##3)                                        \
  __PTXFORGE_ANY_SIGN(__viadd##extreme)                                        \
  __PTXFORGE_ANY_SIGN(__vib##extreme)
__PTXFORGE_DPX(min)
__PTXFORGE_DPX(max)
#undef __PTXFORGE_ANY_SIGN
#undef __PTXFORGE_DPX
#undef __PTXFORGE_SIGNED
#endif

#if CUDA_VERSION >= 12080
__PTXFORGE_HOST(__nv_bswap16)
__PTXFORGE_HOST(__nv_bswap32)
__PTXFORGE_HOST(__nv_bswap64)
#endif

#undef __PTXFORGE_HOST
#undef __PTXFORGE_MATH
