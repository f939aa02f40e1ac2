// Radar, sequences, sound and edges.

constexpr int TILE_WIDTH = 32, TILE_HEIGHT = 8, REACH = 4, GUARD = 1;
constexpr int SPAN = TILE_WIDTH + 2 * REACH,
              CELLS = SPAN * (TILE_HEIGHT + 2 * REACH);
constexpr int TRAINING =
    (2 * REACH + 1) * (2 * REACH + 1) - (2 * GUARD + 1) * (2 * GUARD + 1);

KERNEL radar_cfar(const float *__restrict__ power, float factor,
                  uint8_t *__restrict__ detections, int ranges, int dopplers) {
  __shared__ float tile[CELLS];
  int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int k = ty * TILE_WIDTH + tx; k < CELLS; k += TILE_WIDTH * TILE_HEIGHT) {
    int range = min(max(left - REACH + k % SPAN, 0), ranges - 1);
    int doppler = (top - REACH + k / SPAN + dopplers) % dopplers;
    tile[k] = power[doppler * ranges + range];
  }
  __syncthreads();
  int x = left + tx, y = top + ty;
  if (x >= ranges || y >= dopplers)
    return;
  float noise = 0;
  for (int dy = 0; dy <= 2 * REACH; dy++)
    for (int dx = 0; dx <= 2 * REACH; dx++)
      if (abs(dx - REACH) > GUARD || abs(dy - REACH) > GUARD)
        noise += tile[(ty + dy) * SPAN + tx + dx];
  detections[y * ranges + x] =
      tile[(ty + REACH) * SPAN + tx + REACH] * TRAINING > factor * noise;
}

constexpr int STATES = 32;

struct Model {
  int initial[STATES], transitions[STATES][STATES], emissions[20][STATES];
};

KERNEL viterbi(const Model *__restrict__ model,
               const uint8_t *__restrict__ residues,
               const int *__restrict__ offsets, int *__restrict__ scores,
               int n) {
  int state = threadIdx.x, sequence = blockIdx.y * blockDim.y + threadIdx.y;
  if (sequence >= n)
    return;
  int incoming[STATES];
#pragma unroll
  for (int from = 0; from < STATES; from++)
    incoming[from] = model->transitions[from][state];
  int score = model->initial[state];
  for (int k = offsets[sequence], end = offsets[sequence + 1]; k < end; k++) {
    int best = INT_MIN;
#pragma unroll
    for (int from = 0; from < STATES; from++)
      best = max(best, __shfl_sync(ALL, score, from) + incoming[from]);
    score = best + model->emissions[residues[k]][state];
  }
  scores[sequence * STATES + state] = score;
}

// Not __constant__, since the lanes of a warp read different entries.
__device__ const int STEPS[89] = {
    7,     8,     9,     10,    11,    12,    13,    14,    16,    17,
    19,    21,    23,    25,    28,    31,    34,    37,    41,    45,
    50,    55,    60,    66,    73,    80,    88,    97,    107,   118,
    130,   143,   157,   173,   190,   209,   230,   253,   279,   307,
    337,   371,   408,   449,   494,   544,   598,   658,   724,   796,
    876,   963,   1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,
    2272,  2499,  2749,  3024,  3327,  3660,  4026,  4428,  4871,  5358,
    5894,  6484,  7132,  7845,  8630,  9493,  10442, 11487, 12635, 13899,
    15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};
__device__ const int INDEX_CHANGES[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

struct Decoder {
  int sample, index;

  __device__ int16_t next(int nibble) {
    int magnitude = nibble & 7;
    int change = (2 * magnitude + 1) * STEPS[index] >> 3;
    sample = min(max(sample + (nibble & 8 ? -change : change), -32768), 32767);
    index = min(max(index + INDEX_CHANGES[magnitude], 0), 88);
    return sample;
  }
};

KERNEL adpcm_decode(const uint8_t *__restrict__ stream, int packet_size,
                    int16_t *__restrict__ sound, int n) {
  int packet = blockIdx.x * blockDim.x + threadIdx.x, length = packet_size - 4;
  if (packet >= n)
    return;
  const uint8_t *bytes = stream + packet * packet_size;
  int16_t *samples = sound + packet * 2 * length;
  Decoder decoder = {(int16_t)(bytes[0] | bytes[1] << 8),
                     min((int)bytes[2], 88)};
  for (int k = 0; k < length; k++) {
    int byte = bytes[4 + k];
    samples[2 * k] = decoder.next(byte & 15);
    samples[2 * k + 1] = decoder.next(byte >> 4);
  }
}

constexpr int DISTANCES = 1536;

KERNEL hough_lines(const short2 *__restrict__ edges, int n,
                   const int2 *__restrict__ normals,
                   unsigned *__restrict__ votes) {
  __shared__ unsigned bins[DISTANCES];
  int2 normal = normals[blockIdx.y];
  for (int k = threadIdx.x; k < DISTANCES; k += blockDim.x)
    bins[k] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    short2 edge = edges[i];
    int bin = ((edge.x * normal.x + edge.y * normal.y + (1 << 13)) >> 14) +
              DISTANCES / 2;
    if (bin >= 0 && bin < DISTANCES)
      atomicAdd(&bins[bin], 1u);
  }
  __syncthreads();
  for (int k = threadIdx.x; k < DISTANCES; k += blockDim.x)
    votes[blockIdx.y * DISTANCES + k] = bins[k];
}
