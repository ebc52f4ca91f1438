//! Which samples a triangle covers.
//!
//! Sixteen triangles are set up at once. Each is then tested against sixteen blocks at once, and in the blocks
//! that it may touch, against sixteen pixels at once. Tiny ones stay side by side, and are tested a pixel at a time.

use fearless_simd::prelude::*;

use super::edge::Edge;
use super::samples::MOST_SAMPLES;
use super::survivors::Survivors;
use super::{
    BLOCKS, Block, Coverage, Lattice, PIXELS, Sink, Speck, Tile, Tilt, lane_grid, pixel_number,
    sample_positions,
};
use crate::geometry::{DepthPlane, Placed, clip_triangle};
use crate::simd::{
    Int, LANES, Lanes, Mask, Real, Wide, WideInt, WideMask, append_where, list_by_lane, run_with, set_bits,
    three,
};
use crate::view::SUBPIXELS;

/// How many vectors of blocks are tested before those that passed are visited.
const ROOM: usize = 16;

/// The cells of a 2x2 square.
const SQUARE: [[i32; 2]; 4] = [[0, 0], [0, 1], [1, 1], [1, 0]];

#[inline(always)]
pub(super) fn scan<S: Simd, const SAMPLES: usize, T: Sink>(
    simd: S,
    scratch: &mut Scratch,
    placed: &Placed,
    ids: &[u32],
    tile: Tile,
    sink: &mut T,
) {
    // Only these short loops are compiled for each number of samples and each sink.
    scan_with(simd, scratch, placed, ids, tile, T::TAKES_SPECKS, &mut |visits| {
        run_with(
            simd,
            #[inline(always)]
            || {
                if T::TAKES_SPECKS && Mask::any(visits.tiny) {
                    visits.make_specks::<SAMPLES>(sink);
                }
                visits.make::<SAMPLES>(sink);
            },
        )
    });
}

#[inline(always)]
fn scan_with<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    placed: &Placed,
    ids: &[u32],
    tile: Tile,
    takes_specks: bool,
    make: &mut dyn FnMut(&mut Visits<S>),
) {
    run_with(
        simd,
        #[inline(always)]
        || {
            let (survivors, mut visits) =
                (&mut scratch.survivors, Visits::new(simd, tile, takes_specks, &mut scratch.lists));
            let mut drain = |survivors: &mut Survivors, least: usize| {
                if survivors.count() >= least {
                    visits.list(placed, survivors, tile, make);
                }
            };
            placed.for_each_sixteen(
                simd,
                ids,
                #[inline(always)]
                |ids, triangles, whole| {
                    let in_use = simd.lane_numbers().simd_lt(ids.len() as i32);
                    survivors.add(placed, tile, ids, triangles, in_use & whole);
                    drain(survivors, LANES);
                    for id in set_bits((in_use & !whole).lanes()).map(|lane| ids[lane]) {
                        for piece in clip_triangle(placed.pass.view, placed.primitive(id))
                            .filter(|piece| placed.keeps(piece))
                        {
                            survivors.add_piece(id, &piece);
                            drain(survivors, LANES);
                        }
                    }
                },
            );
            drain(survivors, 1);
        },
    );
}

/// Sixteen triangles that are set up for one tile, and the blocks that they may touch. Listing those first makes
/// one long loop of many short ones, whose ends the CPU would guess wrong.
struct Visits<'a, S: Simd> {
    ids: [i32; LANES],
    edges: [Edge<S>; 3],
    plane: DepthPlane<Wide<S>>,
    /// The left, top, right and bottom pixel of the tile in which each triangle may cover a sample.
    boxes: [WideInt<S>; 4],
    takes_specks: bool,
    /// Those whose box has at most 2x2 pixels, until they are drawn.
    tiny: WideMask<S>,
    /// How many blocks are listed.
    count: usize,
    /// How many vectors of them were tested.
    tested: usize,
    lists: &'a mut Lists,
}

