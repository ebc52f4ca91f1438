//! A vector whose every operation is a call, for CPUs with no vector instructions. Inlined as sixteen plain
//! operations each, the shaders would take most of the compiler's time and memory.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::shuffle::Picker;
use super::{Int, LANES, Mask, Operand, Real, Simd, Vectors, Wide, WideInt, WideMask};

/// Does what `T` does.
#[derive(Clone, Copy, Debug)]
pub struct Called<T>(T);

macro_rules! operators {
    ($other:ty, $own:ty, $unwrap:expr; $($operator:ident $method:ident),*) => {$(
        impl<T: $operator<$own, Output = T>> $operator<$other> for Called<T> {
            type Output = Self;
            #[inline(never)]
            fn $method(self, other: $other) -> Self {
                Called(self.0.$method($unwrap(other)))
            }
        }
    )*};
    ($($operator:ident $method:ident),*) => {$(
        impl<T: $operator<Output = T>> $operator for Called<T> {
            type Output = Self;
            #[inline(never)]
            fn $method(self) -> Self {
                Called(self.0.$method())
            }
        }
    )*};
}

operators!(Self, T, |Called(lanes)| lanes; Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor);
operators!(f32, f32, f32::from; Add add, Sub sub, Mul mul);
operators!(i32, i32, i32::from; Add add, Sub sub, BitAnd bitand);
operators!(u32, u32, u32::from; Shl shl, Shr shr);
operators!(Neg neg, Not not);

macro_rules! methods {
    ($owner:ident: $($method:ident($($called:ident: $kind:ty),* $(; $plain:ident: $plain_kind:ty)?) -> $result:ty;)*) => {$(
        #[inline(never)]
        fn $method(self $(, $called: $kind)* $(, $plain: $plain_kind)?) -> $result {
            Called($owner::$method(self.0 $(, $called.0)* $(, $plain)?))
        }
    )*};
}

impl<S: Simd> Operand<f32> for Called<Wide<S>> {
    #[inline(always)]
    fn operand(self, value: f32) -> Self {
        Real::splat(self, value)
    }
}

impl<S: Simd> Real for Called<Wide<S>> {
    const LANES: usize = LANES;
    type Int = Called<WideInt<S>>;
    type Mask = Called<WideMask<S>>;
    type Picker = Picker<S>;

    methods! { Real:
        splat(; value: f32) -> Self;
        load_ints(; values: &[u32]) -> Self::Int;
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

    #[inline(never)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Called(Real::select(mask.0, yes.0, no.0))
    }
    fn lane(&self, lane: usize) -> f32 {
        self.0.lane(lane)
    }
    #[inline(never)]
    fn pick(&self, picker: Picker<S>) -> Self {
        Called(self.0.pick(picker))
    }
    #[inline(never)]
    fn load_rows(self, row: impl FnMut(usize) -> [f32; 4]) -> [Self; 4] {
        self.0.load_rows(row).map(Called)
    }
    fn outlined<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.outlined(work)
    }
}

impl<S: Simd> Int<Called<Wide<S>>> for Called<WideInt<S>> {
    methods! { Int:
        to_real() -> Called<Wide<S>>;
        bits_to_real() -> Called<Wide<S>>;
        look_up(; table: &[f32; 16]) -> Called<Wide<S>>;
        gather(; cells: &[f32]) -> Called<Wide<S>>;
    }

    #[inline(never)]
    fn gather_rows<const N: usize>(&self, rows: &[[f32; N]]) -> [Called<Wide<S>>; N] {
        self.0.gather_rows(rows).map(Called)
    }
    #[inline(never)]
    fn gather_square(&self, stride: usize, cells: &[u32]) -> [Self; 4] {
        self.0.gather_square(stride, cells).map(Called)
    }
}

impl<M: Mask> Mask for Called<M> {
    #[inline(never)]
    fn lanes(self) -> u32 {
        self.0.lanes()
    }
}

impl<S: Simd> Vectors<S> for Called<Wide<S>> {
    const COUNT: usize = 1;

    fn join(mut part: impl FnMut(usize) -> Wide<S>) -> Self {
        Called(part(0))
    }
    fn part(self, _: usize) -> Wide<S> {
        self.0
    }
    fn picker(part: impl FnMut(usize) -> WideInt<S>) -> Picker<S> {
        Wide::picker(part)
    }
}
