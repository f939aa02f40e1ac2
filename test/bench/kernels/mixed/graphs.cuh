struct alignas(8) Tie {
  int neighbour;
  unsigned weight;
};

// A weight in x and a label in y: of equal weights, the greater label wins.
DEVICE uint2 heavier(uint2 a, uint2 b) {
  return a.x > b.x || (a.x == b.x && a.y > b.y) ? a : b;
}

// Gives the vertex of each warp the label that weighs most around it.
KERNEL label_propagation(const Tie *R ties, const int *R offsets,
                         const unsigned *R labels, unsigned *R adopted, int n) {
  constexpr int WARPS = 8, SLOT_BITS = 7, SLOTS = 1 << SLOT_BITS;
  constexpr int MOST_VOTERS = 96;
  constexpr unsigned VACANT = 0;
  __shared__ unsigned tables[WARPS][2][SLOTS];
  int vertex = GLOBAL(y), lane = threadIdx.x;
  unsigned *keys = tables[threadIdx.y][0], *weights = tables[threadIdx.y][1];
  for (int slot = lane; slot < SLOTS; slot += 32) {
    keys[slot] = VACANT;
    weights[slot] = 0;
  }
  __syncthreads();
  if (vertex >= n)
    return;

  int begin = offsets[vertex];
  int end = min(offsets[vertex + 1], begin + MOST_VOTERS);
  for (int k = begin + lane; k < end; k += 32) {
    Tie tie = ties[k];
    unsigned label = labels[tie.neighbour];
    unsigned slot = label * 0x9e3779b1u >> (32 - SLOT_BITS);
    while (true) {
      unsigned other = atomicCAS(&keys[slot], VACANT, label);
      if (other == VACANT || other == label)
        break;
      slot = (slot + 1) % SLOTS;
    }
    atomicAdd(&weights[slot], tie.weight);
  }
  __syncwarp();

  uint2 best = {0, VACANT};
  for (int slot = lane; slot < SLOTS; slot += 32)
    best = heavier(best, {weights[slot], keys[slot]});
  for (int bits = 16; bits > 0; bits >>= 1)
    best = heavier(best, {__shfl_xor_sync(ALL, best.x, bits),
                          __shfl_xor_sync(ALL, best.y, bits)});
  if (lane == 0)
    adopted[vertex] = best.y != VACANT ? best.y : labels[vertex];
}
