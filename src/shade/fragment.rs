//! A pixel's place on its triangle, and all that can be read there: position, normal, colour and textures.

use std::cell::Cell;

use super::triangles::{Triangles, Varying};
use crate::math::{V3, v3};
use crate::prepare::{BoundMap, Surface};
use crate::scene::Slot;
use crate::simd::{Real, three};
use crate::texture::Footprint;
use crate::view::View;

/// What one triangle shows at the centre of one pixel, in each lane.
pub struct Fragment<'a, R: Real> {
    /// The centre of the pixel.
    pub pixel: [R; 2],
    /// The perspective-correct weights of the second and third corner.
    pub barycentric: [R; 2],
    pub(crate) triangles: &'a Triangles<R>,
    pub(super) picker: R::Picker,
    view: &'a View,
    /// One over the sum of the corners' weights.
    per_weight: R,
    /// The last footprint that was worked out and its set of texture coordinates, since most maps share one.
    footprint: Cell<Option<(usize, Footprint<R>)>>,
}

impl<'a, R: Real> Fragment<'a, R> {
    /// The fragment at `pixel` of the triangle that `picker` names.
    #[inline(always)]
    pub fn new(view: &'a View, triangles: &'a Triangles<R>, picker: R::Picker, pixel: [R; 2]) -> Self {
        let [x, y] = view.ray(pixel);
        // A triangle may cover a sample and yet miss the centre. Then it is shaded at its edge, not beyond.
        let [first, second, third] = three(
            #[inline(always)]
            |corner| {
                let plane = triangles.weights[corner].pick(picker);
                plane.x.times_plus(x, plane.y.times_plus(y, plane.z)).at_least(if corner == 0 {
                    1e-30
                } else {
                    0.0
                })
            },
        );
        let per_weight = (first + second + third).inverse();
        Self {
            pixel,
            barycentric: [second * per_weight, third * per_weight],
            triangles,
            picker,
            view,
            per_weight,
            footprint: Cell::new(None),
        }
    }

    #[inline(always)]
    pub(crate) fn interpolate(&self, varying: &Varying<R>) -> V3<R> {
        let (picker, [second, third]) = (self.picker, self.barycentric);
        let on_edge = varying.first.pick(picker).plus_scaled(varying.to_second.pick(picker), second);
        on_edge.plus_scaled(varying.to_third.pick(picker), third)
    }

    /// Where it is, in view space.
    #[inline(always)]
    pub fn position(&self) -> V3<R> {
        self.view.point(self.view.ray(self.pixel), -self.interpolate(&self.triangles.position).z)
    }

    /// The direction from the eye to it, not of length 1.
    #[inline(always)]
    pub fn sight(&self) -> V3<R> {
        self.view.direction(self.view.ray(self.pixel))
    }

    /// The unit normal in view space, bent by the surface's map in `slot` if it has one.
    #[inline(always)]
    pub fn normal(&self, surface: &Surface, slot: Slot) -> V3<R> {
        match self.bent_normal(surface, slot) {
            Some(bent) => bent,
            None => self.smooth_normal(),
        }
    }

    /// The unit normal that the corners give.
    #[inline(always)]
    pub fn smooth_normal(&self) -> V3<R> {
        self.summed_normal().normalize()
    }

    /// The same, of any length.
    #[inline(always)]
    pub(super) fn summed_normal(&self) -> V3<R> {
        match self.triangles.are_planes {
            true => self.triangles.normal_planes.pick(self.picker).at(self.view.ray(self.pixel)),
            false => self.interpolate(&self.triangles.normal),
        }
    }

    /// The unit normal that a map gives, if there is one.
    #[inline(always)]
    pub fn bent_normal(&self, surface: &Surface, slot: Slot) -> Option<V3<R>> {
        let map = surface.map(slot).filter(|_| self.triangles.has_tangents)?;
        let bent = self.texel(map).map(
            #[inline(always)]
            |axis| axis.times_plus(2.0, -1.0),
        );
        let (normal, tangent) =
            (self.interpolate(&self.triangles.normal), self.interpolate(&self.triangles.tangent));
        let bitangent = normal.cross(tangent) * self.triangles.handedness.pick(self.picker);
        Some(
            (normal * bent.z)
                .plus_scaled(tangent, bent.x * map.strength)
                .plus_scaled(bitangent, bent.y * map.strength)
                .normalize(),
        )
    }

    /// Its texture coordinates in one set.
    #[inline(always)]
    pub fn uv(&self, set: usize) -> [R; 2] {
        let uv = self.interpolate(&self.triangles.uvs[set]);
        [uv.x, uv.y]
    }

