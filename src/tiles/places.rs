//! Hands out some of a tile's blocks, as many at a time as the shader's short loops take.

use fearless_simd::prelude::*;

use crate::raster::BLOCKS;
use crate::simd::{LANES, Lanes, SEVERAL, Vectors, append_where};

/// Visits the blocks whose mark is not zero, up to [`SEVERAL`] places at a time. A place is a block for each vector
/// of `R`, and may name the last block twice.
#[inline(always)]
pub fn for_each_several<S: Simd, R: Vectors<S>>(
    simd: S,
    marks: &[i32; BLOCKS],
    mut visit: impl FnMut(&[[u8; 2]]),
) {
    let (mut blocks, mut count) = ([0; BLOCKS + LANES], 0);
    for (first, row) in (0..).step_by(LANES).zip(marks.chunks_exact(LANES)) {
        count += append_where(simd.ints(row).simd_gt(0), simd.lane_numbers() + first, &mut blocks[count..]);
    }
    blocks[count] = blocks[count.saturating_sub(1)];
    for first in (0..count).step_by(SEVERAL * R::COUNT) {
        let mut places = [[0; 2]; SEVERAL];
        for (place, blocks) in places.iter_mut().zip(blocks[first..][..SEVERAL * R::COUNT].chunks(R::COUNT)) {
            *place = [blocks[0] as u8, blocks[R::COUNT - 1] as u8];
        }
        visit(&places[..(count - first).div_ceil(R::COUNT).min(SEVERAL)]);
    }
}
