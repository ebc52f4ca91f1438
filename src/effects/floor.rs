//! The ground: the model's soft shadow on it and, on a mirror, the model's reflection.
//!
//! The model is flattened onto the ground along the light, keeping the height of its lowest part over each
//! cell. The higher that is, the wider its shadow is blurred and the fainter it gets.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::plane::Plane;
use super::{colors_of, picture};
use crate::geometry::{Pass, Purpose};
use crate::math::V3;
use crate::options::Ground;
use crate::scene::{Channel, Wrap};
use crate::shade::{Floor, Lighting, Shader};
use crate::simd::{Real, vectorized};
use crate::texture::{Content, Encoding, Painter, Texture};
use crate::tiles::Tiles;
use crate::view::{Camera, View, upright};

/// The cells along a side of the square of ground; with a texture's border, whole vectors.
const SIDE: u32 = 190;
/// The blurs, each twice as wide as the one before, reach this many cells.
const WIDEST_STEP: usize = 8;
/// How dark the ground is under a part that touches it, and in the shadow that a light casts from there.
const CONTACT: f32 = 0.85;
const CAST: f32 = 0.6;
/// How clearly a mirror floor shows the model's foot.
const GLOSS: f32 = 0.45;

/// The ground as a camera sees it; none from below. `contact` keeps the shadow that no light casts, which is
/// the same for every camera.
pub fn draw(
    tiles: &mut Tiles,
    shader: &Shader,
    camera: &Camera,
    ground: Ground,
    shadows: bool,
    contact: &mut Option<Plane>,
) -> Option<Floor> {
    let (stage, view) = (shader.pass.stage, shader.pass.view);
    let (axes, bounds) = (upright(stage.look.up), stage.bounds);
    let size = (axes.transpose() * (bounds.max - bounds.min)).abs();
    let foot = bounds.centre() - axes.y_axis * (size.y / 2.0);
    let seen_from = if view.perspective { camera.eye - foot } else { camera.eye - camera.target };
    // A sheet has no shadow to speak of, and a landscape has a ground of its own.
    let is_a_sheet = size.min_element() < 0.004 * size.max_element() || bounds.is_low(axes);
    if seen_from.dot(axes.y_axis) <= 0.0 || is_a_sheet && stage.options.ground.is_none() {
        return None;
    }

    // Ground space: x and y run from 0 to 1 over the square, and z is the height in the same unit.
    let span = (size.x.max(size.z) * 1.5 + size.y * 0.8).max(bounds.radius());
    let to_world = DAffine3::from_mat3_translation(
        DMat3::from_cols(axes.x_axis, axes.z_axis, axes.y_axis) * span,
        foot - (axes.x_axis + axes.z_axis) * (span / 2.0),
    );
    let to_ground = to_world.inverse();
    let mut darkness =
        contact.get_or_insert_with(|| flatten(tiles, shader, to_ground, DVec2::ZERO, 1.5, CONTACT)).clone();
    if let Some(light) = shader.lighting.casters().first().filter(|_| shadows) {
        let (from_view, place) = (to_ground * view.from_world.inverse(), light.place.as_dvec3());
        let centre = to_ground.transform_point3(bounds.centre());
        let towards = if light.local {
            from_view.transform_point3(place) - centre
        } else {
            from_view.transform_vector3(place)
        };
        // The studio's shadow is kept short, so that it stays in the picture.
        let longest = if stage.look.studio { 0.45 } else { 4.0 };
        if towards.z > 0.0 {
            let cast = flatten(
                tiles,
                shader,
                to_ground,
                (towards.truncate() / towards.z).clamp_length_max(longest),
                5.0,
                CAST,
            );
            darkness.cells.iter_mut().zip(&cast.cells).for_each(|(dark, cast)| *dark += cast * (1.0 - *dark));
        }
    }

    // From (u, v, 1) on the square to a multiple of the pixel's (x, y, 1).
    let to_view = view.from_world * to_world;
    let project = |point: DVec3, is_position: f64| {
        let divisor = if view.perspective { -point.z } else { is_position };
        let ([focal_x, focal_y], [x, y]) = (view.focal.map(f64::from), view.centre.map(f64::from));
        DVec3::new(point.x * focal_x + x * divisor, y * divisor - point.y * focal_y, divisor)
    };
    let to_pixel = DMat3::from_cols(
        project(to_view.x_axis, 0.0),
        project(to_view.y_axis, 0.0),
        project(to_view.translation, 1.0),
    );
    // What is too faint to show need not be drawn.
    darkness.cells.iter_mut().for_each(|dark| *dark = (*dark - 0.012).max(0.0));
    let reflection = (ground == Ground::Mirror).then(|| reflect(tiles, shader, camera, foot, size.y));
    let reach = reach(&darkness, to_pixel).filter(|_| reflection.is_none()).unwrap_or([
        f32::MIN,
        f32::MIN,
        f32::MAX,
        f32::MAX,
    ]);
    let shadow = Texture::painted(&[[SIDE as usize; 2]], 1, Encoding::Root, &Darkness(darkness));
    let spares_border =
        stage.options.ground.is_none() && stage.look.background.is_some_and(|(_, alpha)| alpha < 1.0);
    Some(Floor { shadow, to_square: to_pixel.try_inverse()?.as_mat3(), reach, spares_border, reflection })
}

