struct Sensor {
  int black, white, gains[3];
};

DEVICE int reflect(int at, int size) {
  at = abs(at);
  return at < size ? at : 2 * (size - 1) - at;
}

DEVICE uint16_t develop(const Sensor &sensor, int estimate, int gain) {
  int level = min(max((estimate + 8) >> 4, sensor.black), sensor.white);
  return min((level - sensor.black) * gain >> 8, UINT16_MAX);
}

// Fills in the two colours that each site of an RGGB sensor lacks.
KERNEL demosaic(Sensor sensor, const uint16_t *R raw, ushort4 *R picture,
                int width, int height) {
  int x = GLOBAL(x), y = GLOBAL(y);
  if (x >= width || y >= height)
    return;
  auto at = [&](int dx, int dy) -> int {
    return raw[reflect(y + dy, height) * width + reflect(x + dx, width)];
  };
  int own = at(0, 0);
  int near_x = at(-1, 0) + at(1, 0), near_y = at(0, -1) + at(0, 1);
  int far_x = at(-2, 0) + at(2, 0), far_y = at(0, -2) + at(0, 2);
  int corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);

  int green = 8 * own + 4 * (near_x + near_y) - 2 * (far_x + far_y);
  int diagonal = 12 * own + 4 * corners - 3 * (far_x + far_y);
  int sideways = 10 * own + 8 * near_x - 2 * (corners + far_x) + far_y;
  int upright = 10 * own + 8 * near_y - 2 * (corners + far_y) + far_x;
  int3 estimates;
  if (y % 2 == 0)
    estimates = x % 2 == 0 ? make_int3(16 * own, green, diagonal)
                           : make_int3(sideways, 16 * own, upright);
  else
    estimates = x % 2 == 0 ? make_int3(upright, 16 * own, sideways)
                           : make_int3(diagonal, green, 16 * own);

  picture[y * width + x] = {develop(sensor, estimates.x, sensor.gains[0]),
                            develop(sensor, estimates.y, sensor.gains[1]),
                            develop(sensor, estimates.z, sensor.gains[2]),
                            UINT16_MAX};
}

// Averages a telescope's channels, each shifted by its delay in each trial.
KERNEL dedisperse(const uint8_t *R recording, int samples, const int *R delays,
                  int channels, float *R series, int length, int trials) {
  int time = GLOBAL(x), trial = GLOBAL(y);
  if (time >= length || trial >= trials)
    return;
  const int *own = delays + trial * channels;
  unsigned total = 0;
  for (int channel = 0; channel < channels; channel++)
    total += recording[channel * samples + time + own[channel]];
  series[trial * length + time] = float(total) / channels;
}

constexpr int LIFT = 128, LAYERS = 12, CODE_BITS = 24 * LIFT;

struct alignas(4) Circulant {
  uint16_t column, shift;
};

struct alignas(4) Check {
  uint8_t least, second, weakest, signs;
};

DEVICE int code_bit(Circulant circulant, unsigned row) {
  return circulant.column * LIFT + (row + circulant.shift) % LIFT;
}

DEVICE int message(Check check, int k) {
  int size = k == check.weakest ? check.second : check.least;
  return check.signs >> k & 1 ? -size : size;
}

// Decodes a quasi-cyclic LDPC codeword in each block, by layered min-sum.
KERNEL ldpc_decode(const Circulant *R circulants, const int *R offsets,
                   const int8_t *R received, int rounds, int16_t *R decoded) {
  __shared__ int16_t beliefs[CODE_BITS];
  __shared__ Check checks[LAYERS][LIFT];
  int word = blockIdx.x, row = threadIdx.x;
  for (int bit = row; bit < CODE_BITS; bit += blockDim.x)
    beliefs[bit] = received[word * CODE_BITS + bit];
  for (int layer = 0; layer < LAYERS; layer++)
    checks[layer][row] = {};
  __syncthreads();

  for (int round = 0; round < rounds; round++) {
    bool violated = false;
    for (int layer = 0; layer < LAYERS; layer++) {
      const Circulant *members = circulants + offsets[layer];
      int degree = offsets[layer + 1] - offsets[layer];
      Check old = checks[layer][row];
      int least = 127, second = 127, weakest = 0;
      unsigned signs = 0;
      bool odd = false;
      for (int k = 0; k < degree; k++) {
        int belief = beliefs[code_bit(members[k], row)];
        int opinion = belief - message(old, k);
        odd ^= belief < 0;
        signs |= (opinion < 0) << k;
        if (abs(opinion) < least) {
          second = least;
          least = abs(opinion);
          weakest = k;
        } else {
          second = min(second, abs(opinion));
        }
      }
      Check next = {uint8_t(3 * least / 4), uint8_t(3 * second / 4),
                    uint8_t(weakest),
                    uint8_t(__popc(signs) & 1 ? ~signs : signs)};
      for (int k = 0; k < degree; k++)
        beliefs[code_bit(members[k], row)] +=
            message(next, k) - message(old, k);
      checks[layer][row] = next;
      violated |= odd;
      __syncthreads();
    }
    if (!__syncthreads_or(violated))
      break;
  }

  for (int bit = row; bit < CODE_BITS; bit += blockDim.x)
    decoded[word * CODE_BITS + bit] = beliefs[bit];
}
