//! Bresenham's line, sixteen at a time. It has a closed form, so a walk can start in the middle of it.

use fearless_simd::prelude::*;

use crate::geometry::PixelLine;
use crate::simd::{Lanes, Mask, Real, Wide, WideInt, WideMask, inlined, set_bits};

/// One step of each of sixteen lines.
pub(super) struct Step<S: Simd> {
    /// The lines whose pixel lies in the window, and before the far plane.
    pub shown: WideMask<S>,
    /// Counted from the window's top left pixel.
    pub pixel: [WideInt<S>; 2],
    pub nearness: Wide<S>,
}

/// Walks the first `count` of some lines through the pixels from a left and top to a right and bottom one.
#[inline(always)]
pub(super) fn walk<S: Simd>(
    lines: &PixelLine<Wide<S>>,
    count: usize,
    [left, top, right, bottom]: [i32; 4],
    far: f32,
    mut visit: impl FnMut(Step<S>),
) {
    let simd = lines.from[0].simd;
    let major_first = inlined(
        #[inline(always)]
        |x: WideInt<S>, y: WideInt<S>| [lines.is_steep.select(y, x), lines.is_steep.select(x, y)],
    );
    let from = major_first(lines.from[0] - left, lines.from[1] - top);
    let to = major_first(lines.to[0] - left, lines.to[1] - top);
    let size = major_first(simd.int(right - left + 1), simd.int(bottom - top + 1));
    let (run, rise, side) = (to[0] - from[0], SimdBase::abs(to[1] - from[1]), ((to[1] - from[1]) >> 31) | 1);

    let (mut step, last) = ((-from[0]).max(0), (size[0] - from[0] - 1).min(run));
    let (mut error, mut across) = (rise * step * 2 + run - 1, from[1]);
    let mut walking = simd.lane_numbers().simd_lt(count as i32) & step.simd_le(last);
    for lane in set_bits((walking & step.simd_gt(0)).lanes()) {
        across[lane] += side[lane] * (error[lane] / (2 * run[lane]));
        error[lane] %= 2 * run[lane];
    }

    while Mask::any(walking) {
        let nearness = lines.nearness_at(step);
        let shown = walking & across.simd_ge(0) & across.simd_lt(size[1]) & nearness.above(far);
        visit(Step { shown, pixel: major_first(from[0] + step, across), nearness });
        let carries = (error + rise * 2).simd_ge(run * 2);
        (error, across) =
            (error + (rise - carries.select(run, simd.int(0))) * 2, carries.select(across + side, across));
        (step, walking) = (step + 1, walking & step.simd_lt(last));
    }
}
