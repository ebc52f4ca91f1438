//! Walks a tile's fragments: each batch's triangles are set up once, and then its pixels are taken a vector at a time.

use crate::geometry::{Pass, Placed};
use crate::prepare::Surface;
use crate::raster::{Batch, Fragments, Packet, Tile};
use crate::shade::{Fragment, Manner, Shader, Triangles};
use crate::simd::{LANES, Real, Simd, Vectors, Widest, prefetch};

/// As many fragments of a batch as the shader has lanes.
pub struct Group<S: Simd, R: Real> {
    /// Where it starts among the tile's fragments.
    pub first: usize,
    packets: [Packet<S>; 2],
    /// The centres of their pixels.
    pub centres: [R; 2],
    /// Finds their primitives among the batch's.
    pub picker: R::Picker,
}

impl<S: Widest<Real = R>, R: Vectors<S>> Group<S, R> {
    /// The group that starts at one of a batch's fragments.
    #[inline(always)]
    pub fn new(simd: S, tile: Tile, batch: &Batch, first: usize) -> Self {
        let packets = [batch.packet(simd, first), batch.packet(simd, first + LANES * (R::COUNT - 1))];
        let centres = [tile.centres(packets[0].pixels), tile.centres(packets[1].pixels)];
        Self {
            first,
            packets,
            centres: [
                R::join(
                    #[inline(always)]
                    |k| centres[k][0],
                ),
                R::join(
                    #[inline(always)]
                    |k| centres[k][1],
                ),
            ],
            picker: R::picker(
                #[inline(always)]
                |k| packets[k].primitives,
            ),
        }
    }

    /// One for each vector.
    #[inline(always)]
    pub fn packets(&self) -> &[Packet<S>] {
        &self.packets[..R::COUNT]
    }
}

/// Cuts a list of ids wherever their draw changes.
pub fn by_draw<'a>(pass: Pass<'a>, mut ids: &'a [u32]) -> impl Iterator<Item = (Placed<'a>, &'a [u32])> {
    std::iter::from_fn(move || {
        let placed = Placed::new(pass, pass.stage.draw_of(*ids.first()?));
        let own = ids.split_off(..placed.draw.leading(ids))?;
        Some((placed, own))
    })
}

/// Sets up each batch's triangles, and visits it.
#[inline(always)]
pub fn for_each_batch<'a, R: Real>(
    like: R,
    shader: &'a Shader<'a>,
    fragments: &Fragments,
    mut visit: impl FnMut(&Surface, Manner<'a>, &Triangles<R>, &Batch),
) {
    if fragments.count() == 0 {
        return;
    }
    let stage = shader.pass.stage;
    let mut triangles = Triangles::new(like);
    let mut current = None::<(usize, Placed, Manner)>;
    for batch in fragments.batches(stage, R::LANES) {
        if current.as_ref().is_none_or(|(draw, ..)| *draw != batch.draw) {
            let placed = Placed::new(shader.pass, batch.draw);
            let manner = shader.manner(&placed);
            triangles.start_draw(&placed, manner);
            current = Some((batch.draw, placed, manner));
        }
        let Some((_, placed, manner)) = &current else { continue };
        triangles.load(shader, placed, batch.ids);
        prefetch_vertices(placed, batch.coming(), R::LANES);
        visit(stage.surface_of(placed.draw), *manner, &triangles, &batch);
    }
}

/// A fragment of each of a batch's triangles, for what is the same all over one.
#[inline(always)]
pub fn each_its_own<'a, S: Widest<Real = R>, R: Vectors<S>>(
    simd: S,
    shader: &Shader<'a>,
    triangles: &'a Triangles<R>,
) -> Fragment<'a, R> {
    let numbers = simd.count_up();
    let picker = R::picker(
        #[inline(always)]
        |part| numbers.part(part).truncate(),
    );
    Fragment::new(shader.pass.view, triangles, picker, [numbers; 2])
}

/// Asks for the vertices of the second `count` of the `coming` primitives, and for the corners of the fourth.
#[inline(always)]
pub fn prefetch_vertices(placed: &Placed, coming: &[u32], count: usize) {
    if !placed.is_large() {
        return;
    }
    let (mesh, place) =
        (placed.pass.stage.mesh_of(placed.draw).0, |id: &u32| id.wrapping_sub(placed.draw.ids.start));
    let (positions, normals) = (&mesh.positions[..], &mesh.normals.values[..]);
    let own_corners = mesh.normals.indices.get(placed.draw.first as usize..).unwrap_or_default();
    let coming = coming.get(count..).unwrap_or_default();
    for (k, id) in coming.iter().enumerate().take(count) {
        let Some(corners) = placed.corners.get(place(id) as usize) else { return };
        let later = place(coming.get(k + 2 * count).unwrap_or(id));
        prefetch(placed.corners, later);
        let mut of_normals = *corners;
        if let Some(own) = own_corners.get(place(id) as usize) {
            prefetch(own_corners, later);
            of_normals = *own;
        }
        for (corner, normal) in corners.iter().zip(of_normals) {
            prefetch(positions, *corner);
            prefetch(normals, normal);
        }
    }
}

/// Visits each group of each batch.
#[inline(always)]
pub fn for_each_group<S: Widest<Real = R>, R: Vectors<S>>(
    simd: S,
    shader: &Shader,
    tile: Tile,
    fragments: &Fragments,
    mut visit: impl FnMut(&Surface, &Triangles<R>, &Batch, &Group<S, R>),
) {
    for_each_batch(
        simd.count_up(),
        shader,
        fragments,
        #[inline(always)]
        |surface, _, triangles, batch| {
            for first in batch.fragments().step_by(R::LANES) {
                visit(surface, triangles, batch, &Group::new(simd, tile, batch, first));
            }
        },
    );
}
