//! The vertex stage of a tile: ids in, corners on the screen out.

use fearless_simd::prelude::*;

use super::Placed;
use crate::prepare::Shape;
use crate::simd::{LANES, Lanes, Mask, Real, Wide, WideInt, WideMask, prefetch};
use crate::view::ScreenPoint;

/// How many sixteens go through each short loop together.
pub const STRETCH: usize = 4;

/// Sixteen primitives on the screen.
#[derive(Clone, Copy)]
pub struct Projected<S: Simd> {
    /// A line has only two, and a point one.
    pub corners: [ScreenPoint<Wide<S>>; 3],
    /// Those that need no clipping.
    pub whole: WideMask<S>,
}

impl Placed<'_> {
    /// Transforms and projects primitives, and visits each stretch with their ids. A scan's corners and vertices lie
    /// all over memory, so those are asked for two stretches before their turn, and these one.
    #[inline(always)]
    pub fn for_each_stretch<S: Simd>(
        &self,
        simd: S,
        ids: &[u32],
        mut visit: impl FnMut(&[u32], &[Projected<S>]),
    ) {
        let (zero, view) = (simd.real(0.0), self.pass.view);
        let corners = match self.draw.shape {
            Shape::Triangles => 3,
            Shape::Points => 1,
            _ => 2,
        };
        let stretch = |k: usize| ids.chunks(STRETCH * LANES).nth(k).unwrap_or_default();
        let mut indices = [[[simd.int(0); 3]; STRETCH]; 2];
        let mut projected = [Projected {
            corners: [ScreenPoint { x: zero, y: zero, nearness: zero }; 3],
            whole: zero.simd_eq(zero),
        }; STRETCH];
        for k in 0..=ids.len().div_ceil(STRETCH * LANES) {
            self.prefetch_corners(stretch(k + 2));
            for (indices, ids) in indices[k % 2].iter_mut().zip(stretch(k).chunks(LANES)) {
                *indices = self.corners_of(simd, ids);
                for indices in indices[..corners].iter().filter(|_| self.is_large()) {
                    self.prefetch_vertices(bytemuck::cast_slice(&**indices));
                }
            }
            let Some(k) = k.checked_sub(1) else { continue };
            let projected = &mut projected[..stretch(k).len().div_ceil(LANES)];
            projected.iter_mut().for_each(
                #[inline(always)]
                |sixteen| sixteen.whole = zero.simd_eq(zero),
            );
            for corner in 0..corners {
                for (sixteen, indices) in projected.iter_mut().zip(&indices[k % 2]) {
                    let point = self.view_point::<Wide<S>>(&indices[corner]);
                    let screen = view.project(point);
                    (sixteen.corners[corner], sixteen.whole) =
                        (screen, sixteen.whole & view.holds(point, screen));
                }
            }
            visit(stretch(k), projected);
        }
    }

    #[inline(always)]
    fn prefetch_corners(&self, ids: &[u32]) {
        for ids in ids.as_chunks::<LANES>().0 {
            let ask = |id: &u32| prefetch(self.corners, id - self.draw.ids.start);
            // The corners of a run lie in at most four cache lines.
            match ids[LANES - 1] == ids[0] + 15 || !self.is_large() {
                true => [ids[0], ids[5], ids[10], ids[15]].iter().for_each(ask),
                false => ids.iter().for_each(ask),
            }
        }
    }

    #[inline(always)]
    fn corners_of<S: Simd>(&self, simd: S, ids: &[u32]) -> [WideInt<S>; 3] {
        let zero = simd.real(0.0);
        match zero.load_ints(ids).simd_eq(simd.lane_numbers() + ids[0] as i32).lanes() == 0xffff {
            true => self.corners_from(simd, ids[0]),
            false => Self::corners_in::<Wide<S>>(self.corners, self.places(zero, ids)),
        }
    }
}
