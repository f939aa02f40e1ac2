struct Freight {
  int weight;
  unsigned value;
};

KERNEL knapsack(const Freight *R freight, const unsigned *R offsets,
                const int *R capacities, unsigned *R values) {
  constexpr int WEIGHTS = 1024;
  __shared__ unsigned even[WEIGHTS], odd[WEIGHTS];
  int lorry = blockIdx.y, capacity = capacities[lorry];
  unsigned *best = even, *next = odd;
  for (int room = threadIdx.x; room <= capacity; room += blockDim.x)
    best[room] = 0;
  __syncthreads();
  for (int k = offsets[lorry], end = offsets[lorry + 1]; k < end; k++) {
    Freight item = freight[k];
    for (int room = threadIdx.x; room <= capacity; room += blockDim.x) {
      unsigned taken =
          room >= item.weight ? best[room - item.weight] + item.value : 0;
      next[room] = max(best[room], taken);
    }
    unsigned *spare = best;
    best = next;
    next = spare;
    __syncthreads();
  }
  if (threadIdx.x == 0)
    values[lorry] = best[capacity];
}

struct Cover {
  enum Kind : unsigned { QUOTA_SHARE, EXCESS_OF_LOSS, FRANCHISE } kind;
  union {
    double share;
    struct {
      double retention, limit;
    } excess;
    struct {
      double threshold, payout;
    } franchise;
  };
};

struct Treaty {
  Cover cover;
  unsigned perils, regions;
};

struct Catastrophe {
  double exposure;
  unsigned peril, region;
};

struct Occurrence {
  unsigned catastrophe;
  float damage;
};

struct Year {
  double gross, net, worst;
};

DEVICE double recovery(const Cover &cover, double loss) {
  switch (cover.kind) {
  case Cover::QUOTA_SHARE:
    return cover.share * loss;
  case Cover::EXCESS_OF_LOSS:
    return fmin(fmax(loss - cover.excess.retention, 0.0), cover.excess.limit);
  default:
    return loss >= cover.franchise.threshold
               ? fmin(cover.franchise.payout, loss)
               : 0;
  }
}

KERNEL reinsurance(const Catastrophe *R catalogue, const Treaty *R treaties,
                   int count, const Occurrence *R occurrences,
                   const unsigned *R offsets, Year *R years, int n) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Year totals = {};
  for (int k = offsets[i], end = offsets[i + 1]; k < end; k++) {
    Catastrophe catastrophe = catalogue[occurrences[k].catastrophe];
    double gross = catastrophe.exposure * occurrences[k].damage, net = gross;
    for (int t = 0; t < count; t++) {
      const Treaty &treaty = treaties[t];
      if ((treaty.perils & 1u << catastrophe.peril) &&
          (treaty.regions & 1u << catastrophe.region))
        net -= recovery(treaty.cover, net);
    }
    totals.gross += gross;
    totals.net += net;
    totals.worst = fmax(totals.worst, net);
  }
  years[i] = totals;
}
