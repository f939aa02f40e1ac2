// The twins of kernels.rs, in plain CUDA C++. Where Rust takes a slice, these
// take its pointer and its length, so that both are launched alike.

#include <cfloat>
#include <cstddef>

#define GLOBAL(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define KERNEL extern "C" __global__ void

KERNEL saxpy(float a, const float *x, size_t, float *y, size_t n) {
  int i = GLOBAL(x);
  if (i < n)
    y[i] += a * x[i];
}

KERNEL triad(float a, const float *x, size_t, const float *y, size_t, float *z,
             size_t n) {
  for (size_t i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x)
    z[i] = x[i] + a * y[i];
}

KERNEL stencil(const float *from, size_t, float *to, size_t, size_t width,
               size_t height) {
  int x = GLOBAL(x), y = GLOBAL(y), w = width, h = height;
  if (x >= 1 && y >= 1 && x + 1 < w && y + 1 < h) {
    int i = y * w + x;
    float around = from[i - 1] + from[i + 1] + from[i - w] + from[i + w];
    to[i] = 0.5f * from[i] + 0.125f * around;
  }
}

KERNEL convolve(const float *signal, size_t, const float *taps, size_t count,
                float *out, size_t n) {
  int i = GLOBAL(x);
  if (i < n) {
    float sum = 0;
    for (int k = 0; k < (int)count; ++k)
      sum += signal[i + k] * taps[k];
    out[i] = sum;
  }
}

static __device__ void product(const float *a, const float *b, float *c,
                               int n) {
  int column = GLOBAL(x), row = GLOBAL(y);
  if (row < n && column < n) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

KERNEL matmul(const float *a, size_t, const float *b, size_t, float *c, size_t,
              size_t n) {
  product(a, b, c, n);
}

KERNEL matmul_tiled(const float *a, size_t, const float *b, size_t, float *c,
                    size_t, size_t size) {
  constexpr int TILE = 16;
  __shared__ float A[TILE * TILE], B[TILE * TILE];
  int x = threadIdx.x, y = threadIdx.y, n = size;
  int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int tile = 0; tile < n / TILE; ++tile) {
    A[y * TILE + x] = a[row * n + tile * TILE + x];
    B[y * TILE + x] = b[(tile * TILE + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k)
      sum += A[y * TILE + k] * B[k * TILE + x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

KERNEL accumulate(const float *x, size_t, float *y, size_t size, size_t rows) {
  int i = GLOBAL(x), n = size;
  if (i < n)
    for (int row = 0; row < (int)rows; ++row)
      y[i] += x[row * n + i];
}

KERNEL reduce(const float *x, size_t n, float *sums, size_t) {
  __shared__ float parts[8];
  float sum = 0;
  for (size_t i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x)
    sum += x[i];
  for (int delta = 16; delta > 0; delta /= 2)
    sum += __shfl_down_sync(~0u, sum, delta);
  if (threadIdx.x % 32 == 0)
    parts[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    float total = 0;
    for (float part : parts)
      total += part;
    sums[blockIdx.x] = total;
  }
}

KERNEL scan(const unsigned *x, size_t, unsigned *out, size_t) {
  __shared__ unsigned sums[256];
  int thread = threadIdx.x, i = GLOBAL(x);
  sums[thread] = x[i];
  __syncthreads();
  for (int distance = 1; distance < 256; distance *= 2) {
    unsigned left = thread >= distance ? sums[thread - distance] : 0;
    __syncthreads();
    sums[thread] += left;
    __syncthreads();
  }
  out[i] = sums[thread];
}

KERNEL histogram(const unsigned *keys, size_t n, unsigned *bins, size_t) {
  for (size_t i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&bins[keys[i] % 4096], 1);
}

KERNEL nbody(const float4 *bodies, size_t, float4 *forces, size_t,
             size_t size) {
  int i = GLOBAL(x), n = size;
  if (i < n) {
    float4 own = bodies[i], force = {0, 0, 0, 0};
    for (int j = 0; j < n; ++j) {
      float4 other = bodies[j];
      float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = other.w * inverse * inverse * inverse;
      force.x += dx * pull;
      force.y += dy * pull;
      force.z += dz * pull;
    }
    forces[i] = force;
  }
}

static __device__ float normalCdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series =
      k * (0.31938153f +
           k * (-0.35656378f +
                k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.3989423f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

KERNEL black_scholes(const float *prices, size_t, const float *strikes, size_t,
                     const float *years, size_t, float *calls, size_t n) {
  constexpr float RATE = 0.02f, VOLATILITY = 0.3f;
  int i = GLOBAL(x);
  if (i < n) {
    float price = prices[i], strike = strikes[i], time = years[i];
    float spread = VOLATILITY * sqrtf(time);
    float d = (logf(price / strike) +
               (RATE + 0.5f * VOLATILITY * VOLATILITY) * time) /
              spread;
    calls[i] = price * normalCdf(d) -
               strike * expf(-RATE * time) * normalCdf(d - spread);
  }
}

static __device__ unsigned rotate(unsigned x, int bits) {
  return x << bits | x >> (32 - bits);
}

KERNEL hash(const unsigned *words, size_t, unsigned *hashes, size_t n,
            size_t size) {
  int i = GLOBAL(x), length = size;
  if (i < n) {
    unsigned state = 0x9747b28c;
    for (int k = 0; k < length; ++k) {
      unsigned word = rotate(words[i * length + k] * 0xcc9e2d51, 15);
      state = rotate(state ^ word, 13) * 5 + 0xe6546b64;
    }
    hashes[i] = state ^ state >> 16;
  }
}

KERNEL sparse(const int *starts, size_t, const int *columns, size_t,
              const float *values, size_t, const float *x, size_t, float *y,
              size_t n) {
  int row = GLOBAL(x);
  if (row < n) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k)
      sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

struct Polynomial {
  float coefficients[32];
  int terms;
};

KERNEL by_value(Polynomial p, const float *x, size_t, float *y, size_t n) {
  int i = GLOBAL(x);
  if (i < n) {
    float sum = 0;
    for (int k = 0; k < p.terms; ++k)
      sum = sum * x[i] + p.coefficients[k];
    y[i] = sum;
  }
}

KERNEL blur(const float *from, size_t, float *to, size_t, int width, int height,
            int radius) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x + 2 * radius < width && y + 2 * radius < height) {
    float sum = 0;
    for (int dy = 0; dy <= 2 * radius; ++dy)
      for (int dx = 0; dx <= 2 * radius; ++dx)
        sum += from[(y + dy) * width + x + dx];
    to[y * width + x] = sum;
  }
}

#include "idioms.cuh"
