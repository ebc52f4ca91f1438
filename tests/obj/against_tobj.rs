//! Our parser against `tobj`, on files that both read.

use std::fmt::Write;
use std::path::PathBuf;

use rastrum::tobj;

use super::*;

/// A triangle's material, and the position and texture coordinates of its corners.
type Triangle<'a> = (Option<&'a str>, Vec<Vec3>, Vec<[f32; 2]>);

fn triangles(scene: &Scene) -> Vec<Triangle<'_>> {
    let mut all = Vec::new();
    for instance in &scene.instances {
        let mesh = &scene.meshes[instance.mesh];
        let place = |point: &Vec3| instance.transform.transform_point3(point.as_dvec3()).as_vec3();
        let (positions, uvs) = (corner_positions(mesh), at_corners(mesh, &mesh.uvs[0]));
        for part in &mesh.parts {
            let material = part.material.map(|material| &*scene.materials[material as usize].name);
            for corners in part.triangles.clone().map(|k| 3 * k as usize..3 * k as usize + 3) {
                let uvs = corners.clone().map(|k| uvs.get(k).copied().unwrap_or_default().into()).collect();
                all.push((material, positions[corners].iter().map(place).collect(), uvs));
            }
        }
    }
    all
}

/// A scene through tobj, if it can read the model and its library.
fn through_tobj(path: &Path, options: &tobj::LoadOptions) -> Option<Scene> {
    let (models, materials) = std::panic::catch_unwind(|| tobj::load_obj(path, options)).ok()?.ok()?;
    let options = LoadOptions { asset_root: path.parent().map(PathBuf::from), ..LoadOptions::default() };
    Scene::from_tobj(&models, &materials.ok()?, &options).ok()
}

#[test]
fn random_files_give_the_same_scene_as_through_tobj() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.obj");
    let library = "newmtl m0\nKd 1 0 0.5\nKs 1 1 1\nNs 9\nd 0.5\nillum 3\n\
        newmtl m1\nPr 0.5\nmap_Kd -s 2 2 1 model.png\n";
    write(path.with_extension("mtl"), library);
    write(path.with_extension("png"), png(1));
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::from("mtllib model.mtl\n");
        for count in 1..200 {
            let [x, y, z] = [(); 3].map(|()| random.f32() * 2.0 - 1.0);
            writeln!(text, "v {x} {y:.3} {z:e}\nvt {y} {z}\nvn {z} {x} {y}").unwrap();
            if count % 50 == 1 {
                writeln!(text, "o shape{count}\nusemtl m{}", random.u8(..2)).unwrap();
            }
            let corners = random.usize(3..7);
            let mut index = || random.i32(1..=count) * if random.bool() { 1 } else { -1 };
            let corners: Vec<_> =
                (0..corners).map(|_| format!("{}/{}/{}", index(), index(), index())).collect();
            writeln!(text, "f {}", corners.join(" ")).unwrap();
        }
        write(&path, text);
        let ours = Scene::load(&path).unwrap();
        let normals = |scene: &Scene| {
            scene.meshes.iter().flat_map(|mesh| at_corners(mesh, &mesh.normals)).collect::<Vec<_>>()
        };
        for single_index in [false, true] {
            let theirs =
                through_tobj(&path, &tobj::LoadOptions { single_index, ..Default::default() }).unwrap();
            assert!(
                triangles(&ours) == triangles(&theirs) && normals(&ours) == normals(&theirs),
                "seed {seed}"
            );
            assert_eq!(ours.objects, theirs.objects);
            assert_eq!(ours.materials, theirs.materials);
        }
    }
}

#[test]
fn materials_are_repaired_and_options_checked_as_without_tobj() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.obj");
    write(&path, format!("mtllib model.mtl\nusemtl m\n{SQUARE}f 1 2 3\n"));
    write(path.with_extension("mtl"), "newmtl m\nKd 255 0 188\nd 0\n");
    let theirs = through_tobj(&path, &tobj::LoadOptions::default()).unwrap();
    assert_eq!(theirs.materials, Scene::load(&path).unwrap().materials);
    assert_says(warnings(&theirs), &["0 to 255", "d 0"]);

    let options = LoadOptions { asset_root: Some(folder.path().join("absent")), ..LoadOptions::default() };
    assert_says(Scene::from_tobj(&[], &[], &options).unwrap_err(), &["--asset-root"]);
}

/// tobj divides a position by its weight, which is meant only for curves, and reads a polyline as a face.
fn tobj_misreads(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let mut lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    lines.any(|words| matches!(words[..], ["v", _, _, _, _] | ["l", _, _, _, ..]))
}

#[test]
fn real_files_give_the_same_triangles_as_through_tobj() {
    let Some(corpus) = std::env::var_os("RASTRUM_CORPUS") else { return };
    let (mut paths, mut compared) = (vec![Path::new(&corpus).join("obj")], 0);
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|extension| extension == "obj")
            && !tobj_misreads(&path)
            && let Some(theirs) = through_tobj(&path, &tobj::LoadOptions::default())
            && let ours = Scene::load(&path).unwrap()
            && ours.warnings.is_empty()
        {
            let (ours, theirs) = (triangles(&ours), triangles(&theirs));
            assert_eq!(ours.len(), theirs.len(), "{path:?}");
            for (our, their) in ours.iter().zip(&theirs) {
                // tobj makes up texture coordinates for a face that has none.
                let same_uvs = our.2 == their.2 || our.2 == [[0.0; 2]; 3];
                let close = our.1.iter().zip(&their.1).all(|(a, b)| a.distance(*b) <= 1e-6 * a.length());
                assert!(
                    close && same_uvs && their.0.is_none_or(|name| our.0 == Some(name)),
                    "{path:?}: {our:?} {their:?}"
                );
            }
            compared += 1;
        }
    }
    assert!(compared >= 20, "only {compared} files were compared");
}
