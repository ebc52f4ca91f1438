//! Thin lines that nothing can hide need only a bit for each pixel. Most lines of a fine mesh are short, and are
//! stamped whole from a table.

mod ends;
mod stamps;

use std::ops::Range;

use fearless_simd::prelude::*;

pub use ends::Ends;
use stamps::{BLANK, REACH, STAMPS};

use super::strokes::for_each_sixteen;
use super::{Block, bresenham};
use crate::geometry::Placed;
use crate::math::hull;
use crate::simd::{LANES, Lanes, Mask, WideInt, append_where, set_bits, vectorized};

/// How many lines are listed before they are stamped.
const BATCH: usize = LANES * LANES;

/// A bit for each pixel of a picture, in upright strips of sixteen. Each row of a strip is a word, whose upper half
/// hangs over the next strip. So a stamp goes to sixteen words that follow one another.
#[derive(Default)]
pub struct Bitmap {
    words: Vec<i32>,
    /// How many of them a strip has.
    stride: usize,
    /// The strips and the rows that lines may have been drawn in.
    drawn: [Range<usize>; 2],
    /// Those that hold forgotten lines. The thread that draws next wipes them, and so has them in its cache.
    stale: [Range<usize>; 2],
}

impl Bitmap {
    /// Forgets all lines.
    pub fn clear(&mut self) {
        if !self.drawn[0].is_empty() {
            self.stale = std::mem::take(&mut self.drawn);
        }
    }

    /// Notes that lines may be drawn between the least left and top and the greatest right and bottom pixel of some boxes.
    #[inline(always)]
    fn reach<S: Simd>(&mut self, [left, top, right, bottom]: [WideInt<S>; 4]) {
        let within = |low: i32, high: i32, count: usize| {
            low.max(0) as usize..count.min(high.saturating_add(1).max(0) as usize)
        };
        let strips = within(left.reduce_min() >> 4, right.reduce_max() >> 4, self.words.len() / self.stride);
        let rows = within(top.reduce_min(), bottom.reduce_max(), self.stride);
        if !strips.is_empty() && !rows.is_empty() {
            self.drawn = [hull(self.drawn[0].clone(), strips), hull(self.drawn[1].clone(), rows)];
        }
    }

    /// Draws some lines of a draw, whose ids start at `first`.
    pub fn draw(&mut self, placed: &Placed, ends: &Ends, first: u32, count: usize) {
        let [strips, rows] = std::mem::take(&mut self.stale);
        strips.for_each(|strip| self.words[strip * self.stride..][rows.clone()].fill(0));
        let [width, height] = placed.pass.view.size.map(|side| side as usize);
        // The spare rows take what is stamped below the picture, and the odd count spreads strips over the cache.
        self.stride = ((height.div_ceil(LANES) + 1) | 1) * LANES;
        self.words.resize(width.div_ceil(LANES) * self.stride, 0);
        vectorized!(simd => {
            let (mut others, mut left) = ([0; BATCH + 2 * LANES], 0);
            for start in (0..count).step_by(BATCH) {
                let ids = first + start as u32..first + count.min(start + BATCH) as u32;
                left += self.stamp(simd, placed, ends, ids, &mut others[left..]);
                let walked = if start + BATCH < count { left - left % LANES } else { left };
                if walked > 0 {
                    self.walk(simd, placed, bytemuck::cast_slice(&others[..walked]));
                    others.copy_within(walked..left, 0);
                    left -= walked;
                }
            }
        });
    }

