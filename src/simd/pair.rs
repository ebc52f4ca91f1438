//! Two vectors that act as one of thirty-two lanes.
//!
//! Shading is one long chain of results that each wait for the last. AVX2 works on two halves of a [`Wide`] by
//! turns, which hides the waiting; a [`Pair`] does the same for AVX-512.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::shuffle::pick_of_two;
use super::{Int, LANES, Mask, Operand, Pick, Real, Simd, Vectors, Wide, WideInt, WideMask};

/// The lanes of the first, and then those of the second.
#[derive(Clone, Copy, Debug)]
pub struct Pair<T>(T, T);

impl<S: Simd> Vectors<S> for Pair<Wide<S>> {
    const COUNT: usize = 2;

    #[inline(always)]
    fn join(mut part: impl FnMut(usize) -> Wide<S>) -> Self {
        Pair(part(0), part(1))
    }
    #[inline(always)]
    fn part(self, index: usize) -> Wide<S> {
        if index == 0 { self.0 } else { self.1 }
    }
    #[inline(always)]
    fn picker(mut part: impl FnMut(usize) -> WideInt<S>) -> Pair<WideInt<S>> {
        Pair(part(0), part(1))
    }
}

macro_rules! operators {
    (between pairs: $($operator:ident $method:ident),*) => {$(
        impl<T: $operator<Output = T>> $operator for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Pair(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
    (with $number:ty: $($operator:ident $method:ident),*) => {$(
        impl<T: $operator<$number, Output = T>> $operator<$number> for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, number: $number) -> Self {
                Pair(self.0.$method(number), self.1.$method(number))
            }
        }
    )*};
    (alone: $($operator:ident $method:ident),*) => {$(
        impl<T: $operator<Output = T>> $operator for Pair<T> {
            type Output = Self;
            #[inline(always)]
            fn $method(self) -> Self {
                Pair(self.0.$method(), self.1.$method())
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
            Pair($owner::$method(self.0 $(, $pair.0)* $(, $shared)?), $owner::$method(self.1 $(, $pair.1)* $(, $shared)?))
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
        Pair(Real::select(mask.0, yes.0, no.0), Real::select(mask.1, yes.1, no.1))
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        (if lane < LANES { &self.0 } else { &self.1 }).lane(lane)
    }
    #[inline(always)]
    fn load_rows(self, mut row: impl FnMut(usize) -> [f32; 4]) -> [Self; 4] {
        #[allow(clippy::redundant_closure, reason = "a call through `&mut` is not sure to be inlined")]
        let first = self.0.load_rows(
            #[inline(always)]
            |lane| row(lane),
        );
        let second = self.0.load_rows(
            #[inline(always)]
            |lane| row(LANES + lane),
        );
        zip(first, second)
    }
    #[inline(always)]
    fn load_ints(self, values: &[u32]) -> Self::Int {
        Pair(self.0.load_ints(values), self.0.load_ints(&values[LANES.min(values.len() - 1)..]))
    }
    #[inline(always)]
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.outlined(work)
    }
}

impl<S: Simd> Pick<Pair<Wide<S>>> for Pair<WideInt<S>> {
    #[inline(always)]
    fn out_of(self, source: &Pair<Wide<S>>) -> Pair<Wide<S>> {
        Pair(pick_of_two(source.0, source.1, self.0), pick_of_two(source.0, source.1, self.1))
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
        zip(self.0.gather_square(stride, cells), self.1.gather_square(stride, cells))
    }
    #[inline(always)]
    fn gather_rows<const N: usize>(&self, rows: &[[f32; N]]) -> [Pair<Wide<S>>; N] {
        zip(self.0.gather_rows(rows), self.1.gather_rows(rows))
    }
}

#[inline(always)]
fn zip<T: Copy, const N: usize>(first: [T; N], second: [T; N]) -> [Pair<T>; N] {
    let mut pairs = [Pair(first[0], second[0]); N];
    for k in 1..N {
        pairs[k] = Pair(first[k], second[k]);
    }
    pairs
}

impl<M: Mask> Mask for Pair<M> {
    #[inline(always)]
    fn lanes(self) -> u32 {
        self.0.lanes() | self.1.lanes() << LANES
    }
    #[inline(always)]
    fn any(self) -> bool {
        (self.0 | self.1).any()
    }
}
