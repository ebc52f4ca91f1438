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
use crate::simd::{LANES, Lanes, Mask, append_where, set_bits, vectorized};

/// How many lines are listed before they are stamped.
const BATCH: usize = LANES * LANES;

/// A bit for each pixel of a picture, in upright strips of sixteen. Each row of a strip is a word, whose upper half
/// hangs over the next strip. So a stamp goes to sixteen words that follow one another.
#[derive(Default)]
pub struct Bitmap {
    words: Vec<i32>,
    /// How many of them a strip has.
    stride: usize,
    /// The strips outside which all are zero.
    strips: Range<usize>,
}

impl Bitmap {
    /// Forgets all lines.
    pub fn clear(&mut self) {
        let Range { start, end } = std::mem::take(&mut self.strips);
        self.words[start * self.stride..end * self.stride].fill(0);
    }

    /// The strips that may have a bit set.
    pub fn strips(&self) -> Range<usize> {
        self.strips.clone()
    }

    /// Notes that the columns from `left` to `right` may be drawn in, if there are any.
    fn reach(&mut self, left: i32, right: i32) {
        if left <= right {
            let strips =
                left as usize / LANES..(right as usize / LANES + 1).min(self.words.len() / self.stride);
            self.strips = hull(self.strips(), strips);
        }
    }

    /// Draws some lines of a draw, whose ids start at `first`.
    pub fn draw(&mut self, placed: &Placed, ends: &Ends, first: u32, count: usize) {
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
        let (mut leftmost, mut rightmost, mut count) = (simd.int(i32::MAX), simd.int(0), 0);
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
            leftmost = is_stamped.select(leftmost.min(left), leftmost);
            rightmost = is_stamped.select(rightmost.max(left), rightmost);
            word.0 = *is_stamped.select((left >> 4) * self.stride as i32 + (upper >> 16), simd.int(0));
            stamp.0 = *is_stamped.select(number << 8 | left & 15, simd.int(BLANK << 8));
        }
        self.reach(leftmost.reduce_min(), rightmost.reduce_max() + REACH + 1);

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
                let [left, _, right, _] = lines.pixel_bounds();
                self.reach(left.reduce_min().clamp(0, picture[2]), right.reduce_max());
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
        let mut overhang = simd.int(0);
        for strip in self.strips() {
            let (Block(sum), own) = (&mut strips[strip], simd.ints(&self.words[strip * self.stride + top..]));
            *sum = *((simd.ints(sum) | own | overhang) & 0xffff);
            overhang = own >> 16;
        }
    }
}
