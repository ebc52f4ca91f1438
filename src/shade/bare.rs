//! The commonest surfaces, by way of a [`GBuffer`] and [`Several`] vectors at a time. Their loops are short and have
//! few cases, so the CPU works on many vectors at once. The colours are those of [`Shader::shade`].

use glam::Mat3;

use super::gbuffer::{COLOR, FOOTPRINT, Field, INCOMING, NORMAL, POSITION};
use super::phong::{Details, phong};
use super::{Fragment, GBuffer, Incoming, Shader};
use crate::math::{V3, v3};
use crate::prepare::{BoundMap, Surface};
use crate::simd::{Pick, Real, SEVERAL, Several, Simd, Vectors, WideMask, inlined, run_with};
use crate::texture::Footprint;
use crate::view::View;

/// Triangles with no more than Phong's lights, a base colour and a mirror, like those of most OBJ, STL and PLY files.
#[derive(Clone, Copy)]
pub struct Bare<'a> {
    pub(super) shader: &'a Shader<'a>,
    pub(super) surface: &'a Surface,
    pub(super) map: Option<&'a BoundMap>,
    pub(super) has_colors: bool,
    pub(super) has_local_lights: bool,
    pub(super) is_gouraud: bool,
}

impl Bare<'_> {
    /// Whether the pixels of both can be lit together.
    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.surface, other.surface) && self.has_colors == other.has_colors
    }

    /// Gives itself to `work`, which is compiled apart for the two commonest cases, so that they have no test to make.
    #[inline(always)]
    pub fn as_constant(self, mut work: impl FnMut(Self)) {
        if self.has_colors || self.has_local_lights || self.is_gouraud {
            return work(self);
        }
        let lean = Self { has_colors: false, has_local_lights: false, is_gouraud: false, ..self };
        match self.map {
            None => work(Self { map: None, ..lean }),
            Some(map) => work(Self { map: Some(map), ..lean }),
        }
    }

    /// Notes all that [`Bare::light`] needs of a fragment, in one block for each vector: in the pixels of its mask,
    /// if there are masks.
    #[inline(always)]
    pub fn note<S: Simd, R: Vectors<S>>(
        self,
        buffer: &mut GBuffer,
        place: ([u8; 2], Option<[WideMask<S>; 2]>),
        fragment: &Fragment<R, impl Pick<R>>,
    ) {
        let triangles = fragment.triangles;
        buffer.set(place, NORMAL, fragment.interpolate(&triangles.normal).into());
        if let Some(map) = self.map {
            let Footprint { at, across, down } = fragment.footprint_in(map.uv_set);
            buffer.set(place, FOOTPRINT, [at[0], at[1], across[0], across[1], down[0], down[1]]);
        }
        if self.has_colors {
            buffer.set(place, COLOR, fragment.interpolate(&triangles.color).into());
        }
        if self.is_gouraud {
            let light = fragment.interpolate(&triangles.light[0]);
            buffer.set(place, INCOMING, [light.x, light.y]);
        } else if self.has_local_lights {
            buffer.set(place, POSITION, fragment.position().into());
        }
    }

    /// Works out the colour of the pixels that are noted in each of up to [`SEVERAL`] places.
    #[inline(always)]
    pub fn light<S: Simd, R: Vectors<S>>(
        &self,
        simd: S,
        buffer: &GBuffer,
        places: &[[u8; 2]],
        room: &mut Room<R>,
    ) {
        run_with(
            simd,
            #[inline(always)]
            move || {
                let Room { sights, normals, incoming, colors } = room;
                let pixels = Noted { simd, buffer, places: &places[..places.len().min(SEVERAL)] };
                self.gather_light(pixels, sights, normals, incoming);
                self.color(pixels, incoming, colors);
                if self.shader.mirrors(self.surface) {
                    self.mirror(pixels, sights, normals, colors);
                }
            },
        );
    }

    #[inline(always)]
    fn gather_light<S: Simd, R: Vectors<S>>(
        &self,
        pixels: Noted<S>,
        sights: &[[R; 2]; SEVERAL],
        normals: &mut [V3<R>; SEVERAL],
        incoming: &mut [Incoming<R>; SEVERAL],
    ) {
        let shader = self.shader;
        for k in pixels.all() {
            normals[k] = V3::from(pixels.get(k, NORMAL)).normalize();
            incoming[k] = Incoming { diffuse: shader.fill(normals[k]), specular: normals[k].x.splat(0.0) };
        }
        if self.is_gouraud {
            for k in pixels.all() {
                let [diffuse, specular] = pixels.get(k, INCOMING);
                incoming[k] = Incoming { diffuse, specular };
            }
            return;
        }
        let gloss = shader.gloss(self.surface);
        for light in &shader.lighting.lights {
            let (like, place) = (normals[0].x, light.place);
            let strength = Incoming::all(like.splat(light.color.x));
            if light.local {
                for k in pixels.all() {
                    let towards = light.seen_from(pixels.get(k, POSITION).into()).0;
                    gloss.add(&mut incoming[k], [normals[k], sight(sights[k]), towards], strength);
                }
            } else {
                for k in pixels.all() {
                    gloss.add(
                        &mut incoming[k],
                        [normals[k], sight(sights[k]), V3::constant(like, place)],
                        strength,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn color<S: Simd, R: Vectors<S>>(
        &self,
        pixels: Noted<S>,
        incoming: &[Incoming<R>; SEVERAL],
        colors: &mut [V3<R>; SEVERAL],
    ) {
        let color = inlined(
            #[inline(always)]
            |incoming: Incoming<R>, tint| {
                let like = incoming.diffuse;
                phong(self.surface, V3::grey(like), incoming, &Details::tinted(like, tint)).light
            },
        );
        if let Some(map) = self.map {
            let footprint = inlined(
                #[inline(always)]
                |k| {
                    let [u, v, across_u, across_v, down_u, down_v]: [R; 6] = pixels.get(k, FOOTPRINT);
                    map.place(Footprint { at: [u, v], across: [across_u, across_v], down: [down_u, down_v] })
                },
            );
            run_with(
                pixels.simd,
                #[inline(always)]
                || map.texture.sample_several(footprint, &map.filtering, &mut colors[pixels.all()]),
            );
            for k in pixels.all() {
                let texel = colors[k];
                let tint = if self.has_colors { texel.times(pixels.get(k, COLOR).into()) } else { texel };
                colors[k] = color(incoming[k], Some(tint));
            }
        } else if self.has_colors {
            for k in pixels.all() {
                colors[k] = color(incoming[k], Some(pixels.get(k, COLOR).into()));
            }
        } else {
            for k in pixels.all() {
                colors[k] = color(incoming[k], None);
            }
        }
    }

    #[inline(always)]
    fn mirror<S: Simd, R: Vectors<S>>(
        &self,
        pixels: Noted<S>,
        sights: &[[R; 2]; SEVERAL],
        normals: &[V3<R>; SEVERAL],
        colors: &mut [V3<R>; SEVERAL],
    ) {
        let mut images = Several::new();
        for k in pixels.all() {
            images.push((-sight(sights[k])).mirror(normals[k]));
        }
        self.shader.mirror_images(&Mat3::IDENTITY, &mut images);
        let share = self.shader.mirror_share(V3::constant(images[0].x, self.surface.material.specular));
        for (color, &image) in colors.iter_mut().zip(&images) {
            *color = color.plus_times(image - *color, share);
        }
    }
}

/// What [`Bare::light`] works in.
pub struct Room<R> {
    /// The x and y of each [`Fragment::sight`].
    sights: [[R; 2]; SEVERAL],
    normals: [V3<R>; SEVERAL],
    incoming: [Incoming<R>; SEVERAL],
    colors: [V3<R>; SEVERAL],
}

impl<R: Real> Room<R> {
    /// All zero.
    #[inline(always)]
    pub fn new(like: R) -> Self {
        let zero = like.splat(0.0);
        let vectors = [V3::grey(zero); SEVERAL];
        Self {
            sights: [[zero; 2]; SEVERAL],
            normals: vectors,
            incoming: [Incoming::all(zero); SEVERAL],
            colors: vectors,
        }
    }

    /// Notes the [`View::ray`] of the pixels of one of the places.
    #[inline(always)]
    pub fn aim(&mut self, index: usize, view: &View, ray: [R; 2]) {
        let sight = view.direction(ray);
        self.sights[index] = [sight.x, sight.y];
    }

    /// The colour that was worked out for one of the places.
    #[inline(always)]
    pub fn color(&self, index: usize) -> V3<R> {
        self.colors[index].saturate()
    }
}

/// Some vectors of pixels in a [`GBuffer`].
#[derive(Clone, Copy)]
struct Noted<'a, S> {
    simd: S,
    buffer: &'a GBuffer,
    places: &'a [[u8; 2]],
}

impl<S: Simd> Noted<'_, S> {
    #[inline(always)]
    fn all(self) -> std::ops::Range<usize> {
        0..self.places.len()
    }

    #[inline(always)]
    fn get<R: Vectors<S>, const N: usize>(self, index: usize, field: Field<N>) -> [R; N] {
        self.buffer.get(self.simd, self.places[index], field)
    }
}

#[inline(always)]
fn sight<R: Real>([x, y]: [R; 2]) -> V3<R> {
    v3(x, y, x.splat(-1.0))
}
