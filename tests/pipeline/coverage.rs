//! Every sample is covered once, whatever the triangles; and the tiles draw what the reference renderer does.

use proptest::prelude::*;
use rastrum::glam::Vec3;
use rastrum::image::{DynamicImage, Rgb, RgbImage};
use rastrum::scene::{Attribute, Material, Mesh};
use rastrum::{Renderer, Scene};

use crate::scenes::*;

/// A layer of half opacity leaves alpha 128. A crack leaves less, and a sample covered twice more.
const ONCE: u8 = 128;
const LAYERED: &str = "mode=unlit background=transparent";

fn samples() -> impl Strategy<Value = u32> {
    prop::sample::select(vec![1, 4, 8])
}

fn coordinate() -> impl Strategy<Value = f32> {
    let odd = vec![0.0, -0.0, 1e-40, 1e-20, 1e6, -1e12, 1e30, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
    prop_oneof![6 => -2.0..2.0_f32, 2 => (-8..8).prop_map(|step| step as f32 / 4.0), 1 => prop::sample::select(odd)]
}

/// Triangles, lines and points between these vertices and three sound ones.
fn soup(vertices: Vec<[f32; 3]>, seed: u64) -> Scene {
    let mut random = fastrand::Rng::with_seed(seed);
    let positions: Vec<_> = Vec3::AXES.into_iter().chain(vertices.into_iter().map(Vec3::from)).collect();
    let colors = positions.iter().map(|_| [random.f32(), random.f32(), random.f32(), 1.0]).collect();
    let mut corner = || random.u32(..positions.len() as u32);
    let triangles =
        std::iter::once([0, 1, 2]).chain((0..40).map(|_| [corner(), corner(), corner()])).collect();
    let (lines, points) = ((0..4).map(|_| [corner(), corner()]).collect(), vec![corner(), corner()]);
    Scene::from_mesh(Mesh {
        positions,
        triangles,
        lines,
        points,
        colors: Attribute::per_vertex(colors),
        ..Mesh::default()
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_mesh_with_corners_on_samples_and_tile_borders_covers_each_sample_once(seed: u64, samples in samples()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut place = |cell: u32| (cell * 16) as f32 - 96.0 + random.i32(-3..=3) as f32 / [1.0, 2.0, 16.0][random.usize(..3)];
        let positions = (0..13 * 13).map(|k| Vec3::new(place(k % 13), place(k / 13), 0.0)).collect();
        let scene = scene([(grid(positions, 13), glass(Vec3::ONE, 0.5))]);
        let picture = draw(&scene, &format!("{LAYERED} size=160 ortho-height=160 eye=0,0,5 target=0,0,0 samples={samples}"));
        prop_assert!(picture.pixels().all(|pixel| pixel[3] == ONCE));
    }

    #[test]
    fn a_closed_mesh_around_the_camera_covers_each_sample_once(
        [x, y, z] in [-0.5..0.5, -0.5..0.5, 0.1..0.5], rings in 3..40_u32, fov in 20..170, samples in samples(),
    ) {
        let scene = scene([(ball(rings), glass(Vec3::ONE, 0.5))]);
        let picture = draw(&scene, &format!("{LAYERED} size=150x131 eye={x},{y},{z} target={y},{z},-{z} fov={fov} samples={samples}"));
        prop_assert!(picture.pixels().all(|pixel| pixel[3] == ONCE));
    }

    #[test]
    fn a_floor_that_the_near_plane_cuts_has_no_crack_up_to_the_cut(seed: u64, samples in samples()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut place = |cell: u32| cell as f32 - 15.0 + 0.4 * random.f32();
        let positions = (0..31 * 31).map(|k| Vec3::new(place(k % 31), 0.0, place(k / 31))).collect();
        let scene = scene([(grid(positions, 31), glass(Vec3::ONE, 0.5))]);
        let picture = draw(&scene, &format!("{LAYERED} size=140 eye=0,1,0 target=0,1,-1 fov=90 near=2 samples={samples}"));
        // The floor shows from 2 to 14 away: from half a focal length below the horizon to a fourteenth.
        for (_, y, pixel) in picture.enumerate_pixels().filter(|&(_, y, _)| y > 77) {
            prop_assert_eq!(pixel[3], if y < 105 { ONCE } else { 0 }, "row {}", y);
        }
    }

    #[test]
    fn the_tiles_equal_the_reference_on_any_triangles_at_any_size(
        vertices in prop::collection::vec([coordinate(), coordinate(), coordinate()], 1..20),
        seed: u64,
        size in prop::sample::select(vec!["1x1", "63x65", "16384x1", "1x700", "131x67"]),
        mode in prop::sample::select(vec!["wireframe", "faces", "flat", "gouraud", "phong", "unlit"]),
        lens in prop::sample::select(vec!["fov=70", "fov=179", "fov=50 near=1 far=2.5", "ortho-height=3", "fov=60 cull=back"]),
        samples in samples(),
    ) {
        let (scene, samples) = (soup(vertices, seed), if mode == "wireframe" { 1 } else { samples });
        let words = format!("size={size} mode={mode} {lens} samples={samples} eye=0.3,0.2,1.5 target=0,0,0");
        prop_assert_eq!(differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))), 0);
    }

    #[test]
    fn dropping_what_is_hidden_changes_no_pixel(seed: u64, distance in 0.2..9.0_f32, samples in samples()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut parts = Vec::new();
        for _ in 0..5 {
            let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
            let (centre, stretch, wall) = (vector(), vector(), quad(vector(), vector() * 3.0, vector()));
            let mut blob = ball(random.u32(4..24));
            blob.positions.iter_mut().for_each(|position| *position = centre + *position * stretch);
            // The same triangles come again in another order, and must lose every tie.
            let again = Mesh { triangles: blob.triangles.iter().rev().copied().collect(), ..blob.clone() };
            parts.extend([(blob, matt(centre.abs())), (wall, matt(stretch.abs())), (again, matt(Vec3::X))]);
        }
        let scene = scene(parts);
        let words = format!("size=200x150 mode=phong samples={samples} eye=0.1,0.2,{distance} target=0,0,0");
        prop_assert_eq!(differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))), 0);
    }

    #[test]
    fn maps_mirrors_and_skies_equal_the_reference(
        seed: u64,
        filter in prop::sample::select(vec!["nearest", "bilinear", "trilinear", "anisotropic"]),
        look in prop::sample::select(vec!["", "reflect=0.4", "env=models/sky", "env=models/sky reflect=0.4"]),
        height in 0.02..3.0_f32,
        samples in samples(),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (width, length) = (random.u32(1..300), random.u32(1..300));
        let image = RgbImage::from_fn(width, length, |_, _| Rgb([random.u8(..), random.u8(..), random.u8(..)]));
        let scene = textured(quad(Vec3::ZERO, Vec3::X, Vec3::NEG_Z), Material::default(), image);
        let words = format!("size=133x70 mode=phong filter={filter} samples={samples} eye=0.3,{height},1.2 target=0,0,0 {look}");
        prop_assert_eq!(differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))), 0);
    }

    #[test]
    fn surfaces_that_share_blocks_equal_the_reference_from_specks_to_whole_tiles(
        seed: u64,
        mode in prop::sample::select(vec!["flat", "gouraud", "phong"]),
        look in prop::sample::select(vec!["", "light=1,1,1", "point-light=1,2,3 reflect=0.3", "ortho env=models/sky"]),
        rings in 3..70_u32,
        [has_colors, is_grey, has_grey_map] in [prop::bool::weighted(0.3); 3],
        samples in prop::sample::select(vec![1, 1, 4, 8]),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let image = RgbImage::from_fn(40, 30, |_, _| Rgb(if has_grey_map { [random.u8(..); 3] } else { [(); 3].map(|()| random.u8(..)) }));
        let mut whole = Scene::default();
        for kind in 0..4 {
            // Rough balls in one place, so that each shows through the others.
            let mut rough = ball(rings);
            rough.positions.iter_mut().for_each(|position| *position *= 1.0 - 0.1 * random.f32());
            rough.uvs[0] = Attribute::per_vertex(rough.positions.iter().map(|point| point.truncate()).collect());
            if has_colors && kind % 2 == 1 {
                let colors = rough.positions.iter().map(|_| [random.f32(), random.f32(), random.f32(), 1.0]);
                rough.colors = Attribute::per_vertex(colors.collect());
            }
            let color = if is_grey { 0.5 } else { random.f32() };
            let material = Material { specular: Vec3::splat(0.5), ..matt([color, 0.5, if is_grey { 0.5 } else { 1.0 }]) };
            whole.append(if kind < 2 { scene([(rough, material)]) } else { textured(rough, material, image.clone()) });
        }
        let words = format!("size=101x70 mode={mode} samples={samples} {look}");
        prop_assert_eq!(differing(&draw(&whole, &words), &draw(&whole, &format!("{words} reference"))), 0);
    }

    #[test]
    fn a_wireframe_of_many_short_lines_and_a_few_long_ones_equals_the_reference(
        seed: u64,
        sizes in [(20..200, 20..150), (20..200, 20..150)],
        lens in prop::sample::select(vec!["fov=70", "fov=35", "fov=50 near=2.02 far=3", "ortho-height=1.5 background=#1238"]),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut fine, mut long) = (ball(random.u32(30..60)), ball(2));
        fine.positions.iter_mut().for_each(|position| *position *= 1.0 - 0.05 * random.f32());
        long.positions.iter_mut().for_each(|position| *position *= 4.0 * random.f32());
        let scene = scene([(fine, matt(Vec3::ONE)), (long, matt(Vec3::ONE))]);
        // One renderer, since it keeps its bitmaps from frame to frame.
        let mut renderer = Renderer::new(scene.clone(), &options("")).unwrap();
        for (width, height) in sizes {
            let words = format!("size={width}x{height} mode=wireframe samples=1 {lens} eye=0.3,0.2,3 target={},0,0", random.f32());
            renderer.set_options(&options(&words)).unwrap();
            prop_assert_eq!(differing(&renderer.render().image, &draw(&scene, &format!("{words} reference"))), 0);
        }
    }

    #[test]
    fn a_magnified_sky_equals_the_reference_in_every_direction(
        seed: u64,
        kind in prop::sample::select(vec!["cube", "sky.png", "sky.hdr"]),
        fov in 3..60,
        samples in prop::sample::select(vec![1, 1, 4]),
    ) {
        let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let mut noise = |width, height| RgbImage::from_fn(width, height, |_, _| Rgb([random.u8(..), random.u8(..), random.u8(..)]));
        let sky = if kind == "cube" { folder.path().into() } else { folder.path().join(kind) };
        match kind {
            "cube" => ["posx", "negx", "posy", "negy", "posz", "negz"].iter().try_for_each(|face| noise(48, 48).save(sky.join(format!("{face}.png")))),
            "sky.png" => noise(200, 100).save(&sky),
            _ => DynamicImage::from(noise(200, 100)).to_rgb32f().save(&sky),
        }.unwrap();
        let [x, y, z] = [(); 3].map(|()| 40.0 * random.f32() - 20.0);
        let words = format!("size=200x131 mode=phong samples={samples} fov={fov} eye={x},{y},{z} target=0,0,0 env={}", sky.display());
        let scene = scene([(ball(3), matt(Vec3::ONE))]);
        prop_assert_eq!(differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))), 0);
    }

    #[test]
    fn no_triangles_make_any_effect_panic(
        vertices in prop::collection::vec([coordinate(), coordinate(), coordinate()], 1..20),
        seed: u64,
        size in prop::sample::select(vec!["1x1", "63x65", "16384x1", "2x900"]),
        look in prop::sample::select(vec![
            "", "mode=pbr shadows ao ground=mirror", "mode=hidden-line edges=creases line-width=5", "mode=depth ortho",
            "point-light=0,0,0 color=#f008 edges", "mode=normals eye=0,0,0.1 target=0,1,0.1", "up=x normalize",
        ]),
    ) {
        // A scene too large to frame may be refused.
        if let Ok(mut renderer) = Renderer::new(soup(vertices, seed), &options(&format!("size={size} {look}"))) {
            let picture = renderer.render().image;
            prop_assert_eq!(format!("{}x{}", picture.width(), picture.height()), size);
        }
    }
}

