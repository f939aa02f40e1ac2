// Each language has, for each type, a function that takes a value between two
// others and returns a new one. Each calls the other's, and sets a bit for each
// type whose result is not what its own code computes.
#include "types.h"

// fill() gives every field another value; digest() depends on every field.
template <class T> __device__ void fill(T &x, uint64_t &seed) {
  seed = seed * 6364136223846793005 + 1442695040888963407;
  x = (T)(seed >> 8);
}
template <class T> __device__ void digest(T x, uint64_t &sum) {
  sum = sum * 31 + (uint64_t)x;
}
__device__ void digest(float x, uint64_t &sum) {
  digest(__builtin_bit_cast(uint32_t, x), sum);
}
__device__ void digest(double x, uint64_t &sum) {
  digest(__builtin_bit_cast(uint64_t, x), sum);
}
__device__ void fill(bool &x, uint64_t &seed) { x = ++seed & 1; }
#define WIDE(T)                                                                \
  __device__ void fill(T &x, uint64_t &seed) {                                 \
    uint64_t low, high;                                                        \
    fill(low, seed), fill(high, seed);                                         \
    x = (unsigned __int128)high << 64 | low;                                   \
  }                                                                            \
  __device__ void digest(T x, uint64_t &sum) {                                 \
    digest((uint64_t)x, sum), digest((uint64_t)(x >> 64), sum);                \
  }
WIDE(__int128);
WIDE(unsigned __int128);

#define FILL(f)                                                                \
  {                                                                            \
    auto field = x.f;                                                          \
    fill(field, seed);                                                         \
    x.f = field;                                                               \
  }
#define DIGEST(f) digest(x.f, sum);
#define ONE(DO) DO(a)
#define TWO(DO) DO(a) DO(b)
#define THREE(DO) DO(a) DO(b) DO(c)
#define ELEMENTS(DO)                                                           \
  for (unsigned i = 0; i < sizeof x.a / sizeof *x.a; ++i)                      \
  DO(a[i])
#define FIELDS(T, EACH)                                                        \
  __device__ void fill(T &x, uint64_t &seed) { EACH(FILL); }                   \
  __device__ void digest(T x, uint64_t &sum) { EACH(DIGEST); }
FIELDS(Byte, ONE);
FIELDS(Three, THREE);
FIELDS(OneFloat, ONE);
FIELDS(TwoFloats, TWO);
FIELDS(Padded, THREE);
FIELDS(Nested, THREE);
FIELDS(Packed, THREE);
FIELDS(Aligned8, THREE);
FIELDS(Aligned16, ONE);
FIELDS(Wide, TWO);
FIELDS(Slice, TWO);
FIELDS(Array, ELEMENTS);
FIELDS(Large, ELEMENTS);
FIELDS(Union, ONE);

template <class T> __device__ T made(uint64_t seed) {
  T x{};
  fill(x, seed);
  return x;
}
template <class T> __device__ uint64_t digested(T x) {
  uint64_t sum = 0;
  digest(x, sum);
  return sum;
}
template <class T> __device__ T step(uint8_t a, T x, uint64_t b) {
  return made<T>(digested(x) + a + b);
}

#ifndef CALLED
#define CALLED
#endif
#define DEFINE(name, T)                                                        \
  extern "C" __device__ T rust_##name(uint8_t, T, uint64_t);                   \
  extern "C" __device__ CALLED T cpp_##name(uint8_t a, T x, uint64_t b) {      \
    return step(a, x, b);                                                      \
  }
EACH_TYPE(DEFINE);

template <class T> __device__ bool differs(T got, uint64_t seed) {
  return digested(got) != digested(step(200, made<T>(seed), ~seed));
}
template <class F> __device__ F *opaque(F *volatile pointer) { return pointer; }

#define CALL(callee, T)                                                        \
  wrong = wrong << 1 | differs(callee(200, made<T>(seed), ~seed), seed)
#define DIRECT(name, T) CALL(rust_##name, T)
#define INDIRECT(name, T) CALL(opaque(rust_##name), T)

extern "C" __device__ uint64_t cpp_calls_rust(uint64_t seed) {
  uint64_t wrong = 0;
  EACH_TYPE(DIRECT);
  return wrong;
}

extern "C" __device__ uint64_t cpp_calls_pointers(uint64_t seed) {
  uint64_t wrong = 0;
  EACH_TYPE(INDIRECT);
  return wrong;
}
