//! A place for each pixel of a tile, ready to be loaded a block at a time.

use super::{Block, Tile};
use crate::simd::{LANES, Lanes, Simd, Vectors, Wide, inlined};

/// An x that depends only on a pixel's column, and a y that depends only on its row.
#[derive(Default)]
pub struct Lattice([[Block<f32>; LANES]; 2]);

impl Lattice {
    /// Gives each pixel of a tile what `place` makes of its centre.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, tile: Tile, place: impl Fn([Wide<S>; 2]) -> [Wide<S>; 2]) {
        let ([x, y], [columns, rows]) = (tile.centres(simd.lane_numbers()), &mut self.0);
        for (index, (column, row)) in columns.iter_mut().zip(rows).enumerate() {
            let [x, y] = place([x + (4 * index) as f32, y + (4 * index) as f32]);
            (column.0, row.0) = (*x, *y);
        }
    }

    /// Those of one block for each vector.
    #[inline(always)]
    pub fn at<S: Simd, R: Vectors<S>>(&self, simd: S, blocks: [u8; 2]) -> [R; 2] {
        let along = inlined(
            #[inline(always)]
            |axis: usize| {
                R::join(
                    #[inline(always)]
                    |part| simd.reals(&self.0[axis][usize::from(blocks[part] >> (4 * axis)) % LANES].0),
                )
            },
        );
        [along(0), along(1)]
    }
}
