//! Flattens instances and parts into one list of draws, and numbers every primitive in the file's order.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::surface::Plan;
use super::{CHUNK, Chunk, Look, Stage, edges, tangents};
use crate::options::{Cull, Edges, Mode};
use crate::scene::{Attribute, Mesh, Slot};
use crate::simd::LANES;
use crate::{Error, Result, Scene, limits};

/// A run of one instance's primitives that have one shape and one surface.
#[derive(Clone, Debug)]
pub struct Draw {
    /// The ids of its primitives. Ids follow one another from draw to draw, and break ties in depth.
    pub ids: Range<u32>,
    /// The index, among the mesh's primitives of this shape, of its first.
    pub first: u32,
    /// An index into [`Stage::chunks`], if it has enough triangles to be clustered. Its other chunks follow.
    pub first_chunk: Option<u32>,
    /// What they are.
    pub shape: Shape,
    /// An index into [`Scene::instances`].
    pub instance: u32,
    /// An index into [`Scene::objects`].
    pub object: u32,
    /// An index into [`Stage::surfaces`].
    pub surface: u32,
    /// Never [`Cull::Auto`].
    pub cull: Cull,
}

impl Draw {
    /// Whether the next draw has the primitives that follow its own, and differs in nothing else.
    fn goes_on_as(&self, next: &Self) -> bool {
        let kind = |draw: &Self| (draw.shape, draw.instance, draw.object, draw.surface);
        kind(self) == kind(next) && self.first + self.ids.len() as u32 == next.first
    }

    /// How many ids at the start of a list are its own.
    #[inline(always)]
    pub fn leading(&self, ids: &[u32]) -> usize {
        let is_own = |id: &u32| id.wrapping_sub(self.ids.start) < self.ids.end - self.ids.start;
        // With no early end, sixteen are tested as one vector.
        let sixteens = ids
            .as_chunks::<LANES>()
            .0
            .iter()
            .take_while(|ids| ids.iter().fold(true, |all, id| all & is_own(id)));
        let whole = LANES * sixteens.count();
        whole + ids[whole..].iter().take_while(|id| is_own(id)).count()
    }
}

/// What a draw's primitives are. Each has three corners: a line repeats its second, and a point its only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The model's triangles.
    Triangles,
    /// The model's own lines.
    Lines,
    /// The model's own points.
    Points,
    /// Edges of polygons, drawn in ink over the picture.
    Edges,
    /// Smooth edges, drawn in ink only where the surface turns away from the camera.
    Contours,
}

/// How a surface hides what lies behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opacity {
    /// Wholly.
    Solid,
    /// Wholly, but for its holes.
    CutOut,
    /// In part.
    Blended,
}

/// What a picture needs of a mesh that the file did not give. What it does not need stays empty.
#[derive(Debug, Default)]
pub struct Derived {
    /// The vertices that are drawn, unless that is all of them.
    pub drawn_vertices: Option<Vec<Vec3>>,
    /// Tangents, if the mesh has none.
    pub tangents: Attribute<[f32; 4]>,
    /// The polygon of each triangle, unless each is its own.
    pub polygons: Vec<u32>,
    /// The corners of [`Shape::Lines`].
    pub lines: Vec<[u32; 3]>,
    /// The corners of [`Shape::Points`].
    pub points: Vec<[u32; 3]>,
    /// The corners of [`Shape::Edges`].
    pub edges: Vec<[u32; 3]>,
    /// The corners of [`Shape::Contours`]; the third is the far corner of one face on the edge.
    pub contours: Vec<[u32; 3]>,
    /// For each contour, the far corner of the other face.
    pub contour_wings: Vec<u32>,
}

pub(super) fn derive(scene: &Scene, look: &Look, plan: &Plan) -> Vec<Derived> {
    let derive = |mesh: &Mesh| {
        let mut derived = Derived {
            drawn_vertices: mesh.drawn_subset(),
            lines: mesh.lines.iter().map(|&[from, to]| [from, to, to]).collect(),
            points: mesh.points.iter().map(|&point| [point; 3]).collect(),
            ..Derived::default()
        };
        let maps = mesh.parts.iter().flat_map(|part| &plan.material(plan.surface_of(mesh, part)).maps);
        let mut bumps =
            maps.filter(|map| matches!(map.slot, Slot::Normal | Slot::Bump | Slot::ClearcoatNormal));
        if let Some(map) = bumps.next().filter(|_| mesh.tangents.is_empty()) {
            derived.tangents = tangents::generate(mesh, &mesh.uvs[map.uv_set]);
        }
        if look.mode == Mode::Faces {
            let count = |count: &mut u32, outline: &crate::scene::Outline| {
                *count += u32::from(outline.starts_polygon());
                Some(count.wrapping_sub(1))
            };
            derived.polygons = mesh.outlines.iter().scan(0, count).collect();
        }
        match look.edges {
            Some(Edges::All) => derived.edges = edges::of_polygons(mesh),
            Some(Edges::Creases) => edges::find_creases(mesh, &mut derived),
            None => {}
        }
        derived
    };
    scene.meshes.par_iter().map(derive).collect()
}

