//! Finds which primitive each sample of a tile sees. It knows no material and no file format.
//!
//! A tile is 16x16 blocks of 4x4 pixels, and a block is one vector. Pixels are numbered block by block.

mod bitmap;
mod bresenham;
mod edge;
mod fragments;
mod ink;
mod lattice;
mod pyramid;
mod samples;
mod strokes;
mod survivors;
mod triangles;
mod visibility;

use fearless_simd::prelude::*;

pub use bitmap::{Bitmap, Ends};
pub use fragments::{Batch, Fragments, Packet};
pub use ink::Ink;
pub use lattice::Lattice;
pub use pyramid::Pyramid;
pub use samples::{Tilt, sample_offset, sample_positions};
pub use triangles::Scratch;
pub use visibility::{Visibility, Win};

use crate::geometry::{Placed, TILE};
use crate::prepare::Shape;
use crate::simd::{
    Int, LANES, Lanes, Real, Vectors, Wide, WideInt, WideMask, inlined, store_where, vectorized,
};

/// The pixels of a tile.
pub const PIXELS: usize = (TILE * TILE) as usize;
/// The blocks of a tile.
pub const BLOCKS: usize = PIXELS / LANES;

/// Sixteen values, one for each pixel of a block, that fill one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Block<T>(pub [T; LANES]);

/// A value for each pixel of a tile.
#[repr(C, align(64))]
pub struct Pixels<T>([T; PIXELS]);

impl<T: Copy + Default> Default for Pixels<T> {
    fn default() -> Self {
        Self([T::default(); PIXELS])
    }
}

impl<T> Pixels<T> {
    /// The value of the pixel with this number.
    #[inline(always)]
    pub fn at(&mut self, number: i32) -> &mut T {
        &mut self.0[number as usize % PIXELS]
    }

    /// The values of each block.
    #[inline(always)]
    pub fn blocks(&mut self) -> &mut [[T; LANES]] {
        self.0.as_chunks_mut().0
    }
}

impl Pixels<i32> {
    /// Gives some pixels of a block the bits of their lanes.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, block: u8, pixels: WideMask<S>, bits: Wide<S>) {
        store_where(pixels, bits, bytemuck::cast_mut(&mut self.blocks()[usize::from(block)]));
    }
}

/// The part of the picture that one task draws.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tile {
    /// Its top left pixel.
    pub origin: [u32; 2],
    /// Its width and height: [`TILE`], or less at the picture's edge.
    pub size: [u32; 2],
}

impl Tile {
    /// Its left, top, right and bottom pixel.
    pub fn window(&self) -> [i32; 4] {
        let ([x, y], [width, height]) = (self.origin, self.size);
        [x as i32, y as i32, (x + width) as i32 - 1, (y + height) as i32 - 1]
    }

    /// How many blocks its rows of them have, with those that hang over the picture's right edge.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.size[1].div_ceil(4) as usize * 16
    }

    /// The centres, in the picture, of the pixels with these numbers.
    #[inline(always)]
    pub fn centres<S: Simd>(&self, pixels: WideInt<S>) -> [Wide<S>; 2] {
        let (x, y) = ((pixels >> 2) & 0x3c | pixels & 3, (pixels >> 6) & 0x3c | (pixels >> 2) & 3);
        [x.to_real() + (self.origin[0] as f32 + 0.5), y.to_real() + (self.origin[1] as f32 + 0.5)]
    }

    /// The centres of the pixels of one block for each vector.
    #[inline(always)]
    pub fn centres_of<S: Simd, R: Vectors<S>>(&self, simd: S, blocks: [u8; 2]) -> [R; 2] {
        let first = self.centres(simd.lane_numbers());
        let along = inlined(
            #[inline(always)]
            |axis: usize| {
                R::join(
                    #[inline(always)]
                    |part| first[axis] + f32::from((blocks[part] >> (4 * axis) & 15) * 4),
                )
            },
        );
        [along(0), along(1)]
    }

    /// The centres of a block's pixels, in sub-pixels.
    #[inline(always)]
    fn block_centres<S: Simd>(&self, simd: S, block: usize) -> [Wide<S>; 2] {
        let [x, y] = lane_grid(simd);
        let corner = |axis: usize, block: usize| ((self.origin[axis] as i32 + 4 * block as i32) << 8) + 128;
        [((x << 8) + corner(0, block % 16)).to_real(), ((y << 8) + corner(1, block / 16)).to_real()]
    }
}

