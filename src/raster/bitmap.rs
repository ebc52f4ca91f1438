//! Thin lines that nothing can hide need only a bit for each pixel. Most lines of a mesh are short, and there are few
//! short lines, so each is stamped whole from a table.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::strokes::for_each_sixteen;
use super::{Block, bresenham};
use crate::geometry::{PixelLine, Placed};
use crate::math::hull;
use crate::simd::{Int, LANES, Lanes, Mask, Real, Wide, WideInt, append_where, set_bits, vectorized};
use crate::view::{SUBPIXELS, ScreenPoint};

/// How far a stamped line may run to the left. It may run one more to the right, and as far down.
const REACH: i32 = LANES as i32 - 1;
/// Lines that keep to their row run to the right, so the first stamp is free to be empty.
const BLANK: i32 = 0;
const STAMP_COUNT: usize = 2 * LANES * LANES;
/// How many lines are listed before they are stamped.
const BATCH: usize = LANES * LANES;

/// The bits of the rows of each short line, by how far it runs down, and how far it runs across plus [`REACH`].
static STAMPS: LazyLock<[Block<i32>; STAMP_COUNT]> = LazyLock::new(|| {
    let mut stamps = [Block::default(); STAMP_COUNT];
    vectorized!(simd => for across in -REACH..=REACH + 1 {
        let end = |x: i32, y: WideInt<_>| {
            ScreenPoint { x: simd.real(x as f32 * SUBPIXELS), y: y.to_real() * SUBPIXELS, nearness: simd.real(1.0) }
        };
        let lines = PixelLine::new([end((-across).max(0), simd.int(0)), end(across.max(0), simd.lane_numbers())]);
        bresenham::walk(&lines, LANES, [0, 0, REACH + 1, REACH], 0.0, #[inline(always)] |step| {
            for down in set_bits(step.shown.lanes()).filter(|&down| down > 0 || across >= 0) {
                stamps[down * 2 * LANES + (across + REACH) as usize].0[step.pixel[1][down] as usize] |= 1 << step.pixel[0][down];
            }
        });
    });
    stamps
});

/// The pixel of each vertex of a mesh, with its row in the upper half; negative where the vertex is out of view.
pub struct Ends(Vec<[i32; LANES]>);

impl Ends {
    /// Projects each vertex once, though about six lines meet there.
    pub fn new(placed: &Placed) -> Self {
        const A_TASK: usize = 256;
        let mut pixels = vec![[0; LANES]; placed.vertex_count().div_ceil(LANES)];
        pixels.par_chunks_mut(A_TASK).enumerate().for_each(|(task, pixels)| {
            vectorized!(simd => for (sixteen, pixels) in (task * A_TASK..).zip(pixels) {
                *pixels = *Self::of(placed, simd.lane_numbers() + (sixteen * LANES) as i32);
            })
        });
        Self(pixels)
    }

    #[inline(always)]
    fn of<S: Simd>(placed: &Placed, vertices: WideInt<S>) -> WideInt<S> {
        let (view, point) = (placed.pass.view, placed.view_point::<Wide<S>>(&vertices));
        let screen = view.project(point);
        let [x, y] = [screen.x.truncate() >> 8, screen.y.truncate() >> 8];
        let is_inside = (x | y).simd_ge(0) & x.simd_lt(view.size[0] as i32) & y.simd_lt(view.size[1] as i32);
        let is_seen = view.holds(point, screen) & is_inside & screen.nearness.above(view.far_nearness);
        is_seen.select(x | y << 16, x.simd.int(-1))
    }
}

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
        let (mut words, mut stamps, mut count) =
            ([Block([0; LANES]); LANES], [Block([BLANK; LANES]); LANES], 0);
        let (mut pixels, all_ends) = ([[0; BATCH]; 2], ends.0.as_flattened());
        let lines = &placed.corners[(ids.start - placed.draw.ids.start) as usize..][..ids.len().min(BATCH)];
        for (k, &[from, to, _]) in lines.iter().enumerate() {
            (pixels[0][k], pixels[1][k]) = (all_ends[from as usize], all_ends[to as usize]);
        }
        let mut reach = [simd.int(i32::MAX), simd.int(0)];
        for k in 0..lines.len().div_ceil(LANES) {
            let (first, word, stamp) = (ids.start + (k * LANES) as u32, &mut words[k], &mut stamps[k]);
            let (from, to) = (simd.ints(&pixels[0][k * LANES..]), simd.ints(&pixels[1][k * LANES..]));
            let (upper, lower) = (from.min(to), from.max(to));
            let way = lower - upper + REACH;
            let (own, is_short) =
                (simd.lane_numbers() + first as i32, (way & !0xf_001f | upper >> 31).simd_eq(0));
            let in_use = own.simd_lt(ids.end as i32);
            if Mask::any(in_use & !is_short) {
                count += append_where(in_use & !is_short, own, &mut others[count..]);
            }
            let left = (upper & 0xffff).min(lower & 0xffff);
            reach = [
                (in_use & is_short).select(reach[0].min(left), reach[0]),
                is_short.select(reach[1].max(left), reach[1]),
            ];
            word.0 = *is_short.select((left >> 4) * self.stride as i32 + (upper >> 16), simd.int(0));
            stamp.0 = *(in_use & is_short).select((way >> 11 | way & 31) << 8 | left & 15, simd.int(BLANK));
        }
        self.reach(reach[0].reduce_min(), reach[1].reduce_max() + REACH + 1);
        let (table, all) = (&*STAMPS, &mut self.words[..]);
        // Neighbours in the list overlap, and would wait for each other.
        for lane in 0..LANES {
            for (word, stamp) in words.iter().zip(&stamps) {
                let (rows, stamp) =
                    (&mut all[word.0[lane] as u32 as usize..][..LANES], stamp.0[lane] as usize);
                let bits = simd.ints(&table[(stamp >> 8) % STAMP_COUNT].0) << (stamp as u32 & 31);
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
