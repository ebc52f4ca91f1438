//! The z-buffer of one tile. It keeps no colour, only which primitive is nearest, so that hidden ones are
//! never shaded (a visibility buffer). A tie goes to the lower id, so primitives may come in any order.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::{BLOCKS, Block, Coverage, Fragments, PIXELS, Scratch, Sink, Speck, Tile, pixel_number, scan};
use crate::geometry::{Pass, Placed, TILE};
use crate::simd::{LANES, Lanes, Mask, Real, vectorized};

const NOBODY: i32 = -1;

/// What each sample of a tile sees.
#[derive(Default)]
pub struct Visibility {
    pub(super) tile: Tile,
    pub(super) samples: usize,
    /// For each block, one entry for each sample.
    pub(super) nearness: Vec<Block<f32>>,
    owners: Vec<Block<i32>>,
    /// Each time that a primitive won samples of a block, in order. Only `won` of them count.
    wins: Vec<(u32, u8)>,
    won: usize,
    /// How many of those were specks.
    specks: usize,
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
        self.specks = 0;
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
    pub fn draw(&mut self, scratch: &mut Scratch, placed: &Placed, ids: &[u32]) {
        scan(scratch, placed, ids, self.tile, self);
    }

    /// Lets a primitive compete for one sample.
    pub fn draw_sample(&mut self, id: u32, pixel: usize, sample: usize, nearness: f32) {
        let (block, lane) = (pixel / LANES % BLOCKS, pixel % LANES);
        let at = block * self.samples + sample;
        let (theirs, owner) = (self.nearness[at].0[lane], self.owners[at].0[lane]);
        if nearness > theirs || nearness == theirs && (id as i32) < owner {
            (self.nearness[at].0[lane], self.owners[at].0[lane]) = (nearness, id as i32);
            if self.wins[..self.won].last() != Some(&(id, block as u8)) {
                self.make_room(1);
                self.wins[self.won] = (id, block as u8);
                self.won += 1;
            }
        }
    }

    #[inline(always)]
    fn make_room(&mut self, wins: usize) {
        if self.wins.len() < self.won + wins {
            self.wins.resize(2 * (self.won + wins), (0, 0));
        }
    }

    /// How many times a primitive has won samples of a block.
    pub fn blocks_won(&self) -> usize {
        self.won
    }

    /// Whether most primitives have won just a pixel or two.
    pub fn is_speckled(&self) -> bool {
        2 * self.specks > self.won
    }

    /// The nearness of each block's first sample.
    pub fn first_samples(&self, block: usize) -> &[f32; LANES] {
        &self.nearness[block * self.samples].0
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
        for &(id, block) in &self.wins[..self.won] {
            let mut samples = simd.int(0);
            for (sample, Block(owners)) in owners[block as usize].iter_mut().enumerate() {
                let owned = simd.ints(owners).simd_eq(id as i32);
                samples |= owned.select(simd.int(1 << sample), simd.int(0));
                // Two pieces of a clipped triangle may have won in one block.
                *owners = *owned.select(simd.int(NOBODY), simd.ints(owners));
            }
            writer.add::<S, SAMPLES>(id, block.into(), samples);
        }
        let counts = writer.counts();
        fragments.close(counts);
    }

    /// Hands the pixels of a one-sample pass to the primitives that own them, a [`Share`](super::Share) at a time.
    pub fn collect_shares(&self, fragments: &mut Fragments) {
        fragments.clear();
        fragments.reserve(self.won, self.won);
        let counts = vectorized!(simd => {
            let (owners, mut writer) = (&self.owners[..BLOCKS], fragments.writer());
            for &(id, block) in &self.wins[..self.won] {
                writer.add_share(id, block, simd.ints(&owners[usize::from(block)].0).simd_eq(id as i32).lanes());
            }
            writer.counts()
        });
        fragments.close(counts);
    }
}

impl Sink for Visibility {
    const TAKES_SPECKS: bool = true;

    /// It has no branch to guess wrong.
    #[inline(always)]
    fn cover_specks<const SAMPLES: usize>(&mut self, specks: impl ExactSizeIterator<Item = Speck<SAMPLES>>) {
        self.make_room(specks.len());
        let depths = &mut self.nearness.as_chunks_mut::<SAMPLES>().0[..BLOCKS];
        let owners = &mut self.owners.as_chunks_mut::<SAMPLES>().0[..BLOCKS];
        let (wins, mut won, mut last) = (&mut self.wins[self.won..], 0, usize::MAX);
        for Speck { id, pixel, nearness } in specks {
            let (block, lane, mut wins_any) = (pixel / LANES % BLOCKS, pixel % LANES, false);
            for (sample, ours) in nearness.into_iter().enumerate() {
                let (depth, owner) = (&mut depths[block][sample].0[lane], &mut owners[block][sample].0[lane]);
                let is_nearer = (ours > *depth) | (ours == *depth) & ((id as i32) < *owner);
                (*depth, *owner) = (ours.greater(*depth), select_unpredictable(is_nearer, id as i32, *owner));
                wins_any |= is_nearer;
            }
            let this = id as usize * BLOCKS + block;
            wins[won] = (id, block as u8);
            won += usize::from(wins_any & (this != last));
            last = select_unpredictable(wins_any, this, last);
        }
        (self.won, self.specks) = (self.won + won, self.specks + won);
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
        for index in 0..count {
            let coverage = coverage(index);
            let block = coverage.block % BLOCKS;
            let (id, mut nearer) = (simd.int(coverage.id as i32), simd.splat_mask32x16(false));
            for sample in 0..SAMPLES {
                let (Block(depth), Block(owner)) = (&mut depths[block][sample], &mut owners[block][sample]);
                let (ours, theirs) = (coverage.nearness_at(sample), simd.reals(depth));
                // A maximum is stored whole. A masked store would hold up the next triangle's load of this block.
                *depth = *Real::greater(ours, theirs);
                *owner = *ours.simd_gt(theirs).select(id, simd.ints(owner));
                (nearer, ties) = (nearer | ours.simd_gt(theirs), ties | ours.simd_eq(theirs));
            }
            // Written down whether or not it counts, since a branch on that would be guessed wrong too often.
            wins[won] = (coverage.id, block as u8);
            won += usize::from(Mask::any(nearer));
        }

        // Ties are rare, and to settle them in the loop above would slow it.
        if Mask::any(ties) {
            won = 0;
            for index in 0..count {
                let coverage = coverage(index);
                let block = coverage.block % BLOCKS;
                let mut level = simd.splat_mask32x16(false);
                for (sample, Block(owner)) in owners[block].iter_mut().enumerate() {
                    let is_level = coverage.nearness_at(sample).simd_eq(simd.reals(&depths[block][sample].0));
                    *owner = *is_level.select(simd.ints(owner).min(coverage.id as i32), simd.ints(owner));
                    level |= is_level;
                }
                wins[won] = (coverage.id, block as u8);
                won += usize::from(Mask::any(level));
            }
        }
        self.won += won;
    }
}
