//! Soft shadows: what a light sees, and how much of it a point sees in turn (Fernando, "Percentage-Closer Soft
//! Shadows"). The further a blocker is from the point, the wider the area that is averaged.

use glam::{DAffine3, DVec2, DVec3, Mat3, Vec3};

use super::openness::Spiral;
use super::plane::Plane;
use super::seen::Seen;
use crate::geometry::Purpose;
use crate::math::V3;
use crate::scene::{Axis, Lens};
use crate::shade::{Light, Shader};
use crate::simd::{Mask, Real, inlined};
use crate::tiles::Tiles;
use crate::view::{Camera, View};

/// The tangent of the angle from a light's centre to its rim.
const LIGHT_SIZE: f32 = 0.09;
/// The widest penumbra, as a share of the map's side.
const WIDEST: f32 = 0.025;
const SEARCH_TAPS: usize = 4;
const FILTER_TAPS: usize = 6;

/// The z-buffer of a light, in one direction.
pub struct ShadowMap {
    view: View,
    nearness: Plane,
    /// From the picture's view space to the light's.
    matrix: Mat3,
    translation: Vec3,
}

/// The cameras that together see all that a light shines on: one, or six for a light within the scene.
pub fn cameras(shader: &Shader, light: &Light, seen: Option<&Seen>) -> Vec<Camera> {
    let (bounds, to_world) = (shader.pass.stage.bounds, shader.pass.view.from_world.inverse());
    let (centre, radius) = (bounds.centre(), bounds.radius());
    if !light.local {
        let eye = centre + to_world.transform_vector3(light.place.as_dvec3()).normalize() * 2.0 * radius;
        let camera = Camera::looking(eye, centre, Axis::Y, Lens::Parallel { height: 1.0 });
        let axes = camera.axes();
        let around = |points: &[DVec3], margin: f64| {
            let places = points.iter().map(|&point| (axes.transpose() * (point - centre)).truncate());
            places.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], place| {
                [low.min(place - margin), high.max(place + margin)]
            })
        };
        let [mut low, mut high] = around(&bounds.corners(), radius / 100.0);
        if let Some([seen_low, seen_high]) = seen.map(|seen| around(&seen.points, seen.spacing)) {
            (low, high) = (low.max(seen_low), high.min(seen_high));
        }
        let (shift, height) =
            (axes * low.midpoint(high).extend(0.0), (high - low).max_element().max(radius * 1e-6));
        return vec![Camera {
            eye: eye + shift,
            target: centre + shift,
            lens: Lens::Parallel { height },
            ..camera
        }];
    }
    let eye = to_world.transform_point3(light.place.as_dvec3());
    let towards = |target, fov| Camera::looking(eye, target, Axis::Y, Lens::Perspective { fov });
    match radius / eye.distance(centre) {
        sine @ ..0.85 => vec![towards(centre, 2.0 * libm::asin(sine).to_degrees())],
        _ => DVec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(|axis| towards(eye + axis * radius, 96.0))
            .collect(),
    }
}

impl ShadowMap {
    /// Draws a map `side` cells wide, in the memory of `nearness`.
    pub fn draw(tiles: &mut Tiles, shader: &Shader, camera: &Camera, side: u32, mut nearness: Plane) -> Self {
        let view = View::new(camera, [side; 2], &shader.pass.stage.bounds);
        nearness.measure(tiles, shader, &view, Purpose::Shadow, 1);
        let DAffine3 { matrix3, translation } = view.from_world * shader.pass.view.from_world.inverse();
        Self { view, nearness, matrix: matrix3.as_mat3(), translation: translation.as_vec3() }
    }

    /// Gives its memory back.
    pub fn into_plane(self) -> Plane {
        self.nearness
    }

    /// The share of the light that reaches a point of a surface; 1 outside the map.
    #[inline(always)]
    pub fn lit<R: Real>(&self, position: V3<R>, normal: V3<R>, spiral: &Spiral<R>) -> R {
        let (view, one) = (&self.view, position.x.splat(1.0));
        let (point, normal) = (position.moved(&self.matrix, self.translation), normal.turned(&self.matrix));
        // Stepping off the surface, by more than a cell of the map is wide, keeps it from shading itself.
        let cell = view.pixel_height(-point.z);
        let point = point + normal * (cell * 1.5);
        let ([x, y], depth) = (view.pixel(point), -point.z);
        let towards = if view.perspective { -point.normalize() } else { V3::constant(one, Vec3::Z) };
        // A tap to one side is compared with the surface's own plane there, not with the point.
        let per_cell = cell / normal.dot(towards).at_least(0.25);
        let (slope, widest) = ([normal.x * per_cell, -normal.y * per_cell], WIDEST * view.size[0] as f32);

        let gap_at = inlined(
            #[inline(always)]
            |[right, down]: [R; 2], radius: R| {
                let nearness = self.nearness.at([right.times_plus(radius, x), down.times_plus(radius, y)]);
                let expected = depth + (slope[0] * right + slope[1] * down) * radius - cell * (radius * 0.35);
                (expected - view.depth(nearness))
                    .only(nearness.above(view.far_nearness) & depth.above(view.near))
            },
        );
        let (mut gaps, mut blockers) = (one * 0.0, one * 0.0);
        for tap in 0..SEARCH_TAPS {
            let gap = gap_at(spiral.tap(tap), spiral.share(tap, SEARCH_TAPS).squared() * widest);
            (gaps, blockers) = (gaps + gap.at_least(0.0), blockers + one.only(gap.above(0.0)));
        }
        if !blockers.above(0.0).any() {
            return one;
        }
        let penumbra = (gaps / blockers.at_least(1.0) * LIGHT_SIZE / cell).at_least(1.0).at_most(widest);
        let mut hidden = one * 0.0;
        for tap in 0..FILTER_TAPS {
            let gap = gap_at(spiral.tap(tap), spiral.share(tap, FILTER_TAPS).sqrt() * penumbra);
            hidden = hidden + (gap / cell).saturate();
        }
        (hidden * (1.0 / FILTER_TAPS as f32)).only(blockers.above(0.0)).complement()
    }
}
