// Neural networks and vector search.

DEVICE float sigmoid(float x) { return 1 / (1 + expf(-x)); }
DEVICE float softplus(float x) { return x > 20 ? x : log1pf(expf(x)); }

constexpr int MODES = 16;

struct alignas(16) Modes {
  float v[MODES];
};

struct Selection {
  Modes write, read;
};

struct Activation {
  float value, step, gate;
};

// One token of a selective state-space layer.
KERNEL state_space_step(const Modes *R rates, const float *R skips,
                        const Selection *R selections,
                        const Activation *R inputs, Modes *R states,
                        float *R outputs, int channels, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int sequence = i / channels, channel = i % channels;
  Activation input = inputs[i];
  const Selection &selection = selections[sequence];
  Modes state = states[i], rate = rates[channel];
  float step = softplus(input.step), response = 0;
#pragma unroll
  for (int k = 0; k < MODES; k++) {
    state.v[k] = state.v[k] * expf(step * rate.v[k]) +
                 step * input.value * selection.write.v[k];
    response += state.v[k] * selection.read.v[k];
  }
  states[i] = state;
  outputs[i] = (response + skips[channel] * input.value) * input.gate *
               sigmoid(input.gate);
}

// What follows the matrix products of an LSTM layer.
KERNEL lstm_cell(const __half *R gates, const float *R biases, float *R cells,
                 __half *R hidden, int units, int samples) {
  int unit = GLOBAL(x), sample = GLOBAL(y);
  if (unit >= units || sample >= samples)
    return;
  const __half *row = gates + sample * 4 * units;
  float gate[4];
#pragma unroll
  for (int k = 0; k < 4; k++)
    gate[k] = __half2float(row[k * units + unit]) + biases[k * units + unit];
  int i = sample * units + unit;
  float cell = sigmoid(gate[1]) * cells[i] + sigmoid(gate[0]) * tanhf(gate[2]);
  cells[i] = cell;
  hidden[i] = __float2half(sigmoid(gate[3]) * tanhf(cell));
}

constexpr int CENTROIDS = 256;

// Distances from queries to product-quantized vectors.
KERNEL quantized_distances(const uint8_t *R codes, const float *R tables,
                           int subspaces, float *R distances, int vectors,
                           int queries) {
  int vector = GLOBAL(x), query = GLOBAL(y);
  if (vector >= vectors || query >= queries)
    return;
  const uint8_t *code = codes + vector * subspaces;
  const float *table = tables + query * subspaces * CENTROIDS;
  float distance = 0;
  for (int k = 0; k < subspaces; k++)
    distance += table[k * CENTROIDS + code[k]];
  distances[query * vectors + vector] = distance;
}

struct Logits {
  float source, target;
};

DEVICE float leaky(float x, float slope) { return x > 0 ? x : slope * x; }

// A graph attention layer.
KERNEL graph_attention(const int *R offsets, const int *R edges,
                       const Logits *R logits, const float *R features,
                       float slope, float *R mixed, int width, int nodes) {
  int feature = GLOBAL(x), node = GLOBAL(y);
  if (feature >= width || node >= nodes)
    return;
  Logits own = logits[node];
  float peak = leaky(own.source + own.target, slope);
  float weight = 1, total = features[node * width + feature];
  for (int e = offsets[node], end = offsets[node + 1]; e < end; e++) {
    int other = edges[e];
    float score = leaky(logits[other].source + own.target, slope);
    float top = fmaxf(peak, score);
    float old = expf(peak - top), fresh = expf(score - top);
    weight = weight * old + fresh;
    total = total * old + features[other * width + feature] * fresh;
    peak = top;
  }
  mixed[node * width + feature] = total / weight;
}
