//! Which samples a line or a point covers.

use fearless_simd::prelude::*;

use super::{BLOCKS, Coverage, Sink, Tile, Tilt, sample_offset, sample_positions};
use crate::geometry::{Placed, Projected, Stroke, clip_line};
use crate::prepare::Shape;
use crate::simd::{Int, LANES, Lanes, Mask, Real, Wide, WideInt, list_by_lane, set_bits};
use crate::view::{SUBPIXELS, ScreenPoint};

/// From a block's centre to its corner, and half a pixel for a soft edge.
const BLOCK_REACH: f32 = 3.4 * SUBPIXELS;

#[inline(always)]
pub(super) fn scan<S: Simd, const SAMPLES: usize>(
    simd: S,
    placed: &Placed,
    ids: &[u32],
    tile: Tile,
    sink: &mut impl Sink,
) {
    for_each_sixteen(
        simd,
        placed,
        ids,
        #[inline(always)]
        |ids, strokes| {
            sink.admit(bytemuck::cast(*simd.real(0.0).load_ints(ids)));
            let mut walk = Walk::new(strokes, ids.len(), tile);
            while let Some(visits) = walk.next_visits() {
                sink.cover_all(
                    simd,
                    visits.len(),
                    #[inline(always)]
                    |index| {
                        let (lane, block) = lane_and_block(visits[index]);
                        let (stroke, [x, y]) = (strokes.lane(lane), tile.block_centres(simd, block));
                        let mut inside = [x.above(0.0); SAMPLES];
                        for (inside, &position) in inside.iter_mut().zip(sample_positions(SAMPLES)) {
                            let [right, down] = sample_offset(position);
                            *inside = stroke.covers([x + right, y + down]);
                        }
                        let tilt = Tilt { slope: [0.0; 2], nearest: f32::INFINITY };
                        Coverage { lane, block, inside, nearness: stroke.closest([x, y]).1, tilt }
                    },
                );
            }
        },
    );
}

/// Transforms, clips and projects lines or points, and visits each sixteen with their ids. One that is clipped away
/// ends up off the screen.
#[inline(always)]
pub(super) fn for_each_sixteen<S: Simd>(
    simd: S,
    placed: &Placed,
    ids: &[u32],
    mut visit: impl FnMut(&[u32], &Stroke<Wide<S>>),
) {
    placed.for_each_stretch(
        simd,
        ids,
        #[inline(always)]
        |ids, stretch| {
            for (ids, &Projected { corners: [from, to, _], whole }) in ids.chunks(LANES).zip(stretch) {
                let mut ends = [from, if placed.draw.shape == Shape::Points { from } else { to }];
                for lane in set_bits(!whole.lanes() & ((1 << ids.len()) - 1)) {
                    let ([from, to, _], nowhere) =
                        (placed.primitive(ids[lane]), ScreenPoint { x: -1e6, y: -1e6, nearness: 0.0 });
                    for (lanes, end) in
                        ends.iter_mut().zip(clip_line(placed.pass.view, [from, to]).unwrap_or([nowhere; 2]))
                    {
                        (lanes.x[lane], lanes.y[lane], lanes.nearness[lane]) = (end.x, end.y, end.nearness);
                    }
                }
                visit(ids, &Stroke::new(placed, ends));
            }
        },
    );
}

/// Goes through the boxes of sixteen strokes at once, and lists the blocks of a tile that each may touch.
pub(super) struct Walk<'a, S: Simd> {
    strokes: &'a Stroke<Wide<S>>,
    /// The centre of the tile's first block, in sub-pixels.
    origin: [f32; 2],
    /// The left, right and bottom block of each box.
    ends: [WideInt<S>; 3],
    /// The column and row of the block that is next in each; past the bottom once there is none.
    next: [WideInt<S>; 2],
    visits: [i32; 5 * LANES],
}

impl<'a, S: Simd> Walk<'a, S> {
    /// Starts with the first `count` of the strokes.
    #[inline(always)]
    pub fn new(strokes: &'a Stroke<Wide<S>>, count: usize, tile: Tile) -> Self {
        let ([left, top, right, bottom], [x, y, last_x, last_y]) = (strokes.pixel_bounds(), tile.window());
        let [left, top, right, bottom] =
            [left.max(x) - x, top.max(y) - y, right.min(last_x) - x, bottom.min(last_y) - y];
        let in_use =
            left.simd.lane_numbers().simd_lt(count as i32) & left.simd_le(right) & top.simd_le(bottom);
        Self {
            strokes,
            origin: [(x + 2) as f32 * SUBPIXELS, (y + 2) as f32 * SUBPIXELS],
            ends: [left >> 2, right >> 2, in_use.select(bottom >> 2, left.simd.int(-1))],
            next: [left >> 2, top >> 2],
            visits: [0; _],
        }
    }

    /// Takes four steps in each box. See [`lane_and_block`].
    #[inline(always)]
    pub fn next_visits(&mut self) -> Option<&[i32]> {
        let ([left, right, bottom], simd) = (self.ends, self.ends[0].simd);
        if !Mask::any(self.next[1].simd_le(bottom)) {
            return None;
        }
        let mut visits = [left; 4];
        for visit in &mut visits {
            let [x, y] = self.next;
            let centre = [
                x.to_real().times_plus(4.0 * SUBPIXELS, self.origin[0]),
                y.to_real().times_plus(4.0 * SUBPIXELS, self.origin[1]),
            ];
            let is_near = self.strokes.closest(centre).0.below((self.strokes.radius + BLOCK_REACH).squared());
            *visit =
                (is_near & y.simd_le(bottom)).select(x | y << 4 | simd.lane_numbers() << 8, simd.int(-1));
            self.next = [x.simd_lt(right).select(x + 1, left), x.simd_lt(right).select(y, y + 1)];
        }
        let count = list_by_lane(visits, &mut self.visits);
        Some(&self.visits[..count])
    }
}

/// The stroke and the block of a visit.
#[inline(always)]
pub(super) fn lane_and_block(visit: i32) -> (usize, usize) {
    (visit as usize / BLOCKS % LANES, visit as usize % BLOCKS)
}
