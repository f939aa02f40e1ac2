// Of equal costs, the lesser index wins.
template <class T> struct Candidate {
  T cost;
  unsigned index;
};

template <class T> DEVICE Candidate<T> warp_best(Candidate<T> own) {
  for (int bits = 16; bits > 0; bits >>= 1) {
    T cost = __shfl_xor_sync(ALL, own.cost, bits);
    unsigned index = __shfl_xor_sync(ALL, own.index, bits);
    if (cost < own.cost || (cost == own.cost && index < own.index))
      own = {cost, index};
  }
  return own;
}

// Only the first warp gets the result.
template <class T> DEVICE Candidate<T> block_best(Candidate<T> own) {
  __shared__ Candidate<T> parts[32];
  unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  own = warp_best(own);
  if (lane == 0)
    parts[warp] = own;
  __syncthreads();
  return warp == 0 ? warp_best(parts[lane < blockDim.x / 32 ? lane : 0]) : own;
}

KERNEL product_codes(const float4 *R codebooks, const uint4 *R codes,
                     const int *R offsets, const float4 *R probes,
                     const int *R lists, Candidate<float> *R neighbours) {
  constexpr int PARTS = 16, CODEWORDS = 256;
  __shared__ float tables[PARTS][CODEWORDS];
  int probe = blockIdx.y;
  for (int part = 0; part < PARTS; part++) {
    float4 a = probes[probe * PARTS + part];
    for (int word = threadIdx.x; word < CODEWORDS; word += blockDim.x) {
      float4 b = codebooks[part * CODEWORDS + word];
      float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, w = a.w - b.w;
      tables[part][word] = x * x + y * y + z * z + w * w;
    }
  }
  __syncthreads();
  int list = lists[probe], end = offsets[list + 1];
  Candidate<float> best = {INFINITY, UINT32_MAX};
  for (int index = offsets[list] + threadIdx.x; index < end;
       index += blockDim.x) {
    uint4 code = codes[index];
    unsigned words[] = {code.x, code.y, code.z, code.w};
    float distance = 0;
#pragma unroll
    for (int part = 0; part < PARTS; part++)
      distance += tables[part][words[part / 4] >> part % 4 * 8 & 255];
    if (distance < best.cost)
      best = {distance, unsigned(index)};
  }
  best = block_best(best);
  if (threadIdx.x == 0)
    neighbours[probe] = best;
}

struct Reversal {
  int change;
  uint16_t first, second;
};

DEVICE int rounded_distance(float2 a, float2 b) {
  float dx = a.x - b.x, dy = a.y - b.y;
  return int(sqrtf(dx * dx + dy * dy) + 0.5f);
}

KERNEL two_opt(const float2 *R towns, const uint16_t *R tours, int stops,
               Reversal *R reversals) {
  constexpr int MOST_STOPS = 512;
  __shared__ float2 route[MOST_STOPS + 1];
  const uint16_t *tour = tours + blockIdx.y * stops;
  for (int k = threadIdx.x; k <= stops; k += blockDim.x)
    route[k] = towns[tour[k < stops ? k : 0]];
  __syncthreads();
  int lane = threadIdx.x % 32;
  Candidate<int> best = {};
  for (int first = threadIdx.x / 32; first < stops; first += blockDim.x / 32) {
    float2 a = route[first], b = route[first + 1];
    int leg = rounded_distance(a, b);
    for (int second = first + 2 + lane; second < stops; second += 32) {
      float2 c = route[second], d = route[second + 1];
      int change = rounded_distance(a, c) + rounded_distance(b, d) - leg -
                   rounded_distance(c, d);
      if (change < best.cost)
        best = {change, unsigned(first << 16 | second)};
    }
  }
  best = block_best(best);
  if (threadIdx.x == 0)
    reversals[blockIdx.y] = {best.cost, uint16_t(best.index >> 16),
                             uint16_t(best.index)};
}

struct alignas(8) Edge {
  unsigned target, length;
};

KERNEL shortest_paths(const Edge *R edges, const int *R offsets,
                      const int *R frontier, int n, const unsigned *R distances,
                      unsigned *R improved, unsigned *R marks) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int vertex = frontier[i];
  unsigned so_far = distances[vertex];
  for (int k = offsets[vertex], end = offsets[vertex + 1]; k < end; k++) {
    Edge edge = edges[k];
    unsigned distance = so_far + edge.length;
    if (distance < distances[edge.target]) {
      atomicMin(&improved[edge.target], distance);
      atomicOr(&marks[edge.target / 32], 1u << edge.target % 32);
    }
  }
}
