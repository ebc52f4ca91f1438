//! Triangles whose box has at most 2x2 pixels would leave most lanes of a block idle, so many can stay side by side.

use fearless_simd::prelude::*;

use super::{SQUARE, Visits};
use crate::raster::{Block, PIXELS, Sink, Speck, Tilt, pixel_number, sample_positions};
use crate::simd::{Int, LANES, Lanes, Wide, list_by_lane, three};
use crate::view::SUBPIXELS;

impl<S: Simd> Visits<'_, S> {
    /// Tests the samples of the tiny triangles, in one pixel of each at a time.
    #[inline(always)]
    pub(super) fn make_specks<const SAMPLES: usize>(&mut self, sink: &mut impl Sink) {
        let Self { edges, plane, boxes: [left, top, right, bottom], .. } = &*self;
        let (simd, tilt) = (left.simd, Tilt { slope: plane.slope, nearest: plane.nearest });
        let first = three(
            #[inline(always)]
            |k| edges[k].at([*left, *top]),
        );
        let [x, y]: [Wide<S>; 2] = self.centres.at(simd, [0; 2]);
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
                        if sample == 0 { at_pixel } else { at_pixel + edges[k].to_samples[sample] }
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
                Speck { lane: place % LANES, pixel: speck as usize % PIXELS, nearness }
            },
        ));
        self.tiny = simd.splat_mask32x16(false);
    }
}
