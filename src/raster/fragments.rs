//! The pixels that wait to be shaded, packed side by side and grouped by primitive. However small the triangles,
//! the shader gets full vectors, and each triangle is set up once.

mod unhidden;

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::{Pixels, Tilt};
use crate::prepare::Stage;
use crate::simd::{LANES, Lanes, WideInt, append_where};

const SAMPLES_SHIFT: u32 = 12;
const PRIMITIVE_SHIFT: u32 = 24;
/// The most primitives of a batch.
const PLACES: usize = 2 * LANES;

/// A list of fragments: what one primitive covers of one pixel.
#[derive(Default)]
pub struct Fragments {
    /// Each holds the pixel's number, a bit for each sample, and the last bits of its primitive's place, counted from 1.
    codes: Vec<i32>,
    /// The ids of the primitives that have fragments.
    ids: Vec<u32>,
    /// Where each one's fragments start, and where the last one's end.
    starts: Vec<u32>,
    counts: Counts,
    /// For fragments from [`Fragments::add_unhidden`]: the bits of each one's nearness, and each primitive's tilt.
    nearness: Vec<i32>,
    tilts: Vec<Tilt>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    fragments: usize,
    primitives: usize,
    /// Of the last primitive, with its bits flipped so that zero is none.
    last_id: usize,
}

/// Fragments of one draw, of no more primitives than the shader has lanes.
pub struct Batch<'a> {
    /// The index of the draw.
    pub draw: usize,
    /// The primitives.
    pub ids: &'a [u32],
    first: usize,
    fragments: Range<usize>,
    codes: &'a [i32],
    /// The code of spare lanes.
    spare: i32,
    all: &'a Fragments,
}

/// Up to sixteen fragments of a batch. Spare lanes repeat the last, but cover no sample.
#[derive(Clone, Copy)]
pub struct Packet<S: Simd> {
    /// The numbers of their pixels.
    pub pixels: WideInt<S>,
    /// A bit for each sample that they cover.
    pub samples: WideInt<S>,
    /// Their primitives, as places in [`Batch::ids`].
    pub primitives: WideInt<S>,
    first: usize,
}

impl Fragments {
    /// Empties the list.
    pub fn clear(&mut self) {
        self.counts = Counts::default();
    }

    /// How many fragments there are.
    pub fn count(&self) -> usize {
        self.counts.fragments
    }

    /// Gives the pixel of each fragment from [`collect`](super::Visibility::collect) the value at the fragment's place in `packed`.
    pub fn unpack(&self, packed: &[i32], pixels: &mut Pixels<i32>) {
        self.codes[..self.count()].iter().zip(packed).for_each(|(&code, &value)| *pixels.at(code) = value);
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, fragments: usize, primitives: usize) {
        let (fragments, primitives) =
            (self.counts.fragments + fragments + PLACES, self.counts.primitives + primitives + 2);
        if self.codes.len() < fragments || self.ids.len() < primitives {
            self.grow(fragments, primitives);
        }
    }

    #[cold]
    fn grow(&mut self, fragments: usize, primitives: usize) {
        self.codes.resize(self.codes.len().max(fragments), 0);
        self.ids.resize(self.ids.len().max(primitives), 0);
        self.starts.resize(self.ids.len(), 0);
    }

