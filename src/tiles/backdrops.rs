//! Hands out a tile's backdrop, one block for each vector at a time. The sky is looked up ahead, for [`Several`].

use crate::math::V3;
use crate::raster::Tile;
use crate::shade::{Rgba, Shader};
use crate::simd::{Several, Simd, Vectors, run_with};

pub struct Backdrops<'a, S, R> {
    simd: S,
    shader: &'a Shader<'a>,
    tile: Tile,
    /// The blocks whose sky is known.
    blocks: Several<usize>,
    skies: Several<V3<R>>,
    /// How many of those have been handed out.
    taken: usize,
}

impl<'a, S: Simd, R: Vectors<S>> Backdrops<'a, S, R> {
    #[inline(always)]
    pub fn new(simd: S, shader: &'a Shader<'a>, tile: Tile) -> Self {
        Self { simd, shader, tile, blocks: Several::new(), skies: Several::new(), taken: 0 }
    }

    /// The backdrop from a block on. `is_wanted` tells of later blocks whether theirs will be asked for.
    #[inline(always)]
    pub fn at(&mut self, block: usize, is_wanted: impl Fn(usize) -> bool) -> Rgba<R> {
        if self.shader.shows_sky() && self.blocks.get(self.taken) != Some(&block) {
            self.blocks.clear();
            self.blocks.push(block);
            let mut later = block + R::COUNT;
            while later < self.tile.blocks() && !self.blocks.is_full() {
                if is_wanted(later) {
                    self.blocks.push(later);
                }
                later += R::COUNT;
            }
            self.look_up_skies();
        }
        self.taken += 1;
        self.shader.backdrop_with(centres(self.simd, self.tile, block), self.skies.get(self.taken - 1))
    }

    #[inline(always)]
    fn look_up_skies(&mut self) {
        run_with(
            self.simd,
            #[inline(always)]
            || {
                self.shader.skies(
                    self.blocks.len(),
                    #[inline(always)]
                    |index| centres(self.simd, self.tile, self.blocks[index]),
                    &mut self.skies,
                );
                self.taken = 0;
            },
        );
    }
}

/// The centres of the pixels of one block for each vector, from this one on.
#[inline(always)]
pub fn centres<S: Simd, R: Vectors<S>>(simd: S, tile: Tile, block: usize) -> [R; 2] {
    tile.centres_of(simd, [block as u8, (block + 1) as u8])
}
