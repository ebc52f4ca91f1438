//! Phong's model, as the textbooks have it:
//!
//! ```text
//! colour = Ke + Ka * ambient + sum over lights with N.L > 0 of (Kd * N.L + Ks * max(R.V, 0)^Ns)
//! colour = mix(colour, environment(reflect(-V, N)), reflect)
//! ```

use glam::Vec3;

use super::fragment::times;
use super::lights::fill;
use super::{Fragment, Openness, Shader};
use crate::math::{V3, pow};
use crate::options::Mode;
use crate::prepare::Surface;
use crate::scene::Slot;
use crate::simd::{Mask, Real, inlined};

/// The sums over the lights, which are white.
#[derive(Clone, Copy, Debug)]
pub struct Incoming<R> {
    /// Of `N.L`, with the studio's light from all sides.
    pub diffuse: R,
    /// Of `max(R.V, 0)^Ns`.
    pub specular: R,
}

impl<R: Real> Incoming<R> {
    /// The same for both.
    #[inline(always)]
    pub fn all(value: R) -> Self {
        Self { diffuse: value, specular: value }
    }
}

/// The terms of Phong's model at one fragment. The tiles use only `light`, so the rest costs them nothing.
#[derive(Clone, Copy, Debug)]
pub struct PhongTerms<R> {
    /// N.
    pub normal: V3<R>,
    /// The sums over the lights.
    pub incoming: Incoming<R>,
    /// What shadows and occlusion left of them.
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
    /// The result.
    pub light: V3<R>,
}

/// What maps, the mesh's colours and effects change at one fragment.
pub(super) struct Details<R> {
    pub open: Openness<R>,
    pub tint: Option<V3<R>>,
    pub specular: Option<V3<R>>,
    pub emissive: Option<V3<R>>,
}

impl<R: Real> Details<R> {
    /// None but a tint.
    #[inline(always)]
    pub fn tinted(like: R, tint: Option<V3<R>>) -> Self {
        Self { open: Openness::whole(like), tint, specular: None, emissive: None }
    }
}

