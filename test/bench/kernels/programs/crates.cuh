KERNEL softmax_half(const __half *R x, int width, __half *R out) {
  int row = GLOBAL(x) / 32, first = row * width + threadIdx.x % 32,
      end = (row + 1) * width;
  float top = -FLT_MAX, total = 0;
  for (int k = first; k < end; k += 32)
    top = fmaxf(top, x[k]);
  for (int bits = 16; bits > 0; bits >>= 1)
    top = fmaxf(top, __shfl_xor_sync(ALL, top, bits));
  for (int k = first; k < end; k += 32)
    total += expf(float(x[k]) - top);
  total = warp_sum(total);
  for (int k = first; k < end; k += 32)
    out[k] = expf(float(x[k]) - top) / total;
}

// The first 32 bits of the fraction of a root of the nth prime.
constexpr __host__ __device__ unsigned root_bits(int n, int degree) {
  int prime = 1;
  for (bool divided = false; n >= 0; n -= !divided) {
    prime++, divided = false;
    for (int d = 2; d < prime; d++)
      divided |= prime % d == 0;
  }
  double root = prime;
  for (int k = 0; k < 40; k++)
    root = ((degree - 1) * root + prime / (degree == 2 ? root : root * root)) /
           degree;
  return (root - int(root)) * 4294967296.0;
}

struct ShaConstants {
  unsigned start[8] = {}, rounds[64] = {};
  constexpr __host__ __device__ ShaConstants() {
    for (int k = 0; k < 8; k++)
      start[k] = root_bits(k, 2);
    for (int k = 0; k < 64; k++)
      rounds[k] = root_bits(k, 3);
  }
};

DEVICE unsigned rotate(unsigned x, int by) { return x >> by | x << (32 - by); }

KERNEL sha256(const unsigned *R seeds, int n, int rounds, unsigned *R out) {
  constexpr ShaConstants K;
  int i = GLOBAL(x);
  if (i >= n)
    return;
  unsigned digest[8];
  for (int k = 0; k < 8; k++)
    digest[k] = seeds[i * 8 + k];
  for (int round = 0; round < rounds; round++) {
    unsigned w[16] = {}, s[8];
    for (int k = 0; k < 8; k++)
      w[k] = digest[k], s[k] = K.start[k];
    w[8] = 1u << 31, w[15] = 256;
#pragma unroll
    for (int t = 0; t < 64; t++) {
      if (t >= 16) {
        unsigned a = w[(t + 1) % 16], b = w[(t + 14) % 16];
        w[t % 16] += (rotate(a, 7) ^ rotate(a, 18) ^ a >> 3) + w[(t + 9) % 16] +
                     (rotate(b, 17) ^ rotate(b, 19) ^ b >> 10);
      }
      unsigned one = s[7] +
                     (rotate(s[4], 6) ^ rotate(s[4], 11) ^ rotate(s[4], 25)) +
                     ((s[4] & s[5]) ^ (~s[4] & s[6])) + K.rounds[t] + w[t % 16];
      unsigned two = (rotate(s[0], 2) ^ rotate(s[0], 13) ^ rotate(s[0], 22)) +
                     ((s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]));
      for (int k = 7; k > 0; k--)
        s[k] = s[k - 1];
      s[4] += one, s[0] = one + two;
    }
    for (int k = 0; k < 8; k++)
      digest[k] = K.start[k] + s[k];
  }
  for (int k = 0; k < 8; k++)
    out[i * 8 + k] = digest[k];
}

// xoshiro256++, seeded by SplitMix64.
struct Random {
  uint64_t s[4];
  __device__ explicit Random(uint64_t seed) {
    for (uint64_t &word : s) {
      uint64_t z = seed += 0x9E3779B97F4A7C15;
      z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
      z = (z ^ z >> 27) * 0x94D049BB133111EB;
      word = z ^ z >> 31;
    }
  }
  __device__ float next() {
    uint64_t sum = s[0] + s[3], bits = (sum << 23 | sum >> 41) + s[0],
             shifted = s[1] << 17;
    s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3], s[2] ^= shifted;
    s[3] = s[3] << 45 | s[3] >> 19;
    return unsigned(bits >> 40) * (1.0f / 16777216);
  }
};

KERNEL random_walk(float radius, unsigned *R steps) {
  int i = GLOBAL(x), step = 0;
  Random random(i);
  for (float x = 0, y = 0; step < 1000; step++) {
    x += random.next() - 0.5f, y += random.next() - 0.5f;
    if (x * x + y * y > radius * radius)
      break;
  }
  steps[i] = step;
}

struct Complex {
  float re, im;
};
DEVICE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

KERNEL newton(int side, float *R out) {
  int x = GLOBAL(x), y = GLOBAL(y), rounds = 0;
  Complex z = {(x + 0.5f) * (4.0f / side) - 2, (y + 0.5f) * (4.0f / side) - 2};
  for (; rounds < 40; rounds++) {
    Complex square = z * z, error = square * z;
    error.re -= 1;
    if (error.re * error.re + error.im * error.im < 1e-6f)
      break;
    Complex slope = {square.re * 3, square.im * 3},
            step = error * Complex{slope.re, -slope.im};
    float norm = slope.re * slope.re + slope.im * slope.im;
    z.re -= step.re / norm, z.im -= step.im / norm;
  }
  out[y * side + x] = rounds + z.re;
}

KERNEL fourier(const Complex *R input, const Complex *R twiddles,
               Complex *R out) {
  __shared__ Complex points[512];
  unsigned t = threadIdx.x, base = blockIdx.x * 512;
  for (unsigned k : {t, t + 256})
    points[__brev(k) >> 23] = input[base + k];
  for (unsigned half = 1; half < 512; half *= 2) {
    __syncthreads();
    unsigned at = t / half * 2 * half + t % half;
    Complex even = points[at],
            odd = points[at + half] * twiddles[t % half * (256 / half)];
    points[at] = {even.re + odd.re, even.im + odd.im};
    points[at + half] = {even.re - odd.re, even.im - odd.im};
  }
  __syncthreads();
  for (unsigned k : {t, t + 256})
    out[base + k] = points[k];
}

struct Vertex {
  float3 position, normal;
  uint16_t bones[4];
  float weights[4];
};
struct alignas(16) Matrix {
  float at[4][4];
};

KERNEL skinning(const Vertex *R vertices, int n, const Matrix *R bones,
                float4 *R out) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Vertex v = vertices[i];
  float m[4][4] = {}, p[4], q[3];
  for (int b = 0; b < 4; b++) {
    Matrix bone = bones[v.bones[b]];
    for (int k = 0; k < 16; k++)
      m[k / 4][k % 4] += bone.at[k / 4][k % 4] * v.weights[b];
  }
  for (int k = 0; k < 4; k++)
    p[k] = m[0][k] * v.position.x + m[1][k] * v.position.y +
           m[2][k] * v.position.z + m[3][k];
  for (int k = 0; k < 3; k++)
    q[k] = m[0][k] * v.normal.x + m[1][k] * v.normal.y + m[2][k] * v.normal.z;
  float scale = 1 / sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
  out[2 * i] = {p[0], p[1], p[2], p[3]};
  out[2 * i + 1] = {q[0] * scale, q[1] * scale, q[2] * scale, 0};
}
