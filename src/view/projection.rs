//! From view space to the screen and back, for one camera and one picture size.

use glam::{DAffine3, DVec3};

use super::{Bounds, Camera};
use crate::math::{V3, v3};
use crate::scene::Lens;
use crate::simd::Real;

/// Vertices snap to this many steps a pixel, so that edge functions are exact integers.
pub const SUBPIXELS: f32 = 256.0;

/// How far from the picture's centre, in pixels, a vertex may lie before its triangle is clipped.
/// Within it, edge functions fit 32 bits across a tile.
pub const GUARD_BAND: f32 = 12_000.0;

/// A position in view space: x right, y up, and the camera looking along -z.
#[derive(Clone, Copy, Debug)]
pub struct ViewPoint<R>(pub V3<R>);

/// A position on the screen, in whole 256ths of a pixel from its top left corner.
#[derive(Clone, Copy, Debug)]
pub struct ScreenPoint<R> {
    /// Rightwards.
    pub x: R,
    /// Downwards.
    pub y: R,
    /// What the z-buffer holds: larger is nearer, and it changes linearly across the screen. In perspective
    /// it is 1 / depth ("reversed Z"), which gives a float's precision to every distance alike.
    pub nearness: R,
}

impl<R: Real> ScreenPoint<R> {
    /// The point in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> ScreenPoint<f32> {
        ScreenPoint { x: self.x.lane(lane), y: self.y.lane(lane), nearness: self.nearness.lane(lane) }
    }
}

/// A camera's projection onto one picture.
#[derive(Clone, Debug)]
pub struct View {
    /// From world space to view space.
    pub from_world: DAffine3,
    /// The length in view space of one world unit. It is 1 unless the scene is so large or small that
    /// products of its lengths would leave the range of `f32`.
    pub unit: f64,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Whether far things look smaller.
    pub perspective: bool,
    /// Pixels for each unit of x and y, at depth 1.
    pub focal: [f32; 2],
    /// One over each of those.
    pub per_focal: [f32; 2],
    /// The pixel that the camera looks straight at.
    pub centre: [f32; 2],
    /// The depth of the near clip plane.
    pub near: f32,
    /// The nearness of the far clip plane, and so of an empty z-buffer.
    pub far_nearness: f32,
    /// The depths between which the scene lies.
    pub depths: [f32; 2],
}

impl View {
    /// The view that a valid `camera` has of a scene within `bounds`.
    pub fn new(camera: &Camera, size: [u32; 2], bounds: &Bounds) -> Self {
        let radius = bounds.radius();
        let unit = if (1e-3..1e4).contains(&radius) { 1.0 } else { libm::exp2(-libm::log2(radius).round()) };
        let from_world = DAffine3::from_scale(DVec3::splat(unit)) * camera.world_to_view();
        let perspective = matches!(camera.lens, Lens::Perspective { .. });
        let [width, height] = size.map(f64::from);
        let focal = height / camera.field_height() / if perspective { 1.0 } else { unit };
        let focal = [(focal * camera.stretch) as f32, focal as f32];

        let depths = bounds.corners().map(|corner| -from_world.transform_point3(corner).z);
        let [nearest, farthest] = [f64::min, f64::max].map(|pick| depths.into_iter().fold(depths[0], pick));
        let fitted_near = if perspective { (nearest / 2.0).max(radius * unit * 1e-5) } else { 0.0 };
        let mut view = Self {
            from_world,
            unit,
            size,
            perspective,
            focal,
            per_focal: focal.map(f32::recip),
            centre: [
                (width / 2.0 + camera.shift.x * height) as f32,
                (height * (0.5 + camera.shift.y)) as f32,
            ],
            near: camera.near.map_or(fitted_near, |near| near * unit) as f32,
            far_nearness: f32::MIN,
            depths: [nearest as f32, (farthest + radius * unit * 1e-3) as f32],
        };
        view.far_nearness = camera.far.map_or(f32::MIN, |far| view.nearness((far * unit) as f32));
        view
    }

    /// What x and y are divided by: the `w` of clip space.
    #[inline(always)]
    pub fn divisor<R: Real>(&self, point: ViewPoint<R>) -> R {
        if self.perspective { -point.0.z } else { point.0.z.splat(1.0) }
    }

