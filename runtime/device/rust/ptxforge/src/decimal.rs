//! Floats as text, exactly as `core` writes them, in a fraction of its code and
//! stack. The linker puts these formatters in the place of `core`'s.
//!
//! Every float is a whole number times a power of ten. That number is worked
//! out in full, nine digits to a word, and the text is read off it.

use core::fmt::{self, Alignment, Formatter, Result};
use core::num::FpCategory;

const WORD: u64 = 1_000_000_000;
const WORD_DIGITS: usize = 9;
/// An `f64`, and the points halfway to its neighbours, have up to 769 digits.
const WORDS: usize = 87;

/// The digit at place `n` counts 10 to the `n`.
struct Decimal {
    words: [u32; WORDS],
    used: usize,
    /// The place of the last digit that the words hold.
    scale: i32,
}

impl Decimal {
    /// Multiplies by `factor`, and adds `carry` to the word `from`.
    #[inline(never)]
    fn update(&mut self, from: usize, factor: u32, mut carry: u64) {
        let mut at = from;
        while let Some(word) = self.words.get_mut(at) {
            if at < self.used {
                carry += u64::from(*word) * u64::from(factor);
            } else if carry == 0 {
                break;
            }
            *word = (carry % WORD) as u32;
            carry /= WORD;
            at += 1;
        }
        self.used = self.used.max(at);
    }

    /// Becomes `mantissa` times 2 to the `exponent`.
    #[inline(never)]
    fn set(&mut self, mantissa: u64, exponent: i32) {
        (self.used, self.scale) = (0, exponent.min(0));
        self.update(0, 1, mantissa);
        let (base, mut factor) = (if exponent < 0 { 5 } else { 2 }, 1);
        for left in (0..exponent.unsigned_abs()).rev() {
            factor *= base;
            if left == 0 || factor >= WORD as u32 / 5 {
                self.update(0, core::mem::replace(&mut factor, 1), 0);
            }
        }
    }

    #[inline(never)]
    fn digit(&self, place: i32) -> u8 {
        let index = (place - self.scale) as usize;
        match self.words.get(index / WORD_DIGITS) {
            Some(word) if index / WORD_DIGITS < self.used => {
                let unit = 10u32.pow((index % WORD_DIGITS) as u32);
                (word.checked_div(unit).unwrap_or(0) % 10) as u8
            }
            _ => 0,
        }
    }

    /// The place of the first digit other than 0 that is met on going from
    /// `place` by `step`. It is 0 for the number 0.
    #[inline(never)]
    fn seek(&self, mut place: i32, step: i32) -> i32 {
        if self.used == 0 {
            return 0;
        }
        while self.digit(place) == 0 {
            place += step;
        }
        place
    }

    fn first(&self) -> i32 {
        self.seek(self.scale + (self.used * WORD_DIGITS) as i32, -1)
    }

    fn last(&self) -> i32 {
        self.seek(self.scale, 1)
    }

    /// The number that the digits from `place` up make.
    #[inline(never)]
    fn head(&self, place: i32) -> u64 {
        (place..self.first() + 1)
            .rev()
            .fold(0, |sum, at| sum * 10 + u64::from(self.digit(at)))
    }

    /// Rounds to `place`, and a tie to even. The digits below are then void.
    fn round(&mut self, place: i32) {
        let is_tie = self.last() == place - 1 && self.digit(place).is_multiple_of(2);
        if self.digit(place - 1) >= 5 + u8::from(is_tie) {
            let index = (place - self.scale) as usize;
            let unit = 10u32.pow((index % WORD_DIGITS) as u32);
            self.update(index / WORD_DIGITS, 1, unit.into());
        }
    }

    /// Becomes the number of fewest digits that would be read as `float`, and
    /// of two such the nearer.
    fn set_shortest(&mut self, float: &Parts) {
        let (middle, exponent) = (4 * float.mantissa, float.exponent - 2);
        // A number halfway between two floats is read as the even one.
        let owns_ends = float.mantissa.is_multiple_of(2);
        self.set(middle + 2, exponent);
        let place = self.first() - 18;
        let most = self.head(place) - u64::from(!owns_ends && self.last() >= place);
        self.set(middle - 2 + u64::from(float.starts_binade), exponent);
        let least = self.head(place) + u64::from(!owns_ends || self.last() < place);
        self.set(middle, exponent);
        let exact = self.head(place);

        let mut unit = 10u64.pow(18);
        let shortest = loop {
            let rest = exact.checked_rem(unit).unwrap_or(0);
            let (down, up) = (exact - rest, exact - rest + unit);
            if up <= most && (down < least || 2 * rest >= unit) {
                break up;
            }
            if down >= least {
                break down;
            }
            unit /= 10;
        };
        self.set(shortest, 0);
        self.scale = place;
    }
}

/// A float of either width. If finite, it is `mantissa` times 2 to the
/// `exponent`.
struct Parts {
    category: FpCategory,
    is_negative: bool,
    mantissa: u64,
    exponent: i32,
    /// The float below is half as far away as that above.
    starts_binade: bool,
}

/// Hands text on in pieces, since each call of a writer may be dear.
struct Output<'a, 'b> {
    to: &'a mut Formatter<'b>,
    bytes: [u8; 32],
    length: usize,
    result: Result,
}

impl Output<'_, '_> {
    #[inline(never)]
    fn flush(&mut self) {
        let bytes = self.bytes.get(..self.length).unwrap_or_default();
        let text = unsafe { str::from_utf8_unchecked(bytes) };
        self.result = self.result.and_then(|()| self.to.write_str(text));
        self.length = 0;
    }