    #[inline(always)]
    pub(super) fn writer(&mut self) -> Writer<'_> {
        let starts = &mut self.starts[..self.ids.len()];
        Writer { codes: &mut self.codes, ids: &mut self.ids, starts, counts: self.counts }
    }

    #[inline(always)]
    pub(super) fn close(&mut self, counts: Counts) {
        self.counts = counts;
        self.starts[counts.primitives] = counts.fragments as u32;
    }

    /// All the fragments, in batches for a shader with so many lanes.
    #[inline(always)]
    pub fn batches<'a>(&'a self, stage: &'a Stage, lanes: usize) -> impl Iterator<Item = Batch<'a>> {
        let (mut first, mut start, mut draw) = (0, 0, 0);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                if start == self.counts.fragments {
                    return None;
                }
                let window = &self.starts[first + 1..(first + lanes).min(self.counts.primitives) + 1];
                first += window.iter().filter(|&&next| next as usize <= start).count();
                if !stage.draws[draw].ids.contains(&self.ids[first]) {
                    draw = stage.draw_of(self.ids[first]);
                }
                let candidates = &self.ids[first..self.counts.primitives.min(first + lanes + 1)];
                let in_draw = stage.draws[draw].leading(candidates);
                let ids = &candidates[..in_draw.min(lanes)];
                let mut end = self.starts[first + ids.len()] as usize;
                if in_draw > lanes {
                    // What would not fill a vector waits for the next batch.
                    end -= (end - start) % lanes;
                }
                Some(Batch {
                    draw,
                    ids,
                    first,
                    fragments: std::mem::replace(&mut start, end)..end,
                    codes: &self.codes,
                    spare: self.codes[end - 1] & !(0xff << SAMPLES_SHIFT),
                    all: self,
                })
            },
        )
    }
}

/// Appends to [`Fragments`] that have the room, with its counts in registers.
pub(super) struct Writer<'a> {
    codes: &'a mut [i32],
    ids: &'a mut [u32],
    starts: &'a mut [u32],
    counts: Counts,
}

impl Writer<'_> {
    /// Adds the pixels of a block that have any of their `samples` bits set. It has no branch to guess wrong.
    #[inline(always)]
    pub fn add<S: Simd, const SAMPLES: usize>(&mut self, id: u32, block: usize, samples: WideInt<S>) {
        let Counts { fragments, primitives, last_id } = self.counts;
        let with_this = primitives + usize::from(last_id != !(id as usize));
        let codes = samples.simd.lane_numbers() | ((with_this << PRIMITIVE_SHIFT) | (block * LANES)) as i32;
        let codes = if SAMPLES == 1 { codes | 1 << SAMPLES_SHIFT } else { codes | samples << SAMPLES_SHIFT };
        // Without the select, the compiler packs each half of the codes on its own.
        let covered = samples.simd_gt(0);
        let codes = if S::f32s::LEN == LANES { codes } else { covered.select(codes, samples) };
        let added = append_where(covered, codes, &mut self.codes[fragments..]);
        (self.ids[primitives], self.starts[primitives]) = (id, fragments as u32);
        self.counts = Counts {
            fragments: fragments + added,
            primitives: select_unpredictable(added > 0, with_this, primitives),
            last_id: select_unpredictable(added > 0, !(id as usize), last_id),
        };
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }
}

impl Batch<'_> {
    /// The primitives after its own.
    pub fn coming(&self) -> &[u32] {
        &self.all.ids[self.first + self.ids.len()..self.all.counts.primitives]
    }

    /// Where its fragments lie among all.
    pub fn fragments(&self) -> Range<usize> {
        self.fragments.clone()
    }

    /// The packet that starts there, which is empty past the batch's end.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, first: usize) -> Packet<S> {
        let in_use = simd.lane_numbers().simd_lt(self.fragments.end as i32 - first as i32);
        let codes = in_use.select(simd.ints(&self.codes[first..]), simd.int(self.spare));
        let primitives = ((codes >> PRIMITIVE_SHIFT) - (self.first as i32 + 1)) & (PLACES as i32 - 1);
        Packet { pixels: codes & 0xfff, samples: (codes >> SAMPLES_SHIFT) & 0xff, primitives, first }
    }

    /// The nearness at the pixel's centre, and its tilt, of a fragment from [`Fragments::add_unhidden`].
    #[inline(always)]
    pub fn depth<S: Simd>(&self, packet: &Packet<S>, lane: usize) -> (f32, Tilt) {
        let nearness = f32::from_bits(self.all.nearness[packet.first + lane] as u32);
        (nearness, self.all.tilts[self.first + packet.primitives[lane] as usize])
    }
}

impl<S: Simd> Packet<S> {
    /// How many they are.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.samples.simd_gt(0).to_bitmask().count_ones() as usize
    }
}
