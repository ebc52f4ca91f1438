//! Which samples a line or a point covers.

use super::{BLOCKS, Coverage, Sink, Tile, Tilt, lane_grid, sample_offset, sample_positions};
use crate::geometry::{Placed, Stroke, clip_line};
use crate::simd::{Int, Mask, Real, Simd, Wide, set_bits};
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
    for_each_stroke(
        simd,
        placed,
        ids,
        #[inline(always)]
        |id, stroke| {
            for_each_block(
                simd,
                stroke,
                tile,
                #[inline(always)]
                |block| {
                    let [x, y] = tile.block_centres(simd, block);
                    let mut inside = [x.above(0.0); SAMPLES];
                    for (inside, &position) in inside.iter_mut().zip(sample_positions(SAMPLES)) {
                        let [right, down] = sample_offset(position);
                        *inside = stroke.covers([x + right, y + down]);
                    }
                    sink.cover_all(
                        simd,
                        1,
                        #[inline(always)]
                        |_| Coverage {
                            id,
                            block,
                            inside,
                            nearness: stroke.closest([x, y]).1,
                            tilt: Tilt { slope: [0.0; 2], nearest: f32::INFINITY },
                        },
                    );
                },
            );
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
    mut visit: impl FnMut(&[u32], [ScreenPoint<Wide<S>>; 2]),
) {
    placed.for_each_sixteen(
        simd,
        ids,
        #[inline(always)]
        |ids, screen, whole| {
            let mut ends = [screen.corners[0], screen.corners[1]];
            for lane in set_bits(!whole.lanes() & ((1 << ids.len()) - 1)) {
                let ([from, to, _], nowhere) =
                    (placed.primitive(ids[lane]), ScreenPoint { x: -1e6, y: -1e6, nearness: 0.0 });
                for (lanes, end) in
                    ends.iter_mut().zip(clip_line(placed.pass.view, [from, to]).unwrap_or([nowhere; 2]))
                {
                    (lanes.x[lane], lanes.y[lane], lanes.nearness[lane]) = (end.x, end.y, end.nearness);
                }
            }
            visit(ids, ends);
        },
    );
}

/// Visits lines or points one by one.
#[inline(always)]
pub(super) fn for_each_stroke<S: Simd>(
    simd: S,
    placed: &Placed,
    ids: &[u32],
    mut visit: impl FnMut(u32, &Stroke),
) {
    for_each_sixteen(
        simd,
        placed,
        ids,
        #[inline(always)]
        |ids, [from, to]| {
            for (lane, &id) in ids.iter().enumerate() {
                visit(id, &Stroke::new(placed, [from.lane(lane), to.lane(lane)]));
            }
        },
    );
}

/// Visits the blocks of a tile that a stroke may touch.
#[inline(always)]
pub(super) fn for_each_block<S: Simd>(simd: S, stroke: &Stroke, tile: Tile, mut visit: impl FnMut(usize)) {
    let ([left, top, right, bottom], window) = (stroke.pixel_bounds(), tile.window());
    let pixels = [left.max(window[0]), top.max(window[1]), right.min(window[2]), bottom.min(window[3])];
    if pixels[0] > pixels[2] || pixels[1] > pixels[3] {
        return;
    }
    let [columns, rows] = lane_grid(simd);
    for (square, in_box) in
        squares([pixels[0] >> 2 & 15, pixels[1] >> 2 & 15, pixels[2] >> 2 & 15, pixels[3] >> 2 & 15])
    {
        let mut near = in_box;
        // A box of up to 2x2 blocks is not worth the test.
        if in_box & !0x33 != 0 {
            let x = ((columns << 2) + (4 * square[0] + window[0] + 2)).to_real() * SUBPIXELS;
            let y = ((rows << 2) + (4 * square[1] + window[1] + 2)).to_real() * SUBPIXELS;
            near &= stroke.closest([x, y]).0.below((stroke.radius + BLOCK_REACH).squared()).lanes();
        }
        for place in set_bits(near) {
            visit(block_in(square, place));
        }
    }
}

/// The blocks of a box, given as its left, top, right and bottom block, in squares of 4x4 blocks so that one
/// vector can test a square. Gives each square's top left block, and the lanes that lie in the box.
#[inline(always)]
fn squares([left, top, right, bottom]: [i32; 4]) -> impl Iterator<Item = ([i32; 2], u32)> {
    let (mut x, mut y) = (left, top);
    std::iter::from_fn(move || {
        if y > bottom {
            return None;
        }
        let (columns, rows) = ((right - x).min(3) + 1, (bottom - y).min(3) + 1);
        let square = ([x, y], (((1 << columns) - 1) * 0x1111) & ((1 << (4 * rows)) - 1));
        (x, y) = if x + 4 > right { (left, y + 4) } else { (x + 4, y) };
        Some(square)
    })
}

/// The block in one lane of a square.
#[inline(always)]
fn block_in([x, y]: [i32; 2], lane: usize) -> usize {
    ((y as usize + lane / 4) * 16 + x as usize + lane % 4) % BLOCKS
}
