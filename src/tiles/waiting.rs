//! The pixels of one surface that wait to be lit, sorted into the blocks that one triangle has and those that it shares.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::places::{for_each_several, list_marked};
use crate::raster::{BLOCKS, Block, Win};
use crate::simd::{LANES, Lanes, Mask, Vectors, WideMask};

/// They are the pixels whose owner lies in a range of slots.
pub struct Waiting {
    slots: Option<Range<i32>>,
    /// For each block, the last of those to win in it, or zero.
    latest: [i32; BLOCKS],
    sources: [Block<i32>; BLOCKS],
}

impl Default for Waiting {
    fn default() -> Self {
        Self { slots: None, latest: [0; _], sources: [Block::default(); _] }
    }
}

/// Some of the blocks, all of one sort.
#[derive(Clone, Copy)]
pub struct SomeBlocks<'a> {
    /// See [`for_each_several`].
    pub places: &'a [[u8; 2]],
    /// Whether each has several sources.
    pub are_shared: bool,
    /// The slot of each pixel that waits. The others repeat one of those in their block.
    pub sources: &'a [Block<i32>; BLOCKS],
    owners: &'a [Block<i32>; BLOCKS],
}

impl SomeBlocks<'_> {
    /// The pixels of a block that wait.
    #[inline(always)]
    pub fn waiting<S: Simd>(self, simd: S, block: u8) -> WideMask<S> {
        simd.ints(&self.sources[usize::from(block)].0).simd_eq(simd.ints(&self.owners[usize::from(block)].0))
    }
}

impl Waiting {
    /// Adds the slots that follow, and their wins.
    #[inline(always)]
    pub fn add(&mut self, slots: Range<i32>, wins: &[Win]) {
        self.slots.get_or_insert(slots.clone()).end = slots.end;
        wins.iter().for_each(|win| self.latest[usize::from(win.block)] = win.slot);
    }

    /// Visits all the blocks, after which none waits. Each sort has its turn, so a loop over them has no branch.
    #[inline(always)]
    pub fn for_each_several<S: Simd, R: Vectors<S>>(
        &mut self,
        simd: S,
        owners: &[Block<i32>; BLOCKS],
        mut visit: impl FnMut(SomeBlocks),
    ) {
        let Range { start, end } = self.slots.take().unwrap_or_default();
        let (mut won, mut sorts, mut counts) = ([0; BLOCKS + LANES], [[0; BLOCKS + LANES]; 2], [0; 2]);
        let count = list_marked(simd, &self.latest, &mut won);
        for block in won[..count].iter().map(|&block| block as usize % BLOCKS) {
            let (owners, latest) = (simd.ints(&owners[block].0), std::mem::take(&mut self.latest[block]));
            let waits = owners.simd_ge(start) & owners.simd_lt(end);
            let sources = waits.select(owners, simd.int(latest));
            self.sources[block].0 = *sources;
            let is_shared = !sources.simd_eq(latest).all_true();
            (sorts[0][counts[0] % BLOCKS], sorts[1][counts[1] % BLOCKS]) = (block as i32, block as i32);
            counts[0] += usize::from(Mask::any(waits) & !is_shared);
            counts[1] += usize::from(is_shared);
        }
        for (sort, blocks) in sorts.iter().enumerate() {
            for_each_several::<S, R>(
                &blocks[..counts[sort]],
                #[inline(always)]
                |places| visit(SomeBlocks { places, are_shared: sort == 1, sources: &self.sources, owners }),
            );
        }
    }
}
