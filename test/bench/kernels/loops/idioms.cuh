// The twins of idioms.rs.

KERNEL transpose(const float *from, size_t, float *to, size_t, int n) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x < n && y < n)
    to[x * n + y] = from[y * n + x];
}

KERNEL matmul_u32(const float *a, size_t, const float *b, size_t, float *c,
                  size_t, int n) {
  product(a, b, c, n);
}

KERNEL matmul_zip(const float *a, size_t, const float *b, size_t, float *c,
                  size_t, size_t n) {
  product(a, b, c, n);
}

KERNEL matmul_blocked(const float *a, size_t, const float *b, size_t, float *c,
                      size_t, size_t size) {
  int column = 4 * GLOBAL(x), row = 4 * GLOBAL(y), n = size;
  float sums[4][4] = {};
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j)
        sums[i][j] += a[(row + i) * n + k] * b[k * n + column + j];
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      c[(row + i) * n + column + j] = sums[i][j];
}

KERNEL dot(const float *x, size_t n, const float *y, size_t, float *parts,
           size_t) {
  float sum = 0;
  for (size_t i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x)
    sum += x[i] * y[i];
  parts[GLOBAL(x)] = sum;
}

KERNEL clamped(const float *from, size_t, const float *weights, size_t,
               float *to, size_t, int n, int r) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x < n && y < n) {
    float sum = 0;
    for (int dy = -r; dy <= r; ++dy)
      for (int dx = -r; dx <= r; ++dx) {
        int sx = min(max(x + dx, 0), n - 1), sy = min(max(y + dy, 0), n - 1);
        sum += from[sy * n + sx] * weights[(dy + r) * (2 * r + 1) + dx + r];
      }
    to[y * n + x] = sum;
  }
}

KERNEL five_by_five(const float *from, size_t, const float *weights, size_t,
                    float *to, size_t, size_t size) {
  int x = GLOBAL(x), y = GLOBAL(y), n = size;
  if (x + 4 < n && y + 4 < n) {
    float sum = 0;
    for (int dy = 0; dy < 5; ++dy)
      for (int dx = 0; dx < 5; ++dx)
        sum += from[(y + dy) * n + x + dx] * weights[dy * 5 + dx];
    to[y * n + x] = sum;
  }
}

KERNEL heat(const float *from, size_t, float *to, size_t, size_t size,
            size_t depth) {
  int x = GLOBAL(x), y = GLOBAL(y), n = size, plane = n * n;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1)
    return;
  for (int z = 1; z < (int)depth - 1; ++z) {
    int i = z * plane + y * n + x;
    float flat = from[i - 1] + from[i + 1] + from[i - n] + from[i + n];
    to[i] = 0.4f * from[i] + 0.1f * (flat + from[i - plane] + from[i + plane]);
  }
}

KERNEL softmax(const float *x, size_t, float *out, size_t, size_t size) {
  int width = size, start = GLOBAL(x) * width;
  float most = -FLT_MAX, total = 0;
  for (int k = 0; k < width; ++k)
    most = fmaxf(most, x[start + k]);
  for (int k = 0; k < width; ++k)
    total += expf(x[start + k] - most);
  for (int k = 0; k < width; ++k)
    out[start + k] = expf(x[start + k] - most) / total;
}

KERNEL nearest(const float *points, size_t, const float *centres, size_t length,
               unsigned *out, size_t count, size_t size) {
  int i = GLOBAL(x), n = count, dims = size, best = 0;
  if (i < n) {
    float least = FLT_MAX;
    for (int index = 0; index < (int)length / dims; ++index) {
      float distance = 0;
      for (int d = 0; d < dims; ++d) {
        float gap = points[d * n + i] - centres[index * dims + d];
        distance += gap * gap;
      }
      if (distance < least) {
        best = index;
        least = distance;
      }
    }
    out[i] = best;
  }
}

