struct Adam {
  float rate, beta1, beta2, epsilon, decay, correction1, correction2;
};

KERNEL adamw(Adam adam, const float *R gradients, int n, float *R means,
             float *R variances, float *R weights) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float gradient = gradients[i];
  float mean = adam.beta1 * means[i] + (1 - adam.beta1) * gradient;
  float variance =
      adam.beta2 * variances[i] + (1 - adam.beta2) * gradient * gradient;
  means[i] = mean;
  variances[i] = variance;
  float step = mean / adam.correction1 /
               (sqrtf(variance / adam.correction2) + adam.epsilon);
  weights[i] -= adam.rate * (step + adam.decay * weights[i]);
}

struct Group {
  __half scale;
  uint8_t packed[16];
};

KERNEL four_bit_matvec(const Group *R matrix, const float *R x, int groups,
                       float *R y, int rows) {
  int row = GLOBAL(x) / 32, lane = threadIdx.x % 32, byte = lane % 16;
  if (row >= rows)
    return;
  float sum = 0;
  for (int g = lane / 16; g < groups; g += 2) {
    const Group &group = matrix[row * groups + g];
    float scale = __half2float(group.scale);
    int both = group.packed[byte];
    float low = ((both & 15) - 8) * scale, high = ((both >> 4) - 8) * scale;
    sum += low * x[g * 32 + byte] + high * x[g * 32 + byte + 16];
  }
  for (int delta = 16; delta > 0; delta >>= 1)
    sum += __shfl_down_sync(ALL, sum, delta);
  if (lane == 0)
    y[row] = sum;
}

DEVICE float area(float4 box) { return (box.z - box.x) * (box.w - box.y); }

DEVICE float intersection_over_union(float4 a, float4 b) {
  float width = fminf(a.z, b.z) - fmaxf(a.x, b.x);
  float height = fminf(a.w, b.w) - fmaxf(a.y, b.y);
  float common = fmaxf(width, 0.f) * fmaxf(height, 0.f);
  return common / (area(a) + area(b) - common);
}

KERNEL suppression(const float4 *R boxes, int n, float threshold,
                   uint64_t *R masks) {
  constexpr int TILE = 64;
  __shared__ float4 others[TILE];
  int row = blockIdx.y, column = blockIdx.x, t = threadIdx.x;
  if (row > column)
    return;
  int count = min(n - column * TILE, TILE);
  if (t < count)
    others[t] = boxes[column * TILE + t];
  __syncthreads();
  int i = row * TILE + t;
  if (i >= n)
    return;
  float4 mine = boxes[i];
  uint64_t mask = 0;
  for (int k = row == column ? t + 1 : 0; k < count; k++)
    if (intersection_over_union(mine, others[k]) > threshold)
      mask |= 1ull << k;
  masks[i * ((n + TILE - 1) / TILE) + column] = mask;
}
