//! Reads a texture for several vectors at once, so that the waits for their texels overlap.

use arrayvec::ArrayVec;

use super::lookup::Lookup;
use super::{Filtering, Footprint, Texture};
use crate::math::V3;
use crate::simd::{Real, SEVERAL, Several};

/// Does what [`Texture::sample`] does for [`Several`] footprints.
pub struct Reader<'a, R: Real> {
    texture: &'a Texture,
    /// Lookups that are yet to be read, each with the place of its sum.
    pending: ArrayVec<(usize, Lookup<R>), { 2 * SEVERAL }>,
    sums: Several<V3<R>>,
}

impl<'a, R: Real> Reader<'a, R> {
    /// None as yet.
    #[inline(always)]
    pub fn new(texture: &'a Texture) -> Self {
        Self { texture, pending: ArrayVec::new(), sums: Several::new() }
    }

    /// Asks for one more.
    #[inline(always)]
    pub fn ask(&mut self, footprint: &Footprint<R>, filtering: &Filtering) {
        let (texture, place) = (self.texture, self.sums.len());
        self.sums.push(V3::grey(footprint.at[0].splat(0.0)));
        texture.for_each_lookup(
            footprint,
            filtering,
            #[inline(always)]
            |lookup| {
                if self.pending.is_full() {
                    self.read_pending();
                }
                self.pending.push((place, lookup));
            },
        );
    }

    /// The values of the one or more that were asked for.
    #[inline(always)]
    pub fn values(&mut self) -> &[V3<R>] {
        self.read_pending();
        &self.sums
    }

    #[inline(always)]
    fn read_pending(&mut self) {
        let Self { texture: Texture { layout, texels }, pending, sums } = self;
        sums[0].x.outlined(
            #[inline(always)]
            || {
                for (_, lookup) in &*pending {
                    lookup.prefetch(texels);
                }
                for (place, lookup) in &*pending {
                    sums[*place] = sums[*place] + lookup.value(layout, texels);
                }
                pending.clear();
            },
        );
    }
}
