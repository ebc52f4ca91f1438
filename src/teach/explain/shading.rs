//! A primitive that shows at a pixel in; its weights, texels and light there out.

use glam::{Vec2, Vec3};

use super::fact::Group;
use crate::geometry::Placed;
use crate::options::Mode;
use crate::prepare::{BoundMap, Opacity, Surface};
use crate::reference;
use crate::scene::{Slot, TexelFilter, Wrap};
use crate::shade::{Fragment, Light, Shader};
use crate::teach::terms::{PARTS, Terms, load_corners};
use crate::texture::{Detail, wrap};

pub(super) fn tell(shader: &Shader, placed: &Placed, id: u32, pixel: [i32; 2]) -> Group {
    let (stage, view) = (shader.pass.stage, shader.pass.view);
    if stage.is_ink(placed.draw) {
        return Group::default().with("light", stage.look.ink.0).with("opacity", stage.look.ink.1);
    } else if stage.look.mode == Mode::HiddenLine {
        return Group::default().with("role", "it only hides the edges behind it");
    }
    let (surface, corners) = (stage.surface_of(placed.draw), load_corners(shader, placed, id));
    let fragment = reference::fragment_at(placed, id, &corners, pixel);
    let [second, third] = fragment.barycentric;
    let position = view.from_world.inverse().transform_point3(Vec3::from(fragment.position()).as_dvec3());
    let has_uvs = !stage.mesh_of(placed.draw).0.uvs[0].is_empty();
    // A bump map is read as a normal map.
    let slots =
        surface.material.maps.iter().map(|map| if map.slot == Slot::Bump { Slot::Normal } else { map.slot });
    let textures = slots.filter_map(|slot| Some(texture(slot, surface.map(slot)?, &fragment)));
    let is_blended = surface.opacity == Opacity::Blended;
    Group::default()
        .with("barycentric", [1.0 - second - third, second, third])
        .with("position", position)
        .with_some("uv", has_uvs.then(|| fragment.uv(0)))
        .with("textures", textures.collect::<Vec<_>>())
        .with_some("base_color", stage.look.shows_materials().then(|| fragment.base_color(surface)))
        .and(lighting(shader, surface, &fragment).unwrap_or_default())
        .with_some("opacity", (surface.opacity != Opacity::Solid).then(|| fragment.opacity(surface)))
        .with_some("lets_through", is_blended.then(|| shader.shade(surface, &fragment).through))
        .with("light", reference::shade(shader, placed, &fragment))
}

fn texture(slot: Slot, map: &BoundMap, fragment: &Fragment<f32>) -> Group {
    let (texture, footprint) = (&map.texture, fragment.footprint(map));
    let Detail { level: wanted, taps: lookups, .. } = texture.detail(&footprint, &map.filtering);
    let level = match map.filtering.between_levels {
        Some(TexelFilter::Linear) => wanted,
        Some(TexelFilter::Nearest) => wanted.round_ties_even(),
        None => 0.0,
    };
    let level = level.clamp(0.0, (texture.levels() - 1) as f32);
    let filter = if wanted > 0.0 { map.filtering.minify } else { map.filtering.magnify };
    let levels = [(level as usize, 1.0 - level.fract()), (level as usize + 1, level.fract())];
    let texels = (levels.into_iter().filter(|&(_, share)| share > 0.0))
        .flat_map(|(level, share)| texels(map, footprint.at, filter, level, share));
    Group::default()
        .with("map", format!("{slot:?}"))
        .with("size", texture.size().map(|side| side as u32))
        .with("at", footprint.at)
        .with("mip_level", level)
        .with_some("lookups", (lookups > 1.0).then_some(lookups as u32))
        .with("texels", texels.collect::<Vec<_>>())
        .with("value", fragment.texel(map))
}

/// The texels of one level that a lookup reads, with their weights.
fn texels(map: &BoundMap, at: [f32; 2], filter: TexelFilter, level: usize, share: f32) -> Vec<Group> {
    let layout = &map.texture.layout;
    let size = Vec2::from(layout.size(level).map(|side| side as f32));
    let wrapped = |at: Vec2| Vec2::from([0, 1].map(|axis| wrap(at[axis], layout.wrap[axis]).clamp(0.0, 1.0)));
    let place = wrapped(at.into()) * size - 0.5;
    let beyond = place - place.floor();
    let beyond = if filter == TexelFilter::Nearest { (beyond + 0.5).floor() } else { beyond };
    let texel = |step: Vec2| {
        let weight = (step * beyond + (1.0 - step) * (1.0 - beyond)).element_product() * share;
        let index = [0, 1].map(|axis| match (place[axis].floor() + step[axis], layout.wrap[axis]) {
            (index, Wrap::Repeat) => index.rem_euclid(size[axis]),
            (index, _) => index.clamp(0.0, size[axis] - 1.0),
        });
        (weight > 0.0).then(|| {
            Group::default()
                .with("level_x_y", [level as u32, index[0] as u32, index[1] as u32])
                .with("weight", weight)
                .with("value", map.texture.at_level(level, ((Vec2::from(index) + 0.5) / size).to_array()))
        })
    };
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().filter_map(texel).collect()
}

fn lighting(shader: &Shader, surface: &Surface, fragment: &Fragment<f32>) -> Option<Group> {
    let (terms, material) = (Terms::of(shader, surface, fragment)?, &surface.material);
    let (look, to_world) = (&shader.pass.stage.look, shader.lighting.to_world);
    let to_eye = to_world * Vec3::from(-fragment.sight().normalize());
    let light = |light: &Light| {
        let (towards, share) = light.seen_from(fragment.position());
        let towards = to_world * Vec3::from(towards);
        Group::default()
            .with("towards", towards)
            .with("strength", light.color * share)
            .with("n_dot_l", terms.normal.dot(towards))
            .with_some(
                "r_dot_v",
                (look.mode == Mode::Phong).then(|| (-towards).reflect(terms.normal).dot(to_eye)),
            )
    };
    let factors = match terms.substance {
        Some(substance) => Group::default()
            .with("metallic", substance.metallic)
            .with("roughness", substance.roughness)
            .with("reflectance", substance.head_on),
        None => Group::default()
            .with("ka", material.ambient.unwrap_or(material.base_color))
            .with("kd", material.base_color)
            .with("ks", material.specular)
            .with("ns", material.shininess),
    };
    let parts = PARTS.iter().zip(terms.parts);
    let parts = parts.fold(Group::default(), |group, ((name, _), part)| group.with_some(name, part));
    let story = Group::default()
        .with("normal", terms.normal)
        .with("to_eye", to_eye)
        .and(factors)
        .with("lights", shader.lighting.lights.iter().map(light).collect::<Vec<_>>())
        .with_some("unshadowed", look.shadows.then_some(terms.open.to_lights))
        .with_some("unoccluded", (look.occlusion || terms.open.to_sky < 1.0).then_some(terms.open.to_sky))
        .with("terms", parts)
        .with("sum_of_terms", terms.total)
        .with("exposure", look.gain)
        .with("tonemap", crate::teach::spelling(&look.tonemap));
    Some(story)
}
