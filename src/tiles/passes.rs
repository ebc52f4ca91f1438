//! The data passes of a tile: a one-sample pass goes in, and what lies at the centre of each covered pixel comes
//! out, with no light and no blending.

use super::Tiles;
use super::groups::for_each_group;
use super::schedule::Grid;
use super::worker::Worker;
use crate::geometry::Bins;
use crate::math::V3;
use crate::raster::{Fragments, Tile};
use crate::scene::Slot;
use crate::shade::{Fragment, Shader};
use crate::simd::{LANES, Real, Vectors, Widest, vectorized};

/// What lies at the centres of up to sixteen covered pixels of one object.
pub struct Hits {
    /// How many lanes count.
    pub count: usize,
    /// An index into [`Scene::objects`](crate::Scene::objects).
    pub object: u32,
    /// The pixels' numbers, row by row from the tile's top row and the picture's left.
    pub places: [i32; LANES],
    /// Along the view axis, in view space.
    pub depths: [f32; LANES],
    /// In world space.
    pub normals: [[f32; LANES]; 3],
    /// The base colours.
    pub colors: [[f32; LANES]; 3],
}

impl Tiles {
    /// Hands each tile's covered pixels to `take`. Normals and colours cost texture lookups, so each is zero
    /// unless it is asked for.
    pub fn probe(
        &mut self,
        shader: &Shader,
        normals: bool,
        colors: bool,
        take: impl Fn(Tile, &[Hits]) + Sync,
    ) {
        self.bins.fill(shader.pass);
        let size = shader.pass.view.size;
        let cells = &mut vec![(); size[0] as usize * size[1] as usize];
        Grid { cells, size, stride: size[0] as usize, blank: (), is_streamed: false }.for_each_tile(
            &mut self.workers,
            |row| self.bins.busy(row, 0..0),
            |worker, window| {
                take(window.tile, &worker.probe(shader, &self.bins, window.tile, normals, colors));
            },
        );
    }
}

impl Worker {
    fn probe(&mut self, shader: &Shader, bins: &Bins, tile: Tile, normals: bool, colors: bool) -> Vec<Hits> {
        let has_primitives = self.rasterize(shader, bins, tile);
        self.fragments.clear();
        if has_primitives {
            self.visibility.collect(&mut self.fragments);
        }
        vectorized!(simd => hits(simd, shader, tile, &self.fragments, [normals, colors]))
    }
}

#[inline(always)]
fn hits<S: Widest<Real = R>, R: Vectors<S>>(
    simd: S,
    shader: &Shader,
    tile: Tile,
    fragments: &Fragments,
    [normals, colors]: [bool; 2],
) -> Vec<Hits> {
    let mut hits = Vec::with_capacity(fragments.count().div_ceil(LANES));
    for_each_group(
        simd,
        shader,
        tile,
        fragments,
        #[inline(always)]
        |surface, triangles, batch, group| {
            let ([x, y], zero) = (group.centres, V3::grey(group.centres[0].splat(0.0)));
            let fragment = Fragment::new(shader.pass.view, triangles, group.picker, [x, y]);
            let normal = if normals {
                // A true division gives exactly 1 along an axis.
                let normal = fragment.normal(surface, Slot::Normal).turned(&shader.lighting.to_world);
                let length = normal.dot(normal).sqrt().at_least(f32::MIN_POSITIVE);
                normal.map(
                    #[inline(always)]
                    |part| part / length,
                )
            } else {
                zero
            };
            let (color, depth) =
                (if colors { fragment.base_color(surface) } else { zero }, -fragment.position().z);
            let places = (y.floor() - tile.origin[1] as f32) * shader.pass.view.size[0] as f32 + x.floor();
            for (k, packet) in group.packets().iter().enumerate() {
                hits.push(Hits {
                    count: packet.count(),
                    object: shader.pass.stage.draws[batch.draw].object,
                    places: *places.part(k).truncate(),
                    depths: *depth.part(k),
                    normals: [*normal.x.part(k), *normal.y.part(k), *normal.z.part(k)],
                    colors: [*color.x.part(k), *color.y.part(k), *color.z.part(k)],
                });
            }
        },
    );
    hits
}
