//! Builds a scene from what the `tobj` crate read, by the same rules as our own OBJ loader.

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use super::mtl::{self, Definition};
use super::{geometry, library};
use crate::load::assets::Assets;
use crate::load::{Source, finish};
use crate::scene::{Attribute, Mesh, polygon};
use crate::{Error, LoadOptions, Result, Scene};

impl Scene {
    /// A scene of `tobj`'s models, loaded with any of its options.
    ///
    /// Textures are looked for under [`LoadOptions::asset_root`], so set it to the model's folder.
    pub fn from_tobj(
        models: &[tobj::Model],
        materials: &[tobj::Material],
        options: &LoadOptions,
    ) -> Result<Self> {
        options.validate()?;
        let mut scene = Self::default();
        for model in models {
            let fault = |cause| Error::invalid(format!("the model \"{}\": {cause}", model.name));
            let mut one = Self::from_mesh(mesh(&model.mesh).map_err(fault)?);
            one.validate().map_err(|error| fault(error.to_string()))?;
            let mesh = &mut one.meshes[0];
            geometry::complete_normals(mesh, &[]);
            geometry::complete_colors(mesh);
            let material = model.mesh.material_id.filter(|&id| id < materials.len());
            mesh.parts[0].material = material.map(|id| id as u32);
            one.objects[0].clone_from(&model.name);
            scene.append(one);
        }
        let assets = Assets::in_memory(options, None);
        let source = Source { path: Path::new("tobj"), bytes: &[], options, assets };
        let mut definitions: Vec<_> = materials.iter().map(definition).collect();
        mtl::repair(source.path, &mut definitions, &mut scene.warnings);
        let definitions: Vec<_> = definitions.into_iter().map(|one| (one, PathBuf::new())).collect();
        library::add_materials(&source, &definitions, &mut scene);
        source.complete(&mut scene)?;
        finish(scene, options)
    }
}

fn mesh(given: &tobj::Mesh) -> Result<Mesh, String> {
    // Another crate may have switched tobj to `f64`.
    fn rows<const N: usize, T: Copy + Into<f64>>(numbers: &[T]) -> impl Iterator<Item = [f32; N]> {
        numbers.as_chunks::<N>().0.iter().map(|row| row.map(|number| number.into() as f32))
    }
    let mut mesh = Mesh { positions: rows(&given.positions).map(Vec3::from).collect(), ..Mesh::default() };
    mesh.normals = Attribute::per_vertex(rows(&given.normals).map(Vec3::from).collect());
    mesh.uvs[0] = Attribute::per_vertex(rows(&given.texcoords).map(Vec2::from).collect());
    mesh.colors = Attribute::per_vertex(rows(&given.vertex_color).map(|[r, g, b]| [r, g, b, 1.0]).collect());

    let triangles = if given.face_arities.is_empty() { given.indices.len().div_ceil(3) } else { 0 };
    let mut start = 0;
    for count in
        given.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat_n(3, triangles))
    {
        let range = start..start + count;
        match *given.indices.get(range.clone()).ok_or("its faces have more corners than it has indices")? {
            [point] => mesh.points.push(point),
            [from, to] => mesh.lines.push([from, to]),
            ref corners => polygon::triangulate(&mesh.positions, corners, |places, outline| {
                let pick = |indices: &[u32]| indices.get(range.clone()).map(|own| places.map(|k| own[k]));
                mesh.triangles.extend(pick(&given.indices));
                mesh.normals.indices.extend(pick(&given.normal_indices));
                mesh.uvs[0].indices.extend(pick(&given.texcoord_indices));
                mesh.outlines.push(outline);
            }),
        }
        start = range.end;
    }
    // Where only some faces have an attribute, tobj does not say which.
    let counts = (mesh.positions.len(), mesh.triangles.len());
    drop_if_partial(&mut mesh.normals, counts);
    drop_if_partial(&mut mesh.uvs[0], counts);
    drop_if_partial(&mut mesh.colors, counts);
    Ok(mesh)
}

fn drop_if_partial<T: Default>(attribute: &mut Attribute<T>, (vertices, triangles): (usize, usize)) {
    let Attribute { values, indices } = attribute;
    if values.is_empty()
        || if indices.is_empty() { values.len() != vertices } else { indices.len() != triangles }
    {
        *attribute = Attribute::default();
    }
}

/// Hands tobj's material to the MTL reader as statements. One that it cannot use is left out.
fn definition(given: &tobj::Material) -> Definition {
    let colors =
        [("Ka", given.ambient), ("Kd", given.diffuse), ("Ks", given.specular), ("Ke", given.emissive)];
    let illum = given.illumination_model.map(Into::into);
    let scalars =
        [("Ns", given.shininess), ("Ni", given.optical_density), ("d", given.dissolve), ("illum", illum)];
    let textures = [
        ("map_Kd", &given.diffuse_texture),
        ("map_Ks", &given.specular_texture),
        ("bump", &given.normal_texture),
        ("map_d", &given.dissolve_texture),
    ];
    let mut others: Vec<_> =
        given.unknown_param.iter().map(|(key, rest)| (&**key, Some(rest.clone()))).collect();
    others.sort();
    let statements =
        (colors.map(|(key, color)| (key, color.map(|[r, g, b]| format!("{r} {g} {b}")))).into_iter())
            .chain(scalars.map(|(key, number)| (key, number.map(|number| number.to_string()))))
            .chain(textures.map(|(key, file)| (key, file.clone())))
            .chain(others);
    let mut definition = Definition::named(given.name.as_bytes());
    for (keyword, rest) in statements.filter_map(|(keyword, rest)| Some((keyword, rest?))) {
        _ = definition.read(keyword.as_bytes(), rest.as_bytes());
    }
    definition
}
