//! A triangle on the screen: its area, its edge functions and its depth.

use crate::simd::Real;
use crate::view::{SUBPIXELS, ScreenPoint};

/// Three snapped corners.
#[derive(Clone, Copy, Debug)]
pub struct ScreenTriangle<R> {
    /// The corners.
    pub corners: [ScreenPoint<R>; 3],
    /// Twice the area in square sub-pixels; positive when the corners run clockwise on the screen.
    pub area: R,
}

impl<R: Real> ScreenTriangle<R> {
    /// The triangle between three corners.
    #[inline(always)]
    pub fn new(corners: [ScreenPoint<R>; 3]) -> Self {
        let [a, b, c] = corners;
        Self { corners, area: cross([b.x - a.x, b.y - a.y], [c.x - a.x, c.y - a.y]) }
    }

    /// The nearness of its nearest corner.
    #[inline(always)]
    pub fn nearest(&self) -> R {
        let [a, b, c] = self.corners;
        a.nearness.greater(b.nearness).greater(c.nearness)
    }

    /// The left, top, right and bottom of the box around it, in sub-pixels.
    #[inline(always)]
    pub fn bounds(&self) -> [R; 4] {
        let [a, b, c] = self.corners;
        [
            a.x.lesser(b.x).lesser(c.x),
            a.y.lesser(b.y).lesser(c.y),
            a.x.greater(b.x).greater(c.x),
            a.y.greater(b.y).greater(c.y),
        ]
    }
}

/// `a x b`, with its sign always right, since what rounding takes from one product is given back (Kahan).
#[inline(always)]
fn cross<R: Real>(a: [R; 2], b: [R; 2]) -> R {
    let rounded = a[1] * b[0];
    a[0].times_plus(b[1], -rounded) - a[1].times_plus(b[0], -rounded)
}

/// Twice the area of the triangle `from`, `to`, `point`: zero on the edge, and positive on the side where a
/// clockwise triangle lies. Snapped corners make it exact, so two triangles agree about the edge they share.
pub fn edge_function(from: ScreenPoint<f32>, to: ScreenPoint<f32>, [x, y]: [i64; 2]) -> i64 {
    let [from_x, from_y, to_x, to_y] = [from.x, from.y, to.x, to.y].map(|subpixels| subpixels as i64);
    (to_x - from_x) * (y - from_y) - (to_y - from_y) * (x - from_x)
}

/// The nearness of a triangle at each place on the screen.
#[derive(Clone, Copy, Debug)]
pub struct DepthPlane<R> {
    /// At the picture's top left corner.
    pub at_origin: R,
    /// What one sub-pixel to the right, and one down, adds.
    pub slope: [R; 2],
    /// The most that any sample gets. Rounding could take a sliver past its corners, and culling relies on them.
    pub nearest: R,
}

/// Snapping moves a corner by up to half a sub-pixel, and with it the plane. A back face steps back by this many.
const BACK_FACE_SUBPIXELS: f32 = 4.0;
/// And by this share, for the rounding of a face that is seen head-on.
const BACK_FACE_SHARE: f32 = 2e-6;

impl<R: Real> DepthPlane<R> {
    /// The plane through a triangle, moved back by what its slope gives over `pixels_back` pixels.
    /// A back face moves a little further, so that a front face in the same place always wins.
    #[inline(always)]
    pub fn new(triangle: &ScreenTriangle<R>, front: R::Mask, pixels_back: f32) -> Self {
        let ([a, b, c], per_area) = (triangle.corners, triangle.area.inverse());
        let (to_b, to_c) = (b.nearness - a.nearness, c.nearness - a.nearness);
        let slope = [
            (to_b * (c.y - a.y) - to_c * (b.y - a.y)) * per_area,
            (to_c * (b.x - a.x) - to_b * (c.x - a.x)) * per_area,
        ];
        let steepness = slope[0].abs() + slope[1].abs();
        let behind_front = (steepness * BACK_FACE_SUBPIXELS + a.nearness * BACK_FACE_SHARE).only(!front);
        let nearness = a.nearness - (behind_front + steepness * (pixels_back * SUBPIXELS));
        let at_origin = slope[0].times_plus(-a.x, slope[1].times_plus(-a.y, nearness));
        Self { at_origin, slope, nearest: triangle.nearest() }
    }

    /// The nearness at a place, given in sub-pixels.
    #[inline(always)]
    pub fn at(&self, [x, y]: [R; 2]) -> R {
        self.slope[0].times_plus(x, self.slope[1].times_plus(y, self.at_origin))
    }
}
