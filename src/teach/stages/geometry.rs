//! The stages before shading: where vertices land, which faces are dropped, and how much work the rest are.

use glam::Vec3;

use super::{StagePicture, bytes, heat, paint};
use crate::geometry::{Bins, List, Pass, Placed, ScreenTriangle, TILE, clip_triangle};
use crate::options::Fault;
use crate::prepare::Shape;
use crate::reference::{Canvas, rasterize};
use crate::view::SUBPIXELS;

/// Visits every primitive in the file's order.
fn for_each_primitive(pass: Pass, mut visit: impl FnMut(&Placed, u32)) {
    for placed in (0..pass.stage.draws.len()).map(|draw| Placed::new(pass, draw)) {
        placed.draw.ids.clone().for_each(|id| visit(&placed, id));
    }
}

pub(super) fn vertices(pass: Pass) -> StagePicture {
    let (stage, view) = (pass.stage, pass.view);
    let (mut image, mut total, mut inside) = (paint(view.size, |_| None), 0, 0);
    for instance in 0..stage.scene.instances.len() {
        let to_view = view.from_world * stage.to_world(instance);
        for vertex in stage.vertices(instance) {
            let point = to_view.transform_point3(vertex.as_dvec3()).as_vec3();
            let [x, y] = view.pixel(point.into());
            let is_in_view = -point.z >= view.near && x >= 0.0 && y >= 0.0;
            if let Some(pixel) = image.get_pixel_mut_checked(x as u32, y as u32).filter(|_| is_in_view) {
                (pixel.0, inside) = ([255; 4], inside + 1);
            }
            total += 1;
        }
    }
    StagePicture {
        name: "vertices",
        caption: "Each vertex goes from the file through world space and view space to the screen.".into(),
        counts: vec![("vertices", total), ("in the picture", inside)],
        image,
    }
}

pub(super) fn culling_and_clipping(pass: Pass) -> [StagePicture; 2] {
    const GREY: Vec3 = Vec3::splat(0.75);
    let (view, size) = (pass.view, pass.view.size);
    let (mut facing, mut clipping) = (Canvas::new(size), Canvas::new(size));
    let (mut total, mut back, mut culled, mut cut, mut outside) = (0, 0, 0, 0, 0);
    let is_on_screen = |piece: &ScreenTriangle<f32>| {
        let ([left, top], [right, bottom]) = corner_pixels(piece);
        right >= 0 && bottom >= 0 && left < size[0] as i32 && top < size[1] as i32
    };
    let is_within = |piece: &ScreenTriangle<f32>| {
        let ([left, top], [right, bottom]) = corner_pixels(piece);
        left >= 0 && top >= 0 && right < size[0] as i32 && bottom < size[1] as i32
    };
    for_each_primitive(pass, |placed, id| {
        if placed.draw.shape != Shape::Triangles {
            return;
        }
        let corners = placed.primitive(id);
        let pieces: Vec<_> = clip_triangle(view, corners).filter(is_on_screen).collect();
        total += 1;
        let Some(largest) = pieces.iter().max_by(|a, b| a.area.abs().total_cmp(&b.area.abs())) else {
            return outside += 1;
        };
        // A little shading, so that the shape can be made out.
        let [a, b, c] = corners.map(|corner| Vec3::from(corner.0));
        let shade = 0.45 + 0.55 * (b - a).cross(c - a).normalize_or_zero().z.abs();
        let is_clipped = corners.iter().any(|&corner| !view.holds(corner, view.project(corner)));
        let (is_back, is_culled) = (!placed.faces_front(largest), !placed.keeps(largest));
        (back, culled, cut) =
            (back + u64::from(is_back), culled + u64::from(is_culled), cut + u64::from(is_clipped));
        let by_facing = if is_culled { Vec3::new(0.95, 0.3, 0.25) } else { Vec3::new(0.35, 0.55, 0.95) };
        let by_clipping = match (is_clipped, is_within(largest)) {
            (true, _) => Vec3::new(1.0, 0.55, 0.1),
            (false, false) => Vec3::new(0.35, 0.8, 0.5),
            (false, true) => GREY,
        };
        for piece in &pieces {
            clipping.fill_triangle(piece, |_| bytes(by_clipping * shade));
            if is_back || is_culled {
                facing.fill_triangle(piece, |_| bytes(by_facing * shade));
            }
        }
    });
    let culling = StagePicture {
        name: "culling",
        caption: "The sign of a triangle's area says which side of it is seen. Red faces are culled. Blue ones \
                  face away and are drawn all the same (see --cull). The front faces that are kept are left out here."
            .into(),
        counts: vec![("triangles", total), ("facing away", back), ("culled", culled)],
        image: paint(size, |pixel| facing.get(pixel)),
    };
    let clipping = StagePicture {
        name: "clipping",
        caption: "Orange faces are cut, by the near plane or far beyond the picture. Green ones cross the \
                  picture's edge and need no cutting. Grey ones lie wholly inside."
            .into(),
        counts: vec![("cut", cut), ("wholly outside", outside), ("left to draw", total - outside - culled)],
        image: paint(size, |pixel| clipping.get(pixel)),
    };
    [culling, clipping]
}

