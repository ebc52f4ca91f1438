//! Reads a texture for several vectors at once, in short loops that the CPU can overlap.

use arrayvec::ArrayVec;

use super::lookup::{Lookup, Lookups};
use super::{Filtering, Footprint, Texture};
use crate::math::V3;
use crate::scene::TexelFilter::Linear;
use crate::simd::{Mask, Real, SEVERAL, Several};

const TRILINEAR: Filtering =
    Filtering { magnify: Linear, minify: Linear, between_levels: Some(Linear), anisotropy: 1.0 };

impl Texture {
    /// Does what [`Texture::sample`] does for the footprint with the index of each of one to [`SEVERAL`] `values`.
    #[inline(always)]
    pub fn sample_several<R: Real>(
        &self,
        footprint: impl Fn(usize) -> Footprint<R>,
        filtering: &Filtering,
        values: &mut [V3<R>],
    ) {
        if *filtering != TRILINEAR {
            for (index, value) in values.iter_mut().enumerate() {
                *value = self.sample(&footprint(index), filtering);
            }
            return;
        }
        let mut places = Several::new();
        for index in 0..values.len() {
            let footprint = footprint(index);
            places.push((self.wrapped(footprint.at), self.detail(&footprint, &TRILINEAR).level));
        }
        let (mut lookups, mut sums) = (Lookups::new(), ArrayVec::<_, { 2 * SEVERAL }>::new());
        for (index, (&(at, level), value)) in places.iter().zip(&mut *values).enumerate() {
            *value = V3::grey(level.splat(0.0));
            if !level.above(0.0).any() {
                lookups.push(Lookup::new(self.layout.level(level, 0), at, None, None));
                sums.push(index);
                continue;
            }
            self.for_both_levels(
                level,
                #[inline(always)]
                |level, share| {
                    lookups.push(Lookup::new(level, at, None, None).times(share));
                    sums.push(index);
                },
            );
        }
        self.read_all(
            &lookups,
            #[inline(always)]
            |index, value| values[sums[index]] = values[sums[index]] + value,
        );
    }
}
