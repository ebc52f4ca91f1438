//! Gives a fragment its colour. Every formula is written once over [`Real`], so the tiles run it on sixteen
//! pixels and the reference renderer on one, with the same result. All of it happens in view space.

mod backdrop;
mod bare;
mod custom;
mod display;
mod environment;
mod fragment;
mod lights;
mod manner;
mod pbr;
mod phong;
mod planes;
mod shadowing;
mod source;
mod triangles;

use glam::Vec3;

pub use backdrop::Floor;
pub use bare::{Bare, Room};
pub use custom::{CustomShader, SurfacePoint};
pub use display::Rgba;
pub use fragment::Fragment;
pub use lights::{Light, Lighting};
pub use manner::Manner;
pub use pbr::Substance;
pub use phong::Incoming;
pub use planes::{Planes, UvPlanes};
pub use shadowing::{Openness, OpennessMap};
pub use triangles::Triangles;
pub(crate) use triangles::polygon_color;

use crate::geometry::Pass;
use crate::math::{V3, srgb_to_linear, v3};
use crate::options::{Gamma, Mode};
use crate::prepare::{Opacity, Surface};
use crate::scene::{Shading, Slot};
use crate::simd::Real;
use crate::texture::Texture;

/// All that shading knows of one pass.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    /// The pass.
    pub pass: Pass<'a>,
    /// Its lights.
    pub lighting: &'a Lighting,
    /// Shadows and ambient occlusion.
    pub openness: Option<&'a OpennessMap>,
    /// The ground.
    pub floor: Option<&'a Floor>,
    /// The picture without refracting glass.
    pub behind_glass: Option<&'a Texture>,
    /// In the picture that a mirror floor shows: a plane whose value at a point is how clearly that shows.
    pub fade: Option<(Vec3, f32)>,
    /// A user's shader, in place of the mode's.
    pub custom: Option<CustomShader<'a>>,
}

/// A way to colour a fragment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// With no light.
    Unlit,
    /// As `flat`, `gouraud` and `phong` do.
    Phong,
    /// As glTF does.
    Pbr,
}

/// What a fragment does to its pixel: `color + through * what lies behind`.
#[derive(Clone, Copy, Debug)]
pub struct Paint<R> {
    /// The light that it adds, from 0 to 1.
    pub color: V3<R>,
    /// The share of each channel that it lets through.
    pub through: V3<R>,
}

impl<'a> Shader<'a> {
    /// A shader with no effects.
    pub fn plain(pass: Pass<'a>, lighting: &'a Lighting) -> Self {
        Self { pass, lighting, openness: None, floor: None, behind_glass: None, fade: None, custom: None }
    }

    /// The colour of a fragment.
    #[inline(always)]
    pub fn shade<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> Paint<R> {
        self.shade_by(self.model(surface, fragment.triangles), surface, fragment)
    }

    /// The same, for a caller that has asked for the [`Shader::model`] once for many fragments.
    #[inline(always)]
    pub fn shade_by<R: Real>(&self, model: Model, surface: &Surface, fragment: &Fragment<R>) -> Paint<R> {
        let through = V3::grey(fragment.pixel[0].splat(0.0));
        let mut paint = match model {
            Model::Unlit => Paint { color: self.unlit(surface, fragment), through },
            Model::Phong => Paint { color: self.expose(self.classic(surface, fragment).light), through },
            Model::Pbr => self.physically_based(surface, fragment).paint,
        };
        if surface.opacity == Opacity::Blended {
            paint = paint.thinned(fragment.opacity(surface));
        }
        if let Some((normal, offset)) = self.fade {
            paint = paint.thinned((fragment.position().along(normal) + offset).saturate().squared());
        }
        Paint { color: paint.color.saturate(), ..paint }
    }

    /// What colours these primitives. Lines and points without normals keep their own colour.
    #[inline(always)]
    pub fn model<R>(&self, surface: &Surface, triangles: &Triangles<R>) -> Model {
        let look = &self.pass.stage.look;
        match look.mode {
            _ if !look.is_lit() || !triangles.has_normals || self.custom.is_some() => Model::Unlit,
            Mode::Pbr if surface.material.shading == Shading::Unlit => Model::Unlit,
            Mode::Pbr => Model::Pbr,
            _ => Model::Phong,
        }
    }

    /// The modes that show something other than light.
    #[inline(always)]
    fn unlit<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> V3<R> {
        let (Pass { stage, view, .. }, like) = (self.pass, fragment.pixel[0]);
        if let Some(custom) = self.custom {
            return self.call(custom, surface, fragment);
        }
        let numbers = match stage.look.mode {
            Mode::HiddenLine => return V3::constant(like, stage.look.paper()),
            Mode::Faces => fragment.triangles.color.first.pick(fragment.picker),
            Mode::Normals => {
                let normal = fragment.normal(surface, Slot::Normal).turned(&self.lighting.to_world);
                normal.map(
                    #[inline(always)]
                    |axis| axis * 0.5 + 0.5,
                )
            }
            Mode::Depth => {
                let [nearest, farthest] = [view.depths[0].max(view.near), view.depths[1]];
                V3::grey(((-fragment.position().z - nearest) * (1.0 / (farthest - nearest))).complement())
            }
            Mode::Uv => {
                // 1 is the end of the image, and only what lies beyond starts again.
                let [u, v] = fragment.uv(0);
                v3(u + (-u).floor() + 1.0, v + (-v).floor() + 1.0, like.splat(0.0))
            }
            _ if fragment.triangles.have_faces => return self.expose(fragment.base_color(surface)),
            _ => {
                let open = self.openness(fragment);
                return self
                    .expose(fragment.base_color(surface) * ((open.to_sky * 0.5 + 0.5) * open.to_lights));
            }
        };
        // These are data, so they are to come out of the sRGB curve as they are.
        if stage.look.gamma == Gamma::Srgb {
            numbers.map(
                #[inline(always)]
                |number| srgb_to_linear(number),
            )
        } else {
            numbers
        }
    }
}

impl<R: Real> Paint<R> {
    /// The same paint over only a share of the pixel.
    #[inline(always)]
    fn thinned(self, share: R) -> Self {
        Self { color: self.color * share, through: V3::grey(share.splat(1.0)).mix(self.through, share) }
    }
}