/// The top left and the bottom right pixel of the box around a triangle.
fn corner_pixels(triangle: &ScreenTriangle<f32>) -> ([i32; 2], [i32; 2]) {
    let [left, top, right, bottom] =
        triangle.bounds().map(|subpixels| (subpixels / SUBPIXELS).floor() as i32);
    ([left, top], [right, bottom])
}

pub(super) fn tile_load(pass: Pass) -> StagePicture {
    let mut bins = Bins::default();
    bins.fill(pass);
    let [columns, rows] = pass.view.size.map(|side| side.div_ceil(TILE));
    let load = |tile: u32| {
        let origin = [tile % columns * TILE, tile / columns * TILE];
        List::ALL
            .iter()
            .flat_map(|&list| bins.at(origin, list))
            .flatten()
            .map(|entry| entry.count() as u64)
            .sum()
    };
    let loads: Vec<u64> = (0..columns * rows).map(load).collect();
    let most = loads.iter().copied().max().unwrap_or(0);
    let color = |pixel: [i32; 2]| {
        let [x, y] = pixel.map(|side| side as u32);
        match loads[(y / TILE * columns + x / TILE) as usize] {
            _ if x % TILE == 0 || y % TILE == 0 => Some([60, 64, 76, 255]),
            load => (load > 0).then(|| heat(load as f32 / most as f32)),
        }
    };
    StagePicture {
        name: "tile-load",
        caption: format!(
            "Triangles are sorted into tiles of {TILE}x{TILE} pixels, and each thread draws a tile at a time. \
             Blue tiles have few, and red ones the most."
        ),
        counts: vec![
            ("tiles", loads.len() as u64),
            ("empty", loads.iter().filter(|&&load| load == 0).count() as u64),
            ("entries in all", loads.iter().sum()),
            ("in the fullest", most),
        ],
        image: paint(pass.view.size, color),
    }
}

/// Also returns which primitive each pixel sees.
pub(super) fn overdraw(pass: Pass) -> (StagePicture, Canvas<u32>) {
    let size = pass.view.size;
    let index = |[x, y]: [i32; 2]| y as usize * size[0] as usize + x as usize;
    let (mut owners, mut untested) =
        (Canvas::for_pass(pass, [0, 0], size), Canvas::for_pass(pass, [0, 0], size));
    untested.faults.push(Fault::NoDepthTest);
    let (mut layers, mut passed) = (vec![0u64; size[0] as usize * size[1] as usize], 0);
    for_each_primitive(pass, |placed, id| {
        rasterize(&mut untested, placed, id, |pixel| layers[index(pixel)] += 1);
        rasterize(&mut owners, placed, id, |_| {
            passed += 1;
            id
        });
    });
    let color = |pixel| {
        Some(layers[index(pixel)]).filter(|&count| count > 0).map(|count| heat((count - 1) as f32 / 6.0))
    };
    let picture = StagePicture {
        name: "overdraw",
        caption: "How many triangles cover each pixel: blue is one, green three, yellow five, and red seven or \
                  more. The reference renderer shades each that passes the depth test, and the tiles only the last."
            .into(),
        counts: vec![
            ("fragments", layers.iter().sum()),
            ("passed the depth test", passed),
            ("most on one pixel", layers.iter().copied().max().unwrap_or(0)),
        ],
        image: paint(size, color),
    };
    (picture, owners)
}
