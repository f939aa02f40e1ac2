// Rounds of algorithms on graphs.

struct alignas(8) Page {
  float rank;
  unsigned links;
};

// A round of PageRank, which also sums how far the ranks moved.
KERNEL page_rank(const int *R offsets, const int *R edges, const Page *R pages,
                 float damping, float *R ranks, float *R residual, int n) {
  float teleport = (1 - damping) / n, moved = 0;
  for (int page = GLOBAL(x); page < n; page += gridDim.x * blockDim.x) {
    float inflow = 0;
    for (int e = offsets[page], end = offsets[page + 1]; e < end; e++) {
      Page source = pages[edges[e]];
      inflow += source.rank / source.links;
    }
    float rank = teleport + damping * inflow;
    ranks[page] = rank;
    moved += fabsf(rank - pages[page].rank);
  }
  moved = block_sum(moved);
  if (threadIdx.x == 0)
    atomicAdd(residual, moved);
}

constexpr int UNCOLOURED = 255;

DEVICE unsigned priority(int node, unsigned seed) {
  unsigned mixed = (node ^ seed) * 0x9e3779b1u;
  return (mixed ^ mixed >> 15) * 0x85ebca6bu;
}

// A round of Jones-Plassmann colouring, for degrees below 64.
KERNEL colour_graph(const int *R offsets, const int *R edges,
                    const uint8_t *R colours, unsigned seed, uint8_t *R next,
                    int n) {
  int node = GLOBAL(x);
  if (node >= n)
    return;
  int result = colours[node];
  if (result == UNCOLOURED) {
    unsigned own = priority(node, seed);
    uint64_t taken = 0;
    int e = offsets[node], end = offsets[node + 1];
    for (; e < end; e++) {
      int other = edges[e], colour = colours[other];
      if (colour != UNCOLOURED)
        taken |= 1ull << colour;
      else if (priority(other, seed) > own)
        break;
    }
    if (e == end)
      result = __ffsll(~taken) - 1;
  }
  next[node] = result;
}
