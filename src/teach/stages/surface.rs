//! The stages of shading: which primitive each pixel sees goes in, and a picture of each thing that is worked
//! out there comes out.

use glam::Vec3;
use rayon::prelude::*;

use super::{StagePicture, bytes, heat, paint};
use crate::geometry::Placed;
use crate::math::V3;
use crate::reference::{Canvas, fragment_at};
use crate::scene::Slot;
use crate::shade::{Fragment, Shader, polygon_color};
use crate::teach::terms::{PARTS, Terms, load_corners};

/// The name and caption of each picture before those of [`PARTS`].
const INPUTS: [(&str, &str); 6] = [
    (
        "normals",
        "The normal in world space, interpolated and bent by any normal map. Red is x, green y, blue z.",
    ),
    ("uv", "Texture coordinates, with perspective correction. Red is u and green is v; grey has none."),
    (
        "mip-levels",
        "The mip level that is read: blue is 0, green 2, yellow 4, red 6 or more. Grey has no texture.",
    ),
    ("base-color", "The material's colour times its texture, before any light."),
    ("shadow", "How much of the light reaches each point."),
    ("occlusion", "How open each point is to the light from all around."),
];
const NONE: [u8; 4] = [90, 90, 90, 255];

/// One pixel of each picture, unless it has nothing to show there.
type Shown = [Option<[u8; 4]>; INPUTS.len() + PARTS.len()];

pub(super) fn pictures(shader: &Shader, owners: &Canvas<u32>) -> Vec<StagePicture> {
    let size @ [width, height] = shader.pass.view.size;
    let rows: Vec<Vec<Shown>> =
        (0..height as i32).into_par_iter().map(|y| row(shader, owners, y, width)).collect();
    let picture = |(index, (name, caption)): (usize, (&'static str, &str))| {
        let at = |[x, y]: [i32; 2]| rows[y as usize][x as usize][index];
        let all = || rows.iter().flatten().filter_map(|shown| shown[index]);
        let count = match name {
            "uv" | "mip-levels" => ("pixels that have one", all().filter(|&color| color != NONE).count()),
            _ if index < INPUTS.len() => ("pixels shaded", all().count()),
            _ => ("pixels that it lights", all().filter(|color| color[..3] != [0; 3]).count()),
        };
        let (caption, counts) = (caption.into(), vec![(count.0, count.1 as u64)]);
        all().next().map(|_| StagePicture { name, caption, counts, image: paint(size, at) })
    };
    let shading = INPUTS.into_iter().chain(PARTS).enumerate().filter_map(picture);
    visibility(shader, owners).into_iter().chain(shading).collect()
}

fn row(shader: &Shader, owners: &Canvas<u32>, y: i32, width: u32) -> Vec<Shown> {
    let ids: Vec<_> = (0..width as i32).map(|x| owners.get([x, y])).collect();
    let mut row = Vec::with_capacity(ids.len());
    for run in ids.chunk_by(|a, b| a == b) {
        let columns = row.len() as i32..(row.len() + run.len()) as i32;
        let Some(id) = run[0] else {
            row.extend(columns.map(|_| Shown::default()));
            continue;
        };
        let placed = Placed::new(shader.pass, shader.pass.stage.draw_of(id));
        let corners = load_corners(shader, &placed, id);
        row.extend(columns.map(|x| show(shader, &placed, &fragment_at(&placed, id, &corners, [x, y]))));
    }
    row
}

fn show(shader: &Shader, placed: &Placed, fragment: &Fragment<f32>) -> Shown {
    let (stage, surface) = (shader.pass.stage, shader.pass.stage.surface_of(placed.draw));
    let terms = Terms::of(shader, surface, fragment);
    let light = |light: Vec3| {
        let color = shader.encode_color(fragment.pixel, V3::from(light * stage.look.gain).saturate());
        (color | 0xff << 24).to_le_bytes()
    };
    let [u, v] = fragment.uv(0).map(|along| along - (along.ceil() - 1.0));
    let has_uvs = !stage.mesh_of(placed.draw).0.uvs[0].is_empty();
    let map = surface.map(Slot::BaseColor).or_else(|| surface.maps.iter().find_map(Option::as_deref));
    let level = map.map(|map| {
        let level = map.texture.detail(&fragment.footprint(map), &map.filtering).level;
        map.filtering.between_levels.map_or(0.0, |_| level.min((map.texture.levels() - 1) as f32))
    });
    let grey = |is_on: bool, share: fn(&Terms) -> f32| {
        terms.as_ref().filter(|_| is_on).map(|terms| bytes(Vec3::splat(share(terms))))
    };
    let inputs = [
        terms.as_ref().map(|terms| bytes(terms.normal * 0.5 + 0.5)),
        Some(if has_uvs { bytes(Vec3::new(u, v, 0.0)) } else { NONE }),
        Some(level.map_or(NONE, |level| heat(level / 6.0))),
        Some(light(Vec3::from(fragment.base_color(surface)) / stage.look.gain)),
        grey(stage.look.shadows, |terms| terms.open.to_lights),
        grey(stage.look.occlusion, |terms| terms.open.to_sky),
    ];
    let part = |index: usize| terms.as_ref()?.parts[index].map(light);
    std::array::from_fn(|index| inputs.get(index).copied().unwrap_or_else(|| part(index - INPUTS.len())))
}

/// The two halves of the visibility buffer.
fn visibility(shader: &Shader, owners: &Canvas<u32>) -> [StagePicture; 2] {
    let (view, [width, height]) = (shader.pass.view, shader.pass.view.size);
    let depth = |pixel| owners.get(pixel).map(|_| view.depth(owners.samples(pixel)[0].nearness));
    let pixels = || (0..height as i32).flat_map(|y| (0..width as i32).map(move |x| [x, y]));
    let [nearest, farthest] =
        [f32::min, f32::max].map(|pick| pixels().filter_map(depth).reduce(pick).unwrap_or(0.0));
    let grey =
        |depth: f32| bytes(Vec3::splat(1.0 - 0.8 * (depth - nearest) / (farthest - nearest).max(1e-30)));
    let mut seen: Vec<u32> = pixels().filter_map(|pixel| owners.get(pixel)).collect();
    let covered = seen.len() as u64;
    seen.sort_unstable();
    seen.dedup();

    let [from, to] = [nearest, farthest].map(|depth| f64::from(depth) / view.unit);
    let depths = StagePicture {
        name: "depth",
        caption: format!(
            "The z-buffer keeps the nearest depth at each pixel: from {from:.3}, white, to {to:.3}, dark."
        ),
        counts: vec![("pixels covered", covered)],
        image: paint(view.size, |pixel| depth(pixel).map(grey)),
    };
    let ids = StagePicture {
        name: "triangle-ids",
        caption:
            "Beside each depth, the number of the triangle that it belongs to. Shading starts from this."
                .into(),
        counts: vec![("primitives that are seen", seen.len() as u64)],
        image: paint(view.size, |pixel| {
            owners.get(pixel).map(|id| bytes(Vec3::from_slice(&polygon_color(0, id))))
        }),
    };
    [depths, ids]
}
