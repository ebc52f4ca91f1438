//! The reference renderer: the whole algorithm, one triangle and one sample at a time.
//!
//! For each triangle in the file's order: transform, clip, project, cull, and then for each sample near it,
//! test coverage, test depth and shade. Its pixels equal the tiles' exactly, so it is both the lesson and the
//! oracle of the tests. It draws opaque surfaces in the six classic modes. Each line marked `FAULT` makes one
//! of the mistakes of `--fault`.
//!
//! Its steps are public, and the course in `docs/course` builds its lessons from them:
//!
//! ```
//! use rastrum::reference::{Canvas, ScreenPoint, ScreenTriangle, barycentric};
//!
//! let corners = [[0.0, 0.0], [8.0, 0.0], [0.0, 8.0]].map(ScreenPoint::at);
//! let (triangle, mut canvas) = (ScreenTriangle::new(corners), Canvas::new([8, 8]));
//! canvas.fill_triangle(&triangle, |pixel| barycentric(&triangle, pixel));
//! assert_eq!(canvas.get([0, 0]).unwrap().to_array(), [0.875, 0.0625, 0.0625]);
//! assert_eq!(canvas.get([7, 7]), None);
//! ```

mod canvas;
pub(crate) mod faults;
mod line;
mod projection;
mod scope;
mod triangle;

use image::RgbaImage;

pub use crate::geometry::{ScreenTriangle, edge_function};
pub use crate::view::ScreenPoint;
pub use canvas::Canvas;
pub use line::bresenham;
pub use projection::Projection;
pub(crate) use scope::check;
pub use triangle::{barycentric, covers, perspective_correct};
pub(crate) use triangle::{centre_of, edge_functions};

use crate::geometry::{Placed, Stroke, clip_line, clip_triangle};
use crate::math::V3;
use crate::options::Fault;
use crate::prepare::Shape;
use crate::shade::{Fragment, Manner, Rgba, Shader, Triangles};

/// Draws a picture. Returns whether any of the model is in it.
pub(crate) fn draw(shader: &Shader, picture: &mut RgbaImage) -> bool {
    let (pass, stage) = (shader.pass, shader.pass.stage);
    let (ink, opacity) = stage.look.ink;
    let mut canvas = Canvas::for_pass(pass, [0, 0], pass.view.size);

    for placed in (0..stage.draws.len()).map(|draw| Placed::new(pass, draw)) {
        for id in placed.draw.ids.clone() {
            let mut corners = None;
            rasterize(&mut canvas, &placed, id, |pixel| {
                if stage.is_ink(placed.draw) {
                    return shader.for_sample(V3::from(ink * opacity), opacity);
                }
                let corners = corners.get_or_insert_with(|| load_corners(shader, &placed, id));
                shader.for_sample(shade(shader, &placed, &fragment_at(&placed, id, corners, pixel)), 1.0)
            });
        }
    }

    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        pixel.0 = resolve(shader, &canvas, [x as i32, y as i32]);
    }
    !canvas.is_blank()
}

/// Takes one primitive from the mesh to the canvas. `shade` gives the colour of each pixel that it wins.
pub(crate) fn rasterize<T: Copy>(
    canvas: &mut Canvas<T>,
    placed: &Placed,
    id: u32,
    mut shade: impl FnMut([i32; 2]) -> T,
) {
    let (view, corners) = (placed.pass.view, placed.primitive(id));
    if placed.draw.shape == Shape::Triangles {
        let mut pieces: Vec<_> = clip_triangle(view, corners).collect();
        if faults::has(placed, Fault::NoNearClipping) {
            pieces = vec![faults::unclipped(view, corners)]; // FAULT
        }
        for triangle in pieces.iter().filter(|triangle| placed.keeps(triangle)) {
            canvas.fill_plane(triangle, &placed.depth_plane(triangle), &mut shade);
        }
    } else if let Some(ends) = clip_line(view, [corners[0], corners[1]]) {
        match placed.pass.stage.is_ink(placed.draw) {
            true => canvas.draw_edge(&Stroke::new(placed, ends), shade),
            false => canvas.fill_stroke(&Stroke::new(placed, ends), shade),
        }
    }
}

/// What a primitive's corners carry: positions, normals, texture coordinates and colours.
pub(crate) fn load_corners(shader: &Shader, placed: &Placed, id: u32) -> Triangles<f32> {
    let mut corners = Triangles::new(0.0);
    // Faults change the weights, which planes do without.
    let is_faulty = !placed.pass.stage.options.fault.is_empty();
    corners.start_draw(placed, if is_faulty { Manner::General } else { shader.manner(placed) });
    if faults::has(placed, Fault::NormalsByModelMatrix) {
        corners.normal_to_view = placed.to_view.as_mat3(); // FAULT
    }
    corners.is_two_sided = !faults::has(placed, Fault::UnflippedNormals); // FAULT
    corners.load(shader, placed, &[id]);
    corners
}

/// Weighs the corners at a pixel's centre.
pub(crate) fn fragment_at<'a>(
    placed: &'a Placed,
    id: u32,
    corners: &'a Triangles<f32>,
    pixel: [i32; 2],
) -> Fragment<'a, f32> {
    let mut fragment = Fragment::new(placed.pass.view, corners, (), pixel.map(|side| side as f32 + 0.5));
    if faults::has(placed, Fault::AffineUv) {
        fragment.barycentric = faults::affine(placed, id, fragment.barycentric); // FAULT
    }
    fragment
}

/// The light of a fragment, by the formulas that the tiles use too.
pub(crate) fn shade(shader: &Shader, placed: &Placed, fragment: &Fragment<f32>) -> V3<f32> {
    let surface = placed.pass.stage.surface_of(placed.draw);
    if faults::has(placed, Fault::UnnormalisedNormals) {
        return faults::with_short_normal(shader, surface, fragment); // FAULT
    }
    shader.shade(surface, fragment).color
}

/// A pixel's bytes: the mean of its samples, over the backdrop.
fn resolve(shader: &Shader, canvas: &Canvas<Rgba<f32>>, pixel: [i32; 2]) -> [u8; 4] {
    let (centre, share) = (pixel.map(|side| side as f32 + 0.5), 1.0 / shader.pass.samples as f32);
    let mut mean = Rgba { color: V3::grey(0.0), alpha: 0.0 };
    for Rgba { color, alpha } in canvas.samples(pixel).iter().filter_map(|sample| sample.color) {
        mean = Rgba { color: mean.color + color * share, alpha: mean.alpha + alpha * share };
    }
    shader.encode(centre, mean.over(shader.backdrop(centre))).to_le_bytes()
}
