//! Edges as ink over the picture: Bresenham's pixels with one sample, and a smooth line with more.

use fearless_simd::{Select, SimdBase};

use super::strokes::{Walk, for_each_sixteen, lane_and_block};
use super::{BLOCKS, Block, PIXELS, Visibility, pixel_number};
use crate::geometry::{PixelLine, Placed, Stroke, TILE};
use crate::simd::{
    LANES, Lanes, Mask, Real, Simd, Wide, WideInt, append_where, inlined, set_bits, vectorized,
};
use crate::view::SUBPIXELS;

/// How much of each pixel of a tile is inked. Lines that cross do not add up, so their order is of no account.
#[derive(Default)]
pub struct Ink {
    /// From 0 to 1, for each block; empty when the tile has no edges.
    pub coverage: Vec<Block<f32>>,
    /// The pixels of sixteen lines, and the bits of their nearness.
    walked: [Vec<i32>; 2],
}

impl Ink {
    /// Draws edges of one draw, where they lie in front of the z-buffer.
    pub fn draw(&mut self, placed: &Placed, ids: &[u32], behind: &Visibility) {
        self.coverage.resize(BLOCKS, Block::default());
        if behind.samples == 1 && placed.radius <= 0.5 {
            self.walked.iter_mut().for_each(|list| list.resize((TILE as usize + 1) * LANES, 0));
            vectorized!(simd => for_each_sixteen(simd, placed, ids, #[inline(always)] |ids, lines| {
                self.bresenham(&lines.pixel_line(), ids.len(), behind, placed.pass.view.far_nearness);
            }));
        } else {
            vectorized!(simd => for_each_sixteen(simd, placed, ids, #[inline(always)] |ids, lines| {
                let mut walk = Walk::new(lines, ids.len(), behind.tile);
                while let Some(visits) = walk.next_visits() {
                    for (lane, block) in visits.iter().copied().map(lane_and_block) {
                        self.wide(simd, &lines.lane(lane), block, behind);
                    }
                }
            }));
        }
    }

    /// Walks `count` lines at once, one in each lane. Bresenham's line has a closed form, so a tile can start
    /// in the middle of it.
    #[inline(always)]
    fn bresenham<S: Simd>(
        &mut self,
        lines: &PixelLine<Wide<S>>,
        count: usize,
        behind: &Visibility,
        far: f32,
    ) {
        let (simd, [left, top, ..], [width, height]) =
            (lines.from[0].simd, behind.tile.window(), behind.tile.size);
        let major_first = inlined(
            #[inline(always)]
            |x: WideInt<S>, y: WideInt<S>| [lines.is_steep.select(y, x), lines.is_steep.select(x, y)],
        );
        let from = major_first(lines.from[0] - left, lines.from[1] - top);
        let to = major_first(lines.to[0] - left, lines.to[1] - top);
        let size = major_first(simd.int(width as i32), simd.int(height as i32));
        let (run, rise, side) =
            (to[0] - from[0], SimdBase::abs(to[1] - from[1]), ((to[1] - from[1]) >> 31) | 1);

        let (mut step, last) = ((-from[0]).max(0), (size[0] - from[0] - 1).min(run));
        let (mut error, mut across) = (rise * step * 2 + run - 1, from[1]);
        let mut walking = simd.lane_numbers().simd_lt(count as i32) & step.simd_le(last);
        for lane in set_bits((walking & step.simd_gt(0)).lanes()) {
            across[lane] += side[lane] * (error[lane] / (2 * run[lane]));
            error[lane] %= 2 * run[lane];
        }

        let ([pixels, nearness], mut found, may_be_hidden) = (&mut self.walked, 0, !behind.wins().is_empty());
        while Mask::any(walking) {
            let ([x, y], inside) =
                (major_first(from[0] + step, across), walking & across.simd_ge(0) & across.simd_lt(size[1]));
            let inside = inside & lines.nearness_at(step).above(far);
            if may_be_hidden {
                append_where(inside, lines.nearness_at(step).bits(), &mut nearness[found..]);
            }
            found += append_where(inside, pixel_number::<Wide<S>>(x, y), &mut pixels[found..]);
            let carries = (error + rise * 2).simd_ge(run * 2);
            (error, across) = (
                error + (rise - carries.select(run, simd.int(0))) * 2,
                carries.select(across + side, across),
            );
            (step, walking) = (step + 1, walking & step.simd_lt(last));
        }
        let (coverage, depths) = (&mut self.coverage[..BLOCKS], &behind.nearness[..BLOCKS]);
        for (&pixel, &nearness) in pixels[..found].iter().zip(&*nearness) {
            let (block, lane) = (pixel as usize % PIXELS / LANES, pixel as usize % LANES);
            if !may_be_hidden || f32::from_bits(nearness as u32) > depths[block].0[lane] {
                coverage[block].0[lane] = 1.0;
            }
        }
    }

    /// Inks a line's part of one block.
    #[inline(always)]
    fn wide<S: Simd>(&mut self, simd: S, line: &Stroke, block: usize, behind: &Visibility) {
        let samples = behind.samples;
        let (distance_squared, nearness) = line.closest(behind.tile.block_centres(simd, block));
        let within = (-Real::sqrt(distance_squared) + line.radius) * (1.0 / SUBPIXELS);
        let covered = match samples {
            1 => simd.real(1.0).only(within.above(0.0)),
            _ => (within + 0.5).at_most((2.0 * line.radius / SUBPIXELS).min(1.0)),
        };
        let mut unhidden = simd.real(0.0);
        for Block(surface) in &behind.nearness[block * samples..][..samples] {
            unhidden += simd.real(1.0 / samples as f32).only(nearness.exceeds(simd.reals(surface)));
        }
        let Block(ink) = &mut self.coverage[block];
        *ink = *(covered * unhidden).greater(simd.reals(ink));
    }
}
