//! A point, direction or colour whose three components may each be many lanes.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{Mat3, Vec3};

use crate::simd::{Int, Real};

/// Three components: x, y and z, or red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct V3<R> {
    pub x: R,
    pub y: R,
    pub z: R,
}

/// A [`V3`] from its components.
#[inline(always)]
pub fn v3<R>(x: R, y: R, z: R) -> V3<R> {
    V3 { x, y, z }
}

impl<R: Real> V3<R> {
    /// The same vector in every lane; `like` only shows which instruction set is in use.
    #[inline(always)]
    pub fn constant(like: R, value: Vec3) -> Self {
        v3(like.splat(value.x), like.splat(value.y), like.splat(value.z))
    }

    /// `value` in all three components.
    #[inline(always)]
    pub fn grey(value: R) -> Self {
        v3(value, value, value)
    }

    /// `items[index]`.
    #[inline(always)]
    pub fn gather(items: &[Vec3], index: &R::Int) -> Self {
        let [x, y, z] = index.gather_rows(bytemuck::cast_slice(items));
        v3(x, y, z)
    }

    /// `change` applied to each component.
    #[inline(always)]
    pub fn map(self, mut change: impl FnMut(R) -> R) -> Self {
        v3(change(self.x), change(self.y), change(self.z))
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x.times_plus(other.x, self.y.times_plus(other.y, self.z * other.z))
    }

    /// The dot product with a vector that is the same for all lanes.
    #[inline(always)]
    pub fn along(self, other: Vec3) -> R {
        self.x.times_plus(other.x, self.y.times_plus(other.y, self.z * other.z))
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let Self { x, y, z } = self;
        v3(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x)
    }

    /// The same direction with length 1. Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        // The root and the division then need not wait for each other.
        let squared = self.dot(self).at_least(1e-37);
        self * (squared.sqrt() * squared.inverse())
    }

    /// `self` mirrored about a unit `normal`; both point away from the surface.
    #[inline(always)]
    pub fn mirror(self, normal: Self) -> Self {
        (-self).plus_scaled(normal, normal.dot(self) * 2.0)
    }

    /// `matrix * self`.
    #[inline(always)]
    pub fn turned(self, matrix: &Mat3) -> Self {
        v3(self.along(matrix.row(0)), self.along(matrix.row(1)), self.along(matrix.row(2)))
    }

    /// `matrix * self + translation`.
    #[inline(always)]
    pub fn moved(self, matrix: &Mat3, translation: Vec3) -> Self {
        let mut sum = Self::constant(self.x, translation);
        for (along, axis) in [(self.z, matrix.z_axis), (self.y, matrix.y_axis), (self.x, matrix.x_axis)] {
            sum = sum.plus_scaled(Self::constant(along, axis), along);
        }
        sum
    }

    /// `self + vector * factor`; see [`Real::times_plus`].
    #[inline(always)]
    pub fn plus_scaled(self, vector: Self, factor: R) -> Self {
        self.plus_times(vector, Self::grey(factor))
    }

    /// `self + a.times(b)`; see [`Real::times_plus`].
    #[inline(always)]
    pub fn plus_times(self, a: Self, b: Self) -> Self {
        v3(a.x.times_plus(b.x, self.x), a.y.times_plus(b.y, self.y), a.z.times_plus(b.z, self.z))
    }

    /// Each component times that of a factor that is the same for all lanes.
    #[inline(always)]
    pub fn tinted(self, factor: Vec3) -> Self {
        v3(self.x * factor.x, self.y * factor.y, self.z * factor.z)
    }

    /// Each component times the other's: light filtered by a colour.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        v3(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    /// From `self` at `share` 0 to `other` at 1.
    #[inline(always)]
    pub fn mix(self, other: Self, share: R) -> Self {
        self.plus_scaled(other - self, share)
    }

    /// `yes` where `mask` holds and `no` elsewhere.
    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        v3(R::select(mask, yes.x, no.x), R::select(mask, yes.y, no.y), R::select(mask, yes.z, no.z))
    }

    /// The largest component.
    #[inline(always)]
    pub fn largest(self) -> R {
        self.x.greater(self.y).greater(self.z)
    }

    /// The smaller of each two components; see [`Real::lesser`].
    #[inline(always)]
    pub fn lesser(self, other: Self) -> Self {
        v3(self.x.lesser(other.x), self.y.lesser(other.y), self.z.lesser(other.z))
    }

    /// The larger of each two components; see [`Real::greater`].
    #[inline(always)]
    pub fn greater(self, other: Self) -> Self {
        v3(self.x.greater(other.x), self.y.greater(other.y), self.z.greater(other.z))
    }

    /// Each component clamped to the range 0 to 1.
    #[inline(always)]
    pub fn saturate(self) -> Self {
        v3(self.x.saturate(), self.y.saturate(), self.z.saturate())
    }

    /// The vector in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    /// See [`Real::pick`].
    #[inline(always)]
    pub fn pick(&self, picker: R::Picker) -> Self {
        v3(self.x.pick(picker), self.y.pick(picker), self.z.pick(picker))
    }
}

impl<R> From<[R; 3]> for V3<R> {
    #[inline(always)]
    fn from([x, y, z]: [R; 3]) -> Self {
        v3(x, y, z)
    }
}

impl<R> From<V3<R>> for [R; 3] {
    #[inline(always)]
    fn from(V3 { x, y, z }: V3<R>) -> Self {
        [x, y, z]
    }
}

impl From<Vec3> for V3<f32> {
    fn from(vector: Vec3) -> Self {
        v3(vector.x, vector.y, vector.z)
    }
}

impl From<V3<f32>> for Vec3 {
    fn from(vector: V3<f32>) -> Self {
        Vec3::new(vector.x, vector.y, vector.z)
    }
}

impl<R: Real> Add for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        v3(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<R: Real> Sub for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        v3(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<R: Real> Neg for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        v3(-self.x, -self.y, -self.z)
    }
}

impl<R: Real> Mul<R> for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        v3(self.x * factor, self.y * factor, self.z * factor)
    }
}
