//! The z-buffer of one tile. It keeps no colour, only which primitive is nearest, so that hidden ones are
//! never shaded (a visibility buffer). A tie goes to the lower id, so primitives may come in any order.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::{
    BLOCKS, Block, Coverage, Fragments, Ids, PIXELS, Scratch, Sink, Speck, Tile, pixel_number, scan,
};
use crate::geometry::{Pass, Placed, TILE};
use crate::simd::{Int, LANES, Lanes, Mask, Real, vectorized};

/// The slot that owns an empty sample.
const NOBODY: i32 = 0;

/// A time that the primitive in a slot won samples of a block.
#[derive(Clone, Copy, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Win {
    pub slot: i32,
    pub block: u8,
}

/// What each sample of a tile sees.
#[derive(Default)]
pub struct Visibility {
    pub(super) tile: Tile,
    pub(super) samples: usize,
    /// For each block, one entry for each sample.
    pub(super) nearness: Vec<Block<f32>>,
    /// The slot that owns each sample.
    owners: Vec<Block<i32>>,
    /// The id of the primitive in each slot. Slots are handed out in turn, so a table of them is small.
    ids: Vec<u32>,
    /// In order. Only `won` of them count.
    wins: Vec<Win>,
    won: usize,
    /// Whether the owners are all [`NOBODY`] again.
    is_collected: bool,
}

impl Visibility {
    /// Empties the buffer for a tile.
    pub fn clear(&mut self, pass: Pass, tile: Tile) {
        if self.won > 0 && !self.is_collected {
            self.owners.fill(Block([NOBODY; LANES]));
        }
        (self.tile, self.samples, self.won, self.is_collected) = (tile, pass.samples, 0, false);
        // No id is lower, so nobody wins a tie with the far plane.
        self.ids.clear();
        self.ids.push(0);
        self.owners.resize(BLOCKS * pass.samples, Block([NOBODY; LANES]));
        self.nearness.resize(BLOCKS * pass.samples, Block::default());
        vectorized!(_simd => self.nearness.fill(Block([pass.view.far_nearness; LANES])));
        // Nothing may win the pixels of a block that hang over the picture's edge.
        let ([width, height], side) = (tile.size.map(|side| side as usize), TILE as usize);
        let beside = (width..width.next_multiple_of(4))
            .flat_map(|x| (0..side).map(move |y| pixel_number::<f32>(x as i32, y as i32) as usize));
        let below = (height..height.next_multiple_of(4))
            .flat_map(|y| (0..side).map(move |x| pixel_number::<f32>(x as i32, y as i32) as usize));
        for pixel in beside.chain(below) {
            let block = &mut self.nearness[pixel / LANES * pass.samples..][..pass.samples];
            block.iter_mut().for_each(|sample| sample.0[pixel % LANES] = f32::INFINITY);
        }
    }

    /// Draws opaque primitives of one draw.
    pub fn draw(&mut self, scratch: &mut Scratch, placed: &Placed, ids: Ids) {
        scan(scratch, placed, ids, self.tile, self);
    }

    /// Lets a primitive compete for one sample.
    pub fn draw_sample(&mut self, id: u32, pixel: usize, sample: usize, nearness: f32) {
        let (block, lane) = (pixel / LANES % BLOCKS, pixel % LANES);
        let at = block * self.samples + sample;
        let (theirs, owner) = (self.nearness[at].0[lane], self.owners[at].0[lane]);
        if nearness > theirs || nearness == theirs && id < self.ids[owner as usize] {
            if self.ids[1..].last() != Some(&id) {
                self.ids.push(id);
            }
            let win = Win { slot: self.ids.len() as i32 - 1, block: block as u8 };
            (self.nearness[at].0[lane], self.owners[at].0[lane]) = (nearness, win.slot);
            if self.wins().last() != Some(&win) {
                self.make_room(1);
                self.wins[self.won] = win;
                self.won += 1;
            }
        }
    }

    #[inline(always)]
    fn make_room(&mut self, wins: usize) {
        if self.wins.len() < self.won + wins {
            self.wins.resize(2 * (self.won + wins), Win::default());
        }
    }

    /// All wins so far. Those of a slot mostly follow one another, and come before those of any later draw.
    pub fn wins(&self) -> &[Win] {
        &self.wins[..self.won]
    }

    /// The id of the primitive in each slot. Slot 0 is nobody's.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The slots that own the pixels of each block, in a one-sample pass.
    #[inline(always)]
    pub fn owners(&self) -> &[Block<i32>; BLOCKS] {
        self.owners.first_chunk().expect("`clear` made room")
    }

    /// The nearness of the pixels of each block, in a one-sample pass.
    pub fn nearness(&self) -> &[Block<f32>] {
        &self.nearness
    }

    /// Hands each pixel to the primitives that own its samples.
    pub fn collect(&mut self, fragments: &mut Fragments) {
        fragments.clear();
        fragments.reserve(PIXELS * self.samples, self.won.min(PIXELS * self.samples));
        self.is_collected = true;
        match self.samples {
            1 => vectorized!(simd => self.collect_with::<_, 1>(simd, fragments)),
            4 => vectorized!(simd => self.collect_with::<_, 4>(simd, fragments)),
            _ => vectorized!(simd => self.collect_with::<_, 8>(simd, fragments)),
        }
    }

