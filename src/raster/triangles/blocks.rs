//! Lists the blocks that sixteen triangles may touch, and then tests their samples. Listing them first makes one long
//! loop of many short ones, whose ends the CPU would guess wrong.

use fearless_simd::prelude::*;

use super::{SQUARE, Visits};
use crate::geometry::DepthPlane;
use crate::raster::edge::Edge;
use crate::raster::{BLOCKS, Block, Coverage, Sink, Tilt, lane_grid};
use crate::simd::{LANES, Lanes, Mask, Wide, WideInt, WideMask, append_where, list_by_lane, set_bits, three};

/// How many vectors of blocks are tested before those that passed are visited.
const ROOM: usize = 16;

pub(super) struct Lists {
    /// For each edge of each triangle, what each pixel of a block adds to its function.
    spreads: [[Block<i32>; LANES]; 3],
    /// The block in the low byte, the triangle's lane in the next, and above them the place in `at_blocks`.
    visits: [i32; (ROOM + 1) * LANES],
    /// Each edge function at the first sample of each tested block.
    at_blocks: [[i32; ROOM * LANES]; 3],
}

impl Default for Lists {
    fn default() -> Self {
        Self { spreads: Default::default(), visits: [0; _], at_blocks: [[0; _]; 3] }
    }
}

impl<S: Simd> Visits<'_, S> {
    /// Lists the blocks of the triangles that are `in_use`, and has `make` empty the list when it is full.
    #[inline(always)]
    pub(super) fn list_blocks(&mut self, in_use: WideMask<S>, make: &mut dyn FnMut(&mut Self)) {
        let (simd, [left, top, right, bottom]) = (self.boxes[0].simd, self.boxes);
        let [columns, rows] = lane_grid(simd);
        for lane in set_bits(in_use.lanes()) {
            for (spreads, Edge { step: [right, down], .. }) in self.lists.spreads.iter_mut().zip(&self.edges)
            {
                spreads[lane].0 = *(columns * right[lane] + rows * down[lane]);
            }
        }
        let boxes = [left >> 2, top >> 2, right >> 2, bottom >> 2];
        let small = in_use & ((boxes[2] - boxes[0]) | (boxes[3] - boxes[1])).simd_le(1);
        if Mask::any(small) {
            self.list_small(small, boxes);
        }
        for lane in set_bits((in_use & !small).lanes()) {
            self.list_large(lane, [boxes[0][lane], boxes[1][lane], boxes[2][lane], boxes[3][lane]], make);
        }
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
    fn list_large(
        &mut self,
        lane: usize,
        [left, top, right, bottom]: [i32; 4],
        make: &mut dyn FnMut(&mut Self),
    ) {
        let simd = self.plane.nearest.simd;
        let [columns, rows] = lane_grid(simd);
        let (mut x, mut y) = (left, top);
        while y <= bottom {
            let (lists, count, tested) = (&mut *self.lists, self.count % (ROOM * LANES), self.tested % ROOM);
            let mut signs = (-columns + (right - x)) | (-rows + (bottom - y));
            for (k, Edge { step, at_origin, reach, .. }) in self.edges.iter().enumerate() {
                let first = (step[0][lane] * x + step[1][lane] * y) * 4 + at_origin[lane];
                let at = (simd.ints(&lists.spreads[k][lane].0) << 2) + first;
                lists.at_blocks[k].as_chunks_mut().0[tested] = *at;
                signs |= at + reach[lane];
            }
            let shared = x + (y << 4) + (lane << 8 | (tested * LANES) << 16) as i32;
            let visits = columns + (rows << 4) + (simd.lane_numbers() << 16) + shared;
            let listed = append_where(signs.simd_ge(0), visits, &mut lists.visits[count..]);
            (self.count, self.tested) = (count + listed, tested + 1);
            if self.tested == ROOM {
                make(self);
            }
            (x, y) = if x + 4 > right { (left, y + 4) } else { (x + 4, y) };
        }
    }

    /// Tests the samples of each listed block, and empties the list.
    #[inline(always)]
    pub(super) fn make_blocks<const SAMPLES: usize>(&mut self, sink: &mut impl Sink) {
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
                let nearness = plane.in_lane(lane).at(self.centres.at(simd, [block as u8; 2]));
                Coverage {
                    lane,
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
