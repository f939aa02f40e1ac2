struct Channel {
  float conductance, reversal;
};

struct Membrane {
  Channel sodium, potassium, leak;
  float capacitance;
};

struct Neuron {
  float voltage, m, h, n;
};

DEVICE float bernoulli(float x) {
  return fabsf(x) < 1e-4f ? 1 - 0.5f * x : x / expm1f(x);
}

DEVICE float current(Channel channel, float open, float voltage) {
  return channel.conductance * open * (voltage - channel.reversal);
}

DEVICE void advance(float &gate, float opening, float closing, float step) {
  gate += step * (opening * (1 - gate) - closing * gate);
}

KERNEL neurons(Membrane membrane, float step, int steps, const float *R stimuli,
               Neuron *R cells, int count) {
  int i = GLOBAL(x);
  if (i >= count)
    return;
  Neuron cell = cells[i];
  float stimulus = stimuli[i];
  for (int k = 0; k < steps; k++) {
    float v = cell.voltage, n2 = cell.n * cell.n;
    float outward =
        current(membrane.sodium, cell.m * cell.m * cell.m * cell.h, v) +
        current(membrane.potassium, n2 * n2, v) + current(membrane.leak, 1, v);
    advance(cell.m, bernoulli(-0.1f * (v + 40)), 4 * expf(-(v + 65) / 18),
            step);
    advance(cell.h, 0.07f * expf(-0.05f * (v + 65)),
            1 / (1 + expf(-0.1f * (v + 35))), step);
    advance(cell.n, 0.1f * bernoulli(-0.1f * (v + 55)),
            0.125f * expf(-0.0125f * (v + 65)), step);
    cell.voltage += step * (stimulus - outward) / membrane.capacitance;
  }
  cells[i] = cell;
}

enum Pooling { SUM, MEAN, MAX };

KERNEL embedding_bags(const float *R table, int features, const int *R items,
                      const int *R offsets, Pooling pooling, float *R pooled,
                      int bags) {
  int feature = GLOBAL(x), bag = GLOBAL(y);
  if (feature >= features || bag >= bags)
    return;
  int start = offsets[bag], end = offsets[bag + 1];
  float result = 0;
  if (start < end && pooling == MAX) {
    result = -INFINITY;
    for (int k = start; k < end; k++)
      result = fmaxf(result, table[items[k] * features + feature]);
  } else if (start < end) {
    for (int k = start; k < end; k++)
      result += table[items[k] * features + feature];
    if (pooling == MEAN)
      result /= end - start;
  }
  pooled[bag * features + feature] = result;
}

constexpr uint64_t FILE_A = 0x0101010101010101, FILE_H = FILE_A << 7;

template <int FILES, int RANKS> DEVICE uint64_t shift(uint64_t board) {
  constexpr int BY = 8 * RANKS + FILES;
  board &= FILES > 0 ? ~FILE_H : FILES < 0 ? ~FILE_A : ~uint64_t(0);
  if constexpr (BY > 0)
    return board << BY;
  else
    return board >> -BY;
}

template <int FILES, int RANKS>
DEVICE uint64_t ray(uint64_t from, uint64_t empty) {
  uint64_t reached = 0;
  for (uint64_t square = shift<FILES, RANKS>(from); square;
       square = shift<FILES, RANKS>(square & empty))
    reached |= square;
  return reached;
}

enum Piece { KNIGHT, BISHOP, ROOK, QUEEN };

DEVICE uint64_t attacks(int piece, uint64_t from, uint64_t empty) {
  if (piece == KNIGHT) {
    uint64_t east = shift<1, 0>(from), west = shift<-1, 0>(from);
    uint64_t near = east | west, far = shift<1, 0>(east) | shift<-1, 0>(west);
    return near << 16 | near >> 16 | far << 8 | far >> 8;
  }
  uint64_t reached = 0;
  if (piece != BISHOP)
    reached |= ray<0, 1>(from, empty) | ray<0, -1>(from, empty) |
               ray<1, 0>(from, empty) | ray<-1, 0>(from, empty);
  if (piece != ROOK)
    reached |= ray<1, 1>(from, empty) | ray<-1, 1>(from, empty) |
               ray<1, -1>(from, empty) | ray<-1, -1>(from, empty);
  return reached;
}

struct Army {
  uint64_t pawns, king, pieces[4];
};

struct Position {
  Army white, black;
};

DEVICE uint64_t occupied(const Army &army) {
  uint64_t all = army.pawns | army.king;
  for (int piece = KNIGHT; piece <= QUEEN; piece++)
    all |= army.pieces[piece];
  return all;
}

DEVICE int mobility(const Army &army, uint64_t empty, uint64_t guarded,
                    const int *R weights) {
  uint64_t open = ~(occupied(army) | guarded);
  int score = 0;
  for (int piece = KNIGHT; piece <= QUEEN; piece++)
    for (uint64_t board = army.pieces[piece]; board; board &= board - 1)
      score += weights[piece] *
               __popcll(attacks(piece, board & -board, empty) & open);
  return score;
}

KERNEL chess_mobility(const Position *R positions, const int *R weights,
                      int *R scores, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  const Army &white = positions[i].white, &black = positions[i].black;
  uint64_t empty = ~(occupied(white) | occupied(black));
  uint64_t by_white = shift<1, 1>(white.pawns) | shift<-1, 1>(white.pawns);
  uint64_t by_black = shift<1, -1>(black.pawns) | shift<-1, -1>(black.pawns);
  scores[i] = mobility(white, empty, by_black, weights) -
              mobility(black, empty, by_white, weights);
}
