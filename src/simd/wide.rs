//! [`Real`] for sixteen lanes, on `fearless_simd`: one AVX-512 register, two of AVX2, or four of SSE or NEON.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x16, mask32x16};

use super::shuffle::{Picker, look_up, transposed};
use super::{Int, Mask, Operand, Real, gather};

/// How many numbers a vector holds.
pub const LANES: usize = 16;

/// Sixteen floats.
pub type Wide<S> = f32x16<S>;
/// Sixteen integers.
pub type WideInt<S> = i32x16<S>;
/// Sixteen booleans.
pub type WideMask<S> = mask32x16<S>;

/// Whether the CPU's own minimum and maximum treat NaN and -0 as [`Real::lesser`] says.
#[inline(always)]
fn orders_like_x86(simd: impl Simd) -> bool {
    cfg!(target_arch = "x86_64") && !simd.level().is_fallback()
}

/// Without one, [`Real::fused`] is too long to copy to each caller.
#[inline(always)]
fn has_fused_instruction<S: Simd>(simd: S) -> bool {
    S::f32s::LEN > 4 || cfg!(target_arch = "aarch64") && !simd.level().is_fallback()
}

impl<S: Simd> Operand<f32> for Wide<S> {
    #[inline(always)]
    fn operand(self, value: f32) -> Self {
        Real::splat(self, value)
    }
}

impl<S: Simd> Real for Wide<S> {
    const LANES: usize = LANES;
    type Int = WideInt<S>;
    type Mask = WideMask<S>;
    type Picker = Picker<S>;

    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        self.simd.splat_f32x16(value)
    }
    #[inline(always)]
    fn fused(self, factor: Self, addend: Self) -> Self {
        match has_fused_instruction(self.simd) {
            true => self.mul_add_precise(factor, addend),
            false => self.outlined(
                #[inline(always)]
                || self.mul_add_precise(factor, addend),
            ),
        }
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        self.simd.sqrt_f32x16(self)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        self.simd.abs_f32x16(self)
    }
    #[inline(always)]
    fn floor(self) -> Self {
        self.simd.floor_f32x16(self)
    }
    #[inline(always)]
    fn nearest(self) -> Self {
        self.round_ties_even()
    }
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if orders_like_x86(self.simd) { self.min(other) } else { self.simd_lt(other).select(self, other) }
    }
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if orders_like_x86(self.simd) { self.max(other) } else { self.simd_gt(other).select(self, other) }
    }
    #[inline(always)]
    fn exceeds(self, other: Self) -> WideMask<S> {
        self.simd_gt(other)
    }
    #[inline(always)]
    fn reaches(self, other: Self) -> WideMask<S> {
        self.simd_ge(other)
    }
    #[inline(always)]
    fn equals(self, other: Self) -> WideMask<S> {
        self.simd_eq(other)
    }
    #[inline(always)]
    fn select(mask: WideMask<S>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }
    #[inline(always)]
    fn truncate(self) -> WideInt<S> {
        self.to_int()
    }
    #[inline(always)]
    fn bits(self) -> WideInt<S> {
        self.bitcast()
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self[lane % LANES]
    }
    #[inline(always)]
    fn pick(&self, picker: Picker<S>) -> Self {
        picker.out_of(self)
    }
    #[inline(always)]
    fn load_ints(self, values: &[u32]) -> WideInt<S> {
        match values.first_chunk::<LANES>() {
            Some(sixteen) => self.simd.ints(bytemuck::cast_slice(sixteen)),
            None => self.simd.lane_numbers().gather(bytemuck::cast_slice(values)).bits(),
        }
    }
    #[inline(always)]
    fn load_rows(self, mut row: impl FnMut(usize) -> [f32; 4]) -> [Self; 4] {
        transposed(
            #[inline(always)]
            |lane| f32x4::simd_from(self.simd, row(lane)),
        )
    }
    #[inline(always)]
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        super::run_with(self.simd, work)
    }
}

impl<S: Simd> Int<Wide<S>> for WideInt<S> {
    #[inline(always)]
    fn to_real(self) -> Wide<S> {
        self.to_float()
    }
    #[inline(always)]
    fn bits_to_real(self) -> Wide<S> {
        self.bitcast()
    }
    #[inline(always)]
    fn look_up(self, table: &[f32; 16]) -> Wide<S> {
        look_up(table, self)
    }
    #[inline(always)]
    fn gather(self, cells: &[f32]) -> Wide<S> {
        gather::singles(self, cells)
    }
    #[inline(always)]
    fn gather_rows<const N: usize>(&self, rows: &[[f32; N]]) -> [Wide<S>; N] {
        gather::rows(self, rows)
    }
    #[inline(always)]
    fn gather_square(&self, stride: usize, cells: &[u32]) -> [Self; 4] {
        let [a, b, c, d] = gather::squares(self, stride, bytemuck::cast_slice(cells));
        [a.bits(), b.bits(), c.bits(), d.bits()]
    }
}

impl<S: Simd> Mask for WideMask<S> {
    #[inline(always)]
    fn lanes(self) -> u32 {
        self.to_bitmask() as u32
    }
}

/// Making vectors from an instruction set's token.
pub trait Lanes: Simd {
    /// `value` in every lane.
    #[inline(always)]
    fn real(self, value: f32) -> Wide<Self> {
        self.splat_f32x16(value)
    }
    /// `value` in every lane.
    #[inline(always)]
    fn int(self, value: i32) -> WideInt<Self> {
        self.splat_i32x16(value)
    }
    /// The first sixteen of `values`.
    #[inline(always)]
    fn reals(self, values: &[f32]) -> Wide<Self> {
        Wide::from_slice(self, &values[..LANES])
    }
    /// The first sixteen of `values`.
    #[inline(always)]
    fn ints(self, values: &[i32]) -> WideInt<Self> {
        WideInt::from_slice(self, &values[..LANES])
    }
    /// 0, 1, 2 and so on to 15.
    #[inline(always)]
    fn lane_numbers(self) -> WideInt<Self> {
        self.ints(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }
}

impl<S: Simd> Lanes for S {}

/// `(a * b - c * d + plus) >> shift`, worked out in 64 bits and then clamped to what `i32` holds.
#[inline(always)]
pub fn cross_shifted<S: Simd>([a, b, c, d]: [WideInt<S>; 4], plus: WideInt<S>, shift: u32) -> WideInt<S> {
    let (first, second, plus) = (a.widening_mul(b), c.widening_mul(d), plus.widen());
    ((first.0 - second.0 + plus.0) >> shift).saturating_narrow((first.1 - second.1 + plus.1) >> shift)
}

/// The numbers of a mask's set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
