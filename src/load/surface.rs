//! The last steps that the STL, PLY, 3MF and three.js loaders share: colours, normals and parts.

use glam::Vec3;
use rayon::prelude::*;

use crate::scene::normals::smooth_to_crease;
use crate::scene::{Attribute, Material, Mesh, Part};
use crate::srgb::BYTE_TO_LINEAR;

/// The fewest light records that are worth a task of their own.
pub(super) const GRAIN: usize = 1 << 14;

/// The opaque linear colour of three sRGB bytes.
pub(super) fn color_of_bytes(bytes: [u8; 3]) -> [f32; 4] {
    opaque(bytes.map(|byte| BYTE_TO_LINEAR[usize::from(byte)]).into())
}

/// A colour with an alpha of 1.
pub(super) fn opaque(color: Vec3) -> [f32; 4] {
    [color.x, color.y, color.z, 1.0]
}

/// The colour of a face that has none, among faces that have.
pub(super) fn plain_color() -> [f32; 4] {
    opaque(Material::default().base_color)
}

/// An attribute from three values for each triangle.
pub(super) fn per_corner<T>(values: Vec<T>) -> Attribute<T> {
    let indices = (0..values.len() as u32 / 3).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    Attribute { values, indices }
}

/// Makes the file's normals unit vectors, or works some out if it gave none but zeros.
pub(super) fn settle_normals(mesh: &mut Mesh) {
    mesh.normals.values.par_iter_mut().with_min_len(GRAIN).for_each(|n| *n = n.normalize_or_zero());
    if mesh.normals.values.iter().all(|&normal| normal == Vec3::ZERO) {
        mesh.normals = Attribute::default();
        if !mesh.triangles.is_empty() {
            smooth_to_crease(mesh);
        }
    }
}

/// Cuts a mesh into parts, given the material of each triangle. Lines and points go with the last.
pub(super) fn cut_into_parts(mesh: &mut Mesh, materials: impl IntoIterator<Item = Option<u32>>) {
    let mut parts = Vec::<Part>::new();
    for (triangle, material) in (0..).zip(materials) {
        match parts.last_mut() {
            Some(part) if part.material == material => part.triangles.end += 1,
            _ => parts.push(Part { triangles: triangle..triangle + 1, material, ..Part::default() }),
        }
    }
    let whole = mesh.whole_part(None);
    match parts.last_mut() {
        Some(last) => (last.lines, last.points) = (whole.lines, whole.points),
        None => parts.push(whole),
    }
    mesh.parts = parts;
}
