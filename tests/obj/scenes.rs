//! What all formats share: telling them apart, and joining, checking and measuring scenes.

use rastrum::glam::{DAffine3, DVec3};
use rastrum::scene::Instance;

use super::*;

#[test]
fn a_file_that_is_no_model_is_called_what_it_is() {
    for (name, bytes, cause) in [
        ("a.obj", &b"\xef\xbb\xbf \n"[..], "empty"),
        ("a.obj", b"# only a comment\n", "nothing to draw"),
        ("a.obj", b"v nan 0 0\n", "not finite"),
        ("a.obj", b"\x64\x86\x07\0\0\0", "binary"),
        ("a.stl", b"version https://git-lfs.github.com/spec/v1\noid sha256:5e\n", "LFS pointer"),
        ("a.ply", b"\n<!DOCTYPE html>\n<html>", "HTML page"),
        ("a.fbx", b"Kaydara FBX Binary", ".stl"),
    ] {
        assert_says(Scene::from_bytes(name, bytes, &LoadOptions::default()).unwrap_err(), &[name, cause]);
    }
}

#[test]
fn obj_is_known_without_its_extension() {
    for name in ["-", "model.txt", "model.stl", "MODEL.OBJ"] {
        assert_eq!(
            Scene::from_bytes(name, SQUARE.as_bytes(), &LoadOptions::default()).unwrap().format,
            "obj"
        );
    }
}

#[test]
fn strict_turns_a_warning_into_an_error() {
    let options = LoadOptions { strict: true, ..LoadOptions::default() };
    let error = Scene::from_bytes("a.obj", format!("{SQUARE}usemtl brass\nf 1 2 3\n").as_bytes(), &options);
    assert_says(error.unwrap_err(), &["brass", "--strict"]);
}

#[test]
fn several_files_keep_their_own_materials_images_and_objects() {
    let folder = tempfile::tempdir().unwrap();
    let paths = [1, 2].map(|k| {
        let path = folder.path().join(format!("{k}.obj"));
        // The padding makes a file large enough to be read in pieces.
        write(
            &path,
            format!("mtllib {k}.mtl\no shape{k}\n{}{SQUARE}f 1 2 3\n", "# padding\n".repeat(250_000)),
        );
        write(path.with_extension("mtl"), format!("newmtl coat\nmap_Kd {k}.png\n"));
        write(path.with_extension("png"), png(k));
        path
    });
    let scene = Scene::load_with(&paths, &LoadOptions::default()).unwrap();
    scene.validate().unwrap();
    let second = scene.instances[1];
    let material = &scene.materials[scene.meshes[second.mesh].parts[0].material.unwrap() as usize];
    assert_eq!(scene.images[material.maps[0].image].size[0], 2);
    assert_eq!((&*scene.objects[second.first_object as usize], scene.files.len()), ("shape2", 6));
}

#[test]
fn bounds_hold_only_what_is_drawn_in_every_instance() {
    let mut scene = try_load(format!("{SQUARE}v 9 9 9\nv inf 0 0\nf 1 2 4\nl 5 6\n")).unwrap();
    assert_eq!(scene.bounds(), Some([DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]));
    let sheared =
        DAffine3::from_cols(DVec3::new(1.0, 0.0, 1.0), DVec3::new(0.0, 1.0, 1.0), DVec3::Z, DVec3::ZERO);
    for transform in [sheared, DAffine3::from_scale(DVec3::splat(-2.0))] {
        scene.instances.push(Instance { transform, ..scene.instances[0] });
    }
    assert_eq!(scene.bounds(), Some([DVec3::new(-2.0, -2.0, 0.0), DVec3::ONE]));
    assert_eq!((scene.triangle_count(), scene.line_count(), scene.point_count()), (3, 3, 0));
    assert_eq!(Scene::default().bounds(), None);
}

#[test]
fn validation_finds_every_index_and_range_that_is_wrong() {
    let model = format!("mtllib model.mtl\n{SQUARE}vt 0 0\nf 1/1 2/1 3/1 4/1\nl 1 2\np 1\n");
    let sound = with_library(model, "newmtl coat\nmap_Kd a.png\n").unwrap();
    let faults: [fn(&mut Scene); 14] = [
        |scene| scene.meshes[0].triangles[1][2] = 4,
        |scene| scene.meshes[0].lines[0][1] = 4,
        |scene| scene.meshes[0].points[0] = 4,
        |scene| scene.meshes[0].uvs[0].indices[0][0] = 1,
        |scene| scene.meshes[0].uvs[0].indices.truncate(1),
        |scene| scene.meshes[0].normals.values.truncate(1),
        |scene| scene.meshes[0].outlines.truncate(1),
        |scene| scene.meshes[0].parts[0].triangles.end = 3,
        |scene| scene.meshes[0].parts[0].triangles.start = 1,
        |scene| scene.meshes[0].parts[0].material = Some(1),
        |scene| scene.instances[0].mesh = 1,
        |scene| scene.instances[0].first_object = 1,
        |scene| scene.materials[0].maps[0].image = 1,
        |scene| scene.materials[0].maps[0].uv_set = 2,
    ];
    for (k, spoil) in faults.iter().enumerate() {
        let mut scene = sound.clone();
        spoil(&mut scene);
        assert!(scene.validate().is_err(), "fault {k}");
    }
    assert_says(Scene::from_slices(&[[0.0; 3]], &[[0, 0, 1]]).unwrap_err(), &["vertex index 1"]);
}

#[test]
fn a_long_name_is_cut_between_characters() {
    let name = "花".repeat(1000);
    let scene = try_load(format!("o {name}\nusemtl {name}\n{SQUARE}f 1 2 3\n")).unwrap();
    assert_eq!(scene.objects, ["花".repeat(170)]);
    assert_says(warnings(&scene), &["\"花花", "花...\""]);
}
