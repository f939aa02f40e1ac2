// What the kernels of prototypes.py are made of. Its prototypes are those that
// this file brings in.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

/// Room for any argument or result.
struct alignas(32) Cell {
  unsigned char bytes[32];
};

/// What one thread reads: four cells of each kind of value.
struct Inputs {
  Cell bits[4], small[4], floats[4], doubles[4], halves[4], bfloats[4];
};

/// What one thread writes. Pointer arguments point at `places`.
struct Outputs {
  Cell results[2], places[4], seen[4];
};

template <class T> __device__ T &as(const Cell &cell) { return *(T *)&cell; }

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
