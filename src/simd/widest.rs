//! The type that each instruction set shades with.

use fearless_simd::Fallback;
#[cfg(target_arch = "aarch64")]
use fearless_simd::Neon;
#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512, Sse4_2};

use super::called::Called;
use super::shuffle::Picker;
use super::{Int, LANES, Lanes, Real, Simd, Wide, WideInt};

/// A [`Real`] that is made of whole vectors.
pub trait Vectors<S: Simd>: Real {
    /// How many.
    const COUNT: usize;
    /// The value whose vectors `part` gives.
    fn join(part: impl FnMut(usize) -> Wide<S>) -> Self;
    /// The same for several values.
    #[inline(always)]
    fn join_all<const N: usize>(mut parts: impl FnMut(usize) -> [Wide<S>; N]) -> [Self; N] {
        let first = parts(0);
        let parts = [first, if Self::COUNT == 1 { first } else { parts(1) }];
        let mut values = [Self::join(
            #[inline(always)]
            |part| parts[part][0],
        ); N];
        for (k, value) in values.iter_mut().enumerate() {
            *value = Self::join(
                #[inline(always)]
                |part| parts[part][k],
            );
        }
        values
    }
    /// One of its vectors.
    fn part(self, index: usize) -> Wide<S>;
    /// The picker with the lane numbers that `part` gives. From one lane to the next they go up by at most one.
    fn picker(part: impl FnMut(usize) -> WideInt<S>) -> Self::Picker;
}

/// An instruction set, with the type in which it runs long formulas best.
pub trait Widest: Simd {
    /// That type.
    type Real: Vectors<Self>;

    /// 0, 1, 2 and so on, in that type.
    #[inline(always)]
    fn count_up(self) -> Self::Real {
        Self::Real::join(
            #[inline(always)]
            |part| self.lane_numbers().to_real() + (part * LANES) as f32,
        )
    }
}

#[cfg(target_arch = "x86_64")]
impl Widest for Avx512 {
    type Real = super::pair::Pair<Wide<Self>>;
}
#[cfg(target_arch = "x86_64")]
impl Widest for Avx2 {
    type Real = Wide<Self>;
}
#[cfg(target_arch = "x86_64")]
impl Widest for Sse4_2 {
    type Real = Wide<Self>;
}
#[cfg(target_arch = "aarch64")]
impl Widest for Neon {
    type Real = Wide<Self>;
}
impl Widest for Fallback {
    type Real = Called<Wide<Self>>;
}

impl<S: Simd> Vectors<S> for Wide<S> {
    const COUNT: usize = 1;

    #[inline(always)]
    fn join(mut part: impl FnMut(usize) -> Wide<S>) -> Self {
        part(0)
    }
    #[inline(always)]
    fn part(self, _: usize) -> Wide<S> {
        self
    }
    #[inline(always)]
    fn picker(mut part: impl FnMut(usize) -> WideInt<S>) -> Picker<S> {
        Picker::new(part(0))
    }
}
