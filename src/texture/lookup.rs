//! The step that every filter is made of: a bilinear blend of the four texels around a point. Finding them and
//! reading them are apart, so that a caller with many to read need not wait for memory at each.

use super::Texture;
use super::layout::{Layout, Level, PATCH_WIDTH};
use crate::math::V3;
use crate::simd::{Int, Real, Several};

/// A square of four texels, and how much each counts.
#[derive(Clone, Copy)]
pub(super) struct Lookup<R: Real> {
    /// Of the top left one.
    index: R::Int,
    /// The shares of the right column and of the lower row.
    shares: [R; 2],
}

impl<R: Real> Lookup<R> {
    /// Weighs the texels around a point by how near each is. Where `nearest` holds, the nearest wins.
    #[inline(always)]
    pub fn new(level: Level<R>, [u, v]: [R; 2], face: Option<R>, nearest: Option<R::Mask>) -> Self {
        let [x, y] = level.texel_at([u.saturate(), v.saturate()]);
        let (mut column, mut row) = (x.floor(), y.floor());
        let (mut right, mut below) = (x - column, y - row);
        if let Some(nearest) = nearest {
            // The square moves, since a share of 1 would lose a dark texel's digits beside a bright one.
            (column, row) =
                (column + (right + 0.5).floor().only(nearest), row + (below + 0.5).floor().only(nearest));
            (right, below) = (right.only(!nearest), below.only(!nearest));
        }
        if let Some(face) = face {
            row = level.row_of(face, row);
        }
        Self { index: level.index([column, row]), shares: [right, below] }
    }

    /// Reads the texels and blends them.
    #[inline(always)]
    pub fn value(&self, layout: &Layout, texels: &[u32]) -> V3<R> {
        layout.encoding.bilinear(self.index.gather_square(PATCH_WIDTH, texels), self.shares)
    }
}

impl Texture {
    /// Hands the index and [value](Lookup::value) of each lookup to `take`. All are read before any is blended, so
    /// the waits for memory overlap.
    #[inline(always)]
    pub(super) fn read_all<R: Real>(&self, lookups: &Several<Lookup<R>>, mut take: impl FnMut(usize, V3<R>)) {
        let mut squares = Several::new();
        for lookup in lookups {
            squares.push(lookup.index.gather_square(PATCH_WIDTH, &self.texels));
        }
        self.layout.encoding.as_constant(
            #[inline(always)]
            |encoding| {
                for (index, (lookup, &square)) in lookups.iter().zip(&squares).enumerate() {
                    take(index, encoding.bilinear(square, lookup.shares));
                }
            },
        );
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
