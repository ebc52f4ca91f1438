//! Reads a texture for several vectors at once, in short loops that the CPU can overlap.

use super::lookup::Lookup;
use super::{Filtering, Footprint, Texture};
use crate::math::V3;
use crate::scene::TexelFilter::Linear;
use crate::simd::{Mask, Real, Several};

const TRILINEAR: Filtering =
    Filtering { magnify: Linear, minify: Linear, between_levels: Some(Linear), anisotropy: 1.0 };

impl Texture {
    /// Does what [`Texture::sample`] does for the footprint with the index of each of one to [`SEVERAL`](crate::simd::SEVERAL) `values`.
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
        let (mut finer, mut coarser, mut shares) = (Several::new(), Several::new(), Several::new());
        for (index, &(at, level)) in places.iter().enumerate() {
            if !level.above(0.0).any() {
                finer.push(Lookup::new(self.layout.level(level, 0), at, None, None));
                continue;
            }
            let ([first, second], share) = self.levels_around(level);
            finer.push(Lookup::new(self.layout.each_level(first), at, None, None));
            coarser.push(Lookup::new(self.layout.each_level(second), at, None, None));
            shares.push((index, share));
        }
        self.read_all(
            &finer,
            #[inline(always)]
            |index, value| values[index] = value,
        );
        self.read_all(
            &coarser,
            #[inline(always)]
            |k, value| {
                let (index, share) = shares[k];
                values[index] = values[index].mix(value, share);
            },
        );
    }
}
