// nvcc's __nv_atomic_* functions, and atomicCAS and atomicExch on 128 bits.
// Orders and scopes are constants in practice, so the choices here fold away.

#pragma once
#pragma clang system_header

#if CUDA_VERSION >= 12080
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1
#endif

enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define __PTXFORGE_DEVICE static __device__ __forceinline__

// Calls a function of the struct below that is for `__scope`.
#define __PTXFORGE_AT_SCOPE(call)                                              \
  (__scope <= __NV_THREAD_SCOPE_BLOCK ? __ptxforge::__block::call              \
   : __scope == __NV_THREAD_SCOPE_CLUSTER && __CUDA_ARCH__ >= 900              \
       ? __ptxforge::__cluster::call                                           \
   : __scope <= __NV_THREAD_SCOPE_DEVICE ? __ptxforge::__device::call          \
                                         : __ptxforge::__system::call)

#define __PTXFORGE_OPERATIONS(X, ...)                                          \
  X(add, __VA_ARGS__)                                                          \
  X(sub, __VA_ARGS__)                                                          \
  X(and, __VA_ARGS__)                                                          \
  X(or, __VA_ARGS__)                                                           \
  X(xor, __VA_ARGS__)                                                          \
  X(min, __VA_ARGS__)                                                          \
  X(max, __VA_ARGS__)

namespace __ptxforge {

template <class _T> struct __plain_type {
  typedef __remove_cv(_T) __type;
};
template <class _T> using __plain = typename __plain_type<_T>::__type;

// The unsigned integer as large as _T.
template <int _Size> struct __bits_type;
template <> struct __bits_type<1> {
  typedef unsigned char __type;
};
template <> struct __bits_type<2> {
  typedef unsigned short __type;
};
template <> struct __bits_type<4> {
  typedef unsigned __type;
};
template <> struct __bits_type<8> {
  typedef unsigned long long __type;
};
typedef unsigned __int128 __wide;
template <> struct __bits_type<16> {
  typedef __wide __type;
};
template <class _T> using __bits = typename __bits_type<sizeof(_T)>::__type;

template <class _T> __PTXFORGE_DEVICE __bits<_T> *__place(_T *__p) {
  return (__bits<_T> *)__p;
}
template <class _T> __PTXFORGE_DEVICE __bits<_T> __read(_T *__p) {
  __bits<_T> __value;
  __builtin_memcpy(&__value, (const void *)__p, sizeof(_T));
  return __value;
}
template <class _T>
__PTXFORGE_DEVICE void __write(_T *__p, __bits<_T> __value) {
  __builtin_memcpy((void *)__p, &__value, sizeof(_T));
}

// Clang gives every atomic the scope of the system; the annotation narrows it.
#define __PTXFORGE_SCOPED(scope)                                               \
  __PTXFORGE_ANNOTATE("scope." scope) __PTXFORGE_DEVICE

#define __PTXFORGE_FETCH(name, scope)                                          \
  template <class _T, class _V>                                                \
  __PTXFORGE_SCOPED(scope)                                                     \
  _V __fetch_##name(_T *__p, _V __v, int __order) {                            \
    return __atomic_fetch_##name(__p, __v, __order);                           \
  }

