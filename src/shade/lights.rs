//! The lights of one pass, in its view space: the studio's, those of the options, or the file's own.

use std::f32::consts::PI;

use glam::{DMat3, DVec3, Mat3, Vec3};

use crate::math::{V3, rotation};
use crate::options::Mode;
use crate::prepare::Stage;
use crate::scene::{LightKind, SceneLight};
use crate::simd::Real;
use crate::view::{Camera, View, upright};

/// One of the studio's soft boxes.
pub(super) struct SoftBox {
    /// Towards it, as the camera sees it.
    pub direction: Vec3,
    /// How bright it makes a white surface that faces it.
    pub strength: f32,
    /// One minus the cosine of the angle from its centre to its rim.
    pub size: f32,
}

/// The key light, high on the left; a fill on the right; and a rim light from behind. With [`fill`] they make
/// a white surface nearly white where it is brightest, and leave no side dark.
pub(super) const STUDIO: [SoftBox; 3] = [
    SoftBox { direction: Vec3::new(-0.48, 0.64, 0.6), strength: 0.72, size: 0.1 },
    SoftBox { direction: Vec3::new(0.8, 0.0, 0.6), strength: 0.17, size: 0.07 },
    SoftBox { direction: Vec3::new(0.36, 0.48, -0.8), strength: 0.24, size: 0.06 },
];

/// The studio's light from all sides on a surface whose normal has this height: more from above.
#[inline(always)]
pub(super) fn fill<R: Real>(height: R) -> R {
    height.times_plus(0.09, 0.23)
}

/// A light that comes from one direction or one point.
#[derive(Clone, Debug)]
pub struct Light {
    /// Its position if it is `local`, and else the unit direction towards it.
    pub place: Vec3,
    /// Whether it stands in the scene.
    pub local: bool,
    /// How bright it makes a white surface that faces it; if it falls off, at distance 1.
    pub color: Vec3,
    /// Whether shadows darken it.
    pub shadowed: bool,
    /// Where it falls off with distance: one over the square of the distance at which it ends.
    falloff: Option<f32>,
    /// For a spot light: the direction back along its axis, scaled, and an offset, so that the dot product
    /// with the direction towards it plus the offset runs from 0 at the rim to 1.
    cone: Option<(Vec3, f32)>,
}

/// All the light of a pass.
#[derive(Clone, Debug)]
pub struct Lighting {
    /// The lights with a direction.
    pub lights: Vec<Light>,
    /// Whether any of them stands in the scene.
    pub has_local: bool,
    /// Whether the studio surrounds the scene.
    pub studio: bool,
    /// Where most of the surrounding light comes from, and its share: what casts shadows in `pbr`.
    pub sun: Option<(Vec3, f32)>,
    /// From view space to world space, for directions.
    pub to_world: Mat3,
    /// To the space of the studio, which follows the camera.
    pub to_studio: Mat3,
    /// To the space of the sky, in which Y is up.
    pub to_sky: Mat3,
}

impl Lighting {
    /// The lights that `camera` sets up, in the view space of `view`, which may be its mirror image.
    pub fn new(stage: &Stage, camera: &Camera, view: &View) -> Self {
        let (options, physical) = (&stage.options, stage.look.mode == Mode::Pbr);
        let to_view = view.from_world.matrix3 / view.unit;
        let from_studio = (to_view * camera.axes()).as_mat3();
        let from_sky = to_view * upright(stage.look.up) * rotation(DVec3::Y * options.env_rotate);
        let studio = stage.look.studio && !(physical && stage.sky.is_some());

        let mut lights = Vec::new();
        for (index, soft_box) in STUDIO.iter().enumerate().filter(|_| studio && !physical) {
            lights.push(Light {
                shadowed: index == 0,
                ..Light::distant(from_studio * soft_box.direction, Vec3::splat(soft_box.strength))
            });
        }
        for &towards in &options.light {
            lights.push(Light::distant(
                (to_view * (towards / towards.abs().max_element()).normalize()).as_vec3(),
                Vec3::ONE,
            ));
        }
        for &position in &options.point_light {
            // In `pbr` it falls off, and has strength 1 at the model's centre.
            let distance =
                position.distance(stage.bounds.centre()).max(stage.bounds.radius() / 2.0) * view.unit;
            let color = Vec3::splat(if physical { (distance * distance) as f32 } else { 1.0 });
            let place = view.from_world.transform_point3(position).as_vec3();
            lights.push(Light {
                local: true,
                falloff: physical.then_some(0.0),
                ..Light::distant(place, color)
            });
        }
        if physical {
            lights.extend(own_lights(stage, view));
        }

        let sun = match &stage.blurred_sky {
            _ if !physical => None,
            Some(sky) => Some(sun_of(sky, from_sky)),
            None => studio.then(|| (from_studio * STUDIO[0].direction, 0.0)),
        };
        let (to_world, to_sky) = (to_view.transpose().as_mat3(), from_sky.transpose().as_mat3());
        let has_local = lights.iter().any(|light| light.local);
        Self { lights, has_local, studio, sun, to_world, to_studio: from_studio.transpose(), to_sky }
    }

