//! Where a pixel's samples lie, and how near a primitive is at each.

use crate::simd::{Operand, Real};
use crate::view::SUBPIXELS;

/// Where a pixel's samples lie, in sixteenths from its top left corner: the positions of Vulkan and Direct3D.
pub const fn sample_positions(samples: usize) -> &'static [[i32; 2]] {
    match samples {
        1 => &[[8, 8]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        _ => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
    }
}

/// How far a sample lies from its pixel's centre, in sub-pixels.
#[inline(always)]
pub fn sample_offset([x, y]: [i32; 2]) -> [f32; 2] {
    [(x - 8) as f32 * (SUBPIXELS / 16.0), (y - 8) as f32 * (SUBPIXELS / 16.0)]
}

/// How a primitive's nearness changes within a pixel: see [`DepthPlane`](crate::geometry::DepthPlane).
#[derive(Clone, Copy, Debug, Default)]
pub struct Tilt<T = f32> {
    /// What one sub-pixel to the right, and one down, adds.
    pub slope: [T; 2],
    /// The most that any sample gets.
    pub nearest: T,
}

impl<T: Real> Tilt<T> {
    /// The nearness at a sample, from that at its pixel's centre.
    #[inline(always)]
    pub fn at<R: Real + Operand<T>>(&self, centre: R, position: [i32; 2]) -> R {
        let [x, y] = sample_offset(position);
        let nearness = if position == [8, 8] {
            centre
        } else {
            centre + centre.operand(self.slope[0] * x + self.slope[1] * y)
        };
        nearness.lesser(centre.operand(self.nearest))
    }
}
