//! The pixels of one surface that wait to be lit, sorted by how many triangles share their block.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::places::Places;
use crate::raster::{BLOCKS, Block, Win};
use crate::simd::{LANES, Lanes, Mask, Vectors, WideMask, set_bits};

/// They are the pixels whose owner lies in a range of slots.
pub struct Waiting {
    slots: Option<Range<i32>>,
    /// For each block, the last of those to win in it, or zero; and the one before that.
    latest: [i32; BLOCKS],
    earlier: [i32; BLOCKS],
    /// See [`SomeBlocks::sources`].
    sources: [Block<i32>; BLOCKS],
}

impl Default for Waiting {
    fn default() -> Self {
        Self { slots: None, latest: [0; _], earlier: [0; _], sources: [Block::default(); _] }
    }
}

/// How many sources the pixels of a block have.
#[derive(Clone, Copy)]
pub enum Sort {
    One,
    /// The last two that won in it.
    Two,
    Many,
}

/// Some of the blocks, all of one sort.
#[derive(Clone, Copy)]
pub struct SomeBlocks<'a> {
    /// See [`Places::for_each_several`].
    pub places: &'a [[u8; 2]],
    pub sort: Sort,
    earlier: &'a [i32; BLOCKS],
    latest: &'a [i32; BLOCKS],
    sources: &'a [Block<i32>; BLOCKS],
    owners: &'a [Block<i32>; BLOCKS],
}

impl<'a> SomeBlocks<'a> {
    /// The slot of each pixel of a block that waits. The others repeat the latest, so that all are in the table.
    #[inline(always)]
    pub fn sources(self, block: u8) -> &'a [i32; LANES] {
        &self.sources[usize::from(block)].0
    }

    /// The last slot to win in a block, and the one before it.
    #[inline(always)]
    pub fn last_two(self, block: u8) -> [i32; 2] {
        [self.latest[usize::from(block)], self.earlier[usize::from(block)]]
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
        for &Win { slot, block } in wins {
            self.earlier[usize::from(block)] = std::mem::replace(&mut self.latest[usize::from(block)], slot);
        }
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
        let [mut one, mut two, mut many] = <[Places; 3]>::default();
        for (row, latest) in self.latest.as_chunks::<LANES>().0.iter().enumerate() {
            for column in set_bits(simd.ints(latest).simd_gt(0).lanes()) {
                let block = row * LANES + column;
                let owners = simd.ints(&owners[block].0);
                let waits = owners.simd_ge(start) & owners.simd_lt(end);
                let sources = waits.select(owners, simd.int(latest[column]));
                let is_latest = sources.simd_eq(latest[column]);
                let (has_one, has_two) =
                    (is_latest.all_true(), (is_latest | sources.simd_eq(self.earlier[block])).all_true());
                self.sources[block].0 = *sources;
                one.add_if(block, Mask::any(waits) & has_one);
                two.add_if(block, has_two & !has_one);
                many.add_if(block, !has_two);
            }
        }
        let Self { latest, earlier, sources, .. } = &*self;
        for (blocks, sort) in [(&one, Sort::One), (&two, Sort::Two), (&many, Sort::Many)] {
            blocks.for_each_several::<S, R>(
                #[inline(always)]
                |places| visit(SomeBlocks { places, sort, earlier, latest, sources, owners }),
            );
        }
        self.latest = [0; _];
    }
}
