//! The light from all around: the sky of `--env`, or the studio, which is a formula and so costs nothing to load.

use glam::Mat3;

use super::lights::{STUDIO, fill};
use super::{Openness, Shader};
use crate::math::V3;
use crate::simd::{Real, Several};

/// The studio's soft boxes are this much brighter in `pbr`, whose tone mapping has room for it.
const STUDIO_GAIN: f32 = 1.25;
/// How much more of the room a mirror shows than its light on a matt surface accounts for, so metal is not dull.
const MIRROR_LIFT: f32 = 0.7;

/// How far around a sky's brightest side a shadow takes light from a mirror, in one minus the cosine.
const SUN_WIDTH: f32 = 0.08;

impl Shader<'_> {
    /// What a perfect mirror shows in a direction, which need not have length 1.
    #[inline(always)]
    pub(super) fn mirror_image<R: Real>(&self, direction: V3<R>) -> V3<R> {
        direction.x.outlined(
            #[inline(always)]
            || match &self.pass.stage.sky {
                Some(sky) => sky.sample(direction.turned(&self.lighting.to_sky)),
                None => {
                    let (zero, one) = (direction.x.splat(0.0), direction.x.splat(1.0));
                    V3::grey(
                        studio(direction.normalize().turned(&self.lighting.to_studio), zero, one)
                            .at_most(1.0),
                    )
                }
            },
        )
    }

    /// Replaces each of one or more directions by its [`Shader::mirror_image`], once it is turned into view space.
    #[inline(always)]
    pub(super) fn mirror_images<R: Real>(&self, to_view: &Mat3, directions: &mut Several<V3<R>>) {
        match &self.pass.stage.sky {
            Some(sky) => directions[0].x.outlined(
                #[inline(always)]
                || sky.sample_several(self.lighting.to_sky * *to_view, directions),
            ),
            None => {
                for direction in directions {
                    *direction = self.mirror_image(direction.turned(to_view));
                }
            }
        }
    }

    /// The surrounding light that a surface of some roughness gathers around a unit direction.
    #[inline(always)]
    pub(super) fn radiance<R: Real>(&self, direction: V3<R>, roughness: R, open: Openness<R>) -> V3<R> {
        let around = match &self.pass.stage.blurred_sky {
            Some(sky) => {
                sky.radiance(direction.turned(&self.lighting.to_sky), roughness)
                    * self.sunlit(direction, roughness, open)
            }
            None if self.lighting.studio => V3::grey(
                studio(direction.turned(&self.lighting.to_studio), roughness, open.to_lights) * STUDIO_GAIN,
            ),
            None => V3::grey(roughness.splat(0.0)),
        };
        around + V3::grey(roughness.splat(self.pass.stage.options.ambient))
    }

    /// The surrounding light that a matt white surface gives back.
    #[inline(always)]
    pub(super) fn irradiance<R: Real>(&self, normal: V3<R>, open: Openness<R>) -> V3<R> {
        let around = match &self.pass.stage.blurred_sky {
            Some(sky) => {
                sky.irradiance(normal.turned(&self.lighting.to_sky))
                    * self.sunlit(normal, normal.x.splat(1.0), open)
            }
            None if self.lighting.studio => {
                let normal = normal.turned(&self.lighting.to_studio);
                let mut sum = fill(normal.y);
                for (index, soft_box) in STUDIO.iter().enumerate() {
                    let light = normal.along(soft_box.direction).at_least(0.0) * soft_box.strength;
                    sum = sum + if index == 0 { light * open.to_lights } else { light };
                }
                V3::grey(sum * STUDIO_GAIN)
            }
            None => V3::grey(normal.x.splat(0.0)),
        };
        around + V3::grey(normal.x.splat(self.pass.stage.options.ambient))
    }

    /// The share of the sky's light from around a direction that is left when its brightest side is in shadow.
    #[inline(always)]
    fn sunlit<R: Real>(&self, direction: V3<R>, roughness: R, open: Openness<R>) -> R {
        let (towards, share) = self.lighting.sun.unwrap_or_default();
        // The smoother a surface, the less it gathers from beside the direction.
        let gathered =
            ((direction.along(towards) - 1.0) / (roughness * (1.0 - SUN_WIDTH) + SUN_WIDTH) + 1.0).saturate();
        (open.to_lights.complement() * gathered * share).complement()
    }
}

/// A grey room with a dark floor and three soft boxes. Roughness spreads each box, and keeps its energy.
#[inline(always)]
fn studio<R: Real>(direction: V3<R>, roughness: R, key_share: R) -> R {
    roughness.outlined(
        #[inline(always)]
        || {
            let blur = roughness.squared();
            let horizon = direction.y / (direction.y.abs() + blur * 2.0 + 0.04);
            let mut sum = fill(direction.y.mix(horizon * 1.5, blur.complement()))
                * (blur.complement() * MIRROR_LIFT + 1.0);
            // A GGX lobe is about this wide, in one minus the cosine; the roughest is the whole hemisphere.
            let spread = blur.squared() * 5.0 / (blur.squared() * 4.0 + 1.0);
            for (index, soft_box) in STUDIO.iter().enumerate() {
                let width = spread * (1.0 - soft_box.size) + soft_box.size;
                let sharpness = (spread * (6.0 / soft_box.size) + 1.0).inverse() * 0.6 + 1.0;
                let inside = (((direction.along(soft_box.direction) - 1.0) / width + 0.5) * sharpness + 0.5)
                    .saturate();
                let light = inside.squared() * (-inside * 2.0 + 3.0) * (width.inverse() * soft_box.strength);
                sum = sum + if index == 0 { light * key_share } else { light };
            }
            sum
        },
    )
}
