//! The step that every filter is made of: a bilinear blend of the four texels around a point. Finding them and
//! reading them are apart, so that a caller with many to read need not wait for memory at each.

use super::layout::{Layout, Level, PATCH_WIDTH};
use crate::math::V3;
use crate::simd::{Int, Real, prefetch};

/// A square of four texels, and how much each counts.
#[derive(Clone, Copy)]
pub(super) struct Lookup<R: Real> {
    /// Of the top left one.
    index: R::Int,
    /// The share of the right column.
    right: R,
    /// The weights of the upper and the lower row.
    rows: [R; 2],
}

impl<R: Real> Lookup<R> {
    /// Weighs the texels around a point by how near each is. Where `nearest` holds, the nearest wins.
    #[inline(always)]
    pub fn new(level: Level<R>, [u, v]: [R; 2], face: Option<R>, nearest: Option<R::Mask>) -> Self {
        let [width, height] = level.size;
        // Texel centres lie at halves, and the border adds one.
        let (x, y) = (u.saturate().times_plus(width, 0.5), v.saturate().times_plus(height, 0.5));
        let (column, mut row) = (x.floor(), y.floor());
        let (mut right, mut below) = (x - column, y - row);
        if let Some(nearest) = nearest {
            right = R::select(nearest, (right + 0.5).floor(), right);
            below = R::select(nearest, (below + 0.5).floor(), below);
        }
        if let Some(face) = face {
            row = face.times_plus(height + 2.0, row);
        }
        Self { index: level.index([column, row]), right, rows: [below.complement(), below] }
    }

    /// The same, as a share of a larger sum.
    #[inline(always)]
    pub fn times(self, share: R) -> Self {
        Self { rows: [self.rows[0] * share, self.rows[1] * share], ..self }
    }

    /// Asks for the texels of a few lanes. Those of the others mostly lie beside them.
    #[inline(always)]
    pub fn prefetch(&self, texels: &[u32]) {
        let indices = self.index.bits_to_real();
        for lane in (0..R::LANES).step_by(3) {
            prefetch(texels, indices.lane(lane).to_bits() + (lane % 2 * PATCH_WIDTH) as u32);
        }
    }

    /// Reads the texels and blends them.
    #[inline(always)]
    pub fn value(&self, layout: &Layout, texels: &[u32]) -> V3<R> {
        let (left, right, [above, below]) = (self.right.complement(), self.right, self.rows);
        let square = self.index.gather_square(PATCH_WIDTH, texels);
        layout.encoding.blend(square, [left * above, right * above, left * below, right * below])
    }
}

impl Layout {
    /// A bilinear lookup in one level.
    #[inline(always)]
    pub(super) fn at_level<R: Real>(
        &self,
        texels: &[u32],
        level: usize,
        at: [R; 2],
        face: Option<R>,
    ) -> V3<R> {
        Lookup::new(self.level(at[0], level), at, face, None).value(self, texels)
    }
}
