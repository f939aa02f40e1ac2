// Each kernel takes the integers 0, 1, 2 and so on, and writes integers.

extern "C" __global__ void unfit_floats(const int *in, int *out) {
  float scale = in[1];
  out[0] = (unsigned char)(300 * scale);
  out[1] = (short)(40000 * scale);
  int best = 1e30f;
  out[2] = best;
  out[3] = (unsigned)-1.0f;
  out[4] = (signed char)(-200.0 * scale);
  out[5] = (long long)(1e30f * scale) >> 32;
}

template <int N> __device__ unsigned mask() { return (1u << N) - 1; }

extern "C" __global__ void whole_shifts(const int *in, int *out) {
  out[0] = mask<32>();
  out[1] = (1u << warpSize) - 1;
  out[2] = (unsigned)-in[1] >> warpSize;
  out[3] = -in[2] >> warpSize;
  out[4] = in[1] << (warpSize - 1);
  out[5] = in > 0;
}

struct Number {
  __device__ int one();
  int ten();
  friend int hundred(Number);
};
int Number::one() { return 1; }
__device__ int Number::ten() { return 10; }
__host__ __device__ int hundred(Number) { return 100; }
template <class T> __host__ __device__ T thousand();
template <class T> T thousand() { return 1000; }

extern "C" __global__ void mixed_spaces(const int *, int *out) {
  Number n;
  out[0] = n.one() + n.ten() + hundred(n) + thousand<int>();
}