    /// Each primitive's wins follow one another, so the fragments come out grouped with no sorting.
    #[inline(always)]
    fn collect_with<S: Simd, const SAMPLES: usize>(&mut self, simd: S, fragments: &mut Fragments) {
        let (owners, mut writer) =
            (&mut self.owners.as_chunks_mut::<SAMPLES>().0[..BLOCKS], fragments.writer());
        for &Win { slot, block } in &self.wins[..self.won] {
            let mut samples = simd.int(0);
            for (sample, Block(owners)) in owners[block as usize].iter_mut().enumerate() {
                let owned = simd.ints(owners).simd_eq(slot);
                samples |= owned.select(simd.int(1 << sample), simd.int(0));
                // A speck may have won twice in one block.
                *owners = *owned.select(simd.int(NOBODY), simd.ints(owners));
            }
            writer.add::<S, SAMPLES>(self.ids[slot as usize], block.into(), samples);
        }
        let counts = writer.counts();
        fragments.close(counts);
    }
}

impl Sink for Visibility {
    const TAKES_SPECKS: bool = true;

    #[inline(always)]
    fn admit(&mut self, ids: [u32; LANES]) {
        self.ids.extend_from_slice(&ids);
    }

    /// Its only branch is for ties, so it has none to guess wrong.
    #[inline(always)]
    fn cover_specks<const SAMPLES: usize>(&mut self, specks: impl ExactSizeIterator<Item = Speck<SAMPLES>>) {
        self.make_room(specks.len());
        let depths = &mut self.nearness.as_chunks_mut::<SAMPLES>().0[..BLOCKS];
        let owners = &mut self.owners.as_chunks_mut::<SAMPLES>().0[..BLOCKS];
        let (wins, mut won, first) = (&mut self.wins[self.won..], 0, self.ids.len() - LANES);
        for Speck { lane, pixel, nearness } in specks {
            let (slot, block, lane, mut wins_any) =
                (first + lane, pixel / LANES % BLOCKS, pixel % LANES, false);
            for (sample, ours) in nearness.into_iter().enumerate() {
                let (depth, owner) = (&mut depths[block][sample].0[lane], &mut owners[block][sample].0[lane]);
                let is_nearer =
                    if ours == *depth { self.ids[slot] < self.ids[*owner as usize] } else { ours > *depth };
                (*depth, *owner) =
                    (ours.greater(*depth), select_unpredictable(is_nearer, slot as i32, *owner));
                wins_any |= is_nearer;
            }
            wins[won] = Win { slot: slot as i32, block: block as u8 };
            won += usize::from(wins_any);
        }
        self.won += won;
    }

    #[inline(always)]
    fn cover_all<S: Simd, const SAMPLES: usize>(
        &mut self,
        simd: S,
        count: usize,
        coverage: impl Fn(usize) -> Coverage<S, SAMPLES>,
    ) {
        self.make_room(count);
        let depths = &mut self.nearness.as_chunks_mut::<SAMPLES>().0[..BLOCKS];
        let owners = &mut self.owners.as_chunks_mut::<SAMPLES>().0[..BLOCKS];
        let (wins, mut won, mut ties) = (&mut self.wins[self.won..][..count], 0, simd.splat_mask32x16(false));
        let first = self.ids.len() - LANES;
        for index in 0..count {
            let coverage = coverage(index);
            let (slot, block) = ((first + coverage.lane) as i32, coverage.block % BLOCKS);
            let mut nearer = simd.splat_mask32x16(false);
            for sample in 0..SAMPLES {
                let (Block(depth), Block(owner)) = (&mut depths[block][sample], &mut owners[block][sample]);
                let (ours, theirs) = (coverage.nearness_at(sample), simd.reals(depth));
                // A maximum is stored whole. A masked store would hold up the next triangle's load of this block.
                *depth = *Real::greater(ours, theirs);
                *owner = *ours.simd_gt(theirs).select(simd.int(slot), simd.ints(owner));
                (nearer, ties) = (nearer | ours.simd_gt(theirs), ties | ours.simd_eq(theirs));
            }
            // Written down whether or not it counts, since a branch on that would be guessed wrong too often.
            wins[won] = Win { slot, block: block as u8 };
            won += usize::from(Mask::any(nearer));
        }

        // Ties are rare, and to settle them in the loop above would slow it.
        if Mask::any(ties) {
            won = 0;
            for index in 0..count {
                let coverage = coverage(index);
                let (slot, block) = ((first + coverage.lane) as i32, coverage.block % BLOCKS);
                let mut owns = simd.splat_mask32x16(false);
                for (sample, Block(owner)) in owners[block].iter_mut().enumerate() {
                    let is_level = coverage.nearness_at(sample).simd_eq(simd.reals(&depths[block][sample].0));
                    let theirs = simd.ints(owner).gather(bytemuck::cast_slice(&self.ids)).bits();
                    let wins_tie = is_level & theirs.simd_gt(self.ids[slot as usize] as i32);
                    *owner = *wins_tie.select(simd.int(slot), simd.ints(owner));
                    owns |= simd.ints(owner).simd_eq(slot);
                }
                wins[won] = Win { slot, block: block as u8 };
                won += usize::from(Mask::any(owns));
            }
        }
        self.won += won;
    }
}