impl Shader<'_> {
    /// The light that arrives at a point with a unit `normal`, seen along `sight`. `shares` says how much gets there
    /// of the lights that shadows darken, and of the rest.
    #[inline(always)]
    pub(crate) fn incoming<R: Real>(
        &self,
        surface: &Surface,
        [normal, sight]: [V3<R>; 2],
        position: impl Fn() -> V3<R>,
        shares: [Incoming<R>; 2],
    ) -> Incoming<R> {
        let mut sums =
            Incoming { diffuse: self.fill(normal) * shares[1].diffuse, specular: normal.x.splat(0.0) };
        let position = if self.lighting.has_local { position() } else { normal };
        for light in &self.lighting.lights {
            let (towards, share) = (light.seen_from(position).0, shares[usize::from(!light.shadowed)]);
            let strength =
                Incoming { diffuse: share.diffuse * light.color.x, specular: share.specular * light.color.x };
            self.gloss(surface).add(&mut sums, [normal, sight, towards], strength);
        }
        sums
    }

    /// The studio's light from all sides.
    #[inline(always)]
    pub(super) fn fill<R: Real>(&self, normal: V3<R>) -> R {
        match self.lighting.studio {
            true => fill(normal.along(self.lighting.to_studio.row(1))),
            false => normal.x.splat(0.0),
        }
    }

    #[inline(always)]
    pub(super) fn gloss(&self, surface: &Surface) -> Gloss {
        let shines = surface.material.specular != Vec3::ZERO && self.pass.stage.look.mode != Mode::Flat;
        let faintest = if shines { surface.faintest_glint } else { f32::INFINITY };
        Gloss { half_exponent: surface.material.shininess / 2.0, faintest }
    }

    /// The light that leaves a fragment in `flat`, `gouraud` and `phong`.
    #[inline(always)]
    pub fn classic<R: Real>(&self, surface: &Surface, fragment: &Fragment<R>) -> PhongTerms<R> {
        let details = Details {
            tint: fragment.tint(fragment.read(surface, Slot::BaseColor)),
            open: self.openness(fragment),
            specular: fragment.read(surface, Slot::Specular),
            emissive: fragment.read(surface, Slot::Emissive),
        };
        let normal = fragment.normal(surface, Slot::Normal);
        let terms =
            phong(surface, normal, self.incoming_at(surface, fragment, normal, details.open), &details);
        if !self.mirrors(surface) {
            return terms;
        }
        let share = self.mirror_share(times(normal.x, details.specular, surface.material.specular));
        let image = self.mirror_image((-fragment.sight()).mirror(terms.normal));
        PhongTerms {
            mirror: Some((share, image)),
            light: terms.light.plus_times(image - terms.light, share),
            ..terms
        }
    }

    /// What shadows and occlusion let arrive at a fragment.
    #[inline(always)]
    pub(super) fn incoming_at<R: Real>(
        &self,
        surface: &Surface,
        fragment: &Fragment<R>,
        normal: V3<R>,
        open: Openness<R>,
    ) -> Incoming<R> {
        // A soft box is wide, so it loses some of its light to occlusion too.
        let to_key =
            if self.lighting.studio { open.to_lights * (open.to_sky * 0.5 + 0.5) } else { open.to_lights };
        let shares = [Incoming { diffuse: to_key, specular: open.to_lights }, Incoming::all(open.to_sky)];
        if self.pass.stage.look.mode != Mode::Gouraud {
            let position = inlined(
                #[inline(always)]
                || fragment.position(),
            );
            return self.incoming(surface, [normal, fragment.sight()], position, shares);
        }
        let [shadowed, rest] = &fragment.triangles.light;
        let (shadowed, rest) = (fragment.interpolate(shadowed), fragment.interpolate(rest));
        Incoming {
            diffuse: shadowed.x * shares[0].diffuse + rest.x * shares[1].diffuse,
            specular: shadowed.y * shares[0].specular + rest.y * shares[1].specular,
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
}

/// The highlights of a surface.
#[derive(Clone, Copy)]
pub(super) struct Gloss {
    half_exponent: f32,
    /// See [`Surface::faintest_glint`].
    faintest: f32,
}

impl Gloss {
    /// Adds `max(N.L, 0)` and `max(R.V, 0)^Ns` of one light to `sums`, each times its strength.
    #[inline(always)]
    pub fn add<R: Real>(
        self,
        sums: &mut Incoming<R>,
        [normal, sight, towards]: [V3<R>; 3],
        strength: Incoming<R>,
    ) {
        // R is 2 (N.L) N - L, and V is -sight. The square of R.V needs no root to bring V to length 1.
        let (n_dot_l, sight_squared) = (normal.dot(towards), sight.dot(sight));
        let glint = n_dot_l.times_plus(normal.dot(sight) * -2.0, towards.dot(sight)).at_least(0.0).squared();
        let glints = n_dot_l.above(0.0) & glint.exceeds(sight_squared * self.faintest);
        sums.diffuse = n_dot_l.at_least(0.0).times_plus(strength.diffuse, sums.diffuse);
        if glints.any() {
            let specular = pow(glint / sight_squared, glint.splat(self.half_exponent)).only(glints);
            sums.specular = specular.times_plus(strength.specular, sums.specular);
        }
    }
}

/// Colours the light that arrives, and adds it up. There is as yet no mirror.
#[inline(always)]
pub(super) fn phong<R: Real>(
    surface: &Surface,
    normal: V3<R>,
    incoming: Incoming<R>,
    details: &Details<R>,
) -> PhongTerms<R> {
    let (material, open, Incoming { diffuse: lit, specular: glint }) =
        (&surface.material, details.open, incoming);
    let (base, shine) =
        (V3::constant(lit, material.base_color), times(lit, details.specular, material.specular));
    let (mut ambient, mut diffuse) = (V3::grey(open.to_sky).tinted(surface.ambient), base * lit);
    let (specular, emissive) = (shine * glint, times(lit, details.emissive, material.emissive));
    let (matt, rest) = (ambient.plus_scaled(base, lit), emissive.plus_scaled(shine, glint));
    let mut light = matt + rest;
    if let Some(tint) = details.tint {
        (ambient, diffuse, light) = (ambient.times(tint), diffuse.times(tint), rest.plus_times(matt, tint));
    }
    PhongTerms { normal, incoming, open, ambient, diffuse, specular, emissive, mirror: None, light }
}