/// Memory that the rasterizer uses again, since clearing it each time would take longer than many a triangle.
#[derive(Default)]
pub struct Scratch {
    survivors: Survivors,
    lists: Lists,
}

struct Lists {
    /// For each edge of each triangle, what each pixel of a block adds to its function.
    spreads: [[Block<i32>; LANES]; 3],
    /// The block in the low byte, the triangle's lane in the next, and above them the place in `at_blocks`.
    visits: [i32; (ROOM + 1) * LANES],
    /// Each edge function at the first sample of each tested block.
    at_blocks: [[i32; ROOM * LANES]; 3],
    /// The pixels' centres in sub-pixels, and the origin of the tile that they are of.
    centres: (Lattice, Option<[u32; 2]>),
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            spreads: Default::default(),
            visits: [0; _],
            at_blocks: [[0; _]; 3],
            centres: Default::default(),
        }
    }
}

impl<'a, S: Simd> Visits<'a, S> {
    #[inline(always)]
    fn new(simd: S, tile: Tile, takes_specks: bool, lists: &'a mut Lists) -> Self {
        let (real, (centres, origin)) = (simd.real(0.0), &mut lists.centres);
        if origin.replace(tile.origin) != Some(tile.origin) {
            centres.fill(
                simd,
                tile,
                #[inline(always)]
                |[x, y]| [x * SUBPIXELS, y * SUBPIXELS],
            );
        }
        Self {
            ids: [0; LANES],
            edges: [Edge::new(simd); 3],
            plane: DepthPlane { at_origin: real, slope: [real; 2], nearest: real },
            boxes: [simd.int(0); 4],
            takes_specks,
            tiny: real.above(0.0),
            count: 0,
            tested: 0,
            lists,
        }
    }

    /// Sets up the first sixteen survivors, and has `make` visit all their blocks.
    #[inline(always)]
    fn list(
        &mut self,
        placed: &Placed,
        survivors: &mut Survivors,
        tile: Tile,
        make: &mut dyn FnMut(&mut Self),
    ) {
        let simd = self.plane.nearest.simd;
        run_with(
            simd,
            #[inline(always)]
            || {
                let ((triangles, ids, count), samples) = (survivors.take(simd), placed.pass.samples);
                self.ids = ids;
                let winding = simd.real(1.0).copysign(triangles.area);
                for (k, edge) in self.edges.iter_mut().enumerate() {
                    edge.set_up(
                        [triangles.corners[k], triangles.corners[(k + 1) % 3]],
                        winding,
                        tile,
                        sample_positions(samples),
                    );
                }
                self.plane = placed.depth_plane(&triangles);

                let ([left, top, right, bottom], sampled) = triangles.sampled_pixels(samples, tile.window());
                self.boxes = [left & 63, top & 63, right & 63, bottom & 63];
                let mut in_use = sampled & simd.lane_numbers().simd_lt(count as i32);
                if self.takes_specks {
                    self.tiny = in_use & ((right - left) | (bottom - top)).simd_le(1);
                    in_use &= !self.tiny;
                }
                let [columns, rows] = lane_grid(simd);
                for lane in set_bits(in_use.lanes()) {
                    for (spreads, Edge { step: [right, down], .. }) in
                        self.lists.spreads.iter_mut().zip(&self.edges)
                    {
                        spreads[lane].0 = *(columns * right[lane] + rows * down[lane]);
                    }
                }
                let boxes = [(left >> 2) & 15, (top >> 2) & 15, (right >> 2) & 15, (bottom >> 2) & 15];
                let small = in_use & ((boxes[2] - boxes[0]) | (boxes[3] - boxes[1])).simd_le(1);
                if Mask::any(small) {
                    self.list_small(small, boxes);
                }
                for lane in set_bits((in_use & !small).lanes()) {
                    self.list_blocks(
                        lane,
                        [boxes[0][lane], boxes[1][lane], boxes[2][lane], boxes[3][lane]],
                        make,
                    );
                }
                make(self);
            },
        );
    }