KERNEL mandelbrot(unsigned *out, size_t, unsigned n, unsigned limit) {
  unsigned x = GLOBAL(x), y = GLOBAL(y), count = 0;
  float re = (float)x / n - 1.0f, im = (float)y / n, a = 0, b = 0;
  while (count < limit && a * a + b * b < 4.0f) {
    float next = a * a - b * b + re;
    b = 2.0f * a * b + im;
    a = next;
    ++count;
  }
  out[y * n + x] = count;
}

KERNEL search(const unsigned *sorted, size_t length, const unsigned *keys,
              size_t, unsigned *out, size_t n) {
  int i = GLOBAL(x);
  if (i < n) {
    unsigned key = keys[i];
    int low = 0, high = length;
    while (low < high) {
      int middle = (low + high) / 2;
      if (sorted[middle] < key)
        low = middle + 1;
      else
        high = middle;
    }
    out[i] = low;
  }
}

KERNEL grey(const unsigned char *rgb, size_t, unsigned *out, size_t, size_t n) {
  int i = GLOBAL(x);
  if (i < n)
    out[i] =
        (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

KERNEL checksum(const unsigned char *bytes, size_t, const unsigned *table,
                size_t, unsigned *out, size_t n, size_t size) {
  int i = GLOBAL(x), length = size;
  if (i < n) {
    unsigned crc = ~0u;
    for (int k = 0; k < length; ++k)
      crc = table[(crc ^ bytes[i * length + k]) & 255] ^ crc >> 8;
    out[i] = ~crc;
  }
}

KERNEL padded_sparse(const int *columns, size_t, const float *values, size_t,
                     const float *x, size_t, float *y, size_t n, size_t width) {
  int row = GLOBAL(x), rows = n;
  if (row < rows) {
    float sum = 0;
    for (int k = 0; k < (int)width; ++k)
      sum += values[k * rows + row] * x[columns[k * rows + row]];
    y[row] = sum;
  }
}

KERNEL suffix_sums(const float *x, size_t, float *out, size_t, size_t size,
                   size_t rows) {
  int i = GLOBAL(x), n = size;
  float sum = 0;
  for (int row = rows - 1; row >= 0; --row) {
    sum += x[row * n + i];
    out[row * n + i] = sum;
  }
}

KERNEL tree_max(const float *x, size_t, float *out, size_t) {
  __shared__ float parts[256];
  int thread = threadIdx.x, i = 2 * blockIdx.x * blockDim.x + thread;
  parts[thread] = fmaxf(x[i], x[i + blockDim.x]);
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (thread < half)
      parts[thread] = fmaxf(parts[thread], parts[thread + half]);
    __syncthreads();
  }
  if (thread == 0)
    out[blockIdx.x] = parts[0];
}

KERNEL pool(const float *from, size_t, float *to, size_t n, size_t wide,
            size_t window) {
  int i = GLOBAL(x), width = wide, size = window;
  if (i < n) {
    int x = i % (width / size), y = i / (width / size);
    float most = -FLT_MAX;
    for (int dy = 0; dy < size; ++dy)
      for (int dx = 0; dx < size; ++dx)
        most = fmaxf(most, from[(y * size + dy) * width + x * size + dx]);
    to[i] = most;
  }
}

KERNEL quantize(const float *x, size_t, unsigned *out, size_t n, float scale) {
  for (size_t i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x) {
    unsigned four = 0;
    for (int k = 0; k < 4; ++k)
      four |= min(__float2uint_rz(x[4 * i + k] * scale), 255u) << 8 * k;
    out[i] = four;
  }
}

static __device__ unsigned nextDart(unsigned &state) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state >> 17;
}

KERNEL darts(unsigned *hits, size_t, unsigned throws) {
  unsigned i = GLOBAL(x), state = i * 2654435761u | 1, inside = 0;
  for (unsigned k = 0; k < throws; ++k) {
    unsigned x = nextDart(state), y = nextDart(state);
    inside += x * x + y * y < 1 << 30;
  }
  hits[i] = inside;
}
