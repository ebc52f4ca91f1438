//! Hands out some of a tile's blocks, as many at a time as the shader's short loops take.

use fearless_simd::prelude::*;

use crate::raster::BLOCKS;
use crate::simd::{LANES, Lanes, SEVERAL, Vectors, append_where};

/// Lists the blocks whose mark is above zero, and returns how many they are.
#[inline(always)]
pub fn list_marked<S: Simd>(simd: S, marks: &[i32; BLOCKS], blocks: &mut [i32; BLOCKS + LANES]) -> usize {
    let mut count = 0;
    for (first, row) in (0..).step_by(LANES).zip(marks.chunks_exact(LANES)) {
        count += append_where(simd.ints(row).simd_gt(0), simd.lane_numbers() + first, &mut blocks[count..]);
    }
    count
}

/// Visits blocks, up to [`SEVERAL`] places at a time. A place is a block for each vector of `R`, and may name the last
/// block twice.
#[inline(always)]
pub fn for_each_several<S: Simd, R: Vectors<S>>(blocks: &[i32], mut visit: impl FnMut(&[[u8; 2]])) {
    let mut places = [[0; 2]; BLOCKS];
    for (place, blocks) in places.iter_mut().zip(blocks.chunks(R::COUNT)) {
        *place = [blocks[0] as u8, blocks[blocks.len() - 1] as u8];
    }
    for places in places[..blocks.len().div_ceil(R::COUNT)].chunks(SEVERAL) {
        visit(places);
    }
}
