//! A line or a point on the screen: all that lies within some distance of a segment.

use super::Placed;
use crate::math::{V3, v3};
use crate::prepare::Shape;
use crate::simd::{Int, Operand, Real, inlined};
use crate::view::{SUBPIXELS, ScreenPoint};

/// A segment with round ends, in each lane. A point's two ends are the same.
#[derive(Clone, Copy, Debug)]
pub struct Stroke<T = f32> {
    /// Its ends.
    pub ends: [ScreenPoint<T>; 2],
    /// Half its width, in sub-pixels.
    pub radius: f32,
    per_length_squared: T,
    is_point: bool,
}

impl<T: Real> Stroke<T> {
    /// The stroke between two ends.
    #[inline(always)]
    pub fn new(placed: &Placed, ends: [ScreenPoint<T>; 2]) -> Self {
        let length_squared = (ends[1].x - ends[0].x).squared() + (ends[1].y - ends[0].y).squared();
        Self {
            ends: [lifted(placed, ends[0]), lifted(placed, ends[1])],
            radius: placed.radius * SUBPIXELS,
            per_length_squared: length_squared.at_least(1.0).inverse(),
            is_point: placed.draw.shape == Shape::Points,
        }
    }

    /// The stroke in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Stroke {
        let Self { ends: [from, to], radius, per_length_squared, is_point } = self;
        Stroke {
            ends: [from.lane(lane), to.lane(lane)],
            radius: *radius,
            per_length_squared: per_length_squared.lane(lane),
            is_point: *is_point,
        }
    }

    /// The squared distance of a place from the segment, and the nearness of the closest point on it.
    #[inline(always)]
    pub fn closest<R: Real + Operand<T>>(&self, [x, y]: [R; 2]) -> (R, R) {
        let [from, to] = self.ends;
        let (x, y, nearness) = (x - x.operand(from.x), y - y.operand(from.y), x.operand(from.nearness));
        if self.is_point {
            return (x.squared() + y.squared(), nearness);
        }
        let (run, rise) = (x.operand(to.x - from.x), x.operand(to.y - from.y));
        let along = ((x * run + y * rise) * x.operand(self.per_length_squared)).saturate();
        (
            (x - along * run).squared() + (y - along * rise).squared(),
            along * x.operand(to.nearness - from.nearness) + nearness,
        )
    }

    /// Where a place lies inside.
    #[inline(always)]
    pub fn covers<R: Real + Operand<T>>(&self, place: [R; 2]) -> R::Mask {
        self.closest(place).0.below(self.radius * self.radius)
    }

    /// The line between the pixels that its ends lie in.
    #[inline(always)]
    pub fn pixel_line(&self) -> PixelLine<T> {
        PixelLine::new(self.ends)
    }

    /// The left, top, right and bottom pixel that it may touch, with a little room for rounding.
    #[inline(always)]
    pub fn pixel_bounds(&self) -> [T::Int; 4] {
        let ([from, to], reach) = (self.ends, self.radius + SUBPIXELS / 16.0);
        let [left, right] = [from.x.lesser(to.x) - reach, from.x.greater(to.x) + reach];
        let [top, bottom] = [from.y.lesser(to.y) - reach, from.y.greater(to.y) + reach];
        [left.truncate() >> 8, top.truncate() >> 8, right.truncate() >> 8, bottom.truncate() >> 8]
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
    farthest: R,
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
            farthest: a.z.lesser(b.z),
        }
    }

    /// Its nearness some pixels from its start. Rounding never takes that behind both ends.
    #[inline(always)]
    pub fn nearness_at(&self, step: R::Int) -> R {
        (self.nearness + self.climb * step.to_real()).greater(self.farthest)
    }
}
