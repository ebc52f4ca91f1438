//! Two vectors that act as one of thirty-two lanes.
//!
//! Shading is one long chain of results that each wait for the last. AVX2 works on two halves of a [`Wide`] by
//! turns, which hides the waiting; a [`Pair`] does the same for AVX-512.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::shuffle::pick_of_two;
use super::{Int, LANES, Mask, Operand, Real, Simd, Vectors, Wide, WideInt, WideMask};

/// The lanes of the first, and then those of the second.
#[derive(Clone, Copy, Debug)]
pub struct Pair<T> {
    /// An array, so that a lane of either is one load.
    halves: [T; 2],
}

#[inline(always)]
fn pair<T>(first: T, second: T) -> Pair<T> {
    Pair { halves: [first, second] }
}

impl<S: Simd> Vectors<S> for Pair<Wide<S>> {
    const COUNT: usize = 2;

    #[inline(always)]
    fn join(mut part: impl FnMut(usize) -> Wide<S>) -> Self {
        pair(part(0), part(1))
    }
    #[inline(always)]
    fn part(self, index: usize) -> Wide<S> {
        self.halves[index]
    }
    #[inline(always)]
    fn picker(mut part: impl FnMut(usize) -> WideInt<S>) -> Pair<WideInt<S>> {
        pair(part(0), part(1))
    }
}

macro_rules! operators {
    (between pairs: $($operator:ident $method:ident),*) => {$(
        impl<T: Copy + $operator<Output = T>> $operator for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                pair(self.halves[0].$method(other.halves[0]), self.halves[1].$method(other.halves[1]))
            }
        }
    )*};
    (with $number:ty: $($operator:ident $method:ident),*) => {$(
        impl<T: Copy + $operator<$number, Output = T>> $operator<$number> for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, number: $number) -> Self {
                pair(self.halves[0].$method(number), self.halves[1].$method(number))
            }
        }
    )*};
    (alone: $($operator:ident $method:ident),*) => {$(
        impl<T: Copy + $operator<Output = T>> $operator for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self) -> Self {
                pair(self.halves[0].$method(), self.halves[1].$method())
            }
        }
    )*};
}

operators!(between pairs: Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor);
operators!(with f32: Add add, Sub sub, Mul mul);
operators!(with i32: Add add, Sub sub, BitAnd bitand);
operators!(with u32: Shl shl, Shr shr);
operators!(alone: Neg neg, Not not);

/// Methods that do the same to both halves of each pair.
macro_rules! for_both {
    ($owner:ident: $($method:ident($($pair:ident: $kind:ty),* $(; $shared:ident: $shared_kind:ty)?) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $pair: $kind)* $(, $shared: $shared_kind)?) -> $result {
            pair(
                $owner::$method(self.halves[0] $(, $pair.halves[0])* $(, $shared)?),
                $owner::$method(self.halves[1] $(, $pair.halves[1])* $(, $shared)?),
            )
        }
    )*};
}

impl<S: Simd> Operand<f32> for Pair<Wide<S>> {
    #[inline(always)]
    fn operand(self, value: f32) -> Self {
        Real::splat(self, value)
    }
}

impl<S: Simd> Real for Pair<Wide<S>> {
    const LANES: usize = 2 * LANES;
    type Int = Pair<WideInt<S>>;
    type Mask = Pair<WideMask<S>>;
    type Picker = Pair<WideInt<S>>;

    for_both! { Real:
        splat(; value: f32) -> Self;
        fused(factor: Self, addend: Self) -> Self;
        sqrt() -> Self;
        abs() -> Self;
        floor() -> Self;
        nearest() -> Self;
        lesser(other: Self) -> Self;
        greater(other: Self) -> Self;
        exceeds(other: Self) -> Self::Mask;
        reaches(other: Self) -> Self::Mask;
        equals(other: Self) -> Self::Mask;
        truncate() -> Self::Int;
        bits() -> Self::Int;
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        pair(
            Real::select(mask.halves[0], yes.halves[0], no.halves[0]),
            Real::select(mask.halves[1], yes.halves[1], no.halves[1]),
        )
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.halves[lane / LANES % 2].lane(lane)
    }
    #[inline(always)]
    fn pick(&self, picker: Self::Picker) -> Self {
        let [first, second] = self.halves;
        pair(pick_of_two(first, second, picker.halves[0]), pick_of_two(first, second, picker.halves[1]))
    }
    #[inline(always)]
    fn load_rows(self, mut row: impl FnMut(usize) -> [f32; 4]) -> [Self; 4] {
        #[allow(clippy::redundant_closure, reason = "a call through `&mut` is not sure to be inlined")]
        let first = self.halves[0].load_rows(
            #[inline(always)]
            |lane| row(lane),
        );
        let second = self.halves[0].load_rows(
            #[inline(always)]
            |lane| row(LANES + lane),
        );
        zip(first, second)
    }
    #[inline(always)]
    fn load_ints(self, values: &[u32]) -> Self::Int {
        pair(
            self.halves[0].load_ints(values),
            self.halves[0].load_ints(&values[LANES.min(values.len() - 1)..]),
        )
    }
    #[inline(always)]
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        self.halves[0].outlined(work)
    }
}

impl<S: Simd> Int<Pair<Wide<S>>> for Pair<WideInt<S>> {
    for_both! { Int:
        to_real() -> Pair<Wide<S>>;
        bits_to_real() -> Pair<Wide<S>>;
        look_up(; table: &[f32; 16]) -> Pair<Wide<S>>;
        gather(; cells: &[f32]) -> Pair<Wide<S>>;
    }

    #[inline(always)]
    fn gather_square(&self, stride: usize, cells: &[u32]) -> [Self; 4] {
        zip(self.halves[0].gather_square(stride, cells), self.halves[1].gather_square(stride, cells))
    }
    #[inline(always)]
    fn gather_rows<const N: usize>(&self, rows: &[[f32; N]]) -> [Pair<Wide<S>>; N] {
        zip(self.halves[0].gather_rows(rows), self.halves[1].gather_rows(rows))
    }
}

#[inline(always)]
fn zip<T: Copy, const N: usize>(first: [T; N], second: [T; N]) -> [Pair<T>; N] {
    let mut pairs = [pair(first[0], second[0]); N];
    for k in 1..N {
        pairs[k] = pair(first[k], second[k]);
    }
    pairs
}

impl<M: Mask> Mask for Pair<M> {
    #[inline(always)]
    fn lanes(self) -> u32 {
        self.halves[0].lanes() | self.halves[1].lanes() << LANES
    }
    #[inline(always)]
    fn any(self) -> bool {
        (self.halves[0] | self.halves[1]).any()
    }
}
