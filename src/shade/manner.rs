//! Tells the surfaces that have a quicker way to be shaded from the rest.

use super::phong::{Details, phong};
use super::source::has_colors;
use super::{Bare, Fragment, Shader};
use crate::geometry::Placed;
use crate::math::V3;
use crate::options::Mode;
use crate::prepare::{Opacity, Shape, Surface};
use crate::scene::Slot;
use crate::simd::Real;

/// The quickest way to shade a draw.
#[derive(Clone, Copy)]
pub enum Manner<'a> {
    /// Each primitive is one opaque colour all over.
    Plain,
    /// See [`Bare`].
    Bare(Bare<'a>),
    /// It takes [`Shader::shade`].
    General,
}

impl Manner<'_> {
    /// Whether a one-sample tile can be shaded block by block, with no weights.
    pub fn suits_blocks(&self) -> bool {
        match self {
            Self::Plain => true,
            Self::Bare(bare) => bare.has_planes(),
            Self::General => false,
        }
    }
}

impl<'a> Shader<'a> {
    /// How a draw is shaded.
    pub fn manner(&'a self, placed: &Placed) -> Manner<'a> {
        let (look, surface) = (&self.pass.stage.look, self.pass.stage.surface_of(placed.draw));
        let has_details =
            [Slot::Normal, Slot::Specular, Slot::Emissive].iter().any(|&slot| surface.map(slot).is_some());
        if has_details || surface.opacity != Opacity::Solid || self.fade.is_some() || self.custom.is_some() {
            return Manner::General;
        }
        let (map, has_colors) = (surface.map(Slot::BaseColor), has_colors(placed));
        let (is_even, has_local_lights) = (map.is_none() && !has_colors, self.lighting.has_local);
        let is_bare =
            !self.changes_light() && placed.draw.shape == Shape::Triangles && self.openness.is_none();
        match look.mode {
            Mode::Faces | Mode::Unlit if is_even => Manner::Plain,
            Mode::Flat if is_bare && is_even && !self.mirrors(surface) && !has_local_lights => Manner::Plain,
            Mode::Flat | Mode::Gouraud | Mode::Phong if is_bare => {
                let is_gouraud = look.mode == Mode::Gouraud;
                Manner::Bare(Bare { shader: self, surface, map, has_colors, has_local_lights, is_gouraud })
            }
            _ => Manner::General,
        }
    }

    /// The colour of [`Manner::Plain`] primitives.
    #[inline(always)]
    pub fn plain_color<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> V3<R> {
        let (like, is_lit) = (fragment.pixel[0], self.pass.stage.look.is_lit());
        like.outlined(
            #[inline(always)]
            || {
                if !is_lit {
                    return self.unlit(surface, fragment).saturate();
                }
                let (normal, details) = (fragment.smooth_normal(), Details::tinted(like, None));
                let incoming = self.incoming_at(surface, fragment, normal, details.open);
                phong(surface, normal, incoming, &details).light.saturate()
            },
        )
    }
}
