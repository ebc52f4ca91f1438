//! The arithmetic that formulas may use: only operations that give the same bits on every CPU.
//! Here it is implemented for one number; `wide.rs` does the same for sixteen.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

/// One or several `f32` lanes.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Operand<Self>
    + Operand<f32>
{
    /// How many lanes it has.
    const LANES: usize;
    /// As many `i32` lanes.
    type Int: Int<Self>;
    /// As many booleans.
    type Mask: Mask;
    /// For each lane, which lane of another value to take: how a pixel finds its own triangle among those of its batch.
    type Picker: Copy;

    /// `value` in every lane. `self` only shows which instruction set is in use.
    fn splat(self, value: f32) -> Self;
    /// What [`Real::times_plus`] does.
    fn fused(self, factor: Self, addend: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// Rounds down.
    fn floor(self) -> Self;
    /// Rounds to the nearest whole number, and a half to the even one.
    fn nearest(self) -> Self;
    /// The smaller; `other` if either is NaN.
    fn lesser(self, other: Self) -> Self;
    /// The larger; `other` if either is NaN.
    fn greater(self, other: Self) -> Self;
    /// Where `self > other`.
    fn exceeds(self, other: Self) -> Self::Mask;
    /// Where `self >= other`.
    fn reaches(self, other: Self) -> Self::Mask;
    /// Where `self == other`.
    fn equals(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Rounds towards zero. CPUs disagree about values that do not fit, so clamp first.
    fn truncate(self) -> Self::Int;
    /// The bits that store the number.
    fn bits(self) -> Self::Int;
    /// The number in one lane.
    fn lane(&self, lane: usize) -> f32;
    /// The lanes of `self` that `picker` names.
    fn pick(&self, picker: Self::Picker) -> Self;
    /// One of `values` in each lane. Spare lanes repeat the last.
    fn load_ints(self, values: &[u32]) -> Self::Int;
    /// Four columns from the four numbers that `row` gives for each lane.
    fn load_rows(self, row: impl FnMut(usize) -> [f32; 4]) -> [Self; 4];
    /// Runs `work` as a function of its own, so that large code need not be copied to each caller.
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T;

    /// `self * factor + addend`, rounded only once. It is one instruction with AVX2, AVX-512 and NEON; older CPUs
    /// work out the same bits the long way.
    #[inline(always)]
    fn times_plus<F, A>(self, factor: F, addend: A) -> Self
    where
        Self: Operand<F> + Operand<A>,
    {
        self.fused(self.operand(factor), self.operand(addend))
    }
    /// No less than `low`, which NaN also becomes.
    #[inline(always)]
    fn at_least(self, low: f32) -> Self {
        self.greater(self.splat(low))
    }
    /// No more than `high`, which NaN also becomes.
    #[inline(always)]
    fn at_most(self, high: f32) -> Self {
        self.lesser(self.splat(high))
    }
    /// Clamped to the range 0 to 1; NaN becomes 0.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.at_least(0.0).at_most(1.0)
    }
    /// Where `self > value`.
    #[inline(always)]
    fn above(self, value: f32) -> Self::Mask {
        self.exceeds(self.splat(value))
    }
    /// Where `self < value`.
    #[inline(always)]
    fn below(self, value: f32) -> Self::Mask {
        self.splat(value).exceeds(self)
    }
    /// `self` where `mask` holds and 0 elsewhere.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.splat(0.0))
    }
    /// `1 - self`.
    #[inline(always)]
    fn complement(self) -> Self {
        self.splat(1.0) - self
    }
    /// `1 / self`.
    #[inline(always)]
    fn inverse(self) -> Self {
        self.splat(1.0) / self
    }
    /// `self * self`.
    #[inline(always)]
    fn squared(self) -> Self {
        self * self
    }
    /// From `self` at `share` 0 to `other` at 1.
    #[inline(always)]
    fn mix(self, other: Self, share: Self) -> Self {
        (other - self).times_plus(share, self)
    }
}

