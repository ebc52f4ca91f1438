//! The order in which a tile draws the entries of a bin: near before far, a slice of their depths at a time. What
//! comes later is then often hidden, and is dropped unseen.

use fearless_simd::prelude::*;

use crate::geometry::{Entry, Key};
use crate::raster::{Pyramid, Visibility};
use crate::simd::{Columns, LANES, Lanes, Mask, Wide, vectorized};

/// The most slices that a bin is cut into.
const SLICES: usize = 8;
/// It takes this many primitives to pay for a slice of their own.
const WORTH_A_SLICE: usize = 48;
/// It takes this many blocks drawn to pay for a new look at the z-buffer.
const WORTH_A_LOOK: usize = 32;

/// A tile's primitives that are yet to be drawn.
#[derive(Default)]
pub struct Queue {
    /// Their ids and keys.
    waiting: Columns<2>,
    /// Where those of the next slice go while it is taken.
    later: Columns<2>,
    clusters: Columns<1>,
    singles: Columns<1>,
    slices_left: usize,
    pyramid: Pyramid,
    /// How many blocks had been won when the pyramid was made; none if it is another tile's.
    looked_at: usize,
}

impl Queue {
    /// Forgets the last tile.
    pub fn start_tile(&mut self) {
        self.looked_at = 0;
    }

    /// Starts with the entries of a bin.
    pub fn fill<'a>(&mut self, bin: impl Iterator<Item = &'a [Entry]>) {
        self.slices_left = SLICES;
        vectorized!(_simd => for entries in bin {
            self.waiting.extend(entries.iter().map(|entry| [entry.id as i32, entry.key]));
        });
    }

    /// The ids of the clusters, and of the single primitives, of the next slice that the z-buffer does not hide.
    pub fn take(&mut self, visibility: &Visibility) -> Option<[&[u32]; 2]> {
        if self.waiting.count() == 0 {
            return None;
        }
        if visibility.wins().len() >= self.looked_at + WORTH_A_LOOK {
            self.pyramid.update(visibility);
            self.looked_at = visibility.wins().len();
        }
        vectorized!(simd => {
            let limit = self.next_limit();
            self.split(simd, limit);
        });
        Some([&self.clusters, &self.singles].map(|ids| bytemuck::cast_slice(ids.columns()[0])))
    }

    /// The least key of the next slice.
    #[inline(always)]
    fn next_limit(&mut self) -> i32 {
        let [_, keys] = self.waiting.columns();
        let (farthest, nearest, primitives) = keys.iter().fold((i32::MAX, 0, 0), |(low, high, sum), &key| {
            (low.min(key), high.max(key), sum + Entry { id: 0, key }.count() as u32)
        });
        let slices = (primitives as usize / WORTH_A_SLICE).min(self.slices_left).max(1);
        self.slices_left = slices - 1;
        nearest - (nearest - farthest) / slices as i32
    }

    /// Takes out the entries whose keys reach `limit`, and drops all that are hidden.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, limit: i32) {
        let Self { waiting, later, clusters, singles, .. } = self;
        clusters.clear();
        singles.clear();
        for first in (0..waiting.count()).step_by(LANES) {
            let (ids, keys) = (waiting.load(simd, 0, first), Key::<Wide<S>>(waiting.load(simd, 1, first)));
            let mut shown = simd.lane_numbers().simd_lt((waiting.count() - first) as i32);
            if self.looked_at > 0 {
                shown &= !self.pyramid.hides(keys);
            }
            let now = shown & keys.0.simd_ge(limit);
            if Mask::any(now & keys.is_cluster()) {
                clusters.append_where(now & keys.is_cluster(), [ids]);
            }
            singles.append_where(now & !keys.is_cluster(), [ids]);
            later.append_where(shown & !now, [ids, keys.0]);
        }
        waiting.clear();
        std::mem::swap(waiting, later);
    }
}
