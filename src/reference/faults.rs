//! The wrong ways to do things, for `--fault`. None of this is needed to draw a right picture.
//!
//! Four faults are changes to the prepared scene. The others are called from the lines marked `FAULT`.

use glam::{Mat3, Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::{ScreenTriangle, edge_functions};
use crate::geometry::Placed;
use crate::math::V3;
use crate::options::{Cull, Fault, Mode};
use crate::prepare::{Stage, Surface};
use crate::scene::Mesh;
use crate::shade::{Fragment, Incoming, Model, Shader};
use crate::view::{View, ViewPoint};

/// Whether the options ask for a fault.
pub(super) fn has(placed: &Placed, fault: Fault) -> bool {
    placed.pass.stage.options.fault.contains(&fault)
}

/// Makes the faults that are changes to the prepared scene.
pub(crate) fn apply(stage: &mut Stage) {
    let has = |fault| stage.options.fault.contains(&fault);
    for map in stage.surfaces.iter_mut().flat_map(|surface| surface.maps.iter_mut().flatten()) {
        if has(Fault::FlippedV) {
            let flip = Mat3::from_translation(Vec2::Y) * Mat3::from_scale(Vec2::new(1.0, -1.0));
            map.transform = Some(map.transform.map_or(flip, |own| own * flip));
        }
        if has(Fault::NoMipmaps) {
            (map.filtering.between_levels, map.filtering.anisotropy) = (None, 1.0);
        }
    }
    if has(Fault::ReversedWinding) {
        for draw in &mut stage.draws {
            draw.cull = if draw.cull == Cull::Front { Cull::Back } else { Cull::Front };
        }
    }
    if has(Fault::NoClosingEdge) {
        for (mesh, derived) in stage.scene.meshes.iter().zip(&mut stage.derived) {
            drop_closing_edges(mesh, &mut derived.edges);
        }
    }
}

/// A polygon's closing edge is the third of one of its triangles. An edge that only ever closes polygons
/// shrinks to one of its ends, so that the edges keep their numbers.
fn drop_closing_edges(mesh: &Mesh, edges: &mut [[u32; 3]]) {
    let either_way = |from: u32, to: u32| (from.min(to), from.max(to));
    let mut drawn = FxHashSet::default();
    for (triangle, corners) in mesh.triangles.iter().enumerate() {
        let sides = (0..2).filter(|&k| mesh.outline(triangle).has_edge(k));
        drawn.extend(sides.map(|k| either_way(corners[k], corners[k + 1])));
    }
    for edge in edges.iter_mut().filter(|edge| !drawn.contains(&either_way(edge[0], edge[1]))) {
        *edge = [edge[0]; 3];
    }
}

/// Coverage with no rule for the points on an edge.
pub(super) fn inside(triangle: &ScreenTriangle<f32>, point: [i64; 2]) -> bool {
    edge_functions(triangle, point).iter().all(|&side| side as f32 * triangle.area.signum() > 0.0)
}

/// Dividing by a negative depth throws a corner that is behind the camera to the other side of the picture.
pub(super) fn unclipped(view: &View, corners: [ViewPoint<f32>; 3]) -> ScreenTriangle<f32> {
    ScreenTriangle::new(corners.map(|corner| view.project(corner).bounded()))
}

/// Undoes the perspective correction of the second and third corner's weights.
pub(super) fn affine(placed: &Placed, id: u32, [second, third]: [f32; 2]) -> [f32; 2] {
    let depths = Vec3::from(placed.primitive(id).map(|corner| placed.pass.view.divisor(corner)));
    let weights = Vec3::new(1.0 - second - third, second, third) * depths;
    [weights.y, weights.z].map(|weight| weight / weights.element_sum())
}

/// Phong's model, less the light that is lost with a normal as short as interpolation leaves it.
pub(super) fn with_short_normal(shader: &Shader, surface: &Surface, fragment: &Fragment<f32>) -> V3<f32> {
    if shader.pass.stage.look.mode != Mode::Phong || shader.model(surface, fragment.triangles) != Model::Phong
    {
        return shader.shade(surface, fragment).color;
    }
    let right = shader.classic(surface, fragment);
    let length = Vec3::from(fragment.interpolate(&fragment.triangles.normal)).length();
    let (seen, unshaded) = ([right.normal * length, fragment.sight()], [Incoming::all(1.0); 2]);
    let wrong = shader.incoming(surface, seen, || fragment.position(), unshaded);
    let lost = 1.0 - wrong.specular / right.incoming.specular.max(f32::MIN_POSITIVE);
    let loss = right.diffuse * (1.0 - length) + right.specular * lost.max(0.0);
    let mirrored = right.mirror.map_or(V3::grey(0.0), |(share, _)| loss.times(share));
    shader.expose(right.light - loss + mirrored).saturate()
}
