#include <cuda_bf16.h>

constexpr int PACKED = 8;

struct alignas(16) Pack {
  __nv_bfloat16 at[PACKED];
};

// Takes the gradient of a SwiGLU activation back to its gates and its values.
KERNEL swiglu_backward(const Pack *R gates, const Pack *R values,
                       const Pack *R gradients, Pack *R gate_gradients,
                       Pack *R value_gradients, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Pack inputs[] = {gates[i], values[i], gradients[i]}, to_gate, to_value;
#pragma unroll
  for (int k = 0; k < PACKED; k++) {
    float gate = __bfloat162float(inputs[0].at[k]);
    float value = __bfloat162float(inputs[1].at[k]);
    float gradient = __bfloat162float(inputs[2].at[k]);
    float sigmoid = 1 / (1 + expf(-gate));
    float slope = sigmoid * (1 + gate * (1 - sigmoid));
    to_gate.at[k] = __float2bfloat16(gradient * value * slope);
    to_value.at[k] = __float2bfloat16(gradient * gate * sigmoid);
  }
  gate_gradients[i] = to_gate;
  value_gradients[i] = to_value;
}

DEVICE float log_sum(float a, float b) {
  float top = fmaxf(a, b);
  if (top == -INFINITY)
    return -INFINITY;
  return top + logf(expf(a - top) + expf(b - top));
}

DEVICE float log_sum(float a, float b, float c) {
  float top = fmaxf(fmaxf(a, b), c);
  if (top == -INFINITY)
    return -INFINITY;
  return top + logf(expf(a - top) + expf(b - top) + expf(c - top));
}

// Finds the CTC loss of an utterance in each block.
KERNEL ctc_loss(const float *R log_chances, const int *R frame_offsets,
                int alphabet, const uint16_t *R labels,
                const int *R label_offsets, float *R losses) {
  constexpr int MOST_STATES = 256, BLANK = 0;
  __shared__ float paths[2][MOST_STATES];
  int utterance = blockIdx.y, state = threadIdx.x;
  const uint16_t *transcript = labels + label_offsets[utterance];
  int length = label_offsets[utterance + 1] - label_offsets[utterance];
  int states = 2 * length + 1, symbol = BLANK;
  bool may_skip = false;
  if (state < states && state % 2 == 1) {
    symbol = transcript[state / 2];
    may_skip = state > 1 && transcript[state / 2 - 1] != symbol;
  }

  float *before = paths[0], *after = paths[1];
  before[state] = state == 0 ? 0 : -INFINITY;
  __syncthreads();
  int end = frame_offsets[utterance + 1];
  for (int frame = frame_offsets[utterance]; frame < end; frame++) {
    if (state < states) {
      float advance = state > 0 ? before[state - 1] : -INFINITY;
      float skip = may_skip ? before[state - 2] : -INFINITY;
      float emission = log_chances[frame * alphabet + symbol];
      after[state] = log_sum(before[state], advance, skip) + emission;
    }
    __syncthreads();
    float *spare = before;
    before = after;
    after = spare;
  }

  if (state == 0) {
    float on_label = states >= 2 ? before[states - 2] : -INFINITY;
    losses[utterance] = -log_sum(before[states - 1], on_label);
  }
}

struct Pooling {
  int channels, height, width, bins;
  float cells_per_pixel;
};

struct Region {
  int image;
  float left, top, right, bottom;
};

struct Bin {
  float start, size;
  int samples;
};

DEVICE Bin make_bin(const Pooling &pooling, float from, float to, int index) {
  float size = (to - from) * pooling.cells_per_pixel / pooling.bins;
  return {from * pooling.cells_per_pixel - 0.5f + index * size, size,
          max(int(ceilf(size)), 1)};
}

DEVICE bool find_cells(Bin bin, int k, int side, int &low, int &high,
                       float &share) {
  float place = bin.start + (k + 0.5f) * bin.size / bin.samples;
  if (place < -1 || place > side)
    return false;
  place = fminf(fmaxf(place, 0), side - 1);
  low = int(place);
  high = min(low + 1, side - 1);
  share = place - low;
  return true;
}

// Pools each region of a feature map into a square of bins.
KERNEL roi_align(Pooling pooling, const float *R features,
                 const Region *R regions, float *R pooled, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int channels = pooling.channels, bins = pooling.bins;
  int height = pooling.height, width = pooling.width, square = i / bins / bins;
  Region region = regions[square / channels];
  const float *map =
      features + (region.image * channels + square % channels) * height * width;
  Bin across = make_bin(pooling, region.left, region.right, i % bins);
  Bin down = make_bin(pooling, region.top, region.bottom, i / bins % bins);
  float total = 0;
  for (int row = 0; row < down.samples; row++) {
    int y0, y1;
    float v;
    if (!find_cells(down, row, height, y0, y1, v))
      continue;
    for (int column = 0; column < across.samples; column++) {
      int x0, x1;
      float u;
      if (!find_cells(across, column, width, x0, x1, u))
        continue;
      float upper = (1 - u) * map[y0 * width + x0] + u * map[y0 * width + x1];
      float lower = (1 - u) * map[y1 * width + x0] + u * map[y1 * width + x1];
      total += (1 - v) * upper + v * lower;
    }
  }
  pooled[i] = total / (across.samples * down.samples);
}
