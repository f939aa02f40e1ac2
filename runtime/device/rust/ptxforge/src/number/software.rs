//! Small floats in software: for the CPU, for constants, and for old GPUs.

#[derive(Clone, Copy)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    /// The bits of the greatest finite number. Those above are no numbers, but
    /// for the next, if `infinite`.
    pub greatest: u16,
    pub infinite: bool,
    /// Whether all that is too great, infinity too, becomes `greatest`.
    pub saturates: bool,
}

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Format {
    #[inline]
    const fn sign(self) -> u16 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// That of the smallest normal number, and so of the subnormals.
    #[inline]
    const fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    #[inline]
    pub const fn round(self, value: f64) -> u16 {
        if value.is_nan() {
            return self.sign() - 1;
        }
        let (least, size) = (self.least_exponent(), value.abs().min(power_of_two(200)));
        let exponent = (size.to_bits() >> 52) as i32 - 1023;
        let exponent = if exponent < least { least } else { exponent };
        // Adding 2^52 rounds to a whole number of last places. A carry out of
        // the fraction goes into the exponent, as it should.
        let places = size * power_of_two(self.fraction_bits as i32 - exponent);
        let places = (places + power_of_two(52)).to_bits() as u32;
        let bits = (((exponent - least) as u32) << self.fraction_bits) + places;
        let most = self.greatest + !self.saturates as u16;
        let bits = if bits > most as u32 {
            most
        } else {
            bits as u16
        };
        bits | (value.is_sign_negative() as u16 * self.sign())
    }

    #[inline]
    pub const fn value(self, bits: u16) -> f64 {
        let rest = bits & (self.sign() - 1);
        let size = if rest <= self.greatest {
            let steps = (rest >> self.fraction_bits).saturating_sub(1);
            let places = rest - (steps << self.fraction_bits);
            let exponent = self.least_exponent() + steps as i32;
            places as f64 * power_of_two(exponent - self.fraction_bits as i32)
        } else if self.infinite && rest == self.greatest + 1 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits == rest { size } else { -size }
    }

    /// `a * b + c`, rounded once.
    #[allow(dead_code, reason = "most GPUs have the instruction")]
    #[inline]
    pub fn fma(self, a: u16, b: u16, c: u16) -> u16 {
        let (product, addend) = (self.value(a) * self.value(b), self.value(c));
        let sum = product + addend;
        let from_addend = sum - product;
        let lost = (product - (sum - from_addend)) + (addend - from_addend);
        // The product is exact. Moved to an odd neighbour, a sum that is not
        // cannot be taken for a tie.
        self.round(match lost {
            _ if sum.to_bits() & 1 == 1 => sum,
            0.0 => sum,
            0.0.. => sum.next_up(),
            ..0.0 => sum.next_down(),
            _ => sum,
        })
    }
}
