//! The commonest surfaces, [`Several`] vectors at a time. Their loops have few cases, so their numbers stay in
//! registers. The colours are those of [`Shader::shade`].

use super::{Fragment, Paint, Shader, Triangles};
use crate::math::V3;
use crate::options::{Mode, Tonemap};
use crate::prepare::{Opacity, Surface};
use crate::scene::Slot;
use crate::simd::{Real, Several, inlined};
use crate::texture::Reader;

impl Shader<'_> {
    /// Whether Phong's lights, a base colour and a mirror alone colour these triangles, as they do most of OBJ, STL and
    /// PLY files. The base colour may come from a map or from the mesh, but not from both.
    #[inline(always)]
    pub fn is_bare<R>(&self, surface: &Surface, triangles: &Triangles<R>) -> bool {
        let look = &self.pass.stage.look;
        matches!(look.mode, Mode::Flat | Mode::Gouraud | Mode::Phong)
            && (look.gain, look.tonemap) == (1.0, Tonemap::None)
            && triangles.have_faces
            && !(triangles.has_colors && surface.map(Slot::BaseColor).is_some())
            && self.openness.is_none()
            && self.is_unadorned(surface)
    }

    #[inline(always)]
    fn is_unadorned(&self, surface: &Surface) -> bool {
        let has_details =
            [Slot::Normal, Slot::Specular, Slot::Emissive].iter().any(|&slot| surface.map(slot).is_some());
        !has_details && surface.opacity == Opacity::Solid && self.fade.is_none() && self.custom.is_none()
    }

    /// The colour of a fragment where [`Shader::is_bare`] holds, and there is no tint and no mirror.
    #[inline(always)]
    pub fn untinted<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> V3<R> {
        self.bare(surface, fragment, None).light.saturate()
    }

    /// Gives each of `paints` the colour of the fragment with its index, where [`Shader::is_bare`] holds.
    #[inline(always)]
    pub fn shade_bare<'f, R: Real + 'f>(
        &self,
        surface: &Surface,
        fragment: impl Fn(usize) -> Fragment<'f, R>,
        paints: &mut [Paint<R>],
    ) {
        let (mirrors, mut images) = (self.mirrors(surface), Several::new());
        let mut light = inlined(
            #[inline(always)]
            |fragment: &Fragment<R>, tint| {
                let terms = self.bare(surface, fragment, tint);
                if mirrors {
                    images.push((-fragment.sight()).mirror(terms.normal));
                }
                terms
            },
        );
        let finished = inlined(
            #[inline(always)]
            |light: V3<R>| if mirrors { light } else { light.saturate() },
        );

        if let Some(map) = surface.map(Slot::BaseColor) {
            let (mut texels, mut parts) = (Reader::new(&map.texture), Several::new());
            for index in 0..paints.len() {
                let fragment = fragment(index);
                texels.ask(&fragment.footprint(map), &map.filtering);
                parts.push(light(&fragment, None).parts);
            }
            for ((paint, &[matt, rest]), &texel) in paints.iter_mut().zip(&parts).zip(texels.values()) {
                paint.color = finished(rest.plus_times(matt, texel));
            }
        } else {
            for (index, paint) in paints.iter_mut().enumerate() {
                let fragment = fragment(index);
                paint.color = finished(light(&fragment, fragment.tint(None)).light);
            }
        }

        if mirrors {
            self.mirror_images(&mut images);
            let share = self.mirror_share(V3::constant(images[0].x, surface.material.specular));
            for (paint, &image) in paints.iter_mut().zip(&images) {
                paint.color = paint.color.plus_times(image - paint.color, share).saturate();
            }
        }
    }

    /// Whether each of these triangles is one opaque colour all over.
    #[inline(always)]
    pub fn is_plain<R>(&self, surface: &Surface, triangles: &Triangles<R>) -> bool {
        match self.pass.stage.look.mode {
            _ if triangles.are_tinted(surface) => false,
            Mode::Faces | Mode::Unlit => self.is_unadorned(surface),
            Mode::Flat => {
                self.is_bare(surface, triangles) && !self.mirrors(surface) && !self.lighting.has_local
            }
            _ => false,
        }
    }

    /// That colour.
    #[inline(always)]
    pub fn plain_color<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> V3<R> {
        if self.pass.stage.look.is_lit() {
            self.untinted(surface, fragment)
        } else {
            fragment.pixel[0].outlined(
                #[inline(always)]
                || self.unlit(surface, fragment).saturate(),
            )
        }
    }
}
