//! Where textures land, and how they are filtered.

use rastrum::glam::{Vec2, Vec3};
use rastrum::image::{Rgb, Rgb32FImage, RgbImage, Rgba, RgbaImage};
use rastrum::scene::{Alpha, Attribute, Material, Mesh};

use crate::scenes::*;

/// A floor from z = 0 to -20, seen from 1 above its near edge.
fn floor() -> Mesh {
    quad([0.0, 0.0, -10.0], Vec3::X * 10.0, -Vec3::Z * 10.0)
}
const GLANCING: &str = "size=200 eye=0,1,0 target=0,1,-1 fov=90 samples=1";

#[test]
fn coordinates_on_a_tilted_quad_are_perspective_correct() {
    let picture = draw(&scene([(floor(), matt(Vec3::ONE))]), &format!("{GLANCING} mode=uv"));
    for (x, y) in [(100, 106), (30, 112), (170, 130), (5, 199)] {
        let distance = 100.0 / (y as f32 + 0.5 - 100.0);
        let expected = [((x as f32 + 0.5 - 100.0) / 100.0 * distance + 10.0) / 20.0, distance / 20.0];
        assert!(
            (0..2).all(|k| (f32::from(picture.get_pixel(x, y)[k]) - expected[k] * 255.0).abs() < 0.7),
            "{x},{y}"
        );
    }
}

#[test]
fn a_texel_for_each_pixel_comes_out_unchanged_with_every_filter() {
    let mut random = fastrand::Rng::with_seed(1);
    let image = RgbaImage::from_fn(32, 32, |_, _| Rgba([random.u8(..), random.u8(..), random.u8(..), 255]));
    let scene = textured(wall(), matt(Vec3::ONE), image.clone());
    for filter in ["nearest", "bilinear", "trilinear", "anisotropic"] {
        assert_eq!(
            differing(
                &draw(&scene, &format!("size=32 ortho-height=2 view=front mode=unlit filter={filter}")),
                &image
            ),
            0,
            "{filter}"
        );
    }
}

const RED_AND_GREEN: [Rgb<u8>; 2] = [Rgb([255, 0, 0]), Rgb([0, 255, 0])];

#[test]
fn a_grey_texture_keeps_every_byte_and_one_coloured_texel_keeps_its_hue() {
    for last in [[255; 3], [255, 255, 0]] {
        let mut image = RgbImage::from_fn(16, 16, |x, y| Rgb([(16 * y + x) as u8; 3]));
        image[(15, 15)] = Rgb(last);
        let scene = textured(wall(), matt(Vec3::ONE), image.clone());
        let picture = draw(&scene, "size=16 mode=unlit ortho-height=2 eye=0,0,5 target=0,0,0");
        assert!(picture.pixels().zip(image.pixels()).all(|(pixel, texel)| pixel.0[..3] == texel.0));
    }
}

#[test]
fn the_nearest_texel_is_exact_beside_a_far_brighter_one() {
    let image = Rgb32FImage::from_fn(2, 2, |x, y| Rgb([if (x, y) == (1, 1) { 0.002 } else { 60_000.0 }; 3]));
    let picture = draw(
        &textured(wall(), matt(Vec3::ONE), image),
        "size=16 ortho-height=2 view=front mode=unlit filter=nearest",
    );
    for pixel in [[8, 8], [15, 8], [8, 15], [15, 15]] {
        assert_light(&picture, pixel, Vec3::splat(0.002), 0.6);
    }
}

/// How many pixels are red, and how many green.
fn reds_and_greens(picture: &RgbaImage) -> [usize; 2] {
    [0, 1].map(|k| picture.pixels().filter(|pixel| pixel[3] > 0 && pixel[k] > pixel[1 - k]).count())
}

#[test]
fn a_sliver_shows_nothing_beyond_its_corners() {
    // They are a thousandth of a pixel wide, and cover pixels only because their corners snap.
    let (mut random, mut mesh, mut uvs) = (fastrand::Rng::with_seed(1), Mesh::default(), Vec::new());
    for first in (0..6000).step_by(3) {
        let [from, to] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0)));
        mesh.positions.extend([from, to, from.midpoint(to) + Vec3::Y * 2e-5]);
        mesh.triangles.push([first, first + 1, first + 2]);
        uvs.extend([0.45, 0.45, 0.55].map(|u| Vec2::new(u, 0.5)));
    }
    mesh.uvs[0] = Attribute::per_vertex(uvs);
    let image = RgbImage::from_fn(5, 1, |x, _| RED_AND_GREEN[usize::from(x == 2)]);
    let words = "size=200 mode=phong samples=1 cull=none filter=nearest ambient=0.5 background=transparent";
    let [reds, greens] = reds_and_greens(&draw(&textured(mesh, matt(Vec3::ONE), image), words));
    assert!(reds == 0 && greens > 50, "{reds} red and {greens} green");
}

#[test]
fn corners_that_share_a_place_between_two_texels_give_one_colour() {
    let mut mesh = floor();
    mesh.uvs[0] = Attribute::per_vertex(vec![Vec2::splat(0.5); mesh.positions.len()]);
    let scene = textured(mesh, matt(Vec3::ONE), RgbImage::from_fn(2, 1, |x, _| RED_AND_GREEN[x as usize]));
    let words = format!("{GLANCING} mode=phong filter=nearest background=transparent");
    let [reds, greens] = reds_and_greens(&draw(&scene, &words));
    assert!(reds == 0 && greens > 10_000, "{reds} red and {greens} green");
}

#[test]
fn a_fine_chequer_averages_to_half_the_light() {
    let chequer = RgbImage::from_fn(256, 256, |x, y| Rgb([((x + y) % 2 * 255) as u8; 3]));
    let picture =
        draw(&textured(wall(), matt(Vec3::ONE), chequer), "size=23 ortho-height=2 view=front mode=unlit");
    picture.enumerate_pixels().for_each(|(x, y, _)| assert_light(&picture, [x, y], Vec3::splat(0.5), 1.0));
}

#[test]
fn anisotropic_filtering_keeps_stripes_that_run_into_the_distance() {
    let scene = textured(
        floor(),
        matt(Vec3::ONE),
        RgbImage::from_fn(512, 512, |x, _| Rgb([(x / 8 % 2 * 255) as u8; 3])),
    );
    let contrast = |filter| {
        let picture = draw(&scene, &format!("{GLANCING} mode=unlit filter={filter}"));
        let row = (80..120).map(|x| picture.get_pixel(x, 111)[0]);
        row.clone().max().unwrap() - row.min().unwrap()
    };
    assert!(
        contrast("trilinear") < 40 && contrast("anisotropic") > 200,
        "{} {}",
        contrast("trilinear"),
        contrast("anisotropic")
    );
}

#[test]
fn a_cut_out_keeps_its_coverage_in_the_distance() {
    let mut random = fastrand::Rng::with_seed(2);
    let leaves =
        RgbaImage::from_fn(256, 256, |_, _| Rgba([255, 255, 255, if random.f32() < 0.3 { 255 } else { 0 }]));
    let scene = textured(wall(), Material { alpha: Alpha::Mask(0.5), ..matt(Vec3::ONE) }, leaves);
    for side in [256, 32] {
        let picture = draw(
            &scene,
            &format!("size={side} ortho-height=2 view=front mode=unlit background=transparent samples=1"),
        );
        let covered = picture.pixels().filter(|pixel| pixel[3] > 0).count() as f32 / (side * side) as f32;
        assert!((covered - 0.3).abs() < 0.06, "{covered} at {side} pixels");
    }
}
