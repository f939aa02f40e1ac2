KERNEL spmv(const int *R offsets, const int *R columns, const float *R values,
            const float *R x, float *R y, int rows) {
  int row = GLOBAL(x) / 32, lane = threadIdx.x % 32;
  if (row >= rows)
    return;
  float sum = 0;
  for (int k = offsets[row] + lane, end = offsets[row + 1]; k < end; k += 32)
    sum += values[k] * x[columns[k]];
  sum = warp_sum(sum);
  if (lane == 0)
    y[row] = sum;
}

KERNEL attention(const float *R q, const float *R k, const float *R v,
                 int length, float *R out) {
  constexpr int HEAD = 32, TILE = 32;
  __shared__ float keys[TILE * HEAD], values[TILE * HEAD];
  int head = blockIdx.y, row = head * length + GLOBAL(x);
  float query[HEAD], sum[HEAD] = {}, top = -INFINITY, total = 0;
  for (int d = 0; d < HEAD; d++)
    query[d] = q[row * HEAD + d] * 0.17677669f;
  for (int tile = 0; tile < length; tile += TILE) {
    int base = (head * length + tile) * HEAD;
    __syncthreads();
    for (int i = threadIdx.x; i < TILE * HEAD; i += blockDim.x)
      keys[i] = k[base + i], values[i] = v[base + i];
    __syncthreads();
    for (int j = 0; j < TILE; j++) {
      float score = 0;
      for (int d = 0; d < HEAD; d++)
        score += query[d] * keys[j * HEAD + d];
      float new_top = fmaxf(top, score), fade = expf(top - new_top),
            weight = expf(score - new_top);
      total = total * fade + weight;
      for (int d = 0; d < HEAD; d++)
        sum[d] = sum[d] * fade + weight * values[j * HEAD + d];
      top = new_top;
    }
  }
  for (int d = 0; d < HEAD; d++)
    out[row * HEAD + d] = sum[d] / total;
}

KERNEL naive_gemm(int m, int n, int k, float alpha, const float *R a,
                  const float *R b, float beta, float *R c) {
  int row = GLOBAL(y), column = GLOBAL(x);
  if (row >= m || column >= n)
    return;
  float sum = 0;
  for (int i = 0; i < k; i++)
    sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = alpha * sum + beta * c[row * n + column];
}

KERNEL flat_product(const float *R a, const float *R b, float *R out,
                    int side) {
  int at = GLOBAL(x), row = at / side, column = at % side;
  float sum = 0;
  for (int j = 0; j < side; j++)
    sum += a[row * side + j] * b[j * side + column];
  out[at] = sum;
}

KERNEL kmeans(const float *R points, int n, const float *R centres, int count,
              unsigned *R labels) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float best = FLT_MAX;
  unsigned label = 0;
  for (int c = 0; c < count; c++) {
    float distance = 0;
    for (int d = 0; d < 8; d++) {
      float apart = points[i * 8 + d] - centres[c * 8 + d];
      distance += apart * apart;
    }
    if (distance < best)
      best = distance, label = c;
  }
  labels[i] = label;
}

KERNEL layer_norm(const float *R x, const float *R gain, int width,
                  const float *R bias, float *R out) {
  int row = GLOBAL(x) / 32, lane = threadIdx.x % 32;
  x += row * width, out += row * width;
  float sum = 0, squares = 0;
  for (int k = lane; k < width; k += 32)
    sum += x[k];
  float mean = warp_sum(sum) / width;
  for (int k = lane; k < width; k += 32)
    squares += (x[k] - mean) * (x[k] - mean);
  float scale = 1 / sqrtf(warp_sum(squares) / width + 1e-5f);
  for (int k = lane; k < width; k += 32)
    out[k] = (x[k] - mean) * scale * gain[k] + bias[k];
}

struct Decision {
  unsigned splits;
  union {
    float value;
    int feature;
  };
  float threshold;
  int below;
};

KERNEL forest(const Decision *R nodes, const int *R roots, int trees,
              const float *R samples, int n, float *R out) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  float sum = 0;
  for (int t = 0; t < trees; t++) {
    const Decision *node = nodes + roots[t];
    while (node->splits)
      node = nodes + node->below +
             (samples[i * 16 + node->feature] > node->threshold);
    sum += node->value;
  }
  out[i] = sum / trees;
}

KERNEL top_eight(const float *R scores, int n, float *R out, int columns) {
  int i = GLOBAL(x);
  float best[8];
  for (float &kept : best)
    kept = -FLT_MAX;
  for (int k = i; k < n; k += columns) {
    float moving = scores[k];
    for (float &kept : best)
      if (moving > kept) {
        float old = kept;
        kept = moving, moving = old;
      }
  }
  for (int k = 0; k < 8; k++)
    out[i * 8 + k] = best[k];
}
