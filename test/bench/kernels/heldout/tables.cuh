DEVICE uint64_t stir(uint64_t state, uint64_t word) {
  uint64_t product = (state ^ word) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

DEVICE uint64_t fingerprint(const uint8_t *R string, int length) {
  uint64_t state = length, last = 0;
  int k = 0;
  for (; k + 8 <= length; k += 8) {
    uint64_t word;
    memcpy(&word, string + k, 8);
    state = stir(state, word);
  }
  for (; k < length; k++)
    last = last << 8 | string[k];
  return stir(stir(state, last), 0);
}

KERNEL distinct_count(const uint8_t *R text, const int *R offsets, int n,
                      unsigned *R sketch) {
  constexpr int PRECISION = 12, BUCKETS = 1 << PRECISION;
  __shared__ unsigned ranks[BUCKETS];
  for (int bucket = threadIdx.x; bucket < BUCKETS; bucket += blockDim.x)
    ranks[bucket] = 0;
  __syncthreads();
  for (int i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x) {
    uint64_t hash = fingerprint(text + offsets[i], offsets[i + 1] - offsets[i]);
    unsigned rank = min(__clzll(hash << PRECISION), 64 - PRECISION) + 1;
    atomicMax(&ranks[hash >> (64 - PRECISION)], rank);
  }
  __syncthreads();
  for (int bucket = threadIdx.x; bucket < BUCKETS; bucket += blockDim.x)
    atomicMax(&sketch[bucket], ranks[bucket]);
}

constexpr int64_t MICROSECONDS_IN_DAY = 86400000000;
constexpr int DAYS_IN_ERA = 146097, EPOCH = 719468;

struct Interval {
  int months, days;
  int64_t microseconds;
};

struct Date {
  int year;
  unsigned month, day;
};

template <class T> DEVICE T floor_divide(T a, T b) {
  return (a < 0 ? a - (b - 1) : a) / b;
}

DEVICE unsigned days_before_year(unsigned year_of_era) {
  return 365 * year_of_era + year_of_era / 4 - year_of_era / 100;
}

DEVICE unsigned days_before_month(unsigned month) {
  return (153 * month + 2) / 5;
}

DEVICE bool is_leap(int year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

DEVICE unsigned days_in_month(int year, unsigned month) {
  if (month == 11)
    return 28 + is_leap(year + 1);
  return month == 1 || month == 3 || month == 6 || month == 8 ? 30 : 31;
}

DEVICE Date from_days(int days) {
  int era = floor_divide(days + EPOCH, DAYS_IN_ERA);
  unsigned rest = days + EPOCH - era * DAYS_IN_ERA;
  unsigned year = (rest - rest / 1460 + rest / 36524 - rest / 146096) / 365;
  unsigned day = rest - days_before_year(year), month = (5 * day + 2) / 153;
  return {400 * era + int(year), month, day - days_before_month(month)};
}

DEVICE int to_days(Date date) {
  int era = floor_divide(date.year, 400);
  int rest = days_before_year(date.year - 400 * era) +
             days_before_month(date.month) + date.day;
  return era * DAYS_IN_ERA + rest - EPOCH;
}

DEVICE Date plus_months(Date date, int months) {
  months += 12 * date.year + int(date.month);
  int year = floor_divide(months, 12);
  unsigned month = months - 12 * year;
  return {year, month, min(date.day, days_in_month(year, month) - 1)};
}

KERNEL add_interval(const int64_t *R timestamps, const unsigned *R validity,
                    Interval interval, int64_t *R sums, int n) {
  for (int i = GLOBAL(x); i < n; i += gridDim.x * blockDim.x) {
    int64_t sum = 0;
    if (validity[i >> 5] >> (i & 31) & 1) {
      int64_t timestamp = timestamps[i];
      int64_t day = floor_divide(timestamp, MICROSECONDS_IN_DAY);
      int64_t time = timestamp - day * MICROSECONDS_IN_DAY;
      Date date = plus_months(from_days(int(day)), interval.months);
      sum = (to_days(date) + interval.days) * MICROSECONDS_IN_DAY + time +
            interval.microseconds;
    }
    sums[i] = sum;
  }
}

struct alignas(2) Entry {
  uint8_t symbol, length;
};

KERNEL huffman(const Entry *R table, const unsigned *R words,
               const int *R offsets, int n, int groups, uint4 *R decoded) {
  constexpr int LONGEST_CODE = 12;
  int i = GLOBAL(x);
  if (i >= n)
    return;
  int next = offsets[i], end = offsets[i + 1], count = 0;
  uint64_t buffer = 0;
  for (int group = 0; group < groups; group++) {
    unsigned packed[4] = {};
#pragma unroll
    for (int k = 0; k < 16; k++) {
      if (count < LONGEST_CODE) {
        unsigned word = next < end ? words[next++] : 0;
        buffer |= uint64_t(word) << (32 - count);
        count += 32;
      }
      Entry entry = table[buffer >> (64 - LONGEST_CODE)];
      buffer <<= entry.length;
      count -= entry.length;
      packed[k / 4] |= unsigned(entry.symbol) << k % 4 * 8;
    }
    decoded[i * groups + group] = {packed[0], packed[1], packed[2], packed[3]};
  }
}

KERNEL radix_scatter(const unsigned *R keys, const unsigned *R rows,
                     const unsigned *R starts, unsigned shift,
                     unsigned *R sorted_keys, unsigned *R sorted_rows) {
  constexpr int DIGITS = 256, WARPS = DIGITS / 32, KEYS_IN_THREAD = 8;
  __shared__ unsigned counts[WARPS][DIGITS];
  int tile = blockIdx.x, thread = threadIdx.x;
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int first = (tile * WARPS + warp) * 32 * KEYS_IN_THREAD + lane;
  unsigned own[KEYS_IN_THREAD], ranks[KEYS_IN_THREAD];
#pragma unroll
  for (int k = 0; k < KEYS_IN_THREAD; k++)
    own[k] = keys[first + 32 * k];
  for (int w = 0; w < WARPS; w++)
    counts[w][thread] = 0;
  __syncthreads();

#pragma unroll
  for (int k = 0; k < KEYS_IN_THREAD; k++) {
    unsigned digit = (own[k] >> shift) % DIGITS;
    unsigned peers = __match_any_sync(ALL, digit);
    unsigned earlier = __popc(peers & ((1u << lane) - 1));
    unsigned before = counts[warp][digit];
    __syncwarp();
    if (earlier == 0)
      counts[warp][digit] = before + __popc(peers);
    __syncwarp();
    ranks[k] = before + earlier;
  }
  __syncthreads();

  unsigned start = starts[tile * DIGITS + thread];
  for (int w = 0; w < WARPS; w++) {
    unsigned count = counts[w][thread];
    counts[w][thread] = start;
    start += count;
  }
  __syncthreads();

#pragma unroll
  for (int k = 0; k < KEYS_IN_THREAD; k++) {
    int place = counts[warp][(own[k] >> shift) % DIGITS] + ranks[k];
    sorted_keys[place] = own[k];
    sorted_rows[place] = rows[first + 32 * k];
  }
}
