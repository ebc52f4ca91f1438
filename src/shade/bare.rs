//! The commonest surfaces, [`Several`] vectors at a time. Their loops are short and have
//! few cases, so the CPU works on many vectors at once. The colours are those of [`Shader::shade`].

use glam::{Mat3, Vec3Swizzles};

use super::phong::{Details, phong};
use super::{Fragment, Incoming, Shader};
use crate::geometry::{Pass, Purpose};
use crate::math::{V3, v3};
use crate::prepare::{BoundMap, Surface};
use crate::simd::{Real, SEVERAL, Several, inlined};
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
    /// Whether its pixels need only what [`Planes`](super::Planes) give. Those go by snapped corners, which is near
    /// enough for a picture, but not for measured depths.
    #[inline(always)]
    pub fn has_planes(&self) -> bool {
        let Pass { samples, purpose, .. } = self.shader.pass;
        samples == 1
            && purpose != Purpose::Data
            && !(self.has_colors || self.has_local_lights || self.is_gouraud)
    }

    /// Whether the pixels of two that have planes can be lit together.
    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.surface, other.surface)
    }

    /// Whether it is known that no pixel has a hue.
    pub fn is_grey(&self) -> bool {
        let Surface { material, ambient, .. } = self.surface;
        [material.base_color, material.specular, material.emissive, *ambient]
            .iter()
            .all(|color| *color == color.xxx())
            && self.map.is_none_or(|map| map.texture.is_grey())
            && !self.has_colors
            && !self.shader.mirrors(self.surface)
    }

    /// Whether it has a texture.
    #[inline(always)]
    pub fn has_map(&self) -> bool {
        self.map.is_some()
    }

    /// Notes all that [`Bare::light`] needs of one of the room's vectors of fragments.
    #[inline(always)]
    pub fn note<R: Real>(self, room: &mut Room<R>, index: usize, fragment: &Fragment<R>) {
        let (view, triangles) = (self.shader.pass.view, fragment.triangles);
        room.aim(index, view, view.ray(fragment.pixel));
        room.normals[index] = fragment.summed_normal();
        if let Some(map) = self.map {
            room.footprints[index] = fragment.footprint_in(map.uv_set);
        }
        if self.has_colors {
            room.tints[index] = fragment.interpolate(&triangles.color);
        }
        if self.is_gouraud {
            let light = fragment.interpolate(&triangles.light[0]);
            room.incoming[index] = Incoming { diffuse: light.x, specular: light.y };
        } else if self.has_local_lights {
            room.positions[index] = fragment.position();
        }
    }

    /// Works out the colours of the room's first `count` vectors; only their red, if it [`is_grey`](Bare::is_grey).
    #[inline(always)]
    pub fn light<R: Real>(&self, room: &mut Room<R>, count: usize, is_grey: bool) {
        room.normals[0].x.outlined(
            #[inline(always)]
            move || {
                let count = count.min(SEVERAL);
                self.gather_light(room, count);
                self.color(room, count, is_grey);
                if self.shader.mirrors(self.surface) {
                    self.mirror(room, count);
                }
            },
        );
    }

    #[inline(always)]
    fn gather_light<R: Real>(&self, room: &mut Room<R>, count: usize) {
        let (shader, Room { sights, normals, positions, incoming, .. }) = (self.shader, room);
        for k in 0..count {
            normals[k] = normals[k].normalize();
            if !self.is_gouraud {
                incoming[k] =
                    Incoming { diffuse: shader.fill(normals[k]), specular: normals[k].x.splat(0.0) };
            }
        }
        if self.is_gouraud {
            return;
        }
        let gloss = shader.gloss(self.surface);
        for light in &shader.lighting.lights {
            let (like, place) = (normals[0].x, light.place);
            let strength = Incoming::all(like.splat(light.color.x));
            if light.local {
                for k in 0..count {
                    let towards = light.seen_from(positions[k]).0;
                    gloss.add(&mut incoming[k], [normals[k], sight(sights[k]), towards], strength);
                }
            } else {
                for k in 0..count {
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
    fn color<R: Real>(&self, room: &mut Room<R>, count: usize, is_grey: bool) {
        let Room { footprints, tints, incoming, colors, .. } = room;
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
                |k: usize| map.place(footprints[k]),
            );
            colors[0].x.outlined(
                #[inline(always)]
                || map.texture.sample_several(footprint, &map.filtering, &mut colors[..count]),
            );
            if is_grey {
                for k in 0..count {
                    colors[k].x = color(incoming[k], Some(colors[k])).x;
                }
                return;
            }
            for k in 0..count {
                let texel = colors[k];
                let tint = if self.has_colors { texel.times(tints[k]) } else { texel };
                colors[k] = color(incoming[k], Some(tint));
            }
        } else if is_grey {
            for k in 0..count {
                colors[k].x = color(incoming[k], None).x;
            }
        } else if self.has_colors {
            for k in 0..count {
                colors[k] = color(incoming[k], Some(tints[k]));
            }
        } else {
            for k in 0..count {
                colors[k] = color(incoming[k], None);
            }
        }
    }

    #[inline(always)]
    fn mirror<R: Real>(&self, room: &mut Room<R>, count: usize) {
        let (Room { sights, normals, colors, .. }, mut images) = (room, Several::new());
        for k in 0..count {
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
    /// Of any length.
    pub normals: [V3<R>; SEVERAL],
    /// On the base colour's map.
    pub footprints: [Footprint<R>; SEVERAL],
    tints: [V3<R>; SEVERAL],
    positions: [V3<R>; SEVERAL],
    incoming: [Incoming<R>; SEVERAL],
    /// What was worked out, not yet clamped.
    pub colors: [V3<R>; SEVERAL],
}

impl<R: Real> Room<R> {
    /// All zero.
    #[inline(always)]
    pub fn new(like: R) -> Self {
        let zero = like.splat(0.0);
        Self {
            sights: [[zero; 2]; SEVERAL],
            normals: [V3::grey(zero); SEVERAL],
            footprints: [Footprint { at: [zero; 2], across: [zero; 2], down: [zero; 2] }; SEVERAL],
            tints: [V3::grey(zero); SEVERAL],
            positions: [V3::grey(zero); SEVERAL],
            incoming: [Incoming::all(zero); SEVERAL],
            colors: [V3::grey(zero); SEVERAL],
        }
    }

    /// Notes the [`View::ray`] of the pixels of one of the places.
    #[inline(always)]
    pub fn aim(&mut self, index: usize, view: &View, ray: [R; 2]) {
        let sight = view.direction(ray);
        self.sights[index] = [sight.x, sight.y];
    }
}

#[inline(always)]
fn sight<R: Real>([x, y]: [R; 2]) -> V3<R> {
    v3(x, y, x.splat(-1.0))
}
