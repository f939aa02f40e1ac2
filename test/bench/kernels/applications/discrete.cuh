using u64 = unsigned long long;
using u128 = unsigned __int128;

KERNEL group_by(const uint16_t *R day, const uint8_t *R region,
                const uint8_t *R units, const unsigned *R cents,
                const uint8_t *R discount, int n, uint16_t first, uint16_t last,
                u64 *R report) {
  constexpr int REGIONS = 6;
  u64 groups[REGIONS][3] = {};
  for (int row = GLOBAL(x); row < n; row += gridDim.x * blockDim.x) {
    if (day[row] < first || day[row] > last)
      continue;
    u64 *group = groups[region[row]], sold = units[row];
    group[0] += 1;
    group[1] += sold;
    group[2] += sold * cents[row] * (100 - discount[row]);
  }
  for (int g = 0; g < REGIONS; g++)
    for (int k = 0; k < 3; k++) {
      u64 total = groups[g][k];
      for (int delta = 16; delta > 0; delta >>= 1)
        total += __shfl_down_sync(ALL, total, delta);
      if (threadIdx.x % 32 == 0)
        atomicAdd(&report[3 * g + k], total);
    }
}

KERNEL triangles(const int *R starts, const int *R targets, unsigned *R counts,
                 int n) {
  int vertex = GLOBAL(x);
  if (vertex >= n)
    return;
  int end = starts[vertex + 1];
  unsigned count = 0;
  for (int edge = starts[vertex]; edge < end; edge++) {
    int other = targets[edge];
    int i = edge + 1, j = starts[other], other_end = starts[other + 1];
    while (i < end && j < other_end) {
      int a = targets[i], b = targets[j];
      if (a < b)
        i++;
      else if (a > b)
        j++;
      else
        count++, i++, j++;
    }
  }
  counts[vertex] = count;
}

DEVICE int base_code(uint8_t letter) {
  switch (letter) {
  case 'A':
    return 0;
  case 'C':
    return 1;
  case 'G':
    return 2;
  case 'T':
    return 3;
  default:
    return -1;
  }
}

KERNEL minimizers(const uint8_t *R reads, int n, int length, int k,
                  unsigned *R counts, int size) {
  constexpr int WINDOW = 10;
  int i = GLOBAL(x);
  if (i >= n)
    return;
  const uint8_t *read = reads + i * length;
  u64 forward = 0, reverse = 0, mask = (1ull << 2 * k) - 1;
  unsigned recent[WINDOW], previous = 0;
  int filled = 0, seen = 0;
  for (int at = 0; at < length; at++) {
    int code = base_code(read[at]);
    if (code < 0) {
      filled = 0;
      continue;
    }
    forward = (forward << 2 | code) & mask;
    reverse = reverse >> 2 | u64(3 - code) << 2 * (k - 1);
    if (++filled < k)
      continue;
    u64 kmer = min(forward, reverse);
    recent[seen % WINDOW] = (kmer ^ kmer >> 21) * 0x9e3779b97f4a7c15ull >> 32;
    if (++seen < WINDOW)
      continue;
    unsigned least = recent[0];
    for (int j = 1; j < WINDOW; j++)
      least = min(least, recent[j]);
    if (seen == WINDOW || least != previous) {
      atomicAdd(&counts[least & (size - 1)], 1u);
      previous = least;
    }
  }
}

struct Limbs {
  u64 at[4];
};
struct Field {
  Limbs modulus, one;
  u64 inverse;
};

DEVICE u64 multiply_add(u64 sum, u64 a, u64 b, u64 &carry) {
  u128 wide = sum + u128(a) * b + carry;
  carry = wide >> 64;
  return wide;
}

DEVICE Limbs multiply(const Field &field, const Limbs &a, const Limbs &b) {
  Limbs sum = {}, less;
  for (int i = 0; i < 4; i++) {
    u64 top = 0, carry = 0;
    for (int j = 0; j < 4; j++)
      sum.at[j] = multiply_add(sum.at[j], a.at[j], b.at[i], top);
    u64 factor = sum.at[0] * field.inverse;
    multiply_add(sum.at[0], factor, field.modulus.at[0], carry);
    for (int j = 1; j < 4; j++)
      sum.at[j - 1] =
          multiply_add(sum.at[j], factor, field.modulus.at[j], carry);
    sum.at[3] = top + carry;
  }
  u64 borrow = 0;
  for (int j = 0; j < 4; j++) {
    u128 wide = u128(sum.at[j]) - field.modulus.at[j] - borrow;
    less.at[j] = wide;
    borrow = wide >> 127;
  }
  return borrow ? sum : less;
}

KERNEL montgomery(const Field *R field, const Limbs *R bases, int n,
                  const u64 *R exponent, int words, Limbs *R out) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  const Field f = *field;
  Limbs base = bases[i], result = f.one;
  for (int w = words - 1; w >= 0; w--) {
    u64 word = exponent[w];
    for (int bit = 63; bit >= 0; bit--) {
      result = multiply(f, result, result);
      if (word >> bit & 1)
        result = multiply(f, result, base);
    }
  }
  out[i] = result;
}
