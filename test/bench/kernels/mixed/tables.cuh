DEVICE bool is_like(const char *text, int length, const char *pattern,
                    int pattern_length) {
  int t = 0, p = 0, retry_t = 0, retry_p = -1;
  while (t < length) {
    if (p < pattern_length && pattern[p] == '%') {
      retry_t = t + 1;
      retry_p = ++p;
    } else if (p < pattern_length &&
               (pattern[p] == '_' || pattern[p] == text[t])) {
      t++;
      p++;
    } else if (retry_p >= 0) {
      t = retry_t++;
      p = retry_p;
    } else {
      return false;
    }
  }
  while (p < pattern_length && pattern[p] == '%')
    p++;
  return p == pattern_length;
}

// Makes a bitmap of the strings that are LIKE a pattern of SQL.
KERNEL sql_like(const char *R text, const int *R offsets, int rows,
                const char *R pattern, int pattern_length,
                unsigned *R selected) {
  int row = GLOBAL(x);
  bool matches = row < rows &&
                 is_like(text + offsets[row], offsets[row + 1] - offsets[row],
                         pattern, pattern_length);
  unsigned word = __ballot_sync(ALL, matches);
  if (threadIdx.x % 32 == 0 && row < rows)
    selected[row / 32] = word;
}

struct Zone {
  long long least, greatest;
  uint64_t nulls;
};

struct Summary {
  long long least, greatest;
  unsigned nulls;
};

DEVICE Summary warp_summary(Summary own) {
  for (int bits = 16; bits > 0; bits >>= 1) {
    own.least = min(own.least, __shfl_xor_sync(ALL, own.least, bits));
    own.greatest = max(own.greatest, __shfl_xor_sync(ALL, own.greatest, bits));
    own.nulls += __shfl_xor_sync(ALL, own.nulls, bits);
  }
  return own;
}

// Finds the range and the number of nulls of a column's page in each block.
KERNEL zone_maps(const long long *R values, int rows, const uint8_t *R validity,
                 int page_rows, Zone *R zones) {
  constexpr Summary EMPTY = {INT64_MAX, INT64_MIN, 0};
  __shared__ Summary parts[32];
  int first = blockIdx.x * page_rows, end = min(first + page_rows, rows);
  Summary own = EMPTY;
  for (int row = first + threadIdx.x; row < end; row += blockDim.x) {
    if (validity[row >> 3] >> (row & 7) & 1) {
      long long value = values[row];
      own.least = min(own.least, value);
      own.greatest = max(own.greatest, value);
    } else {
      own.nulls++;
    }
  }
  unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  own = warp_summary(own);
  if (lane == 0)
    parts[warp] = own;
  __syncthreads();
  if (warp == 0) {
    own = warp_summary(lane < blockDim.x / 32 ? parts[lane] : EMPTY);
    if (lane == 0)
      zones[blockIdx.x] = {own.least, own.greatest, own.nulls};
  }
}
