//! The integer edge functions (Pineda) of sixteen triangles in one tile, with the top-left rule.

use fearless_simd::prelude::*;

use super::Tile;
use crate::simd::{Lanes, Real, Wide, WideInt, cross_shifted};
use crate::view::ScreenPoint;

/// An edge function this large keeps its sign across a tile, and can still change by that much in 32 bits.
const FAR_FROM_EDGE: i32 = 1 << 30;

/// Two products of numbers below this add up to less than 2^31.
const FITS_32_BITS: i32 = 1 << 15;

const MOST_SAMPLES: usize = 8;

/// One edge of sixteen triangles. Its function is divided by 256, which keeps the sign at every sample.
#[derive(Clone, Copy)]
pub(super) struct Edge<S: Simd> {
    /// What one pixel to the right, and one down, adds.
    pub step: [WideInt<S>; 2],
    /// At the first sample of the tile's top left pixel; inside is zero or more.
    pub at_origin: WideInt<S>,
    /// What each sample has over the first.
    pub to_samples: [WideInt<S>; MOST_SAMPLES],
    /// The most that any sample of a block has over the first sample of its first pixel.
    pub reach: WideInt<S>,
}

impl<S: Simd> Edge<S> {
    /// One that is yet to be set up.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = simd.int(0);
        Self { step: [zero; 2], at_origin: zero, to_samples: [zero; MOST_SAMPLES], reach: zero }
    }

    /// At the first sample of the pixel in a column and row of the tile.
    #[inline(always)]
    pub fn at(&self, [x, y]: [WideInt<S>; 2]) -> WideInt<S> {
        self.step[0] * x + self.step[1] * y + self.at_origin
    }

    #[inline(always)]
    pub fn set_up(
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

        let [first_x, first_y] = positions[0];
        let x = -from.x.truncate() + ((tile.origin[0] << 8) as i32 + 16 * first_x);
        let y = -from.y.truncate() + ((tile.origin[1] << 8) as i32 + 16 * first_y);
        let wrapped = right * x + down * y + bias;
        self.at_origin = match (right.abs() | down.abs() | x.abs() | y.abs()).simd_lt(FITS_32_BITS).all_true()
        {
            true => wrapped >> 8,
            false => cross_shifted([right, x, -down, y], bias, 8).max(-FAR_FROM_EDGE).min(FAR_FROM_EDGE),
        };
        let (sixteenths, mut highest) = ((wrapped >> 4) & 15, bias.simd.int(0));
        for (sample, &[x, y]) in (1..MOST_SAMPLES).zip(&positions[1..]) {
            self.to_samples[sample] = (sixteenths + right * (x - first_x) + down * (y - first_y)) >> 4;
            highest = highest.max(self.to_samples[sample]);
        }
        self.step = [right, down];
        self.reach = (right.max(0) + down.max(0)) * 3 + highest;
    }
}
