//! Boxes around runs of sixteen triangles. Neighbours in a file are mostly neighbours in space, so a whole run can
//! be binned, or dropped, without a look at its vertices.

use rayon::prelude::*;

use crate::math::{V3, v3};
use crate::scene::Mesh;
use crate::simd::{Int, LANES, Lanes, Real, Simd, Wide, vectorized};

/// The triangles of a run.
pub const RUN: usize = LANES;

/// The boxes of sixteen runs that follow one another, in the mesh's coordinates.
#[derive(Clone, Debug)]
pub struct RunBoxes {
    low: [[f32; LANES]; 3],
    high: [[f32; LANES]; 3],
}

impl RunBoxes {
    /// The boxes of all of a mesh's runs.
    pub(super) fn of(mesh: &Mesh) -> Vec<Self> {
        let sixteens = mesh.triangles.par_chunks(LANES * RUN).with_min_len(32);
        sixteens.map(|triangles| vectorized!(simd => Self::around(simd, mesh, triangles))).collect()
    }

    #[inline(always)]
    fn around<S: Simd>(simd: S, mesh: &Mesh, triangles: &[[u32; 3]]) -> Self {
        let (mut low, mut high) = (V3::grey(simd.real(f32::MAX)), V3::grey(simd.real(f32::MIN)));
        for triangle in 0..triangles.len().min(RUN) {
            let places = simd.lane_numbers() * RUN as i32 + triangle as i32;
            for corner in places.gather_rows::<3>(bytemuck::cast_slice(triangles)) {
                let vertex = V3::gather(&mesh.positions, &corner.bits());
                (low, high) = (vertex.lesser(low), vertex.greater(high));
            }
        }
        Self { low: [*low.x, *low.y, *low.z], high: [*high.x, *high.y, *high.z] }
    }

    /// The lowest and the highest corner of each.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S) -> [V3<Wide<S>>; 2] {
        let Self { low, high } = self;
        [
            v3(simd.reals(&low[0]), simd.reals(&low[1]), simd.reals(&low[2])),
            v3(simd.reals(&high[0]), simd.reals(&high[1]), simd.reals(&high[2])),
        ]
    }
}
