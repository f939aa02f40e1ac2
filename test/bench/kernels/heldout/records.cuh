// Tables and text.

// Joins each event to the last reading of its sensor, unless that is too old.
KERNEL as_of_join(const int *R offsets, const int64_t *R reading_times,
                  const uint16_t *R sensors, const int64_t *R event_times,
                  int64_t tolerance, int *R matches, int n) {
  int event = GLOBAL(x);
  if (event >= n)
    return;
  int sensor = sensors[event];
  int64_t now = event_times[event];
  int first = offsets[sensor], low = first, high = offsets[sensor + 1];
  while (low < high) {
    int middle = (low + high) >> 1;
    if (reading_times[middle] <= now)
      low = middle + 1;
    else
      high = middle;
  }
  bool found = low > first && now - reading_times[low - 1] <= tolerance;
  matches[event] = found ? low - 1 : -1;
}

DEVICE uint64_t scramble(uint64_t key) {
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  return key ^ key >> 31;
}

// HyperLogLog sketches of the distinct keys of each group.
KERNEL distinct_keys(const uint64_t *R values, const uint8_t *R validity,
                     const uint16_t *R groups, int precision,
                     unsigned *R sketches, int n) {
  for (int row = GLOBAL(x); row < n; row += gridDim.x * blockDim.x) {
    if (!(validity[row >> 3] >> (row & 7) & 1))
      continue;
    uint64_t hash = scramble(values[row]);
    int slot = (groups[row] << precision) + (int)(hash >> (64 - precision));
    unsigned zeros = min(__clzll(hash << precision), 64 - precision);
    atomicMax(&sketches[slot], zeros + 1);
  }
}

DEVICE int sextet(int symbol) {
  if (symbol >= 'A' && symbol <= 'Z')
    return symbol - 'A';
  if (symbol >= 'a' && symbol <= 'z')
    return symbol - 'a' + 26;
  if (symbol >= '0' && symbol <= '9')
    return symbol - '0' + 52;
  return symbol == '+' ? 62 : symbol == '/' ? 63 : -1;
}

DEVICE bool decode_group(const uint8_t *symbols, uint8_t *bytes) {
  unsigned bits = 0;
  for (int k = 0; k < 4; k++) {
    int value = sextet(symbols[k]);
    if (value < 0)
      return false;
    bits = bits << 6 | value;
  }
  bytes[0] = bits >> 16;
  bytes[1] = bits >> 8;
  bytes[2] = bits;
  return true;
}

// Decodes Base64 without padding, and counts the groups that are invalid.
KERNEL base64_decode(const uint8_t *R text, uint8_t *R decoded,
                     unsigned *R errors, int n) {
  for (int group = GLOBAL(x); group < n; group += gridDim.x * blockDim.x)
    if (!decode_group(text + 4 * group, decoded + 3 * group))
      atomicAdd(errors, 1u);
}

DEVICE float jaro(const uint8_t *a, int m, const uint8_t *b, int n) {
  int reach = max(max(m, n) / 2 - 1, 0);
  unsigned in_a = 0, in_b = 0;
  for (int i = 0; i < m; i++) {
    uint8_t letter = a[i];
    for (int j = max(i - reach, 0), end = min(n, i + reach + 1); j < end; j++)
      if (b[j] == letter && !(in_b >> j & 1)) {
        in_a |= 1u << i;
        in_b |= 1u << j;
        break;
      }
  }
  if (!in_a)
    return 0;
  float common = __popc(in_a);
  int unequal = 0;
  for (; in_a; in_a &= in_a - 1, in_b &= in_b - 1)
    unequal += a[__ffs(in_a) - 1] != b[__ffs(in_b) - 1];
  return (common / m + common / n + (common - unequal / 2) / common) / 3;
}

// The Jaro-Winkler similarity of the first names to all.
KERNEL name_similarity(const int *R offsets, const uint8_t *R letters,
                       float *R scores, int names, int queries) {
  int candidate = GLOBAL(x), query = GLOBAL(y);
  if (candidate >= names || query >= queries)
    return;
  const uint8_t *a = letters + offsets[query],
                *b = letters + offsets[candidate];
  int m = offsets[query + 1] - offsets[query];
  int n = offsets[candidate + 1] - offsets[candidate];
  int prefix = 0, longest = min(min(m, n), 4);
  while (prefix < longest && a[prefix] == b[prefix])
    prefix++;
  float similarity = jaro(a, m, b, n);
  scores[query * names + candidate] =
      similarity + 0.1f * prefix * (1 - similarity);
}
