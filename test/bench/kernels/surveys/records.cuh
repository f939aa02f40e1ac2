// Text, dates, prices and puzzles.

struct Census {
  unsigned valid_bytes, characters, utf16_units, words;
};

// The length of the first code point, or 0 at a fault.
__device__ inline int decode(const uint8_t *__restrict__ bytes, int left,
                             unsigned &code) {
  unsigned lead = bytes[0], least;
  int more;
  if (lead < 0x80) {
    code = lead;
    return 1;
  }
  if ((lead & 0xe0) == 0xc0)
    more = 1, code = lead & 0x1f, least = 0x80;
  else if ((lead & 0xf0) == 0xe0)
    more = 2, code = lead & 0x0f, least = 0x800;
  else if ((lead & 0xf8) == 0xf0)
    more = 3, code = lead & 0x07, least = 0x10000;
  else
    return 0;
  if (more >= left)
    return 0;
  for (int k = 1; k <= more; k++) {
    unsigned byte = bytes[k];
    if ((byte & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (byte & 0x3f);
  }
  if (code < least || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    return 0;
  return more + 1;
}

KERNEL utf8_census(const uint8_t *__restrict__ text,
                   const int *__restrict__ offsets,
                   Census *__restrict__ results, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n)
    return;
  int begin = offsets[row], end = offsets[row + 1], at = begin;
  Census census = {};
  bool in_word = false;
  while (at < end) {
    unsigned code;
    int length = decode(text + at, end - at, code);
    if (length == 0)
      break;
    bool blank = (code >= 9 && code <= 13) || code == 0x20 || code == 0xa0 ||
                 code == 0x3000;
    census.characters++;
    census.utf16_units += code > 0xffff ? 2 : 1;
    if (!blank && !in_word)
      census.words++;
    in_word = !blank;
    at += length;
  }
  census.valid_bytes = at - begin;
  results[row] = census;
}

struct Transition {
  long long at;
  int offset;
  unsigned summer;
};

struct Civil {
  int16_t year;
  uint8_t month, day, hour, minute, second, weekday;
};

KERNEL local_calendar(const long long *__restrict__ times,
                      const Transition *__restrict__ zone, int transitions,
                      Civil *__restrict__ civil, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x) {
    long long time = times[i];
    int low = 0, high = transitions;
    while (low < high) {
      int middle = (low + high) >> 1;
      if (zone[middle].at <= time)
        low = middle + 1;
      else
        high = middle;
    }
    long long local = time + (low > 0 ? zone[low - 1].offset : 0);
    int days = local / 86400, rest = local % 86400;
    if (rest < 0)
      rest += 86400, days--;
    unsigned seconds = rest;
    int shifted = days + 719468;
    int era = (shifted >= 0 ? shifted : shifted - 146096) / 146097;
    unsigned of_era = shifted - era * 146097;
    unsigned year =
        (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    unsigned of_year = of_era - (365 * year + year / 4 - year / 100);
    unsigned from_march = (5 * of_year + 2) / 153;
    unsigned month = from_march < 10 ? from_march + 3 : from_march - 9;
    int weekday = (days + 4) % 7;
    Civil out;
    out.year = (int)year + era * 400 + (month <= 2);
    out.month = month;
    out.day = of_year - (153 * from_march + 2) / 5 + 1;
    out.hour = seconds / 3600;
    out.minute = seconds / 60 % 60;
    out.second = seconds % 60;
    out.weekday = weekday < 0 ? weekday + 7 : weekday;
    civil[i] = out;
  }
}

struct Strategy {
  int fast, slow, stop, fee;
};

struct Report {
  int profit, drawdown;
};

KERNEL backtest(const int *__restrict__ prices, int days,
                const Strategy *__restrict__ strategies,
                Report *__restrict__ reports, int count, int assets) {
  int which = blockIdx.x * blockDim.x + threadIdx.x;
  int asset = blockIdx.y * blockDim.y + threadIdx.y;
  if (which >= count || asset >= assets)
    return;
  Strategy s = strategies[which];
  prices += asset * days;
  int fast_sum = 0, slow_sum = 0;
  for (int day = s.slow - s.fast; day < s.slow; day++)
    fast_sum += prices[day];
  for (int day = 0; day < s.slow; day++)
    slow_sum += prices[day];
  enum { FLAT, LONG, SHORT } position = FLAT;
  Report report = {};
  int peak = 0, entry = 0, extreme = 0;
  for (int day = s.slow; day < days; day++) {
    int price = prices[day], gain = 0;
    fast_sum += price - prices[day - s.fast];
    slow_sum += price - prices[day - s.slow];
    bool rising = fast_sum * s.slow > slow_sum * s.fast, close = false;
    if (position == FLAT) {
      position = rising ? LONG : SHORT;
      entry = extreme = price;
    } else if (position == LONG) {
      extreme = max(extreme, price);
      close = !rising || extreme - price > s.stop;
      gain = price - entry;
    } else {
      extreme = min(extreme, price);
      close = rising || price - extreme > s.stop;
      gain = entry - price;
    }
    if (close) {
      position = FLAT;
      report.profit += gain - s.fee;
      peak = max(peak, report.profit);
      report.drawdown = max(report.drawdown, peak - report.profit);
    }
  }
  reports[asset * count + which] = report;
}

struct Board {
  uint8_t cells[9][9];
};

struct Taken {
  uint16_t rows[9], columns[9], boxes[9];

  __device__ void mark(int row, int column, int digit) {
    uint16_t bit = 1 << (digit - 1);
    rows[row] |= bit;
    columns[column] |= bit;
    boxes[row / 3 * 3 + column / 3] |= bit;
  }

  __device__ unsigned candidates(int row, int column) const {
    return ~(rows[row] | columns[column] | boxes[row / 3 * 3 + column / 3]) &
           0x1ff;
  }
};

KERNEL sudoku_singles(const Board *__restrict__ puzzles,
                      Board *__restrict__ filled, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Board board = puzzles[i];
  Taken taken = {};
  for (int row = 0; row < 9; row++)
    for (int column = 0; column < 9; column++)
      if (board.cells[row][column])
        taken.mark(row, column, board.cells[row][column]);
  bool progress = true;
  while (progress) {
    progress = false;
    for (int row = 0; row < 9; row++)
      for (int column = 0; column < 9; column++) {
        if (board.cells[row][column])
          continue;
        unsigned candidates = taken.candidates(row, column);
        if (__popc(candidates) == 1) {
          int digit = __ffs(candidates);
          board.cells[row][column] = digit;
          taken.mark(row, column, digit);
          progress = true;
        }
      }
  }
  filled[i] = board;
}
