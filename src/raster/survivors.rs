//! Packs the triangles that may cover a sample of a tile side by side. Of a cluster, few may.

use fearless_simd::prelude::*;

use crate::geometry::ScreenTriangle;
use crate::simd::{Int, LANES, Lanes, Real, Wide, WideInt, WideMask, append_where, inlined, three};
use crate::view::ScreenPoint;

const ROOM: usize = 2 * LANES;

/// Triangles on the screen. There is room to add to fewer than sixteen.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Survivors {
    ids: [i32; ROOM],
    /// For each corner, the bits of its x, y and nearness.
    corners: [[[i32; ROOM]; 3]; 3],
    count: usize,
}

impl Survivors {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Adds those of sixteen triangles that are `kept`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, ids: WideInt<S>, corners: &[ScreenPoint<Wide<S>>; 3], kept: WideMask<S>) {
        let count = self.count % LANES;
        for (lists, ScreenPoint { x, y, nearness }) in self.corners.iter_mut().zip(*corners) {
            for (list, numbers) in lists.iter_mut().zip([x, y, nearness]) {
                append_where(kept, numbers.bits(), &mut list[count..]);
            }
        }
        self.count += append_where(kept, ids, &mut self.ids[count..]);
    }

    /// Adds a piece of a clipped triangle.
    pub fn add_piece(&mut self, id: u32, piece: &ScreenTriangle<f32>) {
        for ([x, y, nearness], corner) in self.corners.iter_mut().zip(piece.corners) {
            (x[self.count], y[self.count]) = (corner.x.bits(), corner.y.bits());
            nearness[self.count] = corner.nearness.bits();
        }
        self.ids[self.count] = id as i32;
        self.count += 1;
    }

    /// Takes out up to sixteen, with their ids and how many they are.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S) -> (ScreenTriangle<Wide<S>>, WideInt<S>, usize) {
        let shift = inlined(
            #[inline(always)]
            |list: &mut [i32; ROOM]| {
                let first = simd.ints(list);
                list.copy_within(LANES.., 0);
                first
            },
        );
        let corners = three(
            #[inline(always)]
            |corner| {
                let [x, y, nearness] = three(
                    #[inline(always)]
                    |k| shift(&mut self.corners[corner][k]).bits_to_real(),
                );
                ScreenPoint { x, y, nearness }
            },
        );
        let count = self.count.min(LANES);
        self.count -= count;
        (ScreenTriangle::new(corners), shift(&mut self.ids), count)
    }
}