pub(super) fn list(scene: &Scene, look: &Look, plan: &Plan, derived: &[Derived]) -> Result<Vec<Draw>> {
    let mut draws: Vec<Draw> = Vec::new();
    let mut add = |range: Range<u32>, draw: Draw| {
        let start = draws.last().map_or(0, |last| last.ids.end);
        let end = start.checked_add(range.len() as u32).filter(|&end| end < i32::MAX as u32);
        let Some(end) = end.filter(|_| draws.len() < 2 * limits::INSTANCES) else {
            return Err(Error::invalid(
                "the scene's instances have more parts or edges than the limit allows",
            ));
        };
        let draw = Draw { ids: start..end, first: range.start, ..draw };
        match draws.last_mut() {
            // Some exporters name the material again for each face.
            Some(last) if last.goes_on_as(&draw) => last.ids.end = end,
            _ => draws.extend((end > start).then_some(draw)),
        }
        Ok(())
    };
    let blank = Draw {
        ids: 0..0,
        first: 0,
        first_chunk: None,
        shape: Shape::Edges,
        instance: 0,
        object: 0,
        surface: 0,
        cull: Cull::None,
    };

    for (instance, placed) in (0..).zip(&scene.instances) {
        let mesh = &scene.meshes[placed.mesh];
        for part in &mesh.parts {
            let surface = plan.surface_of(mesh, part);
            let cull = match look.cull {
                Cull::Auto if plan.material(surface).double_sided => Cull::None,
                Cull::Auto => Cull::Back,
                chosen => chosen,
            };
            let object = placed.first_object + part.object;
            let draw =
                |shape| Draw { shape, instance, object, surface: surface as u32, cull, ..blank.clone() };
            if look.mode != Mode::Wireframe {
                add(part.triangles.clone(), draw(Shape::Triangles))?;
            }
            if !look.is_all_ink() {
                add(part.lines.clone(), draw(Shape::Lines))?;
                add(part.points.clone(), draw(Shape::Points))?;
            }
        }
    }
    for (instance, placed) in (0..).zip(&scene.instances) {
        let Derived { lines, points, edges, contours, .. } = &derived[placed.mesh];
        if look.is_all_ink() {
            add(0..lines.len() as u32, Draw { instance, shape: Shape::Lines, ..blank.clone() })?;
            add(0..points.len() as u32, Draw { instance, shape: Shape::Points, ..blank.clone() })?;
        }
        add(0..edges.len() as u32, Draw { instance, ..blank.clone() })?;
        add(0..contours.len() as u32, Draw { instance, shape: Shape::Contours, ..blank.clone() })?;
    }
    Ok(draws)
}

/// Clusters the triangles of the draws, once for all instances of a mesh.
pub(super) fn cluster(scene: &Scene, draws: &mut [Draw]) -> Vec<Chunk> {
    let (mut known, mut chunks) = (FxHashMap::default(), Vec::new());
    for draw in draws.iter_mut().filter(|draw| draw.shape == Shape::Triangles && draw.ids.len() >= 2 * LANES)
    {
        let index = scene.instances[draw.instance as usize].mesh;
        draw.first_chunk = Some(*known.entry((index, draw.first, draw.ids.len())).or_insert_with(|| {
            let (mesh, first) = (&scene.meshes[index], chunks.len() as u32);
            let triangles = &mesh.triangles[draw.first as usize..][..draw.ids.len()];
            chunks.extend(triangles.chunks(CHUNK).map(|triangles| (&mesh.positions, triangles)));
            first
        }));
    }
    chunks.into_par_iter().map(|(positions, triangles)| Chunk::new(positions, triangles)).collect()
}

impl Stage {
    /// How many primitives there are.
    pub fn id_count(&self) -> usize {
        self.draws.last().map_or(0, |draw| draw.ids.end as usize)
    }

    /// The index of the draw that a primitive belongs to.
    pub fn draw_of(&self, id: u32) -> usize {
        self.draws.partition_point(|draw| draw.ids.end <= id)
    }

    /// The mesh of a draw, and what was derived from it.
    pub fn mesh_of(&self, draw: &Draw) -> (&Mesh, &Derived) {
        let mesh = self.scene.instances[draw.instance as usize].mesh;
        (&self.scene.meshes[mesh], &self.derived[mesh])
    }

    /// Whether a draw is inked over the picture instead of being shaded.
    pub fn is_ink(&self, draw: &Draw) -> bool {
        matches!(draw.shape, Shape::Edges | Shape::Contours)
            || self.look.is_all_ink() && draw.shape != Shape::Triangles
    }

    /// The surface of a draw.
    pub fn surface_of(&self, draw: &Draw) -> &super::Surface {
        &self.surfaces[draw.surface as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use crate::prepare::Assets;

    #[test]
    fn faces_that_name_their_material_again_are_one_draw_unless_their_object_changes() {
        let face = "usemtl a\nf 1 2 3\n";
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{face}{face}{face}o other\n{face}");
        let scene = Scene::from_bytes("faces.obj", text.as_bytes(), &Default::default()).unwrap();
        let stage = Stage::new(scene.into(), &Options::default(), &mut Assets::default()).unwrap();
        let triangles = stage.draws.iter().filter(|draw| draw.shape == Shape::Triangles);
        assert_eq!(
            Vec::from_iter(triangles.map(|draw| (draw.first, draw.ids.clone()))),
            [(0, 0..3), (3, 3..4)]
        );
    }
}
