//! Edges as ink over the picture: Bresenham's pixels with one sample, and a smooth line with more.

use super::strokes::{Walk, for_each_sixteen, lane_and_block};
use super::{BLOCKS, Block, PIXELS, Visibility, bresenham, pixel_number};
use crate::geometry::{PixelLine, Placed, Stroke, TILE};
use crate::simd::{LANES, Lanes, Real, Simd, Wide, append_where, vectorized};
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
        if placed.is_thin() {
            self.walked.iter_mut().for_each(|list| list.resize((TILE as usize + 1) * LANES, 0));
            vectorized!(simd => for_each_sixteen(simd, placed, ids, #[inline(always)] |ids, lines| {
                self.thin(&lines.pixel_line(), ids.len(), behind, placed.pass.view.far_nearness);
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

    /// Inks the first `count` of sixteen thin lines.
    #[inline(always)]
    fn thin<S: Simd>(&mut self, lines: &PixelLine<Wide<S>>, count: usize, behind: &Visibility, far: f32) {
        let ([pixels, nearness], mut found, may_be_hidden) = (&mut self.walked, 0, !behind.wins().is_empty());
        bresenham::walk(
            lines,
            count,
            behind.tile.window(),
            far,
            #[inline(always)]
            |step| {
                if may_be_hidden {
                    append_where(step.shown, step.nearness.bits(), &mut nearness[found..]);
                }
                let [x, y] = step.pixel;
                found += append_where(step.shown, pixel_number::<Wide<S>>(x, y), &mut pixels[found..]);
            },
        );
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