    #[inline(never)]
    fn repeat(&mut self, letter: char, count: usize) {
        for _ in 0..count {
            if let Some(room) = self.bytes.get_mut(self.length..)
                && let Some(room) = room.first_chunk_mut::<4>()
            {
                self.length += letter.encode_utf8(room).len();
            }
            if self.length + 4 > self.bytes.len() {
                self.flush();
            }
        }
    }
}

/// What follows the digits, or stands for them. Zeros are left out.
fn suffix(category: FpCategory, letter: u8, power: i32) -> [u8; 5] {
    let size = power.unsigned_abs();
    let digit = |unit, least| u8::from(size >= least) * (b'0' + (size / unit % 10) as u8);
    let sign = u8::from(power < 0) * b'-';
    match category {
        FpCategory::Nan => *b"NaN\0\0",
        FpCategory::Infinite => *b"inf\0\0",
        _ if letter == 0 => [0; 5],
        _ => [letter, sign, digit(100, 100), digit(10, 10), digit(1, 0)],
    }
}

/// With a `letter`, there is an exponent. Unless `to` has a precision, there
/// are at least `decimals` digits after the point.
#[inline(never)]
fn write(float: &Parts, to: &mut Formatter, letter: u8, decimals: i32) -> Result {
    let mut number = Decimal {
        words: [0; WORDS],
        used: 0,
        scale: 0,
    };
    let precision = to.precision().map(|digits| digits as i32);
    let point_of = |number: &Decimal| if letter == 0 { 0 } else { number.first() };
    if matches!(float.category, FpCategory::Normal | FpCategory::Subnormal) {
        if let Some(precision) = precision {
            number.set(float.mantissa, float.exponent);
            number.round(point_of(&number) - precision);
        } else {
            number.set_shortest(float);
        }
    }
    let point = point_of(&number);
    let decimals = precision.unwrap_or((point - number.last()).max(decimals));
    let places = match float.category {
        FpCategory::Nan | FpCategory::Infinite => 0..0,
        _ => point - decimals..number.first().max(point) + 1,
    };
    let has_point = !places.is_empty() && decimals > 0;
    let suffix = suffix(float.category, letter, point);
    let sign = if float.is_negative { '-' } else { '+' };
    let signs =
        usize::from(float.category != FpCategory::Nan && (float.is_negative || to.sign_plus()));

    let letters = suffix.iter().filter(|&&byte| byte != 0).count();
    let length = signs + places.len() + usize::from(has_point) + letters;
    let room = to.width().unwrap_or(0).saturating_sub(length);
    let (before, zeros) = match to.align() {
        _ if to.sign_aware_zero_pad() => (0, room),
        Some(Alignment::Left) => (0, 0),
        Some(Alignment::Center) => (room / 2, 0),
        _ => (room, 0),
    };
    let fill = to.fill();
    let mut out = Output {
        to,
        bytes: [0; 32],
        length: 0,
        result: Ok(()),
    };
    out.repeat(fill, before);
    out.repeat(sign, signs);
    out.repeat('0', zeros);
    for place in places.rev() {
        out.repeat(char::from(b'0' + number.digit(place)), 1);
        out.repeat('.', usize::from(place == point && has_point));
    }
    let mut rest = suffix
        .iter()
        .rev()
        .fold(0, |all, &b| all << 8 | u64::from(b));
    while rest != 0 {
        out.repeat(char::from(rest as u8), usize::from(rest as u8 != 0));
        rest >>= 8;
    }
    out.repeat(fill, room - before - zeros);
    out.flush();
    out.result
}

macro_rules! formatters {
    ($name:ident = $float:ident) => {
        /// The linker knows this type by its name.
        #[repr(transparent)]
        pub struct $name(pub $float);

        impl $name {
            #[inline(never)]
            fn write(&self, to: &mut Formatter, letter: u8, decimals: i32) -> Result {
                const ONE: u64 = 1 << ($float::MANTISSA_DIGITS - 1);
                const LEAST: i32 = $float::MIN_EXP - $float::MANTISSA_DIGITS as i32;
                let bits = self.0.abs().to_bits() as u64;
                let binade = (bits / ONE) as i32;
                let parts = Parts {
                    category: self.0.classify(),
                    is_negative: self.0.is_sign_negative(),
                    mantissa: bits % ONE + u64::from(binade > 0) * ONE,
                    exponent: LEAST + (binade - 1).max(0),
                    starts_binade: bits.is_multiple_of(ONE),
                };
                write(&parts, to, letter, decimals)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, to: &mut Formatter) -> Result {
                self.write(to, 0, 0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, to: &mut Formatter) -> Result {
                let size = self.0.abs();
                let is_plain =
                    to.precision().is_some() || size == 0.0 || (1e-4..1e16).contains(&size);
                self.write(to, if is_plain { 0 } else { b'e' }, is_plain.into())
            }
        }

        impl fmt::LowerExp for $name {
            fn fmt(&self, to: &mut Formatter) -> Result {
                self.write(to, b'e', 0)
            }
        }

        impl fmt::UpperExp for $name {
            fn fmt(&self, to: &mut Formatter) -> Result {
                self.write(to, b'E', 0)
            }
        }
    };
}

formatters!(Single = f32);
formatters!(Double = f64);

type Four<T> = [fn(&T, &mut Formatter) -> Result; 4];

const fn four<T: fmt::Display + fmt::Debug + fmt::LowerExp + fmt::UpperExp>() -> Four<T> {
    [
        fmt::Display::fmt,
        fmt::Debug::fmt,
        fmt::LowerExp::fmt,
        fmt::UpperExp::fmt,
    ]
}

static FORMATTERS: (Four<Single>, Four<Double>) = (four(), four());

/// Brings the formatters into the link, which then drops this read.
#[inline(always)]
pub(crate) fn offer() {
    unsafe { (&raw const FORMATTERS).cast::<usize>().read_volatile() };
}
