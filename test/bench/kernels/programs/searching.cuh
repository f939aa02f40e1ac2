KERNEL compact(const float4 *R input, float threshold, float *R out,
               unsigned *R counts) {
  __shared__ unsigned totals[8];
  int t = threadIdx.x, lane = t % 32;
  float4 four = input[GLOBAL(x)];
  float items[4] = {four.x, four.y, four.z, four.w};
  unsigned mine = 0;
  for (int k = 0; k < 4; k++)
    mine += items[k] > threshold;
  unsigned through_me = mine;
  for (int delta = 1; delta < 32; delta <<= 1) {
    unsigned below = __shfl_up_sync(ALL, through_me, delta);
    if (lane >= delta)
      through_me += below;
  }
  if (lane == 31)
    totals[t / 32] = through_me;
  __syncthreads();
  unsigned before = 0;
  for (int w = 0; w < t / 32; w++)
    before += totals[w];
  int at = blockIdx.x * 1024 + before + through_me - mine;
  for (int k = 0; k < 4; k++)
    if (items[k] > threshold)
      out[at++] = items[k];
  if (t == blockDim.x - 1)
    counts[blockIdx.x] = before + through_me;
}

KERNEL bitonic(const unsigned *R keys, unsigned *R out) {
  __shared__ unsigned held[512];
  unsigned t = threadIdx.x;
  held[t] = keys[GLOBAL(x)];
  __syncthreads();
  for (unsigned run = 2; run <= 512; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      unsigned partner = t ^ gap;
      if (partner > t && (held[t] > held[partner]) == !(t & run)) {
        unsigned old = held[t];
        held[t] = held[partner], held[partner] = old;
      }
      __syncthreads();
    }
  }
  out[GLOBAL(x)] = held[t];
}

KERNEL probe(const uint2 *R table, int size, const unsigned *R keys, int n,
             unsigned *R values) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  unsigned key = keys[i], start = key * 0x9E3779B1 >> 8, value = ~0u;
  for (int step = 0; step < 64; step++) {
    uint2 slot = table[(start + step) & (size - 1)];
    if (slot.x == 0)
      break;
    if (slot.x == key) {
      value = slot.y;
      break;
    }
  }
  values[i] = value;
}

KERNEL automaton(const uint8_t *R text, const uint8_t *R next, int width,
                 unsigned *R matches, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  unsigned state = 0, count = 0;
  for (int k = 0; k < width; k++) {
    state = next[state * 256 + text[i * width + k]];
    count += state == 1;
  }
  matches[i] = count;
}

KERNEL edit_distance(const uint8_t *R words, int n, const uint8_t *R pattern,
                     unsigned *R out) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  unsigned row[17];
  for (int j = 0; j <= 16; j++)
    row[j] = j;
  for (int k = 0; k < 32 && words[i * 32 + k]; k++) {
    unsigned diagonal = row[0]++;
    for (int j = 0; j < 16; j++) {
      unsigned cost = min(diagonal + (words[i * 32 + k] != pattern[j]),
                          min(row[j], row[j + 1]) + 1);
      diagonal = row[j + 1], row[j + 1] = cost;
    }
  }
  out[i] = row[16];
}

struct Operation {
  enum { NUMBER, INPUT, ADD, MULTIPLY, NEGATE, LEAST } kind;
  float value;
};

KERNEL interpreter(const Operation *R code, int count, const float *R x,
                   float *R out) {
  int i = GLOBAL(x), depth = 0;
  float stack[16] = {};
  for (int k = 0; k < count; k++) {
    switch (code[k].kind) {
    case Operation::NUMBER:
      stack[depth++] = code[k].value;
      break;
    case Operation::INPUT:
      stack[depth++] = x[i];
      break;
    case Operation::ADD:
      depth--, stack[depth - 1] += stack[depth];
      break;
    case Operation::MULTIPLY:
      depth--, stack[depth - 1] *= stack[depth];
      break;
    case Operation::NEGATE:
      stack[depth - 1] = -stack[depth - 1];
      break;
    case Operation::LEAST:
      depth--, stack[depth - 1] = fminf(stack[depth], stack[depth - 1]);
    }
  }
  out[i] = stack[0];
}

KERNEL parse(const uint8_t *R text, const int *R starts, unsigned *R sums,
             int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  unsigned sum = 0;
  for (int at = starts[i], end = starts[i + 1]; at < end; at++) {
    int first = at;
    while (at < end && text[at] >= '0' && text[at] <= '9')
      at++;
    unsigned number = 0;
    for (int k = first; k < at; k++)
      number = number * 10 + (text[k] - '0');
    sum += number;
  }
  sums[i] = sum;
}
