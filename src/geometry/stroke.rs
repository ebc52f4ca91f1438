//! A line or a point on the screen: all that lies within some distance of a segment.

use super::Placed;
use crate::math::{V3, v3};
use crate::prepare::Shape;
use crate::simd::{Int, Real, inlined};
use crate::view::{SUBPIXELS, ScreenPoint};

/// A segment with round ends. A point's two ends are the same.
#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    /// Its ends.
    pub ends: [ScreenPoint<f32>; 2],
    /// Half its width, in sub-pixels.
    pub radius: f32,
    per_length_squared: f32,
}

impl Stroke {
    /// The stroke between two ends.
    #[inline(always)]
    pub fn new(placed: &Placed, ends: [ScreenPoint<f32>; 2]) -> Self {
        let length_squared = (ends[1].x - ends[0].x).squared() + (ends[1].y - ends[0].y).squared();
        let ends = [lifted(placed, ends[0]), lifted(placed, ends[1])];
        Self { ends, radius: placed.radius * SUBPIXELS, per_length_squared: 1.0 / length_squared.max(1.0) }
    }

    /// The squared distance of a place from the segment, and the nearness of the closest point on it.
    #[inline(always)]
    pub fn closest<R: Real>(&self, [x, y]: [R; 2]) -> (R, R) {
        let [from, to] = self.ends;
        let (x, y, run, rise) = (x - from.x, y - from.y, to.x - from.x, to.y - from.y);
        if run == 0.0 && rise == 0.0 {
            return (x.squared() + y.squared(), x.splat(from.nearness));
        }
        let along = ((x * run + y * rise) * self.per_length_squared).saturate();
        (
            (x - along * run).squared() + (y - along * rise).squared(),
            along * (to.nearness - from.nearness) + from.nearness,
        )
    }

    /// Where a place lies inside.
    #[inline(always)]
    pub fn covers<R: Real>(&self, place: [R; 2]) -> R::Mask {
        self.closest(place).0.below(self.radius * self.radius)
    }

    /// The line between the pixels that its ends lie in.
    pub fn pixel_line(&self) -> PixelLine<f32> {
        PixelLine::new(self.ends)
    }

    /// The left, top, right and bottom pixel that it may touch, with a little room for rounding.
    #[inline(always)]
    pub fn pixel_bounds(&self) -> [i32; 4] {
        let ([from, to], reach) = (self.ends, self.radius + SUBPIXELS / 16.0);
        let [left, right] = [from.x.lesser(to.x) - reach, from.x.greater(to.x) + reach];
        let [top, bottom] = [from.y.lesser(to.y) - reach, from.y.greater(to.y) + reach];
        [left as i32 >> 8, top as i32 >> 8, right as i32 >> 8, bottom as i32 >> 8]
    }
}

/// An end of a stroke comes a little nearer, so that the stroke shows on a surface that it lies in.
#[inline(always)]
pub fn lifted<R: Real>(placed: &Placed, end: ScreenPoint<R>) -> ScreenPoint<R> {
    // Surfaces step back from their edges already, and any more would let hidden ones through thin walls.
    let pixels = match placed.draw.shape {
        Shape::Edges => 0.02,
        Shape::Contours => placed.radius,
        _ => placed.radius + 0.5,
    };
    let (view, lift) = (placed.pass.view, pixels / placed.pass.view.focal[1]);
    let nearness = if view.perspective { end.nearness * (1.0 + lift) } else { end.nearness + lift };
    // Between two infinite ends there would be no number.
    ScreenPoint { nearness: nearness.at_most(1e38), ..end }
}

/// A line from pixel to pixel. It runs down if it is steep, and else to the right.
#[derive(Clone, Copy)]
pub struct PixelLine<R: Real> {
    /// Its first pixel.
    pub from: [R::Int; 2],
    /// Its last pixel.
    pub to: [R::Int; 2],
    /// Where it has one pixel in each row, not in each column.
    pub is_steep: R::Mask,
    nearness: R,
    climb: R,
}

impl<R: Real> PixelLine<R> {
    /// The line between the pixels that two ends lie in.
    #[inline(always)]
    pub fn new([a, b]: [ScreenPoint<R>; 2]) -> Self {
        let pixel = inlined(
            #[inline(always)]
            |end: ScreenPoint<R>| {
                v3((end.x * (1.0 / SUBPIXELS)).floor(), (end.y * (1.0 / SUBPIXELS)).floor(), end.nearness)
            },
        );
        let (a, b) = (pixel(a), pixel(b));
        let is_steep = (b.y - a.y).abs().exceeds((b.x - a.x).abs());
        let run = R::select(is_steep, b.y - a.y, b.x - a.x);
        let (from, to) = (V3::select(run.below(0.0), b, a), V3::select(run.below(0.0), a, b));
        Self {
            from: [from.x.truncate(), from.y.truncate()],
            to: [to.x.truncate(), to.y.truncate()],
            is_steep,
            nearness: from.z,
            climb: (to.z - from.z) / run.abs().at_least(1.0),
        }
    }

    /// Its nearness some pixels from its start.
    #[inline(always)]
    pub fn nearness_at(&self, step: R::Int) -> R {
        self.nearness + self.climb * step.to_real()
    }
}