    /// The lights that cast shadows.
    pub fn casters(&self) -> Vec<Light> {
        let sun = self.sun.map(|(towards, _)| Light::distant(towards, Vec3::splat(STUDIO[0].strength)));
        sun.into_iter().chain(self.lights.iter().filter(|light| light.shadowed).cloned()).collect()
    }
}

/// The side on which a white ball is brightest, and how much of the light there comes from that side alone.
fn sun_of(sky: &crate::texture::BlurredSky, from_sky: DMat3) -> (Vec3, f32) {
    let brightness = |normal: Vec3| Vec3::from(sky.irradiance(V3::from(normal))).element_sum();
    let slope = Vec3::from_array(Vec3::AXES.map(|axis| brightness(axis) - brightness(-axis)));
    let towards = slope.normalize_or(Vec3::Y);
    let share = 1.0 - brightness(-towards) / brightness(towards).max(1e-9);
    ((from_sky * towards.as_dvec3()).as_vec3(), share.clamp(0.0, 1.0) * 0.7)
}

/// The file's lights. Exporters disagree about their units by factors of hundreds, so `auto` dims them until
/// they do not wash the model out.
fn own_lights(stage: &Stage, view: &View) -> Vec<Light> {
    let to_view = view.from_world * stage.model;
    let unit = libm::cbrt(to_view.matrix3.determinant().abs()) as f32;
    let convert = |own: &SceneLight| {
        let placed = to_view * own.transform;
        let back = placed.matrix3.z_axis.normalize_or(DVec3::Z).as_vec3();
        let cone = match own.kind {
            LightKind::Directional => return Light::distant(back, own.color / PI),
            LightKind::Point => None,
            LightKind::Spot { inner, outer } => {
                let steepness = 1.0 / (libm::cosf(inner) - libm::cosf(outer)).max(0.001);
                Some((back * steepness, -libm::cosf(outer) * steepness))
            }
        };
        let falloff = Some(own.range.map_or(0.0, |range| 1.0 / (range * unit).squared()));
        Light {
            local: true,
            falloff,
            cone,
            ..Light::distant(placed.translation.as_vec3(), own.color * (unit * unit / PI))
        }
    };
    let mut lights: Vec<_> = stage.scene.lights.iter().map(convert).collect();
    if stage.look.auto {
        let centre = view.from_world.transform_point3(stage.bounds.centre()).as_vec3();
        let least = (stage.bounds.radius() * view.unit / 4.0) as f32;
        let distance =
            |light: &Light| if light.local { light.place.distance(centre).max(least) } else { 1.0 };
        let total: f32 =
            lights.iter().map(|light| light.color.max_element() / distance(light).squared()).sum();
        lights.iter_mut().for_each(|light| light.color /= (total / 0.6).max(1.0));
    }
    lights
}

impl Light {
    fn distant(place: Vec3, color: Vec3) -> Self {
        Self { place, local: false, color, shadowed: true, falloff: None, cone: None }
    }

    /// The unit direction towards it from a point, and the share of its colour that arrives there.
    #[inline(always)]
    pub fn seen_from<R: Real>(&self, position: V3<R>) -> (V3<R>, R) {
        let (mut towards, mut share) = (V3::constant(position.x, self.place), position.x.splat(1.0));
        if self.local {
            towards = towards - position;
            if let Some(per_range_squared) = self.falloff {
                let distance_squared = towards.dot(towards).at_least(1e-20);
                share = (distance_squared * per_range_squared).squared().complement().at_least(0.0)
                    / distance_squared;
            }
            towards = towards.normalize();
            if let Some((axis, offset)) = self.cone {
                share = share * (towards.along(axis) + offset).saturate().squared();
            }
        }
        (towards, share)
    }
}
