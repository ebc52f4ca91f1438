//! The Object format 4.x: a tree of objects that name geometries and materials by id.
//! Objects with the same geometry and materials share one mesh.

use std::collections::hash_map::Entry;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::document::{Document, Node};
use super::geometry::{Geometry, Primitive};
use super::materials::{Coat, Library, by_uuid};
use super::numbers::{Whole, float};
use super::shapes::turn;
use crate::Scene;
use crate::load::Source;
use crate::load::convert::affine;
use crate::load::text::short_name;
use crate::scene::{Instance, Lens, SceneCamera};

/// A geometry is copied for each set of materials, and a shape grows from a few numbers, so a small file
/// could ask for any amount. All meshes together may have this many more vertices and corners than the file
/// has bytes.
const GROWTH: usize = 50_000_000;

pub(super) fn read(source: &Source, document: &Document, root: &Node) -> Result<Scene, String> {
    let mut tree = Tree {
        source,
        scene: Scene::default(),
        version: document.version().unwrap_or(4.0),
        library: Library::new(source, document),
        materials: by_uuid(&document.materials),
        documents: document.geometries.iter().map(|geometry| (&*geometry.uuid, geometry)).collect(),
        coats: FxHashMap::default(),
        geometries: FxHashMap::default(),
        meshes: FxHashMap::default(),
        budget: source.bytes.len() + GROWTH,
    };
    if root.visible != Some(false) {
        tree.visit(root, DAffine3::IDENTITY)?;
    }
    Ok(tree.scene)
}

struct Tree<'a> {
    source: &'a Source<'a>,
    scene: Scene,
    version: f64,
    library: Library<'a>,
    materials: FxHashMap<&'a str, &'a Value>,
    documents: FxHashMap<&'a str, &'a Document>,
    /// The coats of each material, and of each geometry that brings its own.
    coats: FxHashMap<&'a str, Vec<Coat>>,
    geometries: FxHashMap<&'a str, Geometry>,
    /// By geometry, primitive and material ids: the mesh, and its place in the geometry's coordinates.
    meshes: FxHashMap<(&'a str, Primitive, Vec<&'a str>), (usize, DAffine3)>,
    budget: usize,
}

impl<'a> Tree<'a> {
    /// The JSON parser's own limit on nesting keeps this recursion shallow.
    fn visit(&mut self, node: &'a Node, parent: DAffine3) -> Result<(), String> {
        let transform = parent * local_transform(node);
        match (&*node.kind, &node.geometry) {
            ("PerspectiveCamera" | "OrthographicCamera", _) => {
                self.scene.cameras.push(camera(node, transform))
            }
            (kind @ ("Sprite" | "BatchedMesh"), _) => self.source.warn(
                &mut self.scene.warnings,
                "unknown objects",
                format!("{kind} is not implemented and is left out"),
            ),
            (_, Some(geometry)) => self.place(node, geometry, transform)?,
            _ => {}
        }
        shown_children(node).try_for_each(|child| self.visit(child, transform))
    }

    fn place(&mut self, node: &'a Node, geometry: &'a str, transform: DAffine3) -> Result<(), String> {
        let primitive = match &*node.kind {
            "LineSegments" => Primitive::Segments,
            "Line" if node.mode.0 == 1 => Primitive::Segments,
            "Line" => Primitive::Strip,
            "LineLoop" => Primitive::Loop,
            "Points" | "PointCloud" | "ParticleSystem" => Primitive::Points,
            _ => Primitive::Triangles,
        };
        let ids = node.material.as_array().map_or(std::slice::from_ref(&node.material), Vec::as_slice);
        let key = (geometry, primitive, ids.iter().filter_map(Value::as_str).collect::<Vec<_>>());
        let (mesh, origin) = match self.meshes.get(&key) {
            Some(&known) => known,
            None => {
                let new = self.add_mesh(geometry, primitive, &key.2)?;
                *self.meshes.entry(key).or_insert(new)
            }
        };
        let copies = match &node.instance_matrix {
            Some(matrices) => {
                let numbers: Vec<f64> = matrices.array.iter().collect();
                numbers
                    .as_chunks()
                    .0
                    .iter()
                    .take(node.count.map_or(usize::MAX, Whole::get))
                    .map(affine)
                    .collect()
            }
            None => vec![DAffine3::IDENTITY],
        };
        if node.instance_color.is_some() {
            self.source.warn(
                &mut self.scene.warnings,
                "instance colours",
                "the colours of instances are not implemented",
            );
        }
        let first_object = self.scene.objects.len() as u32;
        self.scene.objects.push(short_name(node.name.as_deref().unwrap_or_default()));
        let instance = |copy| Instance { mesh, transform: transform * copy * origin, first_object };
        self.scene.instances.extend(copies.into_iter().map(instance));
        Ok(())
    }

