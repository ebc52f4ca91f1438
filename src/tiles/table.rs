//! What the primitive in each slot of a z-buffer gives its pixels, laid out so that any pixel can look it up.

use fearless_simd::prelude::*;

use super::waiting::SomeBlocks;
use crate::math::{V3, v3};
use crate::raster::Lattice;
use crate::shade::{Planes, Room, UvPlanes};
use crate::simd::{
    FourPlanes, LANES, Lanes, SEVERAL, Vectors, Wide, gather_planes, inlined, planes_at, rows_of, three,
};
use crate::view::View;

/// Only the slots of primitives that have won a pixel are filled in.
#[derive(Default)]
pub struct Table {
    /// The bytes of plain primitives, as the bits of a float.
    bytes: Vec<f32>,
    normals: Vec<FourPlanes>,
    /// In place of a fourth plane are the first corner's u and v.
    uvs: Vec<FourPlanes>,
}

impl Table {
    /// Makes room for so many slots.
    pub fn reserve(&mut self, slots: usize) {
        if self.bytes.len() < slots {
            self.bytes.resize(slots, 0.0);
            self.normals.resize(slots, FourPlanes::default());
            self.uvs.resize(slots, FourPlanes::default());
        }
    }

    /// Gives each slot the bytes in its lane.
    #[inline(always)]
    pub fn set_bytes<S: Simd, R: Vectors<S>>(&mut self, slots: &[u32], bytes: &R) {
        for (lane, &slot) in slots.iter().enumerate() {
            self.bytes[slot as usize] = bytes.lane(lane);
        }
    }

    #[inline(always)]
    pub fn set_normals<S: Simd, R: Vectors<S>>(&mut self, slots: &[u32], normals: &Planes<R>) {
        set(&mut self.normals, slots, normals, [normals.terms[0].z; 3]);
    }

    #[inline(always)]
    pub fn set_uvs<S: Simd, R: Vectors<S>>(
        &mut self,
        slots: &[u32],
        UvPlanes { first: [u, v], sums }: &UvPlanes<R>,
    ) {
        set(&mut self.uvs, slots, sums, [*u, *v, *v]);
    }

    /// Those of [`Table::set_bytes`].
    #[inline(always)]
    pub fn bytes(&self) -> &[f32] {
        &self.bytes
    }

    /// Notes in a room what the triangles of some blocks give their pixels. Each case is a short loop of its own.
    #[inline(always)]
    pub fn look_up<S: Simd, R: Vectors<S>>(
        &self,
        simd: S,
        SomeBlocks { places, are_shared, sources, .. }: SomeBlocks,
        (view, rays): (&View, &Lattice),
        has_map: bool,
        room: &mut Room<R>,
    ) {
        let (normals, uvs, places) = (&self.normals[..], &self.uvs[..], &places[..places.len().min(SEVERAL)]);
        let slots = |block: u8| &sources[usize::from(block)].0;
        for (index, &place) in places.iter().enumerate() {
            room.aim(index, view, rays.at(simd, place));
        }
        if are_shared {
            for (normal, &place) in room.normals.iter_mut().zip(places) {
                *normal = first_three(R::join_all(
                    #[inline(always)]
                    |part| planes_at(simd, slots(place[part]), normals, rays.at(simd, [place[part]; 2])),
                ));
            }
        } else {
            for (normal, &place) in room.normals.iter_mut().zip(places) {
                let terms = R::join_all(
                    #[inline(always)]
                    |part| in_every_lane(simd, &normals[slots(place[part])[0] as usize]),
                );
                *normal = planes(terms).at(rays.at(simd, place));
            }
        }
        let footprint = inlined(
            #[inline(always)]
            |terms: [R; 12], place| {
                UvPlanes { first: [terms[3], terms[7]], sums: planes(terms) }
                    .footprint(view, rays.at(simd, place))
            },
        );
        if has_map && are_shared {
            for (noted, &place) in room.footprints.iter_mut().zip(places) {
                *noted = footprint(
                    R::join_all(
                        #[inline(always)]
                        |part| gather_planes(simd, slots(place[part]), uvs),
                    ),
                    place,
                );
            }
        } else if has_map {
            for (noted, &place) in room.footprints.iter_mut().zip(places) {
                *noted = footprint(
                    R::join_all(
                        #[inline(always)]
                        |part| in_every_lane(simd, &uvs[slots(place[part])[0] as usize]),
                    ),
                    place,
                );
            }
        }
    }
}

#[inline(always)]
fn set<S: Simd, R: Vectors<S>>(table: &mut [FourPlanes], slots: &[u32], planes: &Planes<R>, fourth: [R; 3]) {
    for (part, slots) in slots.chunks(LANES).enumerate().take(R::COUNT) {
        let [per_x, per_y, at_zero] = three(
            #[inline(always)]
            |k| {
                let V3 { x, y, z } = planes.terms[k];
                rows_of([x.part(part), y.part(part), z.part(part), fourth[k].part(part)])
            },
        );
        for (lane, &slot) in slots.iter().enumerate() {
            table[slot as usize] = [per_x(lane), per_y(lane), at_zero(lane)];
        }
    }
}

#[inline(always)]
fn in_every_lane<S: Simd>(simd: S, terms: &FourPlanes) -> [Wide<S>; 12] {
    let mut vectors = [simd.real(0.0); 12];
    for (vector, &term) in vectors.iter_mut().zip(terms.as_flattened()) {
        *vector = simd.real(term);
    }
    vectors
}

#[inline(always)]
fn planes<R: Copy>(terms: [R; 12]) -> Planes<R> {
    Planes {
        terms: three(
            #[inline(always)]
            |k| v3(terms[4 * k], terms[4 * k + 1], terms[4 * k + 2]),
        ),
    }
}

#[inline(always)]
fn first_three<R: Copy>([x, y, z, _]: [R; 4]) -> V3<R> {
    v3(x, y, z)
}
