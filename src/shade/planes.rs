//! With one sample, a pixel's centre always lies on its triangle. So no weight needs clamping, and the weighted sum of
//! an attribute is itself a plane over the picture: three numbers, and two multiply-adds a pixel.

use super::triangles::Varying;
use crate::math::{V3, v3};
use crate::simd::{Real, inlined};
use crate::texture::Footprint;
use crate::view::View;

/// Three numbers that change evenly with the x and y of a [`View::ray`].
#[derive(Clone, Copy, Debug)]
pub struct Planes<R> {
    /// What x adds, what y adds, and their values at zero.
    pub terms: [V3<R>; 3],
}

impl<R: Real> Planes<R> {
    /// The sum of an attribute, given the planes of the sum of all weights, of the second and of the third.
    #[inline(always)]
    pub(super) fn weighing(
        Varying { first, to_second, to_third }: Varying<R>,
        [all, second, third]: [V3<R>; 3],
    ) -> Self {
        let term = inlined(
            #[inline(always)]
            |all: R, second: R, third: R| {
                (first * all).plus_scaled(to_second, second).plus_scaled(to_third, third)
            },
        );
        Self {
            terms: [
                term(all.x, second.x, third.x),
                term(all.y, second.y, third.y),
                term(all.z, second.z, third.z),
            ],
        }
    }

    /// Their values along a ray.
    #[inline(always)]
    pub fn at(&self, [x, y]: [R; 2]) -> V3<R> {
        let [per_x, per_y, at_zero] = self.terms;
        at_zero.plus_scaled(per_y, y).plus_scaled(per_x, x)
    }

    /// See [`Real::pick`].
    #[inline(always)]
    pub(super) fn pick(&self, picker: R::Picker) -> Self {
        let [per_x, per_y, at_zero] = &self.terms;
        Self { terms: [per_x.pick(picker), per_y.pick(picker), at_zero.pick(picker)] }
    }
}

/// A triangle's texture coordinates.
#[derive(Clone, Copy, Debug)]
pub struct UvPlanes<R> {
    /// Those of the first corner. Kept apart, they stay exact where all corners have the same.
    pub first: [R; 2],
    /// The weighted sums of the rest of u and v, and in z the sum of the weights.
    pub sums: Planes<R>,
}

impl<R: Real> UvPlanes<R> {
    /// See [`Planes::weighing`].
    #[inline(always)]
    pub(super) fn weighing(uvs: Varying<R>, weights: [V3<R>; 3]) -> Self {
        let (zero, one) = (uvs.first.x.splat(0.0), uvs.first.x.splat(1.0));
        let sums = Planes::weighing(Varying { first: v3(zero, zero, one), ..uvs }, weights);
        Self { first: [uvs.first.x, uvs.first.y], sums }
    }

    /// Where the pixel with a ray lies on the texture.
    #[inline(always)]
    pub fn footprint(&self, view: &View, ray: [R; 2]) -> Footprint<R> {
        let (sums, [per_x, per_y, _]) = (self.sums.at(ray), self.sums.terms);
        let per_weight = sums.z.inverse();
        let scales = [per_weight * view.per_focal[0], per_weight * -view.per_focal[1]];
        Footprint::of_quotient(self.first, sums * per_weight, [per_x, per_y], scales)
    }

    /// See [`Real::pick`].
    #[inline(always)]
    pub(super) fn pick(&self, picker: R::Picker) -> Self {
        Self { first: [self.first[0].pick(picker), self.first[1].pick(picker)], sums: self.sums.pick(picker) }
    }
}

impl<R: Real> Footprint<R> {
    /// The footprint at `first + quotient`. The steps to the pixel's neighbours are derivatives, by the quotient rule, so
    /// those need not be shaded or even lie on the triangle. `steps` are what they add to the dividends and, in z, to the
    /// divisor; `scales` are one over the divisor.
    #[inline(always)]
    pub(super) fn of_quotient(first: [R; 2], quotient: V3<R>, steps: [V3<R>; 2], scales: [R; 2]) -> Self {
        let step = inlined(
            #[inline(always)]
            |axis: usize| {
                let step = steps[axis].plus_scaled(quotient, -steps[axis].z) * scales[axis];
                [step.x, step.y]
            },
        );
        Self { at: [first[0] + quotient.x, first[1] + quotient.y], across: step(0), down: step(1) }
    }
}
