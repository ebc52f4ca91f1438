//! The geometry of model formats 3 and 3.1, and of `Geometry` 4.x: one long list in which each face is a bit
//! mask followed by the indices that the mask announces.

use glam::Vec3;

use super::document::Document;
use super::geometry::{Geometry, color_of_hex, color_of_stored};
use crate::Warnings;
use crate::load::Source;
use crate::load::surface::opaque;
use crate::scene::polygon::triangulate;
use crate::scene::{Attribute, Outline};

const QUAD: u32 = 1;
const MATERIAL: u32 = 2;
const FACE_UV: u32 = 4;
const CORNER_UVS: u32 = 8;
const FACE_NORMAL: u32 = 16;
const CORNER_NORMALS: u32 = 32;
const FACE_COLOR: u32 = 64;
const CORNER_COLORS: u32 = 128;

/// The indices of one face. A list holds one for each corner, one for them all, or none.
#[derive(Default)]
struct Face<'a> {
    corners: &'a [u32],
    material: &'a [u32],
    uvs: [&'a [u32]; 2],
    normals: &'a [u32],
    colors: &'a [u32],
}

impl<'a> Face<'a> {
    fn read(list: &mut &'a [u32], uv_layers: usize) -> Option<Self> {
        let mask = *list.split_off_first()?;
        let size = if mask & QUAD == 0 { 3 } else { 4 };
        let corners = list.split_off(..size)?;
        let mut take = |bit: u32, count: usize| list.split_off(..if mask & bit == 0 { 0 } else { count });
        let material = take(MATERIAL, 1)?;
        take(FACE_UV, uv_layers)?;
        let mut layers = take(CORNER_UVS, uv_layers * size)?.chunks(size);
        let uvs = [(); 2].map(|()| layers.next().unwrap_or_default());
        let mut finest = |face_bit, corner_bit| {
            let (for_face, for_corners) = (take(face_bit, 1)?, take(corner_bit, size)?);
            Some(if for_corners.is_empty() { for_face } else { for_corners })
        };
        let (normals, colors) = (finest(FACE_NORMAL, CORNER_NORMALS)?, finest(FACE_COLOR, CORNER_COLORS)?);
        Some(Self { corners, material, uvs, normals, colors })
    }
}

/// An attribute that is being indexed face by face.
struct Indexed<T> {
    attribute: Attribute<T>,
    used: bool,
    out_of_range: bool,
}

impl<T: Default> Indexed<T> {
    fn new(values: impl Iterator<Item = T>) -> Self {
        Self { attribute: Attribute::per_vertex(values.collect()), used: false, out_of_range: false }
    }

    /// A corner that has no value points past the last, where [`Indexed::finish`] puts one.
    fn push(&mut self, indices: &[u32], triangle: [usize; 3]) {
        let none = self.attribute.values.len() as u32;
        if none > 0 {
            let index =
                |corner: usize| indices.get(corner).or(indices.first()).map_or(none, |&k| k.min(none));
            self.attribute.indices.push(triangle.map(index));
            self.used |= !indices.is_empty();
            self.out_of_range |= indices.iter().any(|&index| index >= none);
        }
    }

    fn finish(mut self, source: &Source, neutral: T, name: &str, warnings: &mut Warnings) -> Attribute<T> {
        if self.out_of_range {
            source.warn(
                warnings,
                "indices out of range",
                format!("an index into `{name}` is out of range and ignored"),
            );
        }
        self.attribute.values.push(neutral);
        if self.used { self.attribute } else { Attribute::default() }
    }
}

pub(super) fn read(source: &Source, data: &Document, warnings: &mut Warnings) -> Result<Geometry, String> {
    if !data.vertices.len().is_multiple_of(3) {
        return Err(format!("`vertices` has {} numbers, which is not three for each", data.vertices.len()));
    }
    let mut geometry = Geometry::at(data.vertices.triples());
    let Geometry { mesh, slots, .. } = &mut geometry;
    // Faces have no indices for a layer that is empty.
    let layers: Vec<_> = data.uvs.iter().filter(|layer| layer.len() > 0).collect();
    let mut uvs = [0, 1].map(|set| Indexed::new(layers.get(set).into_iter().flat_map(|layer| layer.pairs())));
    let mut normals = Indexed::new(data.normals.triples().map(|normal| normal.as_vec3()));
    let mut colors = Indexed::new(data.colors.iter().map(|hex| opaque(color_of_hex(hex))));

    let (mut list, mut faces) = (&data.faces[..], 0);
    let mut face_of_triangle = Vec::new();
    while !list.is_empty() {
        let face = Face::read(&mut list, layers.len())
            .ok_or_else(|| format!("`faces` is truncated: it ends inside face {faces}"))?;
        let count = mesh.positions.len();
        if let Some(index) = face.corners.iter().find(|&&index| index as usize >= count) {
            return Err(format!("face {faces}: vertex {index} is out of range: there are {count} vertices"));
        }
        triangulate(&mesh.positions, face.corners, |triangle, outline| {
            mesh.triangles.push(triangle.map(|corner| face.corners[corner]));
            mesh.outlines.push(outline);
            slots.push(face.material.first().copied().unwrap_or(0));
            uvs.iter_mut().zip(face.uvs).for_each(|(set, indices)| set.push(indices, triangle));
            normals.push(face.normals, triangle);
            colors.push(face.colors, triangle);
            face_of_triangle.push([faces; 3]);
        });
        faces += 1;
    }
    if mesh.outlines.iter().all(|&outline| outline == Outline::WHOLE) {
        mesh.outlines.clear();
    }
    mesh.uvs = uvs.map(|set| set.finish(source, glam::Vec2::ZERO, "uvs", warnings));
    if data.v_runs_down() {
        mesh.uvs.iter_mut().flat_map(|set| &mut set.values).for_each(|uv| uv.y = 1.0 - uv.y);
    }
    mesh.normals = normals.finish(source, Vec3::ZERO, "normals", warnings);
    mesh.colors = colors.finish(source, [1.0; 4], "colors", warnings);

    // Animated models keep their colours in the first colour map, one for each face.
    if let Some(map) = data.morph_colors.first().filter(|map| map.colors.len() == 3 * faces as usize)
        && mesh.colors.is_empty()
    {
        let values = map.colors.triples().map(|color| opaque(color_of_stored(color))).collect();
        mesh.colors = Attribute { values, indices: face_of_triangle };
        geometry.colors_replace_materials = true;
    }
    Ok(geometry)
}
