enum Repayment { AT_MATURITY, IN_EQUAL_PARTS };

struct Bond {
  double price, coupon, until_next;
  int payments;
  Repayment repayment;
};

KERNEL bond_yields(const Bond *R bonds, int n, double2 *R quotes) {
  int i = GLOBAL(x);
  if (i >= n)
    return;
  Bond bond = bonds[i];
  double rate = bond.coupon, duration = 0, part = 1.0 / bond.payments;
  for (int round = 0; round < 20; round++) {
    double factor = 1 / (1 + rate), time = bond.until_next;
    double discount = pow(factor, time), value = 0, weighted = 0;
    for (int left = bond.payments; left > 0; left--) {
      double cash = bond.repayment == IN_EQUAL_PARTS
                        ? part * (1 + bond.coupon * left)
                    : left == 1 ? bond.coupon + 1
                                : bond.coupon;
      value += cash * discount;
      weighted += cash * discount * time;
      discount *= factor;
      time += 1;
    }
    double fall = weighted * factor, step = (value - bond.price) / fall;
    rate += step;
    duration = fall / value;
    if (fabs(step) < 1e-10)
      break;
  }
  quotes[i] = {rate, duration};
}

struct Page {
  int64_t previous, least_delta;
  int first_word, bits;
};

DEVICE uint32_t unpack(const uint32_t *R words, int bits, int index) {
  int word = index * bits / 32, shift = index * bits % 32;
  uint64_t pair = words[word] | uint64_t(words[word + 1]) << 32;
  return uint32_t(pair >> shift) & ((1u << bits) - 1);
}

KERNEL delta_decode(const Page *R pages, int n, const uint32_t *R words,
                    int64_t *R out) {
  constexpr int PAGE = 256;
  int i = GLOBAL(x) / 32, lane = threadIdx.x % 32;
  if (i >= n)
    return;
  Page page = pages[i];
  int64_t previous = page.previous;
  for (int k = lane; k < PAGE; k += 32) {
    int64_t value =
        page.least_delta + unpack(words + page.first_word, page.bits, k);
    for (int delta = 1; delta < 32; delta <<= 1) {
      int64_t below = __shfl_up_sync(ALL, value, delta);
      if (lane >= delta)
        value += below;
    }
    value += previous;
    out[i * PAGE + k] = value;
    previous = __shfl_sync(ALL, value, 31);
  }
}

// A row is a key and a value.
KERNEL merge(const uint2 *R a, int a_rows, const uint2 *R b, int b_rows,
             uint2 *R out) {
  constexpr int EACH = 8;
  int start = GLOBAL(x) * EACH, end = min(start + EACH, a_rows + b_rows);
  if (start >= end)
    return;
  int low = max(start - b_rows, 0), high = min(start, a_rows);
  while (low < high) {
    int middle = (low + high) / 2;
    if (a[middle].x <= b[start - 1 - middle].x)
      low = middle + 1;
    else
      high = middle;
  }
  int i = low, j = start - low;
  for (int k = start; k < end; k++)
    if (j == b_rows || (i < a_rows && a[i].x <= b[j].x))
      out[k] = a[i++];
    else
      out[k] = b[j++];
}
