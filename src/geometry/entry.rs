//! What a bin holds of a primitive: its id, and enough to tell whether it is hidden.

use crate::simd::{Int, LANES, Real};

const SQUARE_BITS: i32 = 0x7ff;
const CLUSTER_BIT: i32 = 0x800;
const LOW_BITS: i32 = CLUSTER_BIT | SQUARE_BITS;

/// One primitive, or a cluster of triangles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    /// Its id. The clusters of a chunk have the ids of its first triangles.
    pub id: u32,
    /// The bits of its [`Key`].
    pub key: i32,
}

impl Entry {
    /// The most primitives that it stands for.
    pub fn count(self) -> usize {
        if Key::<f32>(self.key).is_cluster() { LANES } else { 1 }
    }
}

/// A nearness that is rounded up, so that its last bits are free for a square, and for whether it is a cluster's.
#[derive(Clone, Copy)]
pub struct Key<R: Real>(pub R::Int);

impl<R: Real> Key<R> {
    /// How many sizes of square there are.
    pub const SIZES: usize = 5;

    /// The key, as yet with no square, of what is no nearer than `nearness`.
    #[inline(always)]
    pub fn new(nearness: R, is_cluster: bool) -> Self {
        let rounded_up = (nearness.at_most(1e38).at_least(0.0).bits() + LOW_BITS) & !LOW_BITS;
        Self(rounded_up + if is_cluster { CLUSTER_BIT } else { 0 })
    }

    /// Adds the smallest square around a left, top, right and bottom pixel that all lie in one tile.
    #[inline(always)]
    pub fn within(self, [left, top, right, bottom]: [R::Int; 4]) -> Self {
        let (column, row) = ((left >> 2) & 15, (top >> 2) & 15);
        let reach = (((right >> 2) & 15) - column) | (((bottom >> 2) & 15) - row);
        // A float's exponent counts the binary digits.
        let doublings = (((reach << 1) + 1).to_real().bits() >> 23) - 127;
        Self(self.0 | doublings << 8 | row << 4 | column)
    }

    /// None of the entry is nearer than this.
    #[inline(always)]
    pub fn nearness(self) -> R {
        self.0.bits_to_real()
    }

    /// None of it lies in the tile outside this square of 1, 2, 4, 8 or 16 blocks a side, which may hang over the
    /// tile's edge. The number is that of its top left block, plus 256 for each doubling of its side.
    #[inline(always)]
    pub fn square(self) -> R::Int {
        self.0 & SQUARE_BITS
    }

    /// Where the entry is a cluster.
    #[inline(always)]
    pub fn is_cluster(self) -> R::Mask {
        (self.0 & CLUSTER_BIT).to_real().above(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_is_the_smallest_that_holds_its_box() {
        for (low, high) in (64..128).flat_map(|low| (low..128).map(move |high| (low, high))) {
            let number = Key::new(1.0, true).within([low, 8, high, 8]).square();
            let blocks = (high / 4 - low / 4 + 1) as u32;
            assert_eq!((number % 256, 1 << (number / 256)), (32 + low / 4 % 16, blocks.next_power_of_two()));
        }
    }

    #[test]
    fn a_key_is_never_farther_than_its_primitive() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let (nearness, is_cluster) =
                ((random.f32() - 0.1) * libm::exp2f(random.f32() * 80.0 - 40.0), random.bool());
            let key = Key::new(nearness, is_cluster).within([0, 0, random.i32(0..64), 0]);
            assert!(
                key.nearness() >= nearness && key.nearness() <= nearness.max(1e-30) * 1.001,
                "{nearness}"
            );
            assert_eq!(key.is_cluster(), is_cluster);
        }
    }
}