    /// Where the pixel lies on a map.
    #[inline(always)]
    pub fn footprint(&self, map: &BoundMap) -> Footprint<R> {
        map.place(match self.footprint.get() {
            Some((set, known)) if set == map.uv_set => known,
            _ => {
                let footprint = self.footprint_in(map.uv_set);
                self.footprint.set(Some((map.uv_set, footprint)));
                footprint
            }
        })
    }

    #[inline(always)]
    pub(super) fn footprint_in(&self, set: usize) -> Footprint<R> {
        let (picker, uvs, [second, third]) = (self.picker, &self.triangles.uvs[set], self.barycentric);
        if self.triangles.are_planes {
            return self.triangles.uv_planes.pick(picker).footprint(self.view, self.view.ray(self.pixel));
        }
        let from_first = (uvs.to_second.pick(picker) * second).plus_scaled(uvs.to_third.pick(picker), third);
        let (first, [across, down]) = (uvs.first.pick(picker), &self.triangles.uv_steps[set]);
        let steps = [across.pick(picker), down.pick(picker)];
        Footprint::of_quotient([first.x, first.y], from_first, steps, [self.per_weight; 2])
    }

    /// The filtered value of a map.
    #[inline(always)]
    pub fn texel(&self, map: &BoundMap) -> V3<R> {
        self.pixel[0].outlined(
            #[inline(always)]
            || map.texture.sample(&self.footprint(map), &map.filtering),
        )
    }

    /// The filtered value of the surface's map in a slot, if it has one.
    #[inline(always)]
    pub fn read(&self, surface: &Surface, slot: Slot) -> Option<V3<R>> {
        Some(self.texel(surface.map(slot)?))
    }

    /// A colour of the material, times its map if it has one.
    #[inline(always)]
    pub fn color(&self, surface: &Surface, slot: Slot, factor: glam::Vec3) -> V3<R> {
        times(self.pixel[0], self.read(surface, slot), factor)
    }

    /// A number of the material, times its map if it has one.
    #[inline(always)]
    pub fn number(&self, surface: &Surface, slot: Slot, factor: f32) -> R {
        match surface.map(slot) {
            Some(map) => map.channel_of(self.texel(map)) * factor,
            None => self.pixel[0].splat(factor),
        }
    }

    /// What its map's `texel` and the mesh's own colours multiply the base colour by; none if there are neither.
    #[inline(always)]
    pub(super) fn tint(&self, texel: Option<V3<R>>) -> Option<V3<R>> {
        match (texel, self.triangles.has_colors) {
            (_, false) => texel,
            (None, true) => Some(self.interpolate(&self.triangles.color)),
            (Some(texel), true) => Some(texel.times(self.interpolate(&self.triangles.color))),
        }
    }

    /// The colour before any light.
    #[inline(always)]
    pub fn base_color(&self, surface: &Surface) -> V3<R> {
        times(self.pixel[0], self.tint(self.read(surface, Slot::BaseColor)), surface.material.base_color)
    }

    /// From 0 for a hole to 1 for a solid surface.
    #[inline(always)]
    pub fn opacity(&self, surface: &Surface) -> R {
        if surface.material.alpha == crate::scene::Alpha::Opaque {
            return self.pixel[0].splat(1.0);
        }
        let opacity = self.number(surface, Slot::Opacity, surface.material.opacity);
        (if self.triangles.has_colors {
            opacity * self.interpolate(&self.triangles.alpha).x
        } else {
            opacity
        })
        .saturate()
    }
}

/// A colour of the material, times what was read of its map.
#[inline(always)]
pub(super) fn times<R: Real>(like: R, texel: Option<V3<R>>, factor: glam::Vec3) -> V3<R> {
    match texel {
        Some(texel) => texel.tinted(factor),
        None => V3::constant(like, factor),
    }
}

impl BoundMap {
    /// Takes a footprint from the mesh's texture coordinates to the texture's.
    #[inline(always)]
    pub(super) fn place<R: Real>(&self, Footprint { at, across, down }: Footprint<R>) -> Footprint<R> {
        let mut vectors = [at, across, down];
        if let Some(matrix) = &self.transform {
            for [u, v] in &mut vectors {
                let turned = v3(*u, *v, u.splat(0.0)).turned(matrix);
                (*u, *v) = (turned.x, turned.y);
            }
            vectors[0] = [vectors[0][0] + matrix.z_axis.x, vectors[0][1] + matrix.z_axis.y];
        }
        // A texture's rows run down.
        let [at, across, down] = vectors;
        Footprint {
            at: [at[0], at[1].complement()],
            across: [across[0], -across[1]],
            down: [down[0], -down[1]],
        }
    }

    #[inline(always)]
    pub(super) fn channel_of<R: Real>(&self, texel: V3<R>) -> R {
        [texel.x, texel.y, texel.z][self.channel]
    }
}