// Clang has no atomics of 128 bits, so those are relaxed ones between fences.
#define __PTXFORGE_SCOPE(name, scope, ptx)                                     \
  struct name {                                                                \
    __PTXFORGE_OPERATIONS(__PTXFORGE_FETCH, scope)                             \
    __PTXFORGE_SCOPED(scope) void __fence(int __order) {                       \
      __atomic_thread_fence(__order);                                          \
    }                                                                          \
    template <class _T>                                                        \
    __PTXFORGE_SCOPED(scope)                                                   \
    _T __load(_T *__p, int __order) {                                          \
      return __atomic_load_n(__p, __order);                                    \
    }                                                                          \
    template <class _T>                                                        \
    __PTXFORGE_SCOPED(scope)                                                   \
    void __store(_T *__p, _T __v, int __order) {                               \
      __atomic_store_n(__p, __v, __order);                                     \
    }                                                                          \
    template <class _T>                                                        \
    __PTXFORGE_SCOPED(scope)                                                   \
    _T __swap(_T *__p, _T __v, int __order) {                                  \
      return __atomic_exchange_n(__p, __v, __order);                           \
    }                                                                          \
    template <class _T>                                                        \
    __PTXFORGE_SCOPED(scope)                                                   \
    _T __cas(_T *__p, _T __old, _T __v, int __order) {                         \
      __atomic_compare_exchange_n(__p, &__old, __v, false, __order,            \
                                  __order_of_load(__order));                   \
      return __old;                                                            \
    }                                                                          \
                                                                               \
    __PTXFORGE_DEVICE void __before(int __order) {                             \
      if (__order >= __ATOMIC_RELEASE)                                         \
        __fence(__order);                                                      \
    }                                                                          \
    __PTXFORGE_DEVICE __wide __after(__wide __result, int __order) {           \
      if (__order_of_load(__order) != __ATOMIC_RELAXED)                        \
        __fence(__ATOMIC_ACQUIRE);                                             \
      return __result;                                                         \
    }                                                                          \
    __PTXFORGE_DEVICE __wide __load(__wide *__p, int __order) {                \
      __wide __result;                                                         \
      __before(__order);                                                       \
      asm volatile("ld.relaxed" ptx ".b128 %0, [%1];"                          \
                   : "=q"(__result)                                            \
                   : "l"(__p)                                                  \
                   : "memory");                                                \
      return __after(__result, __order);                                       \
    }                                                                          \
    __PTXFORGE_DEVICE void __store(__wide *__p, __wide __v, int __order) {     \
      __before(__order);                                                       \
      asm volatile("st.relaxed" ptx ".b128 [%0], %1;"                          \
                   :                                                           \
                   : "l"(__p), "q"(__v)                                        \
                   : "memory");                                                \
    }                                                                          \
    __PTXFORGE_DEVICE __wide __swap(__wide *__p, __wide __v, int __order) {    \
      __wide __result;                                                         \
      __before(__order);                                                       \
      asm volatile("atom.relaxed" ptx ".exch.b128 %0, [%1], %2;"               \
                   : "=q"(__result)                                            \
                   : "l"(__p), "q"(__v)                                        \
                   : "memory");                                                \
      return __after(__result, __order);                                       \
    }                                                                          \
    __PTXFORGE_DEVICE __wide __cas(__wide *__p, __wide __old, __wide __v,      \
                                   int __order) {                              \
      __wide __result;                                                         \
      __before(__order);                                                       \
      asm volatile("atom.relaxed" ptx ".cas.b128 %0, [%1], %2, %3;"            \
                   : "=q"(__result)                                            \
                   : "l"(__p), "q"(__old), "q"(__v)                            \
                   : "memory");                                                \
      return __after(__result, __order);                                       \
    }                                                                          \
  };

__PTXFORGE_DEVICE int __order_of_load(int __order) {
  return __order == __ATOMIC_RELEASE   ? __ATOMIC_RELAXED
         : __order == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE
                                       : __order;
}

// A compare-and-swap is one instruction, so it takes both of its orders.
__PTXFORGE_DEVICE int __both_orders(int __success, int __failure) {
  return __success == __ATOMIC_RELEASE && __failure != __ATOMIC_RELAXED &&
                 __failure != __ATOMIC_SEQ_CST
             ? __ATOMIC_ACQ_REL
         : __success > __failure ? __success
                                 : __failure;
}

__PTXFORGE_SCOPE(__block, "block", ".cta")
__PTXFORGE_SCOPE(__device, "device", ".gpu")
__PTXFORGE_SCOPE(__system, "", ".sys")
#if __CUDA_ARCH__ >= 900
__PTXFORGE_SCOPE(__cluster, "cluster", ".cluster")
#else
typedef __device __cluster;
#endif

template <class _T, bool = sizeof(_T) == 16 && alignof(_T) >= 16 &&
                           __is_trivially_copyable(_T)>
struct __if_wide {};
template <class _T> struct __if_wide<_T, true> {
  typedef _T __type;
};

} // namespace __ptxforge

#define __PTXFORGE_HOW int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM

#define __PTXFORGE_ARITHMETIC(name, unused)                                    \
  template <class _T>                                                          \
  __PTXFORGE_DEVICE __ptxforge::__plain<_T> __nv_atomic_fetch_##name(          \
      _T *__p, __ptxforge::__plain<_T> __v, __PTXFORGE_HOW) {                  \
    return __PTXFORGE_AT_SCOPE(__fetch_##name(__p, __v, __order));             \
  }                                                                            \
  template <class _T>                                                          \
  __PTXFORGE_DEVICE void __nv_atomic_##name(                                   \
      _T *__p, __ptxforge::__plain<_T> __v, __PTXFORGE_HOW) {                  \
    __nv_atomic_fetch_##name(__p, __v, __order, __scope);                      \
  }
__PTXFORGE_OPERATIONS(__PTXFORGE_ARITHMETIC, )

__PTXFORGE_DEVICE void __nv_atomic_thread_fence(__PTXFORGE_HOW) {
  __PTXFORGE_AT_SCOPE(__fence(__order));
}