    /// See [`ScreenPoint::nearness`].
    #[inline(always)]
    pub fn nearness<R: Real>(&self, depth: R) -> R {
        if self.perspective { depth.inverse() } else { -depth + 2.0 * self.depths[1] }
    }

    /// The opposite of [`View::nearness`].
    #[inline(always)]
    pub fn depth<R: Real>(&self, nearness: R) -> R {
        self.nearness(nearness)
    }

    /// Projects a point and snaps it to the sub-pixel grid.
    #[inline(always)]
    pub fn project<R: Real>(&self, ViewPoint(point): ViewPoint<R>) -> ScreenPoint<R> {
        let nearness = self.nearness(-point.z);
        let (x, y) =
            if self.perspective { (point.x * nearness, point.y * nearness) } else { (point.x, point.y) };
        ScreenPoint {
            x: x.times_plus(self.focal[0] * SUBPIXELS, self.centre[0] * SUBPIXELS).nearest(),
            y: y.times_plus(self.focal[1] * -SUBPIXELS, self.centre[1] * SUBPIXELS).nearest(),
            nearness,
        }
    }

    /// A point, moved to where [`View::project`] snaps it, unless it has to be clipped.
    #[inline(always)]
    pub fn snapped<R: Real>(&self, point: ViewPoint<R>) -> ViewPoint<R> {
        let screen = self.project(point);
        let ray = self.ray([screen.x * (1.0 / SUBPIXELS), screen.y * (1.0 / SUBPIXELS)]);
        ViewPoint(V3::select(self.holds(point, screen), self.point(ray, -point.0.z), point.0))
    }

    /// Whether a point can be drawn without clipping: beyond the near plane and within the guard band.
    #[inline(always)]
    pub fn holds<R: Real>(&self, point: ViewPoint<R>, screen: ScreenPoint<R>) -> R::Mask {
        let [x, y] = [self.size[0] as f32 * (SUBPIXELS / 2.0), self.size[1] as f32 * (SUBPIXELS / 2.0)];
        let (depth, band) = (-point.0.z, GUARD_BAND * SUBPIXELS);
        depth.reaches(depth.splat(self.near))
            & (screen.x - x).abs().below(band)
            & (screen.y - y).abs().below(band)
    }

    /// The x and y, at depth 1, of what is seen at a place in the picture, given in pixels.
    #[inline(always)]
    pub fn ray<R: Real>(&self, [x, y]: [R; 2]) -> [R; 2] {
        [(x - self.centre[0]) * self.per_focal[0], (y.splat(self.centre[1]) - y) * self.per_focal[1]]
    }

    /// The point at some depth along a [`View::ray`].
    #[inline(always)]
    pub fn point<R: Real>(&self, [x, y]: [R; 2], depth: R) -> V3<R> {
        if self.perspective { v3(x * depth, y * depth, -depth) } else { v3(x, y, -depth) }
    }

    /// The direction, not of length 1, in which the camera sees a [`View::ray`].
    #[inline(always)]
    pub fn direction<R: Real>(&self, [x, y]: [R; 2]) -> V3<R> {
        if self.perspective { v3(x, y, x.splat(-1.0)) } else { v3(x.splat(0.0), x.splat(0.0), x.splat(-1.0)) }
    }

    /// Where in the picture, in pixels, a point appears.
    #[inline(always)]
    pub fn pixel<R: Real>(&self, point: V3<R>) -> [R; 2] {
        let scale = self.divisor(ViewPoint(point)).inverse();
        [point.x * scale * self.focal[0] + self.centre[0], point.y * scale * -self.focal[1] + self.centre[1]]
    }

    /// The height of one pixel at some depth.
    #[inline(always)]
    pub fn pixel_height<R: Real>(&self, depth: R) -> R {
        (if self.perspective { depth } else { depth.splat(1.0) }) * self.per_focal[1]
    }

    /// The same view, of a picture with `1 / factor` as many pixels a side.
    pub fn coarser(&self, factor: u32) -> Self {
        let shrink = |pixels: f32| pixels / factor as f32;
        let (size, focal) = (self.size.map(|side| side.div_ceil(factor)), self.focal.map(shrink));
        Self {
            size,
            focal,
            per_focal: focal.map(f32::recip),
            centre: self.centre.map(shrink),
            ..self.clone()
        }
    }
}
