//! PLY, the Stanford polygon format: a header that declares tables, then the tables as text or in binary.
//! Out comes a mesh or, from a file with no faces, lines and points.

mod ascii;
mod binary;
mod colors;
mod header;
mod records;
mod table;

use std::path::Path;

use glam::Vec3;

use super::surface::{cut_into_parts, per_corner, settle_normals};
use super::text::{line_number, quoted};
use super::{Format, Source};
use crate::scene::{Attribute, Instance, Map, Material, Mesh, Outline, Slot};
use crate::{Place, Result, Scene, Warnings};
use colors::linear;
use header::{Encoding, Header, Kind, Role};
use records::Body;
use table::{NO_TEXTURE, Table};

pub(super) const FORMAT: Format = Format { name: "ply", extensions: &["ply"], has_signature, load };

/// Something wrong at an offset of the file.
struct Fault {
    offset: usize,
    cause: String,
    /// Whether a value is missing or no number, as where a file is cut off.
    unreadable: bool,
}

impl Fault {
    fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into(), unreadable: false }
    }
}

fn has_signature(bytes: &[u8]) -> bool {
    matches!(bytes, [b'p', b'l', b'y', next, ..] if next.is_ascii_whitespace())
}

fn load(source: &Source) -> Result<Scene> {
    let bytes = &*source.text();
    let at_line = |fault: Fault| source.error(Place::Line(line_number(bytes, fault.offset)), fault.cause);
    let at_byte = |fault: Fault| source.error(Place::Byte(fault.offset), fault.cause);
    let header = Header::read(bytes).map_err(at_line)?;
    let (body, doubt) = match header.encoding {
        Encoding::Ascii => {
            ascii::read(bytes, &header).map(|(body, doubt)| (body, doubt.map(at_line))).map_err(at_line)?
        }
        Encoding::Binary { big_endian } => binary::read(bytes, &header, big_endian)
            .map(|(body, doubt)| (body, doubt.map(at_byte)))
            .map_err(at_byte)?,
    };
    let mut scene = assemble(source, &header, body);
    doubt.into_iter().for_each(|doubt| scene.warnings.add("malformed records", doubt));
    Ok(scene)
}

fn is_point_cloud(header: &Header) -> bool {
    header.elements.iter().all(|element| matches!(element.kind, Kind::Vertex | Kind::Unknown))
}

fn uses_materials(header: &Header) -> bool {
    header.elements.iter().any(|element| element.name.eq_ignore_ascii_case(b"material"))
        && header.elements.iter().any(|element| element.has([Role::Material]))
}