    fn add_mesh(
        &mut self,
        id: &'a str,
        primitive: Primitive,
        ids: &[&'a str],
    ) -> Result<(usize, DAffine3), String> {
        let document = *self.documents.get(id).ok_or_else(|| format!("the geometry {id} is not defined"))?;
        let coats = match ids {
            [] => self.coats(id, &document.materials).to_vec(),
            [id] => self.coats_of_material(id).to_vec(),
            _ => {
                ids.iter().map(|id| self.coats_of_material(id).first().copied().unwrap_or_default()).collect()
            }
        };
        let warnings = &mut self.scene.warnings;
        let geometry = match self.geometries.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let read = Geometry::read(self.source, document, self.version, warnings);
                new.insert(read.map_err(|cause| format!("geometry {id}: {cause}"))?)
            }
        };
        self.budget = (self.budget.checked_sub(geometry.size() + coats.len())).ok_or_else(|| {
            format!("its geometries unfold past the limit of {GROWTH} vertices and corners")
        })?;
        self.scene.meshes.push(geometry.clone().into_mesh(self.source, primitive, &coats, warnings));
        Ok((self.scene.meshes.len() - 1, geometry.origin.transform()))
    }

    /// A `MultiMaterial` is a list of others.
    fn coats_of_material(&mut self, id: &'a str) -> &[Coat] {
        let Some(&material) = self.materials.get(id) else {
            self.source.warn(
                &mut self.scene.warnings,
                "unknown materials",
                format!("the material {id} is not defined"),
            );
            return &[];
        };
        self.coats(id, material["materials"].as_array().map_or(std::slice::from_ref(material), Vec::as_slice))
    }

    fn coats(&mut self, id: &'a str, materials: &'a [Value]) -> &[Coat] {
        let add = |material| self.library.add(material, &mut self.scene);
        self.coats.entry(id).or_insert_with(|| materials.iter().map(add).collect())
    }
}

/// Of an LOD's levels only the finest is shown, whichever of them was visible when the file was saved.
fn shown_children(node: &Node) -> impl Iterator<Item = &Node> {
    let ids = node.levels.iter().filter_map(|level| level["object"].as_str());
    let levels: FxHashMap<&str, usize> = ids.zip(0..).collect();
    node.children.iter().filter(move |child| match child.uuid.as_str().and_then(|id| levels.get(id)) {
        Some(&level) => level == 0,
        None => child.visible != Some(false),
    })
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return affine(matrix);
    }
    let about = |letter: u8| {
        let axis = usize::from(letter.wrapping_sub(b'X')).min(2);
        let half = turn(node.rotation.get(axis).and_then(float).unwrap_or(0.0) / 2.0);
        DQuat::from_vec4((DVec3::AXES[axis] * half.y).extend(half.x))
    };
    let order = node.rotation.get(3).and_then(Value::as_str).unwrap_or("XYZ");
    let rotation =
        node.quaternion.map_or_else(|| order.bytes().take(3).map(about).product(), DQuat::from_array);
    let scale = DMat3::from_diagonal(node.scale.map_or(DVec3::ONE, DVec3::from));
    let position = node.position.map_or(DVec3::ZERO, DVec3::from);
    DAffine3::from_mat3_translation(DMat3::from_quat(rotation) * scale, position)
}

fn camera(node: &Node, transform: DAffine3) -> SceneCamera {
    let zoom = node.zoom.filter(|&zoom| zoom > 0.0).unwrap_or(1.0);
    let lens = if node.kind == "OrthographicCamera" {
        Lens::Parallel { height: (node.top - node.bottom).abs() / zoom }
    } else {
        let half = libm::tan(node.fov.unwrap_or(50.0).to_radians() / 2.0);
        Lens::Perspective { fov: 2.0 * libm::atan(half / zoom).to_degrees() }
    };
    SceneCamera {
        name: node.name.clone().unwrap_or_default(),
        transform,
        lens,
        near: node.near.unwrap_or(0.1),
        far: node.far,
    }
}
