//! What nodes carry besides meshes. The JSON of a camera, a light, a skin or a list of copies goes in;
//! the scene's form of it comes out, still to be placed by the rig.

use std::sync::Arc;

use glam::{DAffine3, DVec3, DVec4, Vec3};

use super::accessor::Rows;
use super::document::{Attributes, Document, Lookup, Node, Shape, Whole};
use super::hierarchy::Hierarchy;
use super::{Budget, Model, Outcome};
use crate::load::convert::affine;
use crate::load::text::quoted;
use crate::scene::rig::{Joint, Parts, Skin, unit_quaternion};
use crate::scene::{Lens, LightKind, SceneCamera, SceneLight};

pub(super) fn camera(document: &Document, index: Whole, node: &Node) -> Outcome<SceneCamera> {
    let camera = document.cameras.find("camera", index)?;
    let (fov, height) = (camera.perspective.yfov.to_degrees(), 2.0 * camera.orthographic.ymag.abs());
    let (lens, projection) = match camera.kind.as_str() {
        "perspective" if fov > 0.0 && fov < 180.0 => (Lens::Perspective { fov }, &camera.perspective),
        "orthographic" if height > 0.0 => (Lens::Parallel { height }, &camera.orthographic),
        _ => return Err(format!("camera {index} has no usable projection")),
    };
    let name = camera.name.or(&node.name);
    Ok(SceneCamera {
        name,
        transform: DAffine3::IDENTITY,
        lens,
        near: projection.znear,
        far: projection.zfar,
    })
}

pub(super) fn light(document: &Document, index: Whole) -> Outcome<SceneLight> {
    let light = document.extensions.punctual.lights.find("light", index)?;
    let kind = match light.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot { inner: light.spot.inner_cone_angle, outer: light.spot.outer_cone_angle },
        other => return Err(format!("light {index} is of the unknown type {}", quoted(other.as_bytes()))),
    };
    let (color, range) =
        (Vec3::from(light.color) * light.intensity, light.range.filter(|&range| range > 0.0));
    Ok(SceneLight { transform: DAffine3::IDENTITY, color, kind, range })
}

pub(super) fn skin(model: &Model, hierarchy: &Hierarchy, index: Whole, budget: &mut Budget) -> Outcome<Skin> {
    let skin = model.document.skins.find("skin", index)?;
    budget.spend(model.sparse_bytes(&skin.inverse_bind_matrices), 1)?;
    let joints = || {
        let read = |index| model.accessor(index, &[Shape::Mat4])?.floats(Rows::First(skin.joints.len()));
        let numbers = skin.inverse_bind_matrices.map(read).transpose()?.unwrap_or_default();
        let mut matrices = numbers.as_chunks().0.iter().map(|columns| affine(&columns.map(f64::from)));
        let joint = |&node| {
            Ok(Joint {
                node: hierarchy.place(node)?,
                inverse_bind: matrices.next().unwrap_or(DAffine3::IDENTITY),
            })
        };
        skin.joints.iter().map(joint).collect::<Outcome<_>>()
    };
    Ok(Skin { joints: joints().map_err(|cause| format!("skin {index}: {cause}"))? })
}

/// The accessors with which `EXT_mesh_gpu_instancing` repeats a node's mesh, if it does.
pub(super) fn instancing(node: &Node) -> Option<&Attributes> {
    Some(&node.extensions.as_ref()?.instancing.attributes).filter(|attributes| !attributes.is_empty())
}

/// How many times a node shows its mesh.
pub(super) fn copy_count(document: &Document, node: &Node) -> Outcome<usize> {
    let first = instancing(node).and_then(|attributes| attributes.values().next());
    first.map_or(Ok(1), |&index| Ok(document.accessors.find("accessor", index)?.count.0))
}

/// Where each copy stands within the node.
pub(super) fn copies(
    model: &Model,
    attributes: &Attributes,
    count: usize,
    budget: &mut Budget,
) -> Outcome<Arc<[DAffine3]>> {
    budget.spend(model.sparse_bytes(attributes.values()), 1)?;
    let read = |name: &str, shape| {
        let read = |&index| model.accessor(index, &[shape])?.floats(Rows::First(count));
        Outcome::Ok(attributes.get(name).map(read).transpose()?.unwrap_or_default())
    };
    let (translations, scales) = (read("TRANSLATION", Shape::Vec3)?, read("SCALE", Shape::Vec3)?);
    let rotations = read("ROTATION", Shape::Vec4)?;
    let copy = |index: usize| {
        let vector =
            |numbers: &[f32]| numbers.as_chunks().0.get(index).map(|&xyz| Vec3::from(xyz).as_dvec3());
        let rotation = rotations.as_chunks().0.get(index).map(|xyzw| DVec4::from_array(xyzw.map(f64::from)));
        let parts = Parts {
            scale: vector(&scales).unwrap_or(DVec3::ONE),
            rotation: unit_quaternion(rotation.unwrap_or(DVec4::W)),
            translation: vector(&translations).unwrap_or(DVec3::ZERO),
        };
        parts.matrix()
    };
    Ok((0..count).map(copy).collect())
}
