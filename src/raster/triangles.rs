//! Which samples a triangle covers.
//!
//! Sixteen triangles are set up at once. Each is then tested against sixteen blocks at once, and in the blocks
//! that it may touch, against sixteen pixels at once. Where most are tiny, those stay side by side, and are tested a
//! pixel at a time.

mod blocks;
mod specks;

use fearless_simd::prelude::*;

use super::edge::Edge;
use super::survivors::Survivors;
use super::{Ids, Lattice, Sink, Tile, sample_positions};
use crate::geometry::{DepthPlane, Placed, Projected, STRETCH, ScreenTriangle, clip_triangle};
use crate::simd::{LANES, Lanes, Mask, Real, Wide, WideInt, WideMask, run_with, set_bits};
use crate::view::SUBPIXELS;
use blocks::Lists;

/// It takes this many tiny triangles among sixteen to pay for drawing them as specks.
const WORTH_SPECKS: u32 = 8;

/// The cells of a 2x2 square.
const SQUARE: [[i32; 2]; 4] = [[0, 0], [0, 1], [1, 1], [1, 0]];

#[inline(always)]
pub(super) fn scan<S: Simd, const SAMPLES: usize, T: Sink>(
    simd: S,
    scratch: &mut Scratch,
    placed: &Placed,
    ids: Ids,
    tile: Tile,
    sink: &mut T,
) {
    // Only these short loops are compiled for each number of samples and each sink.
    scan_with(simd, scratch, placed, ids, tile, T::TAKES_SPECKS, &mut |visits| {
        run_with(
            simd,
            #[inline(always)]
            || {
                if let Some(ids) = visits.ids.take() {
                    sink.admit(ids);
                }
                if T::TAKES_SPECKS && Mask::any(visits.tiny) {
                    visits.make_specks::<SAMPLES>(sink);
                }
                visits.make_blocks::<SAMPLES>(sink);
            },
        )
    });
}

#[inline(always)]
fn scan_with<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    placed: &Placed,
    ids: Ids,
    tile: Tile,
    takes_specks: bool,
    make: &mut dyn FnMut(&mut Visits<S>),
) {
    run_with(
        simd,
        #[inline(always)]
        || {
            scratch.start(simd, tile);
            let Scratch { survivors, larger, lists, centres, .. } = scratch;
            let mut visits = Visits::new(simd, lists, centres);
            let mut drain = |survivors: &mut Survivors, least: usize| {
                if survivors.count() >= least {
                    visits.list(placed, (survivors, takes_specks.then_some(&mut *larger)), tile, make);
                }
                while larger.count() >= least {
                    visits.list(placed, (larger, None), tile, make);
                }
            };
            placed.for_each_stretch_of_meshlets(
                simd,
                ids.meshlets,
                #[inline(always)]
                |ids, stretch| {
                    let kept = may_show(placed, tile, stretch);
                    for ((&ids, sixteen), &kept) in ids.iter().zip(stretch).zip(&kept) {
                        survivors.add(ids, &sixteen.corners, kept);
                        drain(survivors, LANES);
                    }
                },
            );
            placed.for_each_stretch(
                simd,
                ids.singles,
                #[inline(always)]
                |ids, stretch| {
                    let kept = may_show(placed, tile, stretch);
                    for ((ids, sixteen), &kept) in ids.chunks(LANES).zip(stretch).zip(&kept) {
                        let in_use = simd.lane_numbers().simd_lt(ids.len() as i32);
                        survivors.add(simd.real(0.0).load_ints(ids), &sixteen.corners, in_use & kept);
                        drain(survivors, LANES);
                        for id in set_bits((in_use & !sixteen.whole).lanes()).map(|lane| ids[lane]) {
                            for piece in clip_triangle(placed.pass.view, placed.primitive(id))
                                .filter(|piece| placed.keeps(piece))
                            {
                                survivors.add_piece(id, &piece);
                                drain(survivors, LANES);
                            }
                        }
                    }
                },
            );
            drain(survivors, 1);
        },
    );
}

