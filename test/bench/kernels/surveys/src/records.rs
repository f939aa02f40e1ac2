//! Text, dates, prices and puzzles.

use ptxforge::prelude::*;

// Validates a column of UTF-8 strings, and measures each up to its first fault.

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Census {
    valid_bytes: u32,
    characters: u32,
    utf16_units: u32,
    words: u32,
}

/// The first code point, and what follows it.
fn decode(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (&lead, rest) = bytes.split_first()?;
    let (more, bits, least) = match lead {
        0x00..=0x7f => return Some((lead.into(), rest)),
        0xc0..=0xdf => (1, lead & 0x1f, 0x80),
        0xe0..=0xef => (2, lead & 0x0f, 0x800),
        0xf0..=0xf7 => (3, lead & 0x07, 0x1_0000),
        _ => return None,
    };
    let (tail, rest) = rest.split_at_checked(more)?;
    let code = tail.iter().try_fold(u32::from(bits), |code, &byte| {
        (byte & 0xc0 == 0x80).then(|| code << 6 | u32::from(byte & 0x3f))
    })?;
    (code >= least && char::from_u32(code).is_some()).then_some((code, rest))
}

#[kernel]
pub fn utf8_census(text: &[u8], offsets: &[u32], results: Out<Census>) {
    let Some((row, result)) = results.element() else {
        return;
    };
    let string = &text[offsets[row] as usize..offsets[row + 1] as usize];
    let (mut census, mut rest, mut in_word) = (Census::default(), string, false);
    while let Some((code, after)) = decode(rest) {
        let blank = matches!(code, 0x09..=0x0d | 0x20 | 0xa0 | 0x3000);
        census.characters += 1;
        census.utf16_units += if code > 0xffff { 2 } else { 1 };
        if !blank && !in_word {
            census.words += 1;
        }
        in_word = !blank;
        rest = after;
    }
    census.valid_bytes = (string.len() - rest.len()) as u32;
    *result = census;
}

// Unix times to the dates and times of a zone.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Transition {
    at: i64,
    offset: i32,
    summer: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Civil {
    year: i16,
    month: u8,
    day: u8,
    hour: u8,
    minute: u8,
    second: u8,
    weekday: u8,
}

fn date_of(days: i32) -> (i32, u32, u32) {
    let shifted = days + 719_468;
    let (era, of_era) = (
        shifted.div_euclid(146_097),
        shifted.rem_euclid(146_097) as u32,
    );
    let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    let of_year = of_era - (365 * year + year / 4 - year / 100);
    let from_march = (5 * of_year + 2) / 153;
    let day = of_year - (153 * from_march + 2) / 5 + 1;
    let month = if from_march < 10 {
        from_march + 3
    } else {
        from_march - 9
    };
    (year as i32 + era * 400 + i32::from(month <= 2), month, day)
}

#[kernel]
pub fn local_calendar(times: &[i64], zone: &[Transition], civil: Out<Civil>) {
    for (i, out) in civil {
        let time = times[i];
        let passed = zone.partition_point(|transition| transition.at <= time);
        let offset = zone[..passed]
            .last()
            .map_or(0, |transition| transition.offset);
        let local = time + i64::from(offset);
        let (days, seconds) = (
            local.div_euclid(86_400) as i32,
            local.rem_euclid(86_400) as u32,
        );
        let (year, month, day) = date_of(days);
        *out = Civil {
            year: year as i16,
            month: month as u8,
            day: day as u8,
            hour: (seconds / 3600) as u8,
            minute: (seconds / 60 % 60) as u8,
            second: (seconds % 60) as u8,
            weekday: (days + 4).rem_euclid(7) as u8,
        };
    }
}

// Crossing moving averages with a trailing stop, for each asset and each strategy.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Strategy {
    fast: u32,
    slow: u32,
    stop: i32,
    fee: i32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Report {
    profit: i32,
    drawdown: i32,
}

enum Position {
    Flat,
    Long { entry: i32, high: i32 },
    Short { entry: i32, low: i32 },
}

#[kernel]
pub fn backtest(prices: &[i32], days: usize, strategies: &[Strategy], reports: OutGrid<Report>) {
    let Some(((which, asset), out)) = reports.element() else {
        return;
    };
    let Strategy {
        fast,
        slow,
        stop,
        fee,
    } = strategies[which];
    let (fast, slow) = (fast as usize, slow as usize);
    let prices = &prices[asset * days..(asset + 1) * days];
    let mut fast_sum: i32 = prices[slow - fast..slow].iter().sum();
    let mut slow_sum: i32 = prices[..slow].iter().sum();
    let (mut report, mut peak, mut position) = (Report::default(), 0, Position::Flat);
    for (day, &price) in prices.iter().enumerate().skip(slow) {
        fast_sum += price - prices[day - fast];
        slow_sum += price - prices[day - slow];
        let rising = fast_sum * slow as i32 > slow_sum * fast as i32;
        let gain = match &mut position {
            Position::Flat => {
                position = if rising {
                    Position::Long {
                        entry: price,
                        high: price,
                    }
                } else {
                    Position::Short {
                        entry: price,
                        low: price,
                    }
                };
                None
            }
            Position::Long { entry, high } => {
                *high = price.max(*high);
                (!rising || *high - price > stop).then_some(price - *entry)
            }
            Position::Short { entry, low } => {
                *low = price.min(*low);
                (rising || price - *low > stop).then_some(*entry - price)
            }
        };
        if let Some(gain) = gain {
            position = Position::Flat;
            report.profit += gain - fee;
            peak = report.profit.max(peak);
            report.drawdown = report.drawdown.max(peak - report.profit);
        }
    }
    *out = report;
}

// Fills the cells of a sudoku that have one candidate, until none is left.

#[derive(Default)]
struct Taken {
    rows: [u16; 9],
    columns: [u16; 9],
    boxes: [u16; 9],
}

impl Taken {
    fn mark(&mut self, row: usize, column: usize, digit: u8) {
        let bit = 1 << (digit - 1);
        self.rows[row] |= bit;
        self.columns[column] |= bit;
        self.boxes[row / 3 * 3 + column / 3] |= bit;
    }

    fn only_candidate(&self, row: usize, column: usize) -> Option<u8> {
        let taken = self.rows[row] | self.columns[column] | self.boxes[row / 3 * 3 + column / 3];
        let free = !taken & 0x1ff;
        (free.count_ones() == 1).then(|| free.trailing_zeros() as u8 + 1)
    }
}

type Board = [[u8; 9]; 9];

#[kernel]
pub fn sudoku_singles(puzzles: &[Board], filled: Out<Board>) {
    let Some((i, out)) = filled.element() else {
        return;
    };
    let (mut board, mut taken) = (puzzles[i], Taken::default());
    for (row, cells) in board.iter().enumerate() {
        for (column, &digit) in cells.iter().enumerate() {
            if digit != 0 {
                taken.mark(row, column, digit);
            }
        }
    }
    let mut progress = true;
    while progress {
        progress = false;
        for (row, cells) in board.iter_mut().enumerate() {
            for (column, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| **cell == 0) {
                if let Some(digit) = taken.only_candidate(row, column) {
                    *cell = digit;
                    taken.mark(row, column, digit);
                    progress = true;
                }
            }
        }
    }
    *out = board;
}
