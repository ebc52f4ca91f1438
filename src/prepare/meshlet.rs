//! Triangles that follow one another mostly share their vertices. A copy of those is transformed as one vector, in place
//! of three that are gathered from all over memory.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::math::{V3, v3};
use crate::simd::{LANES, Lanes, Mask, Wide, WideInt, prefetch, three};

/// Meshlets pay if they have this many triangles on average.
const WELL_FILLED: usize = 12;

/// Up to sixteen triangles and sixteen vertices, in four cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Meshlet {
    /// In the mesh's coordinates.
    vertices: [[f32; LANES]; 3],
    /// A hex digit for each corner's vertex, and above those the triangle's place in its chunk. Spare lanes have -1.
    triangles: [i32; LANES],
}

impl Meshlet {
    /// Fills one after another with a chunk's triangles, unless they turn out too empty.
    #[inline(always)]
    pub(super) fn pack<S: Simd>(simd: S, positions: &[Vec3], triangles: &[[u32; 3]]) -> Option<Vec<Self>> {
        let (mut meshlets, mut done) = (Vec::with_capacity(triangles.len() / WELL_FILLED + 1), 0);
        while done < triangles.len() {
            // A bad start is forgiven in a large chunk.
            if meshlets.len() * WELL_FILLED > done + (triangles.len() - done) / 64 {
                return None;
            }
            let (mut indices, mut used, mut words) = (simd.int(-1), 0, [-1; LANES]);
            for (word, &corners) in words.iter_mut().zip(&triangles[done..]) {
                let lanes = three(
                    #[inline(always)]
                    |k| {
                        let found = indices.simd_eq(corners[k] as i32).lanes();
                        used += u32::from(found == 0);
                        select_unpredictable(found == 0, used - 1, found.trailing_zeros()) as i32
                    },
                );
                if used as usize > LANES {
                    break;
                }
                for (lane, corner) in lanes.into_iter().zip(corners) {
                    indices = simd.lane_numbers().simd_eq(lane).select(simd.int(corner as i32), indices);
                }
                (*word, done) = (lanes[0] | lanes[1] << 4 | lanes[2] << 8 | (done as i32) << 12, done + 1);
            }
            let indices = indices.simd_lt(0).select(simd.int(indices[0]), indices);
            let V3 { x, y, z } = V3::<Wide<S>>::gather(positions, &indices);
            meshlets.push(Self { vertices: [*x, *y, *z], triangles: words });
        }
        meshlets.shrink_to_fit();
        Some(meshlets)
    }

    /// Asks for it to be brought into the cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..3).for_each(|axis| prefetch(&self.vertices, axis));
        prefetch(&self.triangles, 0);
    }

    /// Spare lanes repeat one.
    #[inline(always)]
    pub fn vertices<S: Simd>(&self, simd: S) -> V3<Wide<S>> {
        let [x, y, z] = &self.vertices;
        v3(simd.reals(x), simd.reals(y), simd.reals(z))
    }

    /// The vertex at one corner of each triangle, in the last four bits. Spare lanes have no area.
    #[inline(always)]
    pub fn corner<S: Simd>(&self, simd: S, corner: usize) -> WideInt<S> {
        simd.ints(&self.triangles) >> (4 * corner as u32)
    }

    /// The place of its first triangle in its chunk.
    #[inline(always)]
    pub fn first(&self) -> u32 {
        self.triangles[0] as u32 >> 12
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::vectorized;

    fn packed(triangles: &[[u32; 3]]) -> Option<Vec<Meshlet>> {
        let positions = Vec::from_iter((0..3000).map(|vertex| Vec3::X * vertex as f32));
        vectorized!(simd => Meshlet::pack(simd, &positions, triangles))
    }

    #[test]
    fn meshlets_hold_each_triangle_in_order_with_its_own_vertices() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (32..1000).step_by(37) {
            let triangles = Vec::from_iter((0..count).map(|k| [(); 3].map(|()| k / 2 + random.u32(..5))));
            let mut found = Vec::new();
            for meshlet in packed(&triangles).unwrap() {
                assert_eq!(meshlet.first() as usize, found.len());
                let vertex =
                    |word: i32, corner| meshlet.vertices[0][(word >> (4 * corner) & 15) as usize] as u32;
                let words = meshlet.triangles.iter().take_while(|&&word| word >= 0);
                found.extend(words.map(|&word| [0, 1, 2].map(|corner| vertex(word, corner))));
            }
            assert_eq!(found, triangles);
        }
    }

    #[test]
    fn triangles_that_share_no_vertex_get_none() {
        assert!(packed(&Vec::from_iter((0..1000).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]))).is_none());
    }
}
