//! Phong's model, as the textbooks have it:
//!
//! ```text
//! colour = Ke + Ka * ambient + sum over lights with N.L > 0 of (Kd * N.L + Ks * max(R.V, 0)^Ns)
//! colour = mix(colour, environment(reflect(-V, N)), reflect)
//! ```

use glam::Vec3;

use super::lights::fill;
use super::{Fragment, Openness, Shader};
use crate::math::{V3, pow};
use crate::options::Mode;
use crate::prepare::Surface;
use crate::scene::Slot;
use crate::simd::{Mask, Real, inlined};

/// The sums over the lights, which are white. Those that shadows darken come first, and the rest second.
#[derive(Clone, Copy, Debug)]
pub struct Incoming<R> {
    /// Of `N.L`.
    pub diffuse: [R; 2],
    /// Of `max(R.V, 0)^Ns`.
    pub specular: [R; 2],
    /// The studio's light from all sides.
    pub fill: R,
}

/// The terms of Phong's model at one fragment. The tiles use only `light`, so the rest costs them nothing.
#[derive(Clone, Copy, Debug)]
pub struct PhongTerms<R> {
    /// N.
    pub normal: V3<R>,
    /// The sums over the lights.
    pub incoming: Incoming<R>,
    /// What shadows and occlusion leave of them.
    pub open: Openness<R>,
    /// `Ka * ambient`.
    pub ambient: V3<R>,
    /// `Kd * N.L` of all lights, and the studio's fill.
    pub diffuse: V3<R>,
    /// `Ks * max(R.V, 0)^Ns` of all lights.
    pub specular: V3<R>,
    /// `Ke`.
    pub emissive: V3<R>,
    /// The share of mirror reflection and what the mirror shows, if there is any.
    pub mirror: Option<(V3<R>, V3<R>)>,
    /// The ambient and diffuse light before a map or the mesh's colours tint it, and the sum of the rest.
    pub(super) parts: [V3<R>; 2],
    /// The result.
    pub light: V3<R>,
}

/// What maps, the mesh's colours and effects change at one fragment.
struct Details<R> {
    normal: Option<V3<R>>,
    open: Openness<R>,
    tint: Option<V3<R>>,
    specular: Option<V3<R>>,
    emissive: Option<V3<R>>,
}