#[test]
fn the_sample_models_equal_the_reference_in_every_classic_mode() {
    for (model, look) in
        [("vase", ""), ("cube", "point-light=2,3,4 ambient=0.2"), ("knot", "env=models/sky reflect=0.6")]
    {
        let scene = Scene::load(format!("models/{model}.obj")).unwrap();
        for mode in [
            "wireframe samples=1",
            "faces samples=8",
            "flat samples=1",
            "gouraud",
            "phong",
            "unlit gamma=none",
        ] {
            let words = format!("size=197x150 mode={mode} {look}");
            assert_eq!(
                differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))),
                0,
                "{model} {words}"
            );
        }
    }
}

#[test]
fn a_picture_that_is_written_past_the_cache_equals_the_reference() {
    // With an odd width, rows start at every place in a cache line.
    let words = "size=1101x1001 mode=flat samples=1 eye=0,0,12 target=0,0,0 background=#123456";
    let scene = scene([(ball(6), matt(Vec3::ONE))]);
    assert_eq!(differing(&draw(&scene, words), &draw(&scene, &format!("{words} reference"))), 0);
}

#[test]
fn a_wireframe_that_is_written_past_the_cache_equals_the_reference() {
    let scene = scene([(ball(60), matt(Vec3::ONE))]);
    for width in [1101, 1104] {
        let words =
            format!("size={width}x1001 mode=wireframe samples=1 eye=0,0,12 target=0,0,0 background=#123456");
        assert_eq!(differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))), 0);
    }
}

