//! The pixels of one surface that wait to be lit, sorted into the blocks that one triangle has and those that it shares.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::places::Places;
use crate::raster::{BLOCKS, Block, Win};
use crate::simd::{LANES, Lanes, Mask, Vectors, WideMask, set_bits};

/// They are the pixels whose owner lies in a range of slots.
pub struct Waiting {
    slots: Option<Range<i32>>,
    /// For each block, the last of those to win in it, or zero.
    latest: [i32; BLOCKS],
    /// See [`SomeBlocks::sources`].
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
    /// See [`Places::for_each_several`].
    pub places: &'a [[u8; 2]],
    /// Whether each has several sources.
    pub are_shared: bool,
    sources: &'a [Block<i32>; BLOCKS],
    owners: &'a [Block<i32>; BLOCKS],
}

impl<'a> SomeBlocks<'a> {
    /// The slot of each pixel of a block that waits. The others repeat the latest, so that all are in the table.
    #[inline(always)]
    pub fn sources(self, block: u8) -> &'a [i32; LANES] {
        &self.sources[usize::from(block)].0
    }

    /// The pixels of a block that wait.
    #[inline(always)]
    pub fn waiting<S: Simd>(self, simd: S, block: u8) -> WideMask<S> {
        simd.ints(self.sources(block)).simd_eq(simd.ints(&self.owners[usize::from(block)].0))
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
        let (mut whole, mut shared) = (Places::default(), Places::default());
        for (row, latest) in self.latest.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            for column in set_bits(simd.ints(latest).simd_gt(0).lanes()) {
                let block = row * LANES + column;
                let owners = simd.ints(&owners[block].0);
                let waits = owners.simd_ge(start) & owners.simd_lt(end);
                let sources = waits.select(owners, simd.int(latest[column]));
                let is_shared = !sources.simd_eq(latest[column]).all_true();
                self.sources[block].0 = *sources;
                whole.add_if(block, Mask::any(waits) & !is_shared);
                shared.add_if(block, is_shared);
            }
            *latest = [0; LANES];
        }
        for (blocks, are_shared) in [(&whole, false), (&shared, true)] {
            blocks.for_each_several::<S, R>(
                #[inline(always)]
                |places| visit(SomeBlocks { places, are_shared, sources: &self.sources, owners }),
            );
        }
    }
}
