//! Framing, and what is said when nothing is in the picture.

use proptest::prelude::*;
use rastrum::glam::{DAffine3, DVec3, Vec3};
use rastrum::image::RgbaImage;
use rastrum::scene::Material;

use crate::scenes::*;

/// The share of the picture's width or height that the model spans, if it keeps off the border.
fn fill(picture: &RgbaImage) -> Option<f32> {
    let drawn: Vec<_> =
        picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, y, _)| [x, y]).collect();
    let span = |axis: usize, side: u32| {
        let (first, last) = (drawn.iter().map(|at| at[axis]).min()?, drawn.iter().map(|at| at[axis]).max()?);
        (first > 0 && last + 1 < side).then(|| (last + 1 - first) as f32 / side as f32)
    };
    Some(span(0, picture.width())?.max(span(1, picture.height())?))
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_model_fills_any_picture_from_any_side(
        power in -9..9_i32, [x, y, z] in [0.2..3.0, 0.2..3.0, 0.2..3.0], width in 40..200, height in 40..200,
        azimuth in -180..180, elevation in -90..=90, lens in prop::sample::select(vec!["", "ortho", "fov=80", "up=z"]),
    ) {
        let (mut scene, unit) = (scene([(ball(8), Material::default())]), libm::exp10(power.into()));
        scene.instances[0].transform = DAffine3::from_translation(DVec3::splat(4e6 * unit)) * DAffine3::from_scale(DVec3::new(x, y, z) * unit);
        let picture = draw(&scene, &format!("size={width}x{height} view={azimuth},{elevation} {lens} mode=phong background=transparent"));
        prop_assert!(fill(&picture).is_some_and(|fill| fill > 0.8), "{:?}", fill(&picture));
        prop_assert!(picture.pixels().any(|pixel| pixel[0] > 150));
    }

    #[test]
    fn a_flat_model_is_never_seen_edge_on_or_from_its_culled_side([x, y] in [-180..180, -180..180]) {
        let picture = draw(&scene([(wall(), Material::default())]), &format!("size=50 rotate={x},{y},0 cull=back mode=flat background=transparent"));
        prop_assert!(picture.pixels().filter(|pixel| pixel[3] > 0).count() > 400);
    }
}

#[test]
fn named_views_have_x_to_the_right_and_the_up_axis_up() {
    let corner = scene([(quad([0.5, 0.5, 0.5], Vec3::X / 4.0, [0.0, 0.25, 0.25]), Material::default())]);
    for (view, [x, y]) in [
        ("view=front", [15, 5]),
        ("view=back", [5, 5]),
        ("view=top", [15, 15]),
        ("view=front up=z", [15, 5]),
        ("eye=0,4,0", [15, 15]),
    ] {
        let picture = draw(
            &corner,
            &format!("size=20 ortho-height=2 target=0,0,0 mode=unlit background=transparent {view}"),
        );
        assert_eq!(picture.get_pixel(x, y)[3], 255, "{view}");
    }
}

#[test]
fn a_blank_picture_says_why() {
    let scene = scene([(wall(), Material::default())]);
    for (words, cause) in [
        ("eye=0,0,3 target=0,0,6", "behind the camera"),
        ("eye=0,0,3 near=5", "near plane"),
        ("eye=0,0,3 far=2", "far plane"),
        ("eye=0,0,2 target=0,0,0 far=2", "far plane"),
        ("eye=0,0,3 target=9,0,0", "outside"),
        ("eye=0,0,-3 cull=back", "culled"),
        ("view=top ortho", "edge-on"),
        ("color=transparent", "transparent"),
    ] {
        let warnings = frame(&scene, &format!("size=31 {words}")).warnings.lines();
        assert!(warnings.len() == 1 && warnings[0].contains(cause), "{words}: {warnings:?}");
    }
    assert!(frame(&scene, "size=31").warnings.is_empty());
}
