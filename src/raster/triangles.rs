//! Which samples a triangle covers, by integer edge functions (Pineda) with the top-left rule.
//!
//! Sixteen triangles are set up at once. Each is then tested against sixteen blocks at once, and in the blocks
//! that it may touch, against sixteen pixels at once.

use fearless_simd::prelude::*;

use super::survivors::Survivors;
use super::{BLOCK_CORNERS, BLOCKS, Block, Coverage, Sink, Tile, Tilt, lane_grid, sample_positions};
use crate::geometry::{DepthPlane, Placed, clip_triangle};
use crate::simd::{
    LANES, Lanes, Mask, Real, Wide, WideInt, WideMask, append_where, cross_shifted, inlined, interleave_four,
    run_with, set_bits, three,
};
use crate::view::{SUBPIXELS, ScreenPoint};

/// An edge function this large keeps its sign across a tile, and can still change by that much in 32 bits.
const FAR_FROM_EDGE: i32 = 1 << 30;

/// Two products of numbers below this add up to less than 2^31.
const FITS_32_BITS: i32 = 1 << 15;

const MOST_SAMPLES: usize = 8;

/// How many blocks are listed before they are visited.
const ROOM: usize = 128;

/// One edge of sixteen triangles. Its function is divided by 256, which keeps the sign at every sample.
#[derive(Clone, Copy)]
struct Edge<S: Simd> {
    /// What one pixel to the right, and one down, adds.
    step: [WideInt<S>; 2],
    /// At the first sample of the tile's top left pixel; inside is zero or more.
    at_origin: WideInt<S>,
    /// What each sample has over the first.
    to_samples: [WideInt<S>; MOST_SAMPLES],
    /// The most that any sample of a block has over the first sample of its first pixel.
    reach: WideInt<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn set_up(
        &mut self,
        [from, to]: [ScreenPoint<Wide<S>>; 2],
        winding: Wide<S>,
        tile: Tile,
        positions: &[[i32; 2]],
    ) {
        let (right, down) = (((from.y - to.y) * winding).truncate(), ((to.x - from.x) * winding).truncate());
        // A sample on a shared edge belongs to the triangle for which that is a left or a top edge.
        let top_left = right.simd_gt(0) | (right.simd_eq(0) & down.simd_gt(0));
        let bias = (!top_left).to_vector();

        let x = -from.x.truncate() + (tile.origin[0] << 8) as i32;
        let y = -from.y.truncate() + (tile.origin[1] << 8) as i32;
        let wrapped = right * x + down * y + bias;
        let whole = match (right.abs() | down.abs() | x.abs() | y.abs()).simd_lt(FITS_32_BITS).all_true() {
            true => wrapped >> 8,
            false => cross_shifted([right, x, -down, y], bias, 8).max(-FAR_FROM_EDGE).min(FAR_FROM_EDGE),
        };
        let sixteenths = (wrapped >> 4) & 15;
        let at = inlined(
            #[inline(always)]
            |[x, y]: [i32; 2]| (sixteenths + right * x + down * y) >> 4,
        );
        let (first, mut highest) = (at(positions[0]), bias.simd.int(0));
        for (to_sample, &position) in self.to_samples.iter_mut().zip(positions).skip(1) {
            *to_sample = at(position) - first;
            highest = highest.max(*to_sample);
        }
        (self.step, self.at_origin) = ([right, down], whole + first);
        self.reach = (right.max(0) + down.max(0)) * 3 + highest;
    }
}