    /// Stamps those of up to [`BATCH`] lines that are short and in view. Lists the others, and returns how many they are.
    #[inline(always)]
    fn stamp<S: Simd>(
        &mut self,
        simd: S,
        placed: &Placed,
        ends: &Ends,
        ids: Range<u32>,
        others: &mut [i32],
    ) -> usize {
        let lines = &placed.corners[(ids.start - placed.draw.ids.start) as usize..][..ids.len().min(BATCH)];
        let ([mut starts, mut stops], pixels) = ([[0; BATCH]; 2], ends.pixels());
        for (k, &[from, to, _]) in lines.iter().enumerate() {
            (starts[k], stops[k]) = (pixels[from as usize], pixels[to as usize]);
        }

        // For each line: its first word, and its stamp above a byte that says how far that is shifted.
        let mut list = [[Block([0; LANES]); 2]; LANES];
        let list = &mut list[..lines.len().div_ceil(LANES)];
        let (mut least, mut most, mut count) = ([simd.int(i32::MAX); 2], [simd.int(0); 2], 0);
        for (k, [word, stamp]) in list.iter_mut().enumerate() {
            let (from, to) = (simd.ints(&starts[k * LANES..]), simd.ints(&stops[k * LANES..]));
            let (upper, left) = (from.min(to), (from & 0xffff).min(to & 0xffff));
            let own = simd.lane_numbers() + (ids.start as usize + k * LANES) as i32;
            let ((number, is_short), in_use) =
                (stamps::number(upper, from.max(to)), own.simd_lt(ids.end as i32));
            if Mask::any(in_use & !is_short) {
                count += append_where(in_use & !is_short, own, &mut others[count..]);
            }
            let is_stamped = in_use & is_short;
            for (axis, place) in [left, upper >> 16].into_iter().enumerate() {
                least[axis] = is_stamped.select(least[axis].min(place), least[axis]);
                most[axis] = is_stamped.select(most[axis].max(place), most[axis]);
            }
            word.0 = *is_stamped.select((left >> 4) * self.stride as i32 + (upper >> 16), simd.int(0));
            stamp.0 = *is_stamped.select(number << 8 | left & 15, simd.int(BLANK << 8));
        }
        self.reach([least[0], least[1], most[0] + REACH + 1, most[1] + REACH]);

        // Neighbours in the list overlap, and would wait for each other.
        let (table, words) = (&*STAMPS, &mut self.words[..]);
        for lane in 0..LANES {
            for [word, stamp] in &*list {
                let (rows, stamp) =
                    (&mut words[word.0[lane] as u32 as usize..][..LANES], stamp.0[lane] as usize);
                let bits = simd.ints(&table[(stamp >> 8) % stamps::COUNT].0) << (stamp as u32 & 15);
                (simd.ints(rows) | bits).store_slice(rows);
            }
        }
        count
    }

    /// Draws any lines, pixel by pixel.
    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, placed: &Placed, ids: &[u32]) {
        let view = placed.pass.view;
        let picture = [0, 0, view.size[0] as i32 - 1, view.size[1] as i32 - 1];
        for_each_sixteen(
            simd,
            placed,
            ids,
            #[inline(always)]
            |ids, lines| {
                self.reach(lines.pixel_bounds());
                bresenham::walk(
                    &lines.pixel_line(),
                    ids.len(),
                    picture,
                    view.far_nearness,
                    #[inline(always)]
                    |step| {
                        let [x, y] = step.pixel;
                        let (words, bits) = ((x >> 4) * self.stride as i32 + y, simd.int(1) << (x & 15));
                        for lane in set_bits(step.shown.lanes()) {
                            self.words[words[lane] as usize] |= bits[lane];
                        }
                    },
                );
            },
        );
    }

    /// Adds its bits, for the sixteen rows from `top` on, to the lower halves of each strip's words.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, top: usize, strips: &mut [Block<i32>]) {
        let ([drawn, rows], mut overhang) = (self.drawn.clone(), simd.int(0));
        if top >= rows.end || top + LANES <= rows.start {
            return;
        }
        for strip in drawn {
            let (Block(sum), own) = (&mut strips[strip], simd.ints(&self.words[strip * self.stride + top..]));
            *sum = *((simd.ints(sum) | own | overhang) & 0xffff);
            overhang = own >> 16;
        }
    }
}