template <class _T>
__PTXFORGE_DEVICE void
__nv_atomic_load(_T *__p, __ptxforge::__plain<_T> *__result, __PTXFORGE_HOW) {
  using namespace __ptxforge;
  __write(__result, __PTXFORGE_AT_SCOPE(__load(__place(__p), __order)));
}

template <class _T>
__PTXFORGE_DEVICE void
__nv_atomic_store(_T *__p, const __ptxforge::__plain<_T> *__v, __PTXFORGE_HOW) {
  using namespace __ptxforge;
  __PTXFORGE_AT_SCOPE(__store(__place(__p), __read(__v), __order));
}

template <class _T>
__PTXFORGE_DEVICE void
__nv_atomic_exchange(_T *__p, const __ptxforge::__plain<_T> *__v,
                     __ptxforge::__plain<_T> *__result, __PTXFORGE_HOW) {
  using namespace __ptxforge;
  __write(__result,
          __PTXFORGE_AT_SCOPE(__swap(__place(__p), __read(__v), __order)));
}

template <class _T>
__PTXFORGE_DEVICE bool
__nv_atomic_compare_exchange(_T *__p, __ptxforge::__plain<_T> *__expected,
                             const __ptxforge::__plain<_T> *__v, bool,
                             int __success, __PTXFORGE_HOW) {
  using namespace __ptxforge;
  __bits<_T> __old = __read(__expected);
  __bits<_T> __found = __PTXFORGE_AT_SCOPE(__cas(
      __place(__p), __old, __read(__v), __both_orders(__success, __order)));
  if (__found != __old)
    __write(__expected, __found);
  return __found == __old;
}

template <class _T>
__PTXFORGE_DEVICE __ptxforge::__plain<_T> __nv_atomic_load_n(_T *__p,
                                                             __PTXFORGE_HOW) {
  __ptxforge::__plain<_T> __result;
  __nv_atomic_load(__p, &__result, __order, __scope);
  return __result;
}

template <class _T>
__PTXFORGE_DEVICE void __nv_atomic_store_n(_T *__p, __ptxforge::__plain<_T> __v,
                                           __PTXFORGE_HOW) {
  __nv_atomic_store(__p, &__v, __order, __scope);
}

template <class _T>
__PTXFORGE_DEVICE __ptxforge::__plain<_T>
__nv_atomic_exchange_n(_T *__p, __ptxforge::__plain<_T> __v, __PTXFORGE_HOW) {
  __nv_atomic_exchange(__p, &__v, &__v, __order, __scope);
  return __v;
}

template <class _T>
__PTXFORGE_DEVICE bool
__nv_atomic_compare_exchange_n(_T *__p, __ptxforge::__plain<_T> *__expected,
                               __ptxforge::__plain<_T> __v, bool __weak,
                               int __success, __PTXFORGE_HOW) {
  return __nv_atomic_compare_exchange(__p, __expected, &__v, __weak, __success,
                                      __order, __scope);
}

#if __CUDA_ARCH__ >= 900 && !defined(__NV_DISABLE_128_ATOMICS)
#define __PTXFORGE_WIDE(suffix, scope)                                         \
  template <class _T>                                                          \
  __PTXFORGE_DEVICE typename __ptxforge::__if_wide<_T>::__type                 \
  atomicCAS##suffix(_T *__p, _T __old, _T __v) {                               \
    __nv_atomic_compare_exchange(__p, __builtin_addressof(__old),              \
                                 __builtin_addressof(__v), false,              \
                                 __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope);   \
    return __old;                                                              \
  }                                                                            \
  template <class _T>                                                          \
  __PTXFORGE_DEVICE typename __ptxforge::__if_wide<_T>::__type                 \
  atomicExch##suffix(_T *__p, _T __v) {                                        \
    __nv_atomic_exchange(__p, __builtin_addressof(__v),                        \
                         __builtin_addressof(__v), __ATOMIC_RELAXED, scope);   \
    return __v;                                                                \
  }
__PTXFORGE_WIDE(, __NV_THREAD_SCOPE_DEVICE)
__PTXFORGE_WIDE(_block, __NV_THREAD_SCOPE_BLOCK)
__PTXFORGE_WIDE(_system, __NV_THREAD_SCOPE_SYSTEM)
#undef __PTXFORGE_WIDE
#endif

#undef __PTXFORGE_ARITHMETIC
#undef __PTXFORGE_AT_SCOPE
#undef __PTXFORGE_DEVICE
#undef __PTXFORGE_FETCH
#undef __PTXFORGE_HOW
#undef __PTXFORGE_OPERATIONS
#undef __PTXFORGE_SCOPE
#undef __PTXFORGE_SCOPED
