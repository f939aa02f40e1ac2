constexpr int RATES = 4;

struct Branch {
  float4 transitions[RATES][4];
  enum { LEAF, INNER } kind;
  int row;
};

DEVICE float dot(float4 a, float4 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Prunes one level of a phylogenetic tree, and rescales each site.
KERNEL tree_likelihood(const Branch *R branches, const uint8_t *R alignment,
                       const float4 *R below, int sites, float4 *R likelihoods,
                       float *R log_scales) {
  int node = blockIdx.y, site = GLOBAL(x) / RATES, rate = GLOBAL(x) % RATES;
  unsigned active = __ballot_sync(ALL, site < sites);
  if (site >= sites)
    return;
  auto along = [&](const Branch &branch) {
    float4 child;
    if (branch.kind == Branch::LEAF) {
      unsigned possible = alignment[branch.row * sites + site];
      child = make_float4(possible & 1, possible >> 1 & 1, possible >> 2 & 1,
                          possible >> 3 & 1);
    } else {
      child = below[(branch.row * sites + site) * RATES + rate];
    }
    const float4 *to = branch.transitions[rate];
    return make_float4(dot(to[0], child), dot(to[1], child), dot(to[2], child),
                       dot(to[3], child));
  };
  float4 left = along(branches[2 * node]);
  float4 right = along(branches[2 * node + 1]);
  float4 joint = {left.x * right.x, left.y * right.y, left.z * right.z,
                  left.w * right.w};
  float largest = fmaxf(fmaxf(FLT_MIN, joint.x), joint.y);
  largest = fmaxf(fmaxf(largest, joint.z), joint.w);
  for (int bits = 1; bits < RATES; bits *= 2)
    largest = fmaxf(largest, __shfl_xor_sync(active, largest, bits));
  int at = node * sites + site;
  float scale = 1 / largest;
  likelihoods[at * RATES + rate] = {joint.x * scale, joint.y * scale,
                                    joint.z * scale, joint.w * scale};
  if (rate == 0)
    log_scales[at] = logf(largest);
}

struct alignas(16) Genotypes {
  uint64_t reference, alternate;
};

DEVICE uint64_t called(Genotypes g) { return g.reference | g.alternate; }
DEVICE uint64_t mixed(Genotypes g) { return g.reference & g.alternate; }

// Estimates the kinship of each pair of people from their packed genotypes.
KERNEL kinship(const Genotypes *R genotypes, int words, float *R coefficients,
               int people) {
  constexpr int TILE = 16;
  __shared__ Genotypes firsts[TILE][TILE], seconds[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y;
  const Genotypes *first = genotypes + (blockIdx.y * TILE + y) * words;
  const Genotypes *second = genotypes + (blockIdx.x * TILE + y) * words;
  int first_mixed = 0, second_mixed = 0, both_mixed = 0, opposite = 0;
  for (int start = 0; start < words; start += TILE) {
    firsts[y][x] = first[start + x];
    seconds[y][x] = second[start + x];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) {
      Genotypes a = firsts[y][k], b = seconds[x][k];
      uint64_t common =
          (a.reference & b.reference) | (a.alternate & b.alternate);
      first_mixed += __popcll(mixed(a) & called(b));
      second_mixed += __popcll(mixed(b) & called(a));
      both_mixed += __popcll(mixed(a) & mixed(b));
      opposite += __popcll(called(a) & called(b) & ~common);
    }
    __syncthreads();
  }
  int fewer = min(first_mixed, second_mixed);
  int one_mixed = first_mixed + second_mixed - 2 * both_mixed;
  coefficients[GLOBAL(y) * people + GLOBAL(x)] =
      fewer > 0 ? 0.5f - float(one_mixed + 4 * opposite) / (4 * fewer) : 0;
}
