//! Hands out some of a tile's blocks, as many at a time as the shader's short loops take.

use fearless_simd::prelude::*;

use crate::raster::{BLOCKS, Tile};
use crate::simd::{SEVERAL, Vectors};

/// A list of blocks that grows with no branch to guess wrong.
pub struct Places {
    blocks: [u8; BLOCKS],
    count: usize,
}

impl Default for Places {
    fn default() -> Self {
        Self { blocks: [0; _], count: 0 }
    }
}

impl Places {
    /// All the blocks of a tile.
    #[inline(always)]
    pub fn of(tile: Tile) -> Self {
        Self { blocks: std::array::from_fn(|block| block as u8), count: tile.blocks() }
    }

    /// How many blocks it has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Adds a block that is not yet in the list, if it `is_wanted`.
    #[inline(always)]
    pub fn add_if(&mut self, block: usize, is_wanted: bool) {
        self.blocks[self.count % BLOCKS] = block as u8;
        self.count += usize::from(is_wanted);
    }

    /// Visits the blocks, up to [`SEVERAL`] places at a time. A place is a block for each vector of `R`, and may name
    /// the last block twice.
    #[inline(always)]
    pub fn for_each_several<S: Simd, R: Vectors<S>>(&self, mut visit: impl FnMut(&[[u8; 2]])) {
        let mut places = [[0; 2]; BLOCKS];
        for (place, blocks) in places.iter_mut().zip(self.blocks[..self.count].chunks(R::COUNT)) {
            *place = [blocks[0], blocks[blocks.len() - 1]];
        }
        for places in places[..self.count.div_ceil(R::COUNT)].chunks(SEVERAL) {
            visit(places);
        }
    }
}
