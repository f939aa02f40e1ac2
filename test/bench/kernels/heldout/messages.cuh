struct Stream {
  uint32_t key[8], counter, nonce[3];
};

DEVICE uint32_t rotate_left(uint32_t word, int bits) {
  return word << bits | word >> (32 - bits);
}

DEVICE void quarter_round(uint32_t &a, uint32_t &b, uint32_t &c, uint32_t &d) {
  a += b;
  d = rotate_left(d ^ a, 16);
  c += d;
  b = rotate_left(b ^ c, 12);
  a += b;
  d = rotate_left(d ^ a, 8);
  c += d;
  b = rotate_left(b ^ c, 7);
}

KERNEL chacha20(Stream stream, const uint32_t *R plain, uint32_t *R sealed,
                int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  uint32_t start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  for (int k = 0; k < 8; k++)
    start[4 + k] = stream.key[k];
  start[12] = stream.counter + i;
  for (int k = 0; k < 3; k++)
    start[13 + k] = stream.nonce[k];
  uint32_t state[16];
  for (int k = 0; k < 16; k++)
    state[k] = start[k];
  for (int round = 0; round < 10; round++) {
    for (int k = 0; k < 4; k++)
      quarter_round(state[k], state[4 + k], state[8 + k], state[12 + k]);
    for (int k = 0; k < 4; k++)
      quarter_round(state[k], state[4 + (k + 1) % 4], state[8 + (k + 2) % 4],
                    state[12 + (k + 3) % 4]);
  }
  for (int k = 0; k < 16; k++)
    sealed[16 * i + k] = plain[16 * i + k] ^ (state[k] + start[k]);
}

struct Span {
  unsigned first, last, cells;
};

// The search halves its range whatever it finds, as that of Rust's slices does.
DEVICE unsigned cells(const Span *spans, int count, unsigned code) {
  if (code < 0x80)
    return code >= 0x20 && code != 0x7f;
  if (count == 0)
    return 1;
  int at = 0;
  for (int size = count; size > 1; size -= size / 2)
    if (spans[at + size / 2].last < code)
      at += size / 2;
  at += spans[at].last < code;
  return at < count && spans[at].first <= code ? spans[at].cells : 1;
}

KERNEL text_width(const Span *R spans, int count, const uint16_t *R text,
                  const unsigned *R offsets, int *R widths, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int width = 0;
  for (int k = offsets[i], end = offsets[i + 1]; k < end;) {
    unsigned code = text[k++];
    if ((code & 0xf800) == 0xd800) {
      if (code >= 0xdc00 || k == end || (text[k] & 0xfc00) != 0xdc00) {
        width = -1;
        break;
      }
      code = 0x10000 + ((code & 0x3ff) << 10 | (text[k++] & 0x3ff));
    }
    width += cells(spans, count, code);
  }
  widths[i] = width;
}

constexpr int STATES = 32, SYMBOLS = 64;

struct Model {
  float initial[STATES], transitions[STATES][STATES];
  float emissions[SYMBOLS][STATES];
};

KERNEL viterbi(const Model *R model, const uint8_t *R symbols,
               const unsigned *R offsets, float *R scores, int n) {
  int state = threadIdx.x, sequence = GLOBAL(y);
  if (sequence >= n)
    return;
  float arrivals[STATES];
  for (int from = 0; from < STATES; from++)
    arrivals[from] = model->transitions[from][state];
  float score = model->initial[state];
  for (int k = offsets[sequence], end = offsets[sequence + 1]; k < end; k++) {
    float best = -INFINITY;
    for (int from = 0; from < STATES; from++)
      best = fmaxf(best, __shfl_sync(ALL, score, from) + arrivals[from]);
    score = best + model->emissions[symbols[k]][state];
  }
  for (int bits = 16; bits > 0; bits >>= 1)
    score = fmaxf(score, __shfl_xor_sync(ALL, score, bits));
  if (state == 0)
    scores[sequence] = score;
}
