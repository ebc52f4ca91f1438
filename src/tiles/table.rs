//! What the primitive in each slot of a z-buffer gives its pixels, laid out so that any pixel can look it up.

use fearless_simd::prelude::*;

use super::waiting::{SomeBlocks, Sort};
use crate::math::{V3, v3};
use crate::raster::Lattice;
use crate::shade::{Planes, UvPlanes};
use crate::simd::{FourPlanes, LANES, Lanes, Vectors, gather_planes, planes_at, rows_of, three};
use crate::texture::Footprint;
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

    /// The same for normals.
    #[inline(always)]
    pub fn set_normals<S: Simd, R: Vectors<S>>(&mut self, slots: &[u32], normals: &Planes<R>) {
        set(&mut self.normals, slots, normals, [normals.terms[0].z; 3]);
    }

    /// The same for texture coordinates.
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

    /// Gives the pixels of some blocks their normals. Each sort of block has a short loop of its own.
    #[inline(always)]
    pub fn normals<S: Simd, R: Vectors<S>>(
        &self,
        simd: S,
        blocks: SomeBlocks,
        rays: &Lattice,
        normals: &mut [V3<R>],
    ) {
        let (table, places) = (&self.normals[..], normals.iter_mut().zip(blocks.places));
        match blocks.sort {
            Sort::Many => {
                for (normal, &place) in places {
                    let [x, y, z, _] = R::join_all(
                        #[inline(always)]
                        |part| {
                            planes_at(
                                simd,
                                blocks.sources(place[part]),
                                table,
                                rays.at(simd, [place[part]; 2]),
                            )
                        },
                    );
                    *normal = v3(x, y, z);
                }
            }
            Sort::Two => {
                for (normal, &place) in places {
                    *normal = planes(of_few::<_, _, 2>(simd, table, blocks, place)).at(rays.at(simd, place));
                }
            }
            Sort::One => {
                for (normal, &place) in places {
                    *normal = planes(of_few::<_, _, 1>(simd, table, blocks, place)).at(rays.at(simd, place));
                }
            }
        }
    }

    /// The same for their footprints.
    #[inline(always)]
    pub fn footprints<S: Simd, R: Vectors<S>>(
        &self,
        simd: S,
        blocks: SomeBlocks,
        (view, rays): (&View, &Lattice),
        footprints: &mut [Footprint<R>],
    ) {
        let (table, places) = (&self.uvs[..], footprints.iter_mut().zip(blocks.places));
        match blocks.sort {
            Sort::Many => {
                for (footprint, &place) in places {
                    let terms = R::join_all(
                        #[inline(always)]
                        |part| gather_planes(simd, blocks.sources(place[part]), table),
                    );
                    *footprint = uv_planes(terms).footprint(view, rays.at(simd, place));
                }
            }
            Sort::Two => {
                for (footprint, &place) in places {
                    let uvs = uv_planes(of_few::<_, _, 2>(simd, table, blocks, place));
                    *footprint = uvs.footprint(view, rays.at(simd, place));
                }
            }
            Sort::One => {
                for (footprint, &place) in places {
                    let uvs = uv_planes(of_few::<_, _, 1>(simd, table, blocks, place));
                    *footprint = uvs.footprint(view, rays.at(simd, place));
                }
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

/// The planes of a place whose blocks have one or two `SOURCES` each.
#[inline(always)]
fn of_few<S: Simd, R: Vectors<S>, const SOURCES: usize>(
    simd: S,
    table: &[FourPlanes],
    blocks: SomeBlocks,
    place: [u8; 2],
) -> [R; 12] {
    R::join_all(
        #[inline(always)]
        |part| {
            let (slots, mut vectors) = (blocks.last_two(place[part]), [simd.real(0.0); 12]);
            let is_latest = simd.ints(blocks.sources(place[part])).simd_eq(slots[0]);
            let [latest, other] =
                [slots[0], slots[SOURCES - 1]].map(|slot| table[slot as usize].as_flattened());
            for (k, vector) in vectors.iter_mut().enumerate() {
                *vector = is_latest.select(simd.real(latest[k]), simd.real(other[k]));
            }
            vectors
        },
    )
}

#[inline(always)]
fn planes<R: Copy>([a, b, c, _, d, e, f, _, g, h, i, _]: [R; 12]) -> Planes<R> {
    Planes { terms: [v3(a, b, c), v3(d, e, f), v3(g, h, i)] }
}

#[inline(always)]
fn uv_planes<R: Copy>(terms: [R; 12]) -> UvPlanes<R> {
    UvPlanes { first: [terms[3], terms[7]], sums: planes(terms) }
}
