//! How far the drawn vertices reach in any direction: what bounds and framing are made of.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Stage;
use crate::math::V3;

use crate::simd::{LANES, Lanes, Real, Simd, Wide, vectorized};

const VERTICES_A_TASK: usize = 32_768;

impl Stage {
    /// The vertices of an instance that are drawn, in its mesh's coordinates.
    pub fn vertices(&self, instance: usize) -> &[Vec3] {
        let mesh = self.scene.instances[instance].mesh;
        self.derived[mesh].drawn_vertices.as_ref().unwrap_or(&self.scene.meshes[mesh].positions)
    }

    /// For each direction, the largest dot product that a drawn vertex has with it, in world space.
    pub fn extent<const N: usize>(&self, directions: [DVec3; N]) -> [f64; N] {
        let larger = |a: [f64; N], b: [f64; N]| std::array::from_fn(|k| a[k].max(b[k]));
        let of_instance = |instance: usize| {
            let to_world = self.to_world(instance);
            let local = directions.map(|direction| (to_world.matrix3.transpose() * direction).as_vec3());
            let of_run = |run: &[Vec3]| {
                let reach = vectorized!(simd => reach(simd, run, &local));
                std::array::from_fn(|k| f64::from(reach[k]) + directions[k].dot(to_world.translation))
            };
            let runs = self.vertices(instance).par_chunks(VERTICES_A_TASK);
            runs.map(of_run).reduce(|| [f64::NEG_INFINITY; N], larger)
        };
        let instances = self.scene.measured_instances().into_par_iter();
        instances.map(of_instance).reduce(|| [f64::NEG_INFINITY; N], larger)
    }
}

#[inline(always)]
fn reach<S: Simd, const N: usize>(simd: S, vertices: &[Vec3], directions: &[Vec3; N]) -> [f32; N] {
    let mut farthest = [simd.real(f32::NEG_INFINITY); N];
    for first in (0..vertices.len()).step_by(LANES) {
        let vertex = V3::<Wide<S>>::gather(vertices, &(simd.lane_numbers() + first as i32));
        for k in 0..N {
            farthest[k] = vertex.along(directions[k]).greater(farthest[k]);
        }
    }
    farthest.map(|lanes| lanes.iter().copied().fold(f32::NEG_INFINITY, f32::max))
}
