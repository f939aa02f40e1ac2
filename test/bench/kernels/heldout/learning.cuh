constexpr int PAIRS = 64;

struct alignas(8) Token {
  int position, slot;
};

KERNEL rotary(const __half2 *R projected, const Token *R tokens,
              const float *R frequencies, int query_heads, int key_heads,
              __half2 *R queries, __half2 *R cache) {
  int i = blockIdx.x, pair = threadIdx.x;
  Token token = tokens[i];
  float sine, cosine;
  sincosf(token.position * frequencies[pair], &sine, &cosine);
  int heads = query_heads + 2 * key_heads, page = token.slot * 2 * key_heads;
  for (int head = threadIdx.y; head < heads; head += blockDim.y) {
    __half2 value = projected[(i * heads + head) * PAIRS + pair];
    if (head < query_heads + key_heads) {
      float2 v = __half22float2(value);
      value = __floats2half2_rn(v.x * cosine - v.y * sine,
                                v.x * sine + v.y * cosine);
    }
    if (head < query_heads)
      queries[(i * query_heads + head) * PAIRS + pair] = value;
    else
      cache[(page + head - query_heads) * PAIRS + pair] = value;
  }
}

constexpr int STATES = 16;

struct Channel {
  float rates[STATES], bias, skip;
};

struct alignas(16) Selection {
  float write[STATES], read[STATES];
};

DEVICE float softplus(float x) { return x > 20 ? x : log1pf(expf(x)); }

KERNEL selective_scan(const Channel *R channels, int width,
                      const Selection *R selections, const float *R inputs,
                      const float *R intervals, int length, float *R outputs) {
  int c = GLOBAL(x), first = blockIdx.y * length;
  if (c >= width)
    return;
  Channel channel = channels[c];
  float states[STATES] = {};
  for (int t = first; t < first + length; t++) {
    Selection selection = selections[t];
    int at = t * width + c;
    float input = inputs[at], interval = softplus(intervals[at] + channel.bias);
    float read = 0;
#pragma unroll
    for (int k = 0; k < STATES; k++) {
      states[k] = states[k] * expf(interval * channel.rates[k]) +
                  interval * input * selection.write[k];
      read += states[k] * selection.read[k];
    }
    outputs[at] = read + channel.skip * input;
  }
}

struct Layer {
  int height, width, quads, input_zero, output_zero;
};

struct alignas(16) Scale {
  int bias, multiplier, shift, ceiling;
};

DEVICE signed char requantize(Scale scale, int sum, int zero) {
  int64_t product = int64_t(sum + scale.bias) * scale.multiplier;
  int rounded = (product + (int64_t(1) << (scale.shift - 1))) >> scale.shift;
  return min(max(rounded + zero, zero), scale.ceiling);
}

KERNEL depthwise(Layer layer, const char4 *R input, const char4 *R weights,
                 const Scale *R scales, char4 *R output, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int height = layer.height, width = layer.width, quads = layer.quads;
  int pixel = i / quads, quad = i % quads;
  int x = pixel % width, y = pixel / width % height;
  int image = pixel / width / height;
  int4 sums = {};
#pragma unroll
  for (int ky = 0; ky < 3; ky++)
#pragma unroll
    for (int kx = 0; kx < 3; kx++) {
      int row = y + ky - 1, column = x + kx - 1;
      if (row < 0 || row >= height || column < 0 || column >= width)
        continue;
      char4 values =
          input[((image * height + row) * width + column) * quads + quad];
      char4 taps = weights[(ky * 3 + kx) * quads + quad];
      sums.x += (values.x - layer.input_zero) * taps.x;
      sums.y += (values.y - layer.input_zero) * taps.y;
      sums.z += (values.z - layer.input_zero) * taps.z;
      sums.w += (values.w - layer.input_zero) * taps.w;
    }
  const Scale *own = scales + 4 * quad;
  output[i] = {requantize(own[0], sums.x, layer.output_zero),
               requantize(own[1], sums.y, layer.output_zero),
               requantize(own[2], sums.z, layer.output_zero),
               requantize(own[3], sums.w, layer.output_zero)};
}

constexpr int RANK = 8;

struct alignas(16) Factors {
  float at[RANK];
};

struct alignas(8) Rating {
  int item;
  float stars;
};

// By Cholesky's method, in the lower triangle. Gives zeros if that fails.
DEVICE Factors solve(float (&a)[RANK][RANK], Factors b) {
#pragma unroll
  for (int j = 0; j < RANK; j++) {
#pragma unroll
    for (int k = 0; k < j; k++)
#pragma unroll
      for (int i = j; i < RANK; i++)
        a[i][j] -= a[i][k] * a[j][k];
    if (!(a[j][j] > 0))
      return {};
    a[j][j] = sqrtf(a[j][j]);
#pragma unroll
    for (int i = j + 1; i < RANK; i++)
      a[i][j] /= a[j][j];
  }
#pragma unroll
  for (int i = 0; i < RANK; i++) {
#pragma unroll
    for (int k = 0; k < i; k++)
      b.at[i] -= a[i][k] * b.at[k];
    b.at[i] /= a[i][i];
  }
#pragma unroll
  for (int i = RANK - 1; i >= 0; i--) {
#pragma unroll
    for (int k = i + 1; k < RANK; k++)
      b.at[i] -= a[k][i] * b.at[k];
    b.at[i] /= a[i][i];
  }
  return b;
}

KERNEL user_factors(const Factors *R items, const Rating *R ratings,
                    const int *R offsets, float penalty, Factors *R users,
                    int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int begin = offsets[i], end = offsets[i + 1];
  float gram[RANK][RANK] = {};
#pragma unroll
  for (int row = 0; row < RANK; row++)
    gram[row][row] = penalty * (end - begin);
  Factors target = {};
  for (int k = begin; k < end; k++) {
    Rating rating = ratings[k];
    Factors item = items[rating.item];
#pragma unroll
    for (int row = 0; row < RANK; row++) {
#pragma unroll
      for (int column = 0; column <= row; column++)
        gram[row][column] += item.at[row] * item.at[column];
      target.at[row] += item.at[row] * rating.stars;
    }
  }
  users[i] = solve(gram, target);
}