    /// Lists the blocks of all the triangles whose box has at most 2x2, testing one block of each at a time.
    #[inline(always)]
    fn list_small(&mut self, small: WideMask<S>, [left, top, right, bottom]: [WideInt<S>; 4]) {
        let (simd, edges) = (left.simd, &self.edges);
        let first = three(
            #[inline(always)]
            |k| edges[k].at([left << 2, top << 2]),
        );
        let visit = small.select(left + (top << 4) + simd.lane_numbers() * 0x1_0100, simd.int(i32::MIN));
        let mut visits = [visit; 4];
        for (cell, [x, y]) in SQUARE.into_iter().enumerate() {
            let mut signs = (right - left - x) | (bottom - top - y);
            for (k, edge) in edges.iter().enumerate() {
                let at = first[k] + edge.step[0] * (4 * x) + edge.step[1] * (4 * y);
                self.lists.at_blocks[k].as_chunks_mut().0[cell] = *at;
                signs |= at + edge.reach;
            }
            visits[cell] = (visit + (x + 16 * y + ((cell * LANES) << 16) as i32)) | (signs & i32::MIN);
        }
        (self.count, self.tested) = (list_by_lane(visits, &mut self.lists.visits), SQUARE.len());
    }

    /// Lists the blocks of a box that one triangle may touch, testing a square of 4x4 of them at a time.
    #[inline(always)]
    fn list_blocks(
        &mut self,
        lane: usize,
        [left, top, right, bottom]: [i32; 4],
        make: &mut dyn FnMut(&mut Self),
    ) {
        let [columns, rows] = lane_grid(self.plane.nearest.simd);
        let steps = three(
            #[inline(always)]
            |k| [self.edges[k].step[0][lane], self.edges[k].step[1][lane]],
        );
        let (mut x, mut y) = (left, top);
        while y <= bottom {
            let at = three(
                #[inline(always)]
                |k| {
                    ((columns.simd.ints(&self.lists.spreads[k][lane].0)
                        + (steps[k][0] * x + steps[k][1] * y))
                        << 2)
                        + self.edges[k].at_origin[lane]
                },
            );
            let best = three(
                #[inline(always)]
                |k| at[k] + self.edges[k].reach[lane],
            );
            let touched =
                (best[0] | best[1] | best[2] | (-columns + (right - x)) | (-rows + (bottom - y))).simd_ge(0);

            for (list, values) in self.lists.at_blocks.iter_mut().zip(at) {
                list.as_chunks_mut().0[self.tested % ROOM] = *values;
            }
            let shared = x + (y << 4) + (lane << 8 | (self.tested * LANES) << 16) as i32;
            let visits = columns + (rows << 4) + (columns.simd.lane_numbers() << 16) + shared;
            self.count +=
                append_where(touched, visits, &mut self.lists.visits[self.count % (ROOM * LANES)..]);
            self.tested += 1;
            if self.tested == ROOM {
                make(self);
            }
            (x, y) = if x + 4 > right { (left, y + 4) } else { (x + 4, y) };
        }
    }

