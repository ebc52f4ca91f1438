//! The STL, PLY, 3MF and three.js loaders, and `rastrum info`.

mod corpus;
#[allow(dead_code, reason = "the benchmark and other feature sets use the rest")]
mod files;
mod info;
mod mutation;
mod ply;
mod stl;
mod threejs;
#[cfg(feature = "3mf")]
mod threemf;

use rastrum::scene::{Attribute, Mesh};
use rastrum::{LoadOptions, Scene};

/// Loads a model that finds a 2x1 image under any name that ends in `.png`.
fn try_load(name: &str, bytes: impl AsRef<[u8]>) -> rastrum::Result<Scene> {
    let resolver = |name: &str| name.ends_with(".png").then(png);
    Scene::from_bytes_with(name, bytes.as_ref(), &LoadOptions::default(), resolver)
}

/// Loads a model that must give no warning.
#[track_caller]
fn load(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    let scene = try_load(name, bytes).unwrap();
    assert_eq!(scene.warnings.lines(), [""; 0]);
    scene
}

/// Loads a model that must give a warning with these words. Each names the model, or a missing file.
#[track_caller]
fn load_warning(name: &str, bytes: impl AsRef<[u8]>, words: &str) -> Scene {
    let scene = try_load(name, bytes).unwrap();
    let lines = scene.warnings.lines();
    assert!(lines.concat().contains(words), "{lines:?}");
    assert!(lines.iter().all(|line| line.starts_with(name) || line.starts_with("cannot find")), "{lines:?}");
    scene
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let message = try_load(name, bytes).map(drop).unwrap_err().to_string();
    assert!(message.starts_with(name) && message.contains(words), "{message}");
}

/// An opaque red pixel and a clear one.
fn png() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = rastrum::image::RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 0, 0, 0]).unwrap();
    image.write_to(&mut bytes, rastrum::image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The corners of every triangle of every instance, in the file's coordinates.
fn corners(scene: &Scene) -> Vec<[[f32; 3]; 3]> {
    let mut all = Vec::new();
    for instance in &scene.instances {
        let mesh = &scene.meshes[instance.mesh];
        let place =
            |k: u32| instance.transform.transform_point3(mesh.positions[k as usize].into()).as_vec3().into();
        all.extend(mesh.triangles.iter().map(|triangle| triangle.map(place)));
    }
    all
}

fn bounds(scene: &Scene) -> [[f64; 3]; 2] {
    scene.bounds().unwrap().map(Into::into)
}

/// What each corner of one triangle carries.
fn at_corners<T: Copy>(mesh: &Mesh, attribute: &Attribute<T>, triangle: usize) -> [T; 3] {
    attribute.corners(mesh)[triangle].map(|k| attribute.values[k as usize])
}

/// The colour of each triangle's first corner.
fn face_colors(scene: &Scene) -> Vec<[f32; 4]> {
    let mesh = &scene.meshes[0];
    (0..mesh.triangles.len()).map(|triangle| at_corners(mesh, &mesh.colors, triangle)[0]).collect()
}

fn part_materials(mesh: &Mesh) -> Vec<(u32, Option<u32>)> {
    mesh.parts.iter().map(|part| (part.triangles.end, part.material)).collect()
}

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
const GREY: [f32; 4] = [0.6, 0.6, 0.6, 1.0];
