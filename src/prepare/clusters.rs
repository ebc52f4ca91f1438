//! Neighbours in a file are mostly neighbours in space. So up to sixteen triangles that follow one another form a
//! cluster, which can be binned, or dropped, by its box, without a look at its vertices.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec3;

use super::Meshlet;
use crate::math::{V3, v3};
use crate::simd::{Int, LANES, Lanes, Real, Wide, vectorized};

/// How many triangles of a draw are clustered together.
pub const CHUNK: usize = 1 << 16;

/// The clusters of up to [`CHUNK`] triangles.
#[derive(Debug)]
pub struct Chunk {
    /// One for each cluster. There are none if the triangles share too few vertices, and then a cluster is sixteen of them.
    pub meshlets: Vec<Meshlet>,
    /// Those of each sixteen clusters.
    pub boxes: Vec<Boxes>,
    triangles: usize,
}

impl Chunk {
    pub(super) fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let meshlets = vectorized!(simd => Meshlet::pack(simd, positions, triangles)).unwrap_or_default();
        let of_meshlets = |meshlets| vectorized!(simd => Boxes::around_meshlets(simd, meshlets));
        let of_triangles =
            |triangles| vectorized!(simd => Boxes::around_sixteens(simd, positions, triangles));
        let boxes = match meshlets.is_empty() {
            true => triangles.chunks(LANES * LANES).map(of_triangles).collect(),
            false => meshlets.chunks(LANES).map(of_meshlets).collect(),
        };
        Self { meshlets, boxes, triangles: triangles.len() }
    }

    /// How many clusters it has.
    #[inline(always)]
    pub fn count(&self) -> usize {
        if self.meshlets.is_empty() { self.triangles.div_ceil(LANES) } else { self.meshlets.len() }
    }

    /// The places in it of a cluster's triangles.
    #[inline(always)]
    pub fn places(&self, cluster: usize) -> Range<u32> {
        let start = |cluster: usize| match self.meshlets.get(cluster) {
            Some(meshlet) => meshlet.first(),
            None if self.meshlets.is_empty() => (cluster * LANES).min(self.triangles) as u32,
            None => self.triangles as u32,
        };
        start(cluster)..start(cluster + 1)
    }
}

/// The boxes of sixteen clusters, in the mesh's coordinates.
#[derive(Clone, Debug, Default)]
pub struct Boxes {
    low: [[f32; LANES]; 3],
    high: [[f32; LANES]; 3],
}

impl Boxes {
    #[inline(always)]
    fn around_meshlets<S: Simd>(simd: S, meshlets: &[Meshlet]) -> Self {
        let mut boxes = Self::default();
        for (lane, meshlet) in meshlets.iter().enumerate() {
            let V3 { x, y, z } = meshlet.vertices(simd);
            for (axis, values) in [x, y, z].iter().enumerate() {
                // A NaN would hide other numbers.
                boxes.low[axis][lane] = values.at_most(f32::MAX).reduce_min();
                boxes.high[axis][lane] = values.at_least(f32::MIN).reduce_max();
            }
        }
        boxes
    }

    #[inline(always)]
    fn around_sixteens<S: Simd>(simd: S, positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let (mut low, mut high) = (V3::grey(simd.real(f32::MAX)), V3::grey(simd.real(f32::MIN)));
        for triangle in 0..triangles.len().min(LANES) {
            let places = simd.lane_numbers() * LANES as i32 + triangle as i32;
            for corner in places.gather_rows::<3>(bytemuck::cast_slice(triangles)) {
                let vertex = V3::gather(positions, &corner.bits());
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