    /// Tests the samples of the tiny triangles, in one pixel of each at a time.
    #[inline(always)]
    fn make_specks<const SAMPLES: usize>(&mut self, sink: &mut impl Sink) {
        let Self { edges, plane, boxes: [left, top, right, bottom], .. } = &*self;
        let (simd, tilt) = (left.simd, Tilt { slope: plane.slope, nearest: plane.nearest });
        let first = three(
            #[inline(always)]
            |k| edges[k].at([*left, *top]),
        );
        let [x, y]: [Wide<S>; 2] = self.lists.centres.0.at(simd, [0; 2]);
        let centre = [(*left << 8).to_real() + x[0], (*top << 8).to_real() + y[0]];
        let (mut specks, mut depths) = ([*left; 4], [[Block([0.0; LANES]); 4]; SAMPLES]);
        for (cell, [x, y]) in SQUARE.into_iter().enumerate() {
            let (column, row) = (*left + x, *top + y);
            let in_box = self.tiny & ((*right - column) | (*bottom - row)).simd_ge(0);
            let nearness = plane.at([centre[0] + x as f32 * SUBPIXELS, centre[1] + y as f32 * SUBPIXELS]);
            specks[cell] = simd.int(-1);
            let speck =
                pixel_number::<Wide<S>>(column, row) | (simd.lane_numbers() + (cell * LANES) as i32) << 16;
            for (sample, &position) in sample_positions(SAMPLES).iter().enumerate() {
                let at = three(
                    #[inline(always)]
                    |k| {
                        let at_pixel = first[k] + edges[k].step[0] * x + edges[k].step[1] * y;
                        if sample == 0 {
                            at_pixel
                        } else {
                            at_pixel + edges[k].to_samples[sample % MOST_SAMPLES]
                        }
                    },
                );
                let inside = in_box & (at[0] | at[1] | at[2]).simd_ge(0);
                depths[sample][cell].0 =
                    *inside.select(tilt.at(nearness, position), simd.real(f32::NEG_INFINITY));
                specks[cell] = inside.select(speck, specks[cell]);
            }
        }
        let mut list = [0; 5 * LANES];
        let count = list_by_lane(specks, &mut list);
        sink.cover_specks(list[..count].iter().map(
            #[inline(always)]
            |&speck| {
                let (place, mut nearness) = ((speck >> 16) as usize, [0.0; SAMPLES]);
                for (nearness, depths) in nearness.iter_mut().zip(&depths) {
                    *nearness = depths[place / LANES % 4].0[place % LANES];
                }
                Speck { id: self.ids[place % LANES] as u32, pixel: speck as usize % PIXELS, nearness }
            },
        ));
        self.tiny = simd.splat_mask32x16(false);
    }

    /// Tests the samples of each listed block, and empties the list.
    #[inline(always)]
    fn make<const SAMPLES: usize>(&mut self, sink: &mut impl Sink) {
        let count = self.count.min(ROOM * LANES);
        (self.count, self.tested) = (0, 0);
        let (Self { edges, plane, .. }, lists) = (&*self, &*self.lists);
        let simd = plane.nearest.simd;
        sink.cover_all(
            simd,
            count,
            #[inline(always)]
            |visit| {
                let visit = lists.visits[visit] as usize;
                let (block, lane, place) =
                    (visit % BLOCKS, (visit >> 8) % LANES, (visit >> 16) % (ROOM * LANES));
                let at_pixels = three(
                    #[inline(always)]
                    |k| simd.ints(&lists.spreads[k][lane].0) + lists.at_blocks[k][place],
                );
                let mut inside = [(at_pixels[0] | at_pixels[1] | at_pixels[2]).simd_ge(0); SAMPLES];
                for (sample, inside) in inside.iter_mut().enumerate().skip(1) {
                    let at = three(
                        #[inline(always)]
                        |k| at_pixels[k] + edges[k].to_samples[sample][lane],
                    );
                    *inside = (at[0] | at[1] | at[2]).simd_ge(0);
                }
                let nearness = plane.in_lane(lane).at(lists.centres.0.at(simd, [block as u8; 2]));
                Coverage {
                    id: self.ids[lane] as u32,
                    block,
                    inside,
                    nearness,
                    tilt: Tilt {
                        slope: [plane.slope[0][lane], plane.slope[1][lane]],
                        nearest: plane.nearest[lane],
                    },
                }
            },
        );
    }
}

impl<S: Simd> DepthPlane<Wide<S>> {
    /// The plane of one triangle, in every lane.
    #[inline(always)]
    fn in_lane(&self, lane: usize) -> Self {
        let (Self { at_origin, slope: [right, down], .. }, simd) = (self, self.nearest.simd);
        Self {
            at_origin: simd.real(at_origin[lane]),
            slope: [simd.real(right[lane]), simd.real(down[lane])],
            ..*self
        }
    }
}
