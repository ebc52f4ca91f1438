//! There are few short lines, so their pixels are worked out once, as sixteen rows of bits each.

use std::sync::LazyLock;

use fearless_simd::prelude::*;

use crate::geometry::PixelLine;
use crate::raster::{Block, bresenham};
use crate::simd::{Int, LANES, Lanes, Mask, WideInt, WideMask, set_bits, vectorized};
use crate::view::{SUBPIXELS, ScreenPoint};

/// How far a short line may run down, or to the left. It may run one more to the right.
pub(super) const REACH: i32 = LANES as i32 - 1;
pub(super) const COUNT: usize = 2 * LANES * LANES;
/// Lines that keep to their row count as running to the right, so this stamp is free to be empty.
pub(super) const BLANK: i32 = 0;

/// By their [`number`]. Each starts in the first row and the lowest bit.
pub(super) static STAMPS: LazyLock<[Block<i32>; COUNT]> = LazyLock::new(|| {
    let mut stamps = [Block::default(); COUNT];
    for across in -REACH..=REACH + 1 {
        vectorized!(simd => fill(simd, across, &mut stamps));
    }
    stamps[BLANK as usize] = Block::default();
    stamps
});

/// The stamp of the line between two [ends](super::Ends), of which `upper` is the lower number; and where there is one.
#[inline(always)]
pub(super) fn number<S: Simd>(upper: WideInt<S>, lower: WideInt<S>) -> (WideInt<S>, WideMask<S>) {
    // The rows that it runs down are in the upper half, and the columns across, plus `REACH`, in the lower.
    let way = lower - upper + REACH;
    (way >> 11 | way & 31, (way & !0xf_001f | upper >> 31).simd_eq(0))
}

/// Makes those that run so far `across`.
#[inline(always)]
fn fill<S: Simd>(simd: S, across: i32, stamps: &mut [Block<i32>; COUNT]) {
    let (from, to) = (simd.int((-across).max(0)), simd.lane_numbers() << 16 | across.max(0));
    let [start, end] = [from, to].map(|pixel| ScreenPoint {
        x: (pixel & 0xffff).to_real() * SUBPIXELS,
        y: (pixel >> 16).to_real() * SUBPIXELS,
        nearness: simd.real(1.0),
    });
    let (lines, (numbers, _)) = (PixelLine::new([start, end]), number(from, to));
    bresenham::walk(
        &lines,
        LANES,
        [0, 0, REACH + 1, REACH],
        0.0,
        #[inline(always)]
        |step| {
            let [x, y] = step.pixel;
            for lane in set_bits(step.shown.lanes()) {
                stamps[numbers[lane] as usize].0[y[lane] as usize] |= 1 << x[lane];
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reference;

    #[test]
    fn each_line_within_reach_has_a_stamp_of_its_own_pixels_and_no_other_has_one() {
        for (down, across) in (0..40).flat_map(|down| (-40..40).map(move |across: i32| (down, across))) {
            let (from, to) = ([(-across).max(0), 0], [across.max(0), down]);
            let [a, b] = [from, to].map(|[x, y]| x | y << 16);
            let stamp = vectorized!(simd => {
                let (number, is_short) = number(simd.int(a.min(b)), simd.int(a.max(b)));
                is_short.all_true().then(|| STAMPS[number[0] as usize].0)
            });
            let is_short = down <= REACH && across.abs() <= REACH + i32::from(across > 0 || down == 0);
            let mut rows = [0; LANES];
            if is_short {
                reference::bresenham(from, to, |[x, y], _| rows[y as usize] |= 1 << x);
            }
            assert_eq!(stamp, is_short.then_some(rows), "{across} across and {down} down");
        }
    }
}