impl Shader<'_> {
    /// The light that arrives at a point with a unit `normal`, seen along `sight`.
    #[inline(always)]
    pub(crate) fn incoming<R: Real>(
        &self,
        surface: &Surface,
        normal: V3<R>,
        sight: V3<R>,
        position: impl Fn() -> V3<R>,
    ) -> Incoming<R> {
        let zero = normal.x.splat(0.0);
        let shines = surface.material.specular != Vec3::ZERO && self.pass.stage.look.mode != Mode::Flat;
        // R.V is also the dot product of L and the mirror image of V, which serves every light. Its square needs no
        // root to bring V to length 1.
        let (mirrored_view, sight_squared) = ((-sight).mirror(normal), sight.dot(sight));
        let mut sums = Incoming { diffuse: [zero; 2], specular: [zero; 2], fill: zero };
        let position = if self.lighting.has_local { position() } else { normal };
        for light in &self.lighting.lights {
            let towards =
                if light.local { light.seen_from(position).0 } else { V3::constant(zero, light.place) };
            let (n_dot_l, glint) = (normal.dot(towards), mirrored_view.dot(towards).at_least(0.0).squared());
            let glints = n_dot_l.above(0.0) & glint.exceeds(sight_squared * surface.faintest_glint);
            let specular = match shines && glints.any() {
                true => pow(glint / sight_squared, zero.splat(surface.material.shininess / 2.0)).only(glints),
                false => zero,
            };
            let add = inlined(
                #[inline(always)]
                |sums: &mut Incoming<R>, k: usize| {
                    sums.diffuse[k] = n_dot_l.at_least(0.0).times_plus(light.color.x, sums.diffuse[k]);
                    sums.specular[k] = specular.times_plus(light.color.x, sums.specular[k]);
                },
            );
            if light.shadowed { add(&mut sums, 0) } else { add(&mut sums, 1) }
        }
        if self.lighting.studio {
            sums.fill = fill(normal.along(self.lighting.to_studio.row(1)));
        }
        sums
    }

    /// The light that leaves a fragment in `flat`, `gouraud` and `phong`.
    #[inline(always)]
    pub fn classic<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> PhongTerms<R> {
        let details = Details {
            tint: fragment.tint(fragment.read(surface, Slot::BaseColor)),
            normal: fragment.bent_normal(surface, Slot::Normal),
            open: self.openness(fragment),
            specular: fragment.read(surface, Slot::Specular),
            emissive: fragment.read(surface, Slot::Emissive),
        };
        let terms = self.phong(surface, fragment, &details);
        if !self.mirrors(surface) {
            return terms;
        }
        let share = self.mirror_share(fragment.times(details.specular, surface.material.specular));
        let image = self.mirror_image((-fragment.sight()).mirror(terms.normal));
        PhongTerms {
            mirror: Some((share, image)),
            light: terms.light.plus_times(image - terms.light, share),
            ..terms
        }
    }

    /// Whether a surface shows the environment in the classic modes.
    #[inline(always)]
    pub fn mirrors(&self, surface: &Surface) -> bool {
        let stage = self.pass.stage;
        stage.options.reflect.map_or(surface.material.mirror && stage.sky.is_some(), |share| share > 0.0)
    }

    /// How much of it such a surface shows, given its `Ks`.
    #[inline(always)]
    pub(super) fn mirror_share<R: Real>(&self, specular: V3<R>) -> V3<R> {
        match self.pass.stage.options.reflect {
            Some(share) => V3::grey(specular.x.splat(share)),
            None => specular.saturate(),
        }
    }

    /// The terms where [`Shader::is_bare`] holds, without a mirror's.
    #[inline(always)]
    pub(super) fn bare<R: Real>(
        &self,
        surface: &Surface,
        fragment: &Fragment<R>,
        tint: Option<V3<R>>,
    ) -> PhongTerms<R> {
        let one = fragment.pixel[0].splat(1.0);
        let open = Openness { to_sky: one, to_lights: one };
        self.phong(surface, fragment, &Details { normal: None, open, tint, specular: None, emissive: None })
    }

    #[inline(always)]
    fn phong<R: Real>(
        &self,
        surface: &Surface,
        fragment: &Fragment<R>,
        details: &Details<R>,
    ) -> PhongTerms<R> {
        let (stage, material, open) = (self.pass.stage, &surface.material, details.open);
        let normal = match details.normal {
            Some(bent) => bent,
            None => fragment.smooth_normal(),
        };
        let incoming = if stage.look.mode == Mode::Gouraud {
            let shadowed = fragment.interpolate(&fragment.triangles.light[0]);
            let rest = fragment.interpolate(&fragment.triangles.light[1]);
            Incoming { diffuse: [shadowed.x, rest.x], specular: [shadowed.y, rest.y], fill: shadowed.z }
        } else {
            self.incoming(
                surface,
                normal,
                fragment.sight(),
                #[inline(always)]
                || fragment.position(),
            )
        };

        // A soft box is wide, so it loses some of its light to occlusion too.
        let to_key =
            if self.lighting.studio { open.to_lights * (open.to_sky * 0.5 + 0.5) } else { open.to_lights };
        let lit = incoming.diffuse[0] * to_key + (incoming.diffuse[1] + incoming.fill) * open.to_sky;
        let glint = incoming.specular[0] * open.to_lights + incoming.specular[1] * open.to_sky;
        let (base, shine) =
            (V3::constant(lit, material.base_color), fragment.times(details.specular, material.specular));
        let (mut ambient, mut diffuse) = (V3::grey(open.to_sky).tinted(surface.ambient), base * lit);
        let (specular, emissive) = (shine * glint, fragment.times(details.emissive, material.emissive));
        let (matt, rest) = (ambient.plus_scaled(base, lit), emissive.plus_scaled(shine, glint));
        let mut light = matt + rest;
        if let Some(tint) = details.tint {
            (ambient, diffuse, light) =
                (ambient.times(tint), diffuse.times(tint), rest.plus_times(matt, tint));
        }
        PhongTerms {
            normal,
            incoming,
            open,
            ambient,
            diffuse,
            specular,
            emissive,
            mirror: None,
            parts: [matt, rest],
            light,
        }
    }
}