#[test]
fn a_large_mesh_that_is_only_partly_in_order_equals_the_reference() {
    // Its first chunk of triangles is too mixed up for meshlets, and its second is not.
    let mut mesh = ball(160);
    fastrand::Rng::with_seed(1).shuffle(&mut mesh.triangles[..20_000]);
    let scene = scene([(mesh, matt(Vec3::ONE))]);
    for look in ["samples=1", "samples=4", "samples=1 eye=0,-0.1,1.05 target=0,-1,0 fov=120 near=0.1"] {
        let words = format!("size=170x150 mode=phong {look}");
        assert_eq!(
            differing(&draw(&scene, &words), &draw(&scene, &format!("{words} reference"))),
            0,
            "{words}"
        );
    }
}

#[test]
fn the_picture_does_not_depend_on_the_number_of_threads() {
    let scene = Scene::load("models/vase.obj").unwrap();
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let [one, seven] = [1, 7].map(|threads| pool(threads).install(|| draw(&scene, "size=300 ground=mirror")));
    assert_eq!(differing(&one, &seven), 0);
}

#[test]
fn a_reused_renderer_draws_what_a_fresh_one_does() {
    let [vase, cube] = ["vase", "cube"].map(|model| Scene::load(format!("models/{model}.obj")).unwrap());
    let mut renderer = Renderer::new(vase, &options("size=200x90 samples=8 color=#08f8")).unwrap();
    renderer.render();
    renderer.set_scene(cube.clone(), &options("size=70x130")).unwrap();
    for words in ["size=70x130", "size=70x130 view=back", "size=99 mode=wireframe", "size=99 scale=1,3,1"] {
        renderer.set_options(&options(words)).unwrap();
        assert_eq!(differing(&renderer.render().image, &draw(&cube, words)), 0, "{words}");
    }
}