#[inline(always)]
pub(super) fn scan<S: Simd, const SAMPLES: usize>(
    simd: S,
    scratch: &mut Scratch,
    placed: &Placed,
    ids: &[u32],
    tile: Tile,
    sink: &mut impl Sink,
) {
    // Only this short loop is compiled for each number of samples and each sink.
    scan_with(simd, scratch, placed, ids, tile, &mut |visits| {
        run_with(
            simd,
            #[inline(always)]
            || visits.make::<SAMPLES>(sink),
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
    make: &mut dyn FnMut(&mut Visits<S>),
) {
    run_with(
        simd,
        #[inline(always)]
        || {
            let (survivors, mut visits) =
                (&mut scratch.survivors, Visits::new(simd, tile, &mut scratch.lists));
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
    /// Of the pixels of the tile's first block, in sub-pixels.
    centres: [Wide<S>; 2],
    count: usize,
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
    /// The block in the low byte, and the triangle's lane above it.
    places: [i32; ROOM],
    /// Each edge function at the first sample of the block's first pixel.
    at_blocks: [[i32; ROOM]; 3],
}

impl Default for Lists {
    fn default() -> Self {
        Self { spreads: Default::default(), places: [0; ROOM], at_blocks: [[0; ROOM]; 3] }
    }
}

impl<'a, S: Simd> Visits<'a, S> {
    #[inline(always)]
    fn new(simd: S, tile: Tile, lists: &'a mut Lists) -> Self {
        let (int, real) = (simd.int(0), simd.real(0.0));
        Self {
            ids: [0; LANES],
            edges: [Edge { step: [int; 2], at_origin: int, to_samples: [int; MOST_SAMPLES], reach: int }; 3],
            plane: DepthPlane { at_origin: real, slope: [real; 2], nearest: real },
            centres: tile.block_centres(simd, 0),
            count: 0,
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
                let boxes = [(left >> 2) & 15, (top >> 2) & 15, (right >> 2) & 15, (bottom >> 2) & 15];
                let ([columns, rows], in_use) =
                    (lane_grid(simd), sampled & simd.lane_numbers().simd_lt(count as i32));
                for (spreads, Edge { step: [right, down], .. }) in
                    self.lists.spreads.iter_mut().zip(&self.edges)
                {
                    for (lane, spread) in spreads.iter_mut().enumerate().take(count) {
                        spread.0 = *(columns * right[lane] + rows * down[lane]);
                    }
                }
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
            |k| ((edges[k].step[0] * left + edges[k].step[1] * top) << 2) + edges[k].at_origin,
        );
        let place = small.select(left + (top << 4) + (simd.lane_numbers() << 8), simd.int(i32::MIN));
        let (mut places, mut at_blocks) = ([place; 4], [[place; 4]; 3]);
        for (block, [x, y]) in [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().enumerate() {
            let mut signs = (right - left - x) | (bottom - top - y);
            for (k, edge) in edges.iter().enumerate() {
                at_blocks[k][block] = first[k] + edge.step[0] * (4 * x) + edge.step[1] * (4 * y);
                signs |= at_blocks[k][block] + edge.reach;
            }
            places[block] = (place + (x + 16 * y)) | (signs & i32::MIN);
        }
        // Interleaved, each triangle's blocks follow one another.
        let (places, at_blocks) = (
            interleave_four(places),
            three(
                #[inline(always)]
                |k| interleave_four(at_blocks[k]),
            ),
        );
        for (quarter, places) in places.into_iter().enumerate() {
            let (touched, count) = (places.simd_ge(0), self.count.min(ROOM - LANES));
            for (list, values) in self.lists.at_blocks.iter_mut().zip(at_blocks) {
                append_where(touched, values[quarter], &mut list[count..]);
            }
            self.count = count + append_where(touched, places, &mut self.lists.places[count..]);
        }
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

            let count = self.count.min(ROOM - LANES);
            for (list, values) in self.lists.at_blocks.iter_mut().zip(at) {
                append_where(touched, values, &mut list[count..]);
            }
            let places = columns + (rows << 4) + (x + (y << 4) + ((lane as i32) << 8));
            self.count = count + append_where(touched, places, &mut self.lists.places[count..]);
            if self.count > ROOM - LANES {
                make(self);
            }
            (x, y) = if x + 4 > right { (left, y + 4) } else { (x + 4, y) };
        }
    }

    /// Tests the samples of each listed block, and empties the list.
    #[inline(always)]
    fn make<const SAMPLES: usize>(&mut self, sink: &mut impl Sink) {
        let count = std::mem::take(&mut self.count).min(ROOM);
        let Self { edges, plane, centres: [x, y], .. } = self;
        let ([x, y], lists) = ([*x, *y], &*self.lists);
        sink.cover_all(
            count,
            #[inline(always)]
            |visit| {
                let place = lists.places[visit] as usize;
                let (block, lane) = (place % BLOCKS, place / BLOCKS % LANES);
                let at_pixels = three(
                    #[inline(always)]
                    |k| x.simd.ints(&lists.spreads[k][lane].0) + lists.at_blocks[k][visit],
                );
                let mut inside = [(at_pixels[0] | at_pixels[1] | at_pixels[2]).simd_ge(0); SAMPLES];
                for (sample, inside) in inside.iter_mut().enumerate().skip(1) {
                    let at = three(
                        #[inline(always)]
                        |k| at_pixels[k] + edges[k].to_samples[sample][lane],
                    );
                    *inside = (at[0] | at[1] | at[2]).simd_ge(0);
                }
                let ([left, top], subpixels) = (BLOCK_CORNERS[block], x.simd.real(SUBPIXELS));
                let nearness =
                    plane.in_lane(lane).at([subpixels.times_plus(left, x), subpixels.times_plus(top, y)]);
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