/// The number of the pixel at a column and row of a tile.
#[inline(always)]
pub fn pixel_number<R: Real>(x: R::Int, y: R::Int) -> R::Int {
    (y & 0x3c) << 6 | (x & 0x3c) << 2 | (y & 3) << 2 | x & 3
}

/// The column and row of each lane in a 4x4 square.
#[inline(always)]
fn lane_grid<S: Simd>(simd: S) -> [WideInt<S>; 2] {
    [simd.lane_numbers() & 3, simd.lane_numbers() >> 2]
}

/// What a primitive covers of one block.
struct Coverage<S: Simd, const SAMPLES: usize> {
    /// Which of sixteen it is.
    lane: usize,
    block: usize,
    inside: [WideMask<S>; SAMPLES],
    /// At the pixels' centres.
    nearness: Wide<S>,
    tilt: Tilt,
}

impl<S: Simd, const SAMPLES: usize> Coverage<S, SAMPLES> {
    /// Where the sample is not covered, it is behind all else.
    #[inline(always)]
    fn nearness_at(&self, sample: usize) -> Wide<S> {
        let nearness = self.tilt.at(self.nearness, sample_positions(SAMPLES)[sample]);
        self.inside[sample].select(nearness, nearness.simd.real(f32::NEG_INFINITY))
    }
}

/// What a primitive covers of one pixel.
struct Speck<const SAMPLES: usize> {
    lane: usize,
    pixel: usize,
    /// Where the sample is not covered, it is behind all else.
    nearness: [f32; SAMPLES],
}

/// Takes what primitives cover.
trait Sink {
    /// Whether tiny triangles may come as specks, and not as blocks.
    const TAKES_SPECKS: bool = false;

    /// Takes the ids of the sixteen primitives whose coverage follows.
    fn admit(&mut self, ids: [u32; LANES]);

    /// Takes specks.
    fn cover_specks<const SAMPLES: usize>(&mut self, _: impl ExactSizeIterator<Item = Speck<SAMPLES>>) {}

    /// Takes the `count` blocks that `coverage` gives.
    fn cover_all<S: Simd, const SAMPLES: usize>(
        &mut self,
        simd: S,
        count: usize,
        coverage: impl Fn(usize) -> Coverage<S, SAMPLES>,
    );
}

/// Some primitives of one draw.
#[derive(Clone, Copy)]
pub struct Ids<'a> {
    /// Clusters that have a meshlet. Any others among them are passed over.
    pub meshlets: &'a [u32],
    /// Single primitives.
    pub singles: &'a [u32],
}

/// Rasterizes them.
fn scan(scratch: &mut Scratch, placed: &Placed, ids: Ids, tile: Tile, sink: &mut impl Sink) {
    fn with_samples<const SAMPLES: usize>(
        scratch: &mut Scratch,
        placed: &Placed,
        ids: Ids,
        tile: Tile,
        sink: &mut impl Sink,
    ) {
        if placed.draw.shape == Shape::Triangles {
            vectorized!(simd => triangles::scan::<_, SAMPLES, _>(simd, scratch, placed, ids, tile, sink));
        } else {
            vectorized!(simd => strokes::scan::<_, SAMPLES>(simd, placed, ids.singles, tile, sink));
        }
    }
    match placed.pass.samples {
        1 => with_samples::<1>(scratch, placed, ids, tile, sink),
        4 => with_samples::<4>(scratch, placed, ids, tile, sink),
        _ => with_samples::<8>(scratch, placed, ids, tile, sink),
    }
}