#[test]
fn a_front_face_wins_over_a_back_face_in_the_same_place_and_else_the_first_does() {
    let (red, green) = (matt(Vec3::X), matt(Vec3::Y));
    // Its diagonal runs the other way, so the two do not even round alike.
    let back = quad(Vec3::ZERO, -Vec3::X, Vec3::Y);
    for parts in [
        [(back.clone(), red.clone()), (wall(), green.clone())],
        [(wall(), green.clone()), (back, red.clone())],
        [(wall(), green), (wall(), red)],
    ] {
        let picture = draw(&scene(parts), "size=200 mode=unlit eye=2,1,1.5 background=black");
        assert!(picture.pixels().all(|pixel| pixel[0] == 0) && picture.get_pixel(100, 100)[1] == 255);
    }
}

#[test]
fn a_wireframe_has_the_four_edges_of_a_quad_and_no_diagonal() {
    let text = b"v -8 -8 0\nv 8 -8 0\nv 8 8 0\nv -8 8 0\nf 1 2 3 4\n";
    let scene = Scene::from_bytes("quad.obj", text, &Default::default()).unwrap();
    let picture =
        draw(&scene, "size=21 ortho-height=21 view=front mode=wireframe samples=1 background=black");
    for (x, y, pixel) in picture.enumerate_pixels() {
        assert_eq!(pixel[0], if x.abs_diff(10).max(y.abs_diff(10)) == 8 { 255 } else { 0 }, "{x},{y}");
    }
}

#[test]
fn hidden_lines_are_left_out_and_creases_are_all_that_a_box_keeps() {
    let front = (wall(), Material::default());
    let behind = (quad([0.0, 0.0, -1.0], Vec3::X / 2.0, Vec3::Y / 2.0), Material::default());
    let (both, words) = (scene([front.clone(), behind]), "size=64 ortho view=front background=black");
    let alone = draw(&scene([front]), &format!("{words} mode=wireframe"));
    assert_eq!(differing(&draw(&both, &format!("{words} mode=hidden-line")), &alone), 0);
    assert!(differing(&draw(&both, &format!("{words} mode=wireframe")), &alone) > 50);
    let creases = draw(&both, &format!("{words} mode=hidden-line edges=creases"));
    assert!(alone.get_pixel(32, 31)[0] > 100 && creases.get_pixel(32, 31)[0] == 0);
}