/// The triangles of a stretch that need no clipping, are not culled, and may cover a sample of a tile.
#[inline(always)]
fn may_show<S: Simd>(placed: &Placed, tile: Tile, stretch: &[Projected<S>]) -> [WideMask<S>; STRETCH] {
    let (mut kept, samples, window) = ([stretch[0].whole; STRETCH], placed.pass.samples as u8, tile.window());
    for (kept, sixteen) in kept.iter_mut().zip(stretch) {
        let triangles = ScreenTriangle::new(sixteen.corners);
        *kept = sixteen.whole & placed.keeps(&triangles) & triangles.may_cover(samples.into(), window);
    }
    kept
}

/// Sixteen triangles that are set up for one tile, and the blocks that they may touch.
struct Visits<'a, S: Simd> {
    /// Until the sink has them.
    ids: Option<[u32; LANES]>,
    edges: [Edge<S>; 3],
    plane: DepthPlane<Wide<S>>,
    /// The left, top, right and bottom pixel of the tile in which each triangle may cover a sample.
    boxes: [WideInt<S>; 4],
    /// Those that are to be drawn as specks, until they are.
    tiny: WideMask<S>,
    /// How many blocks are listed.
    count: usize,
    /// How many vectors of them were tested.
    tested: usize,
    lists: &'a mut Lists,
    centres: &'a Lattice,
}

/// Memory that the rasterizer uses again, since clearing it each time would take longer than many a triangle.
#[derive(Default)]
pub struct Scratch {
    survivors: Survivors,
    /// Those that came among specks, but need blocks.
    larger: Survivors,
    lists: Lists,
    /// The pixels' centres in sub-pixels.
    centres: Lattice,
    /// That of the tile which they are of.
    origin: Option<[u32; 2]>,
}

impl Scratch {
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, tile: Tile) {
        if self.origin.replace(tile.origin) != Some(tile.origin) {
            self.centres.fill(
                simd,
                tile,
                #[inline(always)]
                |[x, y]| [x * SUBPIXELS, y * SUBPIXELS],
            );
        }
    }
}

impl<'a, S: Simd> Visits<'a, S> {
    #[inline(always)]
    fn new(simd: S, lists: &'a mut Lists, centres: &'a Lattice) -> Self {
        let real = simd.real(0.0);
        Self {
            ids: None,
            edges: [Edge::new(simd); 3],
            plane: DepthPlane { at_origin: real, slope: [real; 2], nearest: real },
            boxes: [simd.int(0); 4],
            tiny: real.above(0.0),
            count: 0,
            tested: 0,
            lists,
            centres,
        }
    }

    /// Sets up the first sixteen survivors, and has `make` visit their blocks or specks. Where most are tiny, the rest
    /// are moved to `larger`, if that is given.
    #[inline(always)]
    fn list(
        &mut self,
        placed: &Placed,
        (survivors, larger): (&mut Survivors, Option<&mut Survivors>),
        tile: Tile,
        make: &mut dyn FnMut(&mut Self),
    ) {
        let simd = self.plane.nearest.simd;
        run_with(
            simd,
            #[inline(always)]
            || {
                let ((triangles, ids, count), samples) = (survivors.take(simd), placed.pass.samples);
                let is_taken = simd.lane_numbers().simd_lt(count as i32);
                self.ids = Some(bytemuck::cast(*is_taken.select(ids, simd.int(ids[0]))));
                let ([left, top, right, bottom], sampled) = triangles.sampled_pixels(samples, tile.window());
                self.boxes = [left & 63, top & 63, right & 63, bottom & 63];
                let mut in_use = sampled & is_taken;
                let tiny = in_use & ((right - left) | (bottom - top)).simd_le(1);
                if let Some(larger) = larger
                    && tiny.lanes().count_ones() >= WORTH_SPECKS
                {
                    if Mask::any(in_use & !tiny) {
                        larger.add(ids, &triangles.corners, in_use & !tiny);
                    }
                    (self.tiny, in_use) = (tiny, simd.splat_mask32x16(false));
                }

                self.plane = placed.depth_plane(&triangles);
                let ([a, b, c], winding) = (triangles.corners, simd.real(1.0).copysign(triangles.area));
                self.edges[0].set_up([a, b], winding, tile, sample_positions(samples));
                self.edges[1].set_up([b, c], winding, tile, sample_positions(samples));
                self.edges[2].set_up([c, a], winding, tile, sample_positions(samples));
                if Mask::any(in_use) {
                    self.list_blocks(in_use, make);
                }
                make(self);
            },
        );
    }
}