/// The shadow of a light that leans by `lean` for each unit of height. A part `height_per_blur` times as high as
/// a blur is wide takes part in that blur.
fn flatten(
    tiles: &mut Tiles,
    shader: &Shader,
    to_ground: DAffine3,
    lean: DVec2,
    height_per_blur: f32,
    strength: f32,
) -> Plane {
    // A camera below the ground, whose depth is the height.
    let shear = DMat3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::new(-lean.x, lean.y, -1.0));
    let view = View {
        from_world: DAffine3::from_mat3(shear) * to_ground,
        unit: 1.0,
        size: [SIDE; 2],
        perspective: false,
        focal: [SIDE as f32; 2],
        per_focal: [1.0 / SIDE as f32; 2],
        centre: [0.0; 2],
        near: -1.0,
        far_nearness: f32::MIN,
        depths: [0.0, 1.0],
    };
    let [mut lowest, mut shadow, mut spare] = std::array::from_fn(|_| Plane::default());
    lowest.measure(tiles, shader, &view, Purpose::Footprint, WIDEST_STEP);
    [&mut shadow, &mut spare].into_iter().for_each(|plane| plane.reset(view.size, WIDEST_STEP, 0.0));

    // From the widest blur to the narrowest, each adds the parts that are low enough, and blurs all so far.
    let steps = [WIDEST_STEP, WIDEST_STEP, 4, 2, 1];
    vectorized!(_simd => for (level, step) in steps.into_iter().enumerate() {
        let highest = height_per_blur / SIDE as f32 * if level == 0 { 6 * step } else { 2 * step } as f32;
        for (dark, &nearness) in shadow.cells.iter_mut().zip(&lowest.cells) {
            *dark += (1.5 - view.depth(nearness) / highest).saturate() * (strength / steps.len() as f32);
        }
        blur(&shadow, &mut spare, step);
        blur(&spare, &mut shadow, step * spare.stride);
    });
    shadow
}

/// Each cell becomes a quarter of those `step` before and after it, and half of itself.
#[inline(always)]
fn blur(from: &Plane, to: &mut Plane, step: usize) {
    for start in (0..from.size[1]).map(|y| from.index(0, y)) {
        let row = |start: usize| &from.cells[start..][..from.size[0]];
        let cells =
            to.cells[start..].iter_mut().zip(row(start - step)).zip(row(start)).zip(row(start + step));
        for (((cell, before), middle), after) in cells {
            *cell = (before + after) * 0.25 + middle * 0.5;
        }
    }
}

/// The box on the screen around all the darkness, unless some of it is behind the camera.
fn reach(darkness: &Plane, to_pixel: DMat3) -> Option<[f32; 4]> {
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for y in 0..darkness.size[1] {
        let row = &darkness.cells[darkness.index(0, y)..][..darkness.size[0]];
        let Some((first, last)) =
            row.iter().position(|&dark| dark > 0.0).zip(row.iter().rposition(|&dark| dark > 0.0))
        else {
            continue;
        };
        for (x, y) in [first as f64 - 1.0, last as f64 + 2.0]
            .into_iter()
            .flat_map(|x| [(x, y as f64 - 1.0), (x, y as f64 + 2.0)])
        {
            let pixel = Some(to_pixel * DVec3::new(x / f64::from(SIDE), y / f64::from(SIDE), 1.0))
                .filter(|pixel| pixel.z > 0.0)?;
            (low, high) = (low.min(pixel.truncate() / pixel.z), high.max(pixel.truncate() / pixel.z));
        }
    }
    Some([low.x - 1.0, low.y - 1.0, high.x, high.y].map(|pixel| pixel as f32))
}

struct Darkness(Plane);

impl Painter for Darkness {
    #[inline(always)]
    fn paint<R: Real>(&self, _: usize, _: usize, [u, v]: [R; 2]) -> V3<R> {
        // A shadow that runs off the square fades out before it does.
        let rim = (u - 0.5).abs().greater((v - 0.5).abs());
        V3::grey(self.0.at([u * SIDE as f32, v * SIDE as f32]) * ((-rim + 0.495) * 12.0).saturate())
    }
}

/// The model as a camera mirrored in the ground sees it, fading with height.
fn reflect(tiles: &mut Tiles, shader: &Shader, camera: &Camera, foot: DVec3, height: f64) -> [Texture; 2] {
    let (stage, seen) = (shader.pass.stage, shader.pass.view);
    let up = upright(stage.look.up).y_axis;
    let mirror = DAffine3::from_mat3_translation(
        DMat3::from_diagonal(1.0 - 2.0 * up.abs()),
        up * (2.0 * foot.dot(up)),
    );
    let corners = [stage.bounds.min, stage.bounds.max].map(|corner| mirror.transform_point3(corner));
    let image_bounds =
        crate::view::Bounds { min: corners[0].min(corners[1]), max: corners[0].max(corners[1]) };
    let view = View { from_world: seen.from_world * mirror, ..View::new(camera, seen.size, &image_bounds) };

    let per_height = (view.from_world.matrix3 * up).normalize()
        * (f64::from(-GLOSS.sqrt()) / (0.5 * height.max(1e-30) * view.unit));
    let fade =
        (per_height.as_vec3(), GLOSS.sqrt() - per_height.dot(view.from_world.transform_point3(foot)) as f32);
    let lighting = Lighting::new(stage, camera, &view);
    let image = picture(
        tiles,
        &Shader {
            fade: Some(fade),
            ..Shader::plain(Pass { view: &view, purpose: Purpose::Reflection, ..shader.pass }, &lighting)
        },
    )
    .into();
    [
        colors_of(&image, shader, false),
        Texture::from_image(&image, Content::Single(Channel::Alpha), [Wrap::Clamp; 2], false),
    ]
}