fn assemble(source: &Source, header: &Header, body: Body) -> Scene {
    let Body { origin, vertices, faces, edges } = body;
    let mut scene = Scene { objects: vec![String::new()], ..Scene::default() };
    let mut mesh = Mesh {
        positions: vertices.positions,
        normals: Attribute::per_vertex(vertices.normals),
        triangles: faces.triangles,
        outlines: faces.outlines,
        lines: faces.lines,
        points: faces.points,
        ..Mesh::default()
    };
    let triangles = mesh.triangles.len();
    if !mesh.outlines.is_empty() {
        mesh.outlines.resize(triangles, Outline::WHOLE);
    }
    if header.elements.iter().all(|element| !matches!(element.kind, Kind::Face | Kind::Strips)) {
        let mut is_alone = vec![true; mesh.positions.len()];
        edges.lines.as_flattened().iter().for_each(|&end| is_alone[end as usize] = false);
        mesh.points =
            (0..).zip(is_alone).filter_map(|(vertex, is_alone)| is_alone.then_some(vertex)).collect();
    }
    let has_corner_uvs = triangles > 0 && faces.uvs.len() == 3 * triangles;
    mesh.uvs[0] = if has_corner_uvs { per_corner(faces.uvs) } else { Attribute::per_vertex(vertices.uvs) };

    let has_colors = !vertices.colors.is_empty() || !faces.colors.is_empty();
    let materials = match mesh.uvs[0].is_empty() {
        true => skip_textures(source, header, has_colors, &mut scene),
        false => textures(source, header, &mut scene),
    };
    // Scanners store the texture's colours on the vertices as well, and the two must not be multiplied.
    if scene.materials.is_empty() {
        // Where a file has both kinds, one is often a single colour that nobody chose.
        let varied = || faces.colors.iter().any(|color| *color != faces.colors[0]);
        let has_face_colors = triangles > 0 && faces.colors.len() == triangles;
        mesh.colors = if has_face_colors && (vertices.colors.is_empty() || varied()) {
            let indices = (0..triangles as u32).map(|triangle| [triangle; 3]).collect();
            Attribute {
                values: linear(source, faces.colors, header, Kind::Face, &mut scene.warnings),
                indices,
            }
        } else {
            Attribute::per_vertex(linear(source, vertices.colors, header, Kind::Vertex, &mut scene.warnings))
        };
    }
    if mesh.colors.is_empty() && scene.materials.is_empty() && uses_materials(header) {
        source.warn(
            &mut scene.warnings,
            "unused materials",
            "PLY's `material` element is not implemented; the model is grey",
        );
    }
    if !has_colors && header.elements.iter().any(|element| element.has_packed_color) {
        source.warn(
            &mut scene.warnings,
            "unused colours",
            "a packed `rgb` is not implemented; save `red`, `green` and `blue`",
        );
    }
    let colored_edges = add_edges(source, &mut mesh, edges, header, &mut scene.warnings);
    let material = |texture: u32| materials.get(texture as usize).copied().flatten();
    if triangles > 0 && faces.textures.len() == triangles {
        if !materials.is_empty()
            && faces
                .textures
                .iter()
                .any(|&texture| texture != NO_TEXTURE && texture as usize >= materials.len())
        {
            source.warn(
                &mut scene.warnings,
                "missing textures",
                "some faces have a `texnumber` with no `TextureFile`",
            );
        }
        cut_into_parts(&mut mesh, faces.textures.into_iter().map(material));
    } else {
        mesh.parts.push(mesh.whole_part(material(0)));
    }
    settle_normals(&mut mesh);

    scene.meshes = [mesh].into_iter().chain(colored_edges).collect();
    let instance = |mesh| Instance { mesh, transform: origin.transform(), first_object: 0 };
    scene.instances = (0..scene.meshes.len()).map(instance).collect();
    scene
}

/// Adds a material for each texture that is found, and returns the material of each that is named.
fn textures(source: &Source, header: &Header, scene: &mut Scene) -> Vec<Option<u32>> {
    let mut add = |name: &[u8]| {
        let image = source.image(name, &mut scene.warnings)?;
        let mut material =
            Material { name: image.name.clone(), base_color: Vec3::ONE, ..Material::default() };
        material.set_map(Map::new(Slot::BaseColor, scene.images.len()));
        scene.images.push(image);
        scene.materials.push(material);
        Some(scene.materials.len() as u32 - 1)
    };
    let mut known = rustc_hash::FxHashMap::default();
    header.textures.iter().map(|&name| *known.entry(name).or_insert_with(|| add(name))).collect()
}

/// Textures with no UVs to place them are worth a warning only if nothing else colours the model.
fn skip_textures(source: &Source, header: &Header, has_colors: bool, scene: &mut Scene) -> Vec<Option<u32>> {
    for &name in &header.textures {
        source.mention(Path::new(""), name);
        if !has_colors {
            let message = format!("the texture {} is not drawn: the model has no UVs", quoted(name));
            source.warn(&mut scene.warnings, "unused textures", message);
        }
    }
    Vec::new()
}

/// Adds the edges to the mesh, or returns a mesh of their own if they have colours of their own.
fn add_edges(
    source: &Source,
    mesh: &mut Mesh,
    edges: Table,
    header: &Header,
    warnings: &mut Warnings,
) -> Option<Mesh> {
    if edges.colors.is_empty() || edges.colors.len() != edges.lines.len() {
        mesh.lines.extend(edges.lines);
        return None;
    }
    let colors =
        linear(source, edges.colors, header, Kind::Edge, warnings).into_iter().flat_map(|color| [color; 2]);
    let mut own = Mesh {
        positions: edges.lines.as_flattened().iter().map(|&end| mesh.positions[end as usize]).collect(),
        lines: (0..edges.lines.len() as u32).map(|line| [2 * line, 2 * line + 1]).collect(),
        colors: Attribute::per_vertex(colors.collect()),
        ..Mesh::default()
    };
    own.parts.push(own.whole_part(None));
    Some(own)
}
