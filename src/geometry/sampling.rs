//! Quick tests of sixteen triangles at once for whether they can cover any sample.

use fearless_simd::prelude::*;

use super::ScreenTriangle;
use crate::simd::{Real, Wide, WideInt, WideMask, inlined, three};
use crate::view::SUBPIXELS;

impl<S: Simd> ScreenTriangle<Wide<S>> {
    /// The left, top, right and bottom pixel with a sample in each triangle's box, cut to the pixels of
    /// `window`; and where there is such a sample.
    #[inline(always)]
    pub fn sampled_pixels(&self, samples: usize, window: [i32; 4]) -> ([WideInt<S>; 4], WideMask<S>) {
        // The samples of a pixel lie in columns and rows of their own, evenly spaced.
        let [left, top, right, bottom] = self.bounds();
        let to_pixel = samples.trailing_zeros();
        let spacing = SUBPIXELS as i32 >> to_pixel;
        let (round_up, round_down, to_line) = (spacing / 2 - 1, spacing / 2, spacing.trailing_zeros());
        let left = ((left.truncate() + round_up) >> to_line).max(window[0] << to_pixel);
        let top = ((top.truncate() + round_up) >> to_line).max(window[1] << to_pixel);
        let right = ((right.truncate() - round_down) >> to_line).min(((window[2] + 1) << to_pixel) - 1);
        let bottom = ((bottom.truncate() - round_down) >> to_line).min(((window[3] + 1) << to_pixel) - 1);
        let any = left.simd_le(right) & top.simd_le(bottom);
        ([left >> to_pixel, top >> to_pixel, right >> to_pixel, bottom >> to_pixel], any)
    }

    /// Where a triangle may cover a sample in the pixels of `window`. Most triangles of a scan have no place for a
    /// sample in their box, or just one that they do not reach.
    #[inline(always)]
    pub fn may_cover(&self, samples: usize, window: [i32; 4]) -> WideMask<S> {
        let ([left, top, right, bottom], per_spacing) = (self.bounds(), samples as f32 / SUBPIXELS);
        let spacing = (SUBPIXELS as i32 >> samples.trailing_zeros()) as f32;
        let first_after = inlined(
            #[inline(always)]
            |low: Wide<S>| low.times_plus(per_spacing, -0.5).ceil().times_plus(spacing, spacing / 2.0),
        );
        let (x, y, edge) = (first_after(left), first_after(top), |pixel: i32| pixel as f32 * SUBPIXELS);
        let (spare_x, spare_y) = (right - x, bottom - y);
        let has_place = spare_x.lesser(spare_y).above(-1.0)
            & x.below(edge(window[2] + 1))
            & y.below(edge(window[3] + 1))
            & right.above(edge(window[0]))
            & bottom.above(edge(window[1]));
        // With one place in the box, these products are exact.
        let [a, b, c] = three(
            #[inline(always)]
            |k| {
                let (from, to) = (self.corners[k], self.corners[(k + 1) % 3]);
                (from.x - x).times_plus(to.y - y, -((from.y - y) * (to.x - x)))
            },
        );
        let is_outside = (a.lesser(b).lesser(c) * a.greater(b).greater(c)).below(0.0);
        has_place & !(spare_x.greater(spare_y).below(spacing) & is_outside)
    }
}
