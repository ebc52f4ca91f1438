//! A three.js geometry of any kind, and the mesh that it gives once an object has said how to draw it.

use glam::{DVec3, Vec3};

use super::document::Document;
use super::materials::Coat;
use super::{buffers, faces, shapes};
use crate::load::Source;
use crate::load::origin::Origin;
use crate::load::surface::{color_of_bytes, cut_into_parts, settle_normals};
use crate::scene::{Attribute, Mesh};
use crate::{Warnings, srgb};

#[derive(Clone, Default)]
pub(super) struct Geometry {
    /// Its vertices and triangles, with no parts yet.
    pub mesh: Mesh,
    pub origin: Origin,
    /// For each triangle, which of its object's materials it takes.
    pub slots: Vec<u32>,
    /// The order in which lines and points take the vertices; empty for their own order.
    pub sequence: Vec<u32>,
    pub colors_replace_materials: bool,
}

/// What an object makes of a geometry's vertices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Primitive {
    Triangles,
    Segments,
    Strip,
    Loop,
    Points,
}

/// The linear colour of a number such as `0xff8000`.
pub(super) fn color_of_hex(hex: f64) -> Vec3 {
    let [_, red, green, blue] = (hex as u32).to_be_bytes();
    Vec3::from_slice(&color_of_bytes([red, green, blue]))
}

/// The linear colour of three sRGB numbers from 0 to 1.
pub(super) fn color_of_stored(color: DVec3) -> Vec3 {
    color.as_vec3().map(|stored| if stored > 0.0 { srgb::to_linear(stored.min(1.0)) } else { 0.0 })
}

impl Geometry {
    /// Reads a geometry from a file of some format version. It is empty if its kind is unknown.
    pub fn read(
        source: &Source,
        document: &Document,
        version: f64,
        warnings: &mut Warnings,
    ) -> Result<Self, String> {
        let data = document.arrays();
        if !data.attributes.is_empty() {
            return buffers::read(source, data, version >= 4.6, warnings);
        }
        // A polyhedron's vertices are only the parameters of a shape.
        let has_vertices = data.vertices.len() > 0 && !document.kind.starts_with("Polyhedron");
        if has_vertices || matches!(&*document.kind, "" | "Geometry" | "BufferGeometry") {
            return faces::read(source, data, warnings);
        }
        Ok(shapes::build(document).unwrap_or_else(|| {
            source.warn(
                warnings,
                "unknown geometries",
                format!("{} is not implemented and is left out", document.kind),
            );
            Self::default()
        }))
    }

    /// A geometry of nothing but vertices.
    pub fn at(vertices: impl Iterator<Item = DVec3> + Clone) -> Self {
        let origin = Origin::near(vertices.clone());
        let mesh =
            Mesh { positions: vertices.map(|vertex| origin.local(vertex)).collect(), ..Mesh::default() };
        Self { mesh, origin, ..Self::default() }
    }

    /// How many values a copy of it holds, roughly.
    pub fn size(&self) -> usize {
        let Mesh { positions, triangles, normals, colors, uvs, .. } = &self.mesh;
        let longest = [
            positions.len(),
            normals.values.len(),
            colors.values.len(),
            uvs[0].values.len(),
            uvs[1].values.len(),
        ];
        longest.into_iter().max().unwrap_or(0) + 3 * triangles.len()
    }

    /// One coat covers everything; several are picked by the slots.
    pub fn into_mesh(
        self,
        source: &Source,
        primitive: Primitive,
        coats: &[Coat],
        warnings: &mut Warnings,
    ) -> Mesh {
        let Self { mut mesh, slots, sequence, .. } = self;
        let coats = if self.colors_replace_materials { &[] } else { coats };
        if !coats.is_empty() && !coats.iter().any(|coat| coat.shows_colors) {
            mesh.colors = Attribute::default();
        }
        if primitive != Primitive::Triangles {
            let mut mesh = without_triangles(mesh, primitive, sequence);
            mesh.parts.push(mesh.whole_part(coats.first().and_then(|coat| coat.material)));
            return mesh;
        }
        if coats.len() > 1 && slots.iter().any(|&slot| slot as usize >= coats.len()) {
            source.warn(
                warnings,
                "unknown materials",
                "some faces use a material that the file does not define",
            );
        }
        let material = |slot: u32| coats.get(if coats.len() == 1 { 0 } else { slot as usize })?.material;
        cut_into_parts(&mut mesh, slots.into_iter().map(material));
        if !coats.is_empty() && coats.iter().all(|coat| coat.is_faceted) {
            mesh.normals = Attribute::default();
        } else {
            settle_normals(&mut mesh);
        }
        mesh
    }
}

fn without_triangles(from: Mesh, primitive: Primitive, mut sequence: Vec<u32>) -> Mesh {
    let colors = if from.colors.indices.is_empty() { from.colors } else { Attribute::default() };
    let mut mesh = Mesh { positions: from.positions, colors, ..Mesh::default() };
    if sequence.is_empty() {
        sequence.extend(0..mesh.positions.len() as u32);
    }
    if primitive == Primitive::Loop && sequence.len() > 2 {
        sequence.push(sequence[0]);
    }
    match primitive {
        Primitive::Segments => mesh.lines = sequence.as_chunks().0.to_vec(),
        Primitive::Strip | Primitive::Loop => mesh.lines = sequence.array_windows().copied().collect(),
        Primitive::Points | Primitive::Triangles => mesh.points = sequence,
    }
    mesh
}
