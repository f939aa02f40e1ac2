//! `Instant` is the GPU's clock, and `SystemTime` the host's.

use crate::{gpu, host, protocol::Call};
use core::ops::Add;
use core::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(Duration::from_nanos(gpu::nanoseconds()))
    }

    pub fn checked_sub_instant(&self, earlier: &Self) -> Option<Duration> {
        self.0.checked_sub(earlier.0)
    }

    pub fn checked_add_duration(&self, duration: &Duration) -> Option<Self> {
        self.0.checked_add(*duration).map(Self)
    }

    pub fn checked_sub_duration(&self, duration: &Duration) -> Option<Self> {
        self.0.checked_sub(*duration).map(Self)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration))
    }
}

/// Counted from so long before 1970 that it needs no sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemTime(Duration);

pub const UNIX_EPOCH: SystemTime = SystemTime(Duration::from_secs(1 << 63));

impl SystemTime {
    pub const MIN: Self = Self(Duration::ZERO);
    pub const MAX: Self = Self(Duration::MAX);

    pub fn now() -> Self {
        let nanoseconds = host::plain(Call::Time, 0, 0).unwrap_or(0);
        Self(
            UNIX_EPOCH
                .0
                .saturating_add(Duration::from_nanos(nanoseconds)),
        )
    }

    /// The seconds are the upper half, and the nanoseconds the lower.
    pub fn from_u128(time: u128) -> Self {
        let seconds = Duration::from_secs((time >> 64) as u64);
        Self(seconds.saturating_add(Duration::from_nanos(time as u64)))
    }

    pub fn as_u128(&self) -> u128 {
        u128::from(self.0.as_secs()) << 64 | u128::from(self.0.subsec_nanos())
    }

    pub fn sub_time(&self, other: &Self) -> Result<Duration, Duration> {
        let distance = self.0.abs_diff(other.0);
        if self >= other {
            Ok(distance)
        } else {
            Err(distance)
        }
    }

    pub fn checked_add_duration(&self, duration: &Duration) -> Option<Self> {
        self.0.checked_add(*duration).map(Self)
    }

    pub fn checked_sub_duration(&self, duration: &Duration) -> Option<Self> {
        self.0.checked_sub(*duration).map(Self)
    }
}