/// Lets a method take either a number for each lane or one for all, as the operators do.
pub trait Operand<T> {
    /// `value` as lanes.
    fn operand(self, value: T) -> Self;
}

impl<R: Copy> Operand<R> for R {
    #[inline(always)]
    fn operand(self, value: R) -> R {
        value
    }
}

/// One or several `i32` lanes. Nothing may overflow.
pub trait Int<R>:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitOr<Output = Self>
    + Add<i32, Output = Self>
    + Sub<i32, Output = Self>
    + BitAnd<i32, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The same number as a float.
    fn to_real(self) -> R;
    /// The float that these bits store.
    fn bits_to_real(self) -> R;
    /// `table[self]`, for lanes from 0 to 15.
    fn look_up(self, table: &[f32; 16]) -> R;
    /// `cells[self]`.
    fn gather(self, cells: &[f32]) -> R;
    /// The columns of `rows[self]`, for rows of two to four numbers.
    fn gather_rows<const N: usize>(&self, rows: &[[f32; N]]) -> [R; N];
    /// The 2x2 square of a grid, `stride` wide, whose top left cell is `cells[self]`, row by row.
    fn gather_square(&self, stride: usize, cells: &[u32]) -> [Self; 4];
}

/// One or several booleans.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// One bit for each lane. It may only be used to skip work whose result no lane would take.
    fn lanes(self) -> u32;

    /// Whether it holds in any lane.
    #[inline(always)]
    fn any(self) -> bool {
        self.lanes() != 0
    }
}

impl Real for f32 {
    const LANES: usize = 1;
    type Int = i32;
    type Mask = bool;
    type Picker = ();

    fn splat(self, value: f32) -> f32 {
        value
    }
    fn fused(self, factor: f32, addend: f32) -> f32 {
        self.mul_add(factor, addend)
    }
    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }
    fn abs(self) -> f32 {
        f32::abs(self)
    }
    fn floor(self) -> f32 {
        f32::floor(self)
    }
    fn nearest(self) -> f32 {
        self.round_ties_even()
    }
    fn lesser(self, other: f32) -> f32 {
        if self < other { self } else { other }
    }
    fn greater(self, other: f32) -> f32 {
        if self > other { self } else { other }
    }
    fn exceeds(self, other: f32) -> bool {
        self > other
    }
    fn reaches(self, other: f32) -> bool {
        self >= other
    }
    fn equals(self, other: f32) -> bool {
        self == other
    }
    fn select(mask: bool, yes: f32, no: f32) -> f32 {
        if mask { yes } else { no }
    }
    fn truncate(self) -> i32 {
        self as i32
    }
    fn bits(self) -> i32 {
        self.to_bits() as i32
    }
    fn lane(&self, _: usize) -> f32 {
        *self
    }
    fn pick(&self, (): ()) -> f32 {
        *self
    }
    fn load_ints(self, values: &[u32]) -> i32 {
        values[0] as i32
    }
    fn load_rows(self, mut row: impl FnMut(usize) -> [f32; 4]) -> [f32; 4] {
        row(0)
    }
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl Int<f32> for i32 {
    fn to_real(self) -> f32 {
        self as f32
    }
    fn bits_to_real(self) -> f32 {
        f32::from_bits(self as u32)
    }
    fn look_up(self, table: &[f32; 16]) -> f32 {
        table[self as usize]
    }
    fn gather(self, cells: &[f32]) -> f32 {
        cells[self as usize]
    }
    fn gather_rows<const N: usize>(&self, rows: &[[f32; N]]) -> [f32; N] {
        rows[*self as usize]
    }
    fn gather_square(&self, stride: usize, cells: &[u32]) -> [i32; 4] {
        [0, 1, stride, stride + 1].map(|step| cells[*self as usize + step] as i32)
    }
}

impl Mask for bool {
    fn lanes(self) -> u32 {
        self.into()
    }
}
