use base64::prelude::*;
use rastrum::glam::{Vec2, Vec3};
use rastrum::info::{Info, Problems};
use rastrum::scene::{Alpha, Channel, Lens, Material, Shading, Slot};
use serde_json::{Value, json};

use crate::files::Shape;
use crate::*;

fn format_3() -> Value {
    json!({
        "metadata": {"formatVersion": 3.1}, "scale": 10,
        "materials": [
            {"DbgName": "glass", "colorDiffuse": [1, 0, 0], "transparency": 0.5, "vertexColors": true},
            {"colorDiffuse": [0, 0, 0], "mapDiffuse": "a.png", "mapDiffuseRepeat": [2, 3], "transparency": 0}],
        "vertices": [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0],
        "normals": [0, 0, 2, 0, 1, 0], "colors": [0xff0000, 0x0000ff], "uvs": [[0, 0, 1, 1], [], [0.5, 0.5]],
        "faces": [
            1, 0, 1, 2, 3,
            254, 0, 1, 2, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1,
            80, 0, 2, 3, 1, 1]
    })
}

fn triangle(uuid: &str) -> Value {
    json!({"uuid": uuid, "type": "BufferGeometry", "data": {"attributes": {
        "position": {"itemSize": 3, "type": "Float32Array", "array": [0, 0, 0, 1, 0, 0, 0, 1, 0]}}}})
}

fn object_file(geometry: Value, children: Value) -> Value {
    json!({
        "metadata": {"version": 4.5, "type": "Object"}, "geometries": [geometry],
        "materials": [
            {"uuid": "metal", "type": "MeshStandardMaterial", "color": 0xff0000, "metalness": 1, "map": "t"},
            {"uuid": "ink", "type": "LineBasicMaterial", "color": 0x0000ff}],
        "textures": [{"uuid": "t", "image": "i", "flipY": false, "wrap": [1001, 1002]}],
        "images": [{"uuid": "i", "url": "a.png"}],
        "object": {"type": "Scene", "children": children}
    })
}

fn interleaved() -> Value {
    let floats = [0.0f32, 0.0, 0.0, 9.0, 1.0, 0.0, 0.0, 9.0, 0.0, 1.0, 0.0, 9.0].map(f32::to_bits);
    json!({"uuid": "g", "type": "BufferGeometry", "data": {
        "attributes": {
            "position": {"itemSize": 3, "data": "records", "offset": 0},
            "color": {"itemSize": 3, "type": "Uint8Array", "normalized": true, "array": [0, 255, 0, 0, 0, 0, 0, 0, 0]}},
        "interleavedBuffers": {"records": {"buffer": "words", "type": "Float32Array", "stride": 4}},
        "arrayBuffers": {"words": floats},
        "index": {"type": "Uint16Array", "array": [0, 1, 2, 2, 1, 0]},
        "groups": [{"start": 0, "count": 3, "materialIndex": 1}, {"start": 3, "count": null, "materialIndex": 0}]}})
}

/// Files with a little of everything.
pub fn samples() -> [Vec<u8>; 3] {
    let children = json!([
        {"type": "Mesh", "geometry": "g", "material": ["metal", "ink"], "rotation": [1, 2, 3, "ZYX"]},
        {"type": "LineLoop", "geometry": "g", "material": "ink"}, {"type": "PerspectiveCamera", "fov": 30}]);
    let cone = json!({"uuid": "g", "type": "ConeGeometry", "radius": 2, "radialSegments": 3});
    [format_3(), object_file(interleaved(), children.clone()), object_file(cone, children)]
        .map(|json| json.to_string().into())
}

#[test]
fn a_model_is_known_by_its_content_however_it_was_saved() {
    let (shape, text) = (Shape::torus(5), Shape::torus(5).threejs());
    for bytes in [text.clone().into(), format!("\u{feff}{text}\r\n\x1a").into(), utf16(&text)] {
        assert_eq!(corners(&load("wrong-extension.obj", bytes)), shape.corners());
    }
}

#[test]
fn numbers_are_read_as_javascript_reads_them() {
    let text = r#"{"vertices": [0, 0, 0, "1.5", 0, 0, 0, 1e0, 0, null, 0, 0], "faces": [0.0, 0, 1.0, 2, 0, 0, 1, 3]}"#;
    assert_eq!(bounds(&load_warning("a.json", text, "not finite"))[1], [1.5, 1.0, 0.0]);
    assert_refused("a.json", text.replace("1.0", "1.5"), "1.5 is out of range");
}

#[test]
fn the_bit_mask_says_which_indices_a_face_has() {
    let scene = load("a.js", format_3().to_string());
    let mesh = &scene.meshes[0];
    assert_eq!(
        (mesh.triangles[2], mesh.triangles[3], bounds(&scene)[1]),
        ([0, 1, 2], [0, 2, 3], [1.0, 1.0, 0.0])
    );
    assert_eq!(part_materials(mesh), [(2, Some(0)), (3, Some(1)), (4, Some(0))]);
    assert_eq!(at_corners(mesh, &mesh.uvs[0], 2), [Vec2::ZERO, Vec2::ONE, Vec2::ONE]);
    assert_eq!(at_corners(mesh, &mesh.uvs[1], 2), [Vec2::splat(0.5); 3]);
    assert_eq!(at_corners(mesh, &mesh.normals, 2), [Vec3::Z, Vec3::Y, Vec3::Z]);
    assert_eq!(at_corners(mesh, &mesh.colors, 2), [RED, BLUE, BLUE]);
    assert_eq!(
        (at_corners(mesh, &mesh.colors, 3), at_corners(mesh, &mesh.normals, 3)),
        ([BLUE; 3], [Vec3::Y; 3])
    );
    assert_eq!(at_corners(mesh, &mesh.colors, 0), [[1.0; 4]; 3]);
}

#[test]
fn format_3_materials_have_colour_opacity_and_maps() {
    let materials = load("a.js", format_3().to_string()).materials;
    assert_eq!(
        (materials[0].base_color, materials[0].alpha, materials[0].opacity),
        (Vec3::X, Alpha::Blend, 0.5)
    );
    assert_eq!((materials[1].base_color, materials[1].alpha), (Vec3::ONE, Alpha::Opaque));
    assert_eq!(materials[1].maps[0].transform.transform_point2(Vec2::ONE), Vec2::new(2.0, 3.0));
}

#[test]
fn a_map_that_is_not_drawn_is_still_among_the_files_of_the_model() {
    let (folder, mut json) = (tempfile::tempdir().unwrap(), format_3());
    json["materials"][0]["mapLight"] = json!("light.png");
    std::fs::write(folder.path().join("a.js"), json.to_string()).unwrap();
    std::fs::write(folder.path().join("light.png"), png()).unwrap();
    assert!(
        Scene::load(folder.path().join("a.js")).unwrap().files.iter().any(|file| file.ends_with("light.png"))
    );
}

#[test]
fn a_colour_map_paints_the_faces() {
    let mut json = format_3();
    (json["colors"], json["morphColors"]) = (json!([]), json!([{"colors": [1, 0, 0, 0, 1, 0, 0, 0, 1]}]));
    assert_eq!(face_colors(&load("a.js", json.to_string())), [RED, RED, GREEN, BLUE]);
}

#[test]
fn buffers_may_be_interleaved_normalized_and_grouped() {
    let scene = load("a.json", interleaved().to_string());
    assert_eq!((bounds(&scene)[1], face_colors(&scene)[0]), ([1.0, 1.0, 0.0], GREEN));
    let children = json!([{"type": "Mesh", "geometry": "g", "material": ["metal", "ink"]}]);
    let scene = load("a.json", object_file(interleaved(), children).to_string());
    assert_eq!(part_materials(&scene.meshes[0]), [(1, Some(1)), (2, Some(0))]);
    assert_eq!([0, 1].map(|k| scene.materials[k].shading), [Shading::MetallicRoughness, Shading::Unlit]);
    assert_eq!(scene.materials[0].maps[0].transform.transform_point2(Vec2::X), Vec2::ONE);
}

#[test]
fn objects_nest_share_meshes_and_may_be_hidden() {
    let mesh = json!({"type": "Mesh", "geometry": "g", "material": "metal"});
    let mut moved = mesh.clone();
    moved["matrix"] = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]);
    let children = json!([
        mesh, {"type": "Group", "visible": false, "children": [mesh]},
        {"type": "Group", "scale": [2, 2, 2], "rotation": [0, 0, std::f64::consts::FRAC_PI_2], "children": [moved]},
        {"type": "LineLoop", "geometry": "g"}, {"type": "Points", "geometry": "g"},
        {"type": "OrthographicCamera", "top": 2, "bottom": -2, "zoom": 2}]);
    let scene = load("a.json", object_file(triangle("g"), children).to_string());
    assert_eq!(
        (scene.meshes.len(), scene.triangle_count(), scene.line_count(), scene.point_count()),
        (3, 2, 3, 3)
    );
    assert!(Vec3::from(corners(&scene)[1][1]).abs_diff_eq(Vec3::new(0.0, 12.0, 0.0), 1e-6));
    assert_eq!(scene.cameras[0].lens, Lens::Parallel { height: 2.0 });
}

#[test]
fn an_instance_that_is_not_finite_gives_a_warning() {
    let matrix = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, null, 0, 0, 1]);
    let children = json!([{"geometry": "g", "name": "tree", "instanceMatrix": {"array": matrix}}]);
    let file = object_file(triangle("g"), children).to_string();
    load_warning("a.json", file, "\"tree\" has a transform that is not finite");
}

#[test]
fn shapes_have_their_size_and_face_the_way_of_their_normals() {
    let shapes = [
        (json!({"type": "BoxGeometry", "width": 2, "depth": 6}), [1.0, 0.5, 3.0]),
        (json!({"type": "PlaneBufferGeometry", "height": 4}), [0.5, 2.0, 0.0]),
        (json!({"type": "SphereGeometry", "radius": 2}), [2.0; 3]),
        (json!({"type": "CylinderGeometry", "radiusTop": 3, "height": 4}), [3.0, 2.0, 3.0]),
        (json!({"type": "ConeGeometry", "radius": 2}), [2.0, 0.5, 2.0]),
        (json!({"type": "CircleGeometry", "radius": 2}), [2.0, 2.0, 0.0]),
        (json!({"type": "RingGeometry", "outerRadius": 3}), [3.0, 3.0, 0.0]),
        (json!({"type": "TorusGeometry", "radius": 2, "tube": 1}), [3.0, 3.0, 1.0]),
    ];
    for (mut shape, corner) in shapes {
        shape["uuid"] = json!("g");
        let scene = load("a.json", object_file(shape.clone(), json!([{"geometry": "g"}])).to_string());
        assert_eq!(bounds(&scene)[1], corner, "{shape}");
        let mesh = &scene.meshes[0];
        for (k, triangle) in corners(&scene).into_iter().enumerate() {
            let [a, b, c] = triangle.map(Vec3::from);
            assert!((b - a).cross(c - a).dot(at_corners(mesh, &mesh.normals, k)[0]) > -1e-9, "{shape}");
        }
        if shape["type"] == "BoxGeometry" {
            assert_eq!(Info::of(&scene).unwrap().problems, Problems::default());
        }
    }
}

#[test]
fn a_sphere_has_no_slivers_at_its_poles() {
    let file = object_file(json!({"uuid": "g", "type": "SphereGeometry"}), json!([{"geometry": "g"}]));
    assert_eq!(load("a.json", file.to_string()).triangle_count(), 960);
}

#[test]
fn what_is_not_implemented_is_named() {
    let mut json =
        object_file(triangle("g"), json!([{"geometry": "g", "material": "lost"}, {"geometry": "knot"}]));
    json["geometries"] = json!([triangle("g"), {"uuid": "knot", "type": "TorusKnotGeometry"}]);
    load_warning("a.json", json.to_string(), "TorusKnotGeometry is not implemented");
    load_warning("a.json", json.to_string(), "material lost is not defined");
    json["geometries"][1] = json!({"uuid": "knot", "type": "PolyhedronGeometry", "vertices": [1, 1, 1]});
    load_warning("a.json", json.to_string(), "PolyhedronGeometry is not implemented");
    assert_refused("a.js", "var model = {};", "scripts");
    for mark in [r#""type": "scene""#, r#""metadata": {"type": "scene"}"#] {
        assert_refused(
            "a.js",
            format!(r#"{{"geometries": {{}}, "materials": {{}}, {mark}}}"#),
            "scene format 3",
        );
    }
    assert_refused("a.json", r#"{"name": "some package"}"#, "no three.js geometry");
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    let with_faces = |faces: &str| format!("{{\"vertices\": [0,0,0, 1,0,0, 0,1,0],\n\"faces\": {faces}}}");
    assert_refused("a.js", with_faces("[0, 0, 1, 3]"), "face 0: vertex 3 is out of range");
    assert_refused("a.js", with_faces("[0, 0, 1, 2, 2, 0, 1, 2]"), "ends inside face 1");
    assert_refused("a.js", with_faces("[0, oops]"), "line 2");
    assert_refused("a.js", &with_faces("[0, 0, 1, 2]")[..50], "truncated");
    assert_refused("a.js", format!("{{\"object\": {}", "{\"children\": [".repeat(100_000)), "limit");
}

#[test]
fn a_material_that_is_not_visible_is_cut_away() {
    for key in ["visible", "colorWrite"] {
        let mut json = format_3();
        json["materials"][0][key] = false.into();
        let material = &load("a.js", json.to_string()).materials[0];
        assert!(matches!(material.alpha, Alpha::Mask(cutoff) if material.opacity < cutoff));
    }
}

#[test]
fn v_runs_down_only_in_format_3_0_from_three_js_own_exporters() {
    for (metadata, v) in [
        (json!({"formatVersion": 3, "generatedBy": "Blender 2.63 Exporter"}), 1.0),
        (json!({"formatVersion": 3.1, "generatedBy": "Blender 2.65 Exporter"}), 0.0),
        (json!({"formatVersion": 3}), 0.0),
    ] {
        let mut json = format_3();
        json["metadata"] = metadata;
        let mesh = &load("a.js", json.to_string()).meshes[0];
        assert_eq!(at_corners(mesh, &mesh.uvs[0], 2)[0], Vec2::new(0.0, v));
    }
}

/// A triangle in an object file of version 4.5, with a material that may use the texture `t`.
fn coated(mut material: Value) -> String {
    let mut json = object_file(triangle("g"), json!([{"geometry": "g", "material": "m"}]));
    material["uuid"] = json!("m");
    json["materials"] = json!([material]);
    json.to_string()
}

fn material(json: Value) -> Material {
    load("a.json", coated(json)).materials.remove(0)
}

#[test]
fn a_data_uri_may_lack_padding_or_be_in_capitals() {
    let file = coated(json!({"type": "MeshBasicMaterial", "map": "t"}));
    // Of two lengths in a row, at least one needs padding.
    for bytes in [png(), [png(), vec![0]].concat()] {
        for header in ["data:image/png;base64", "DATA:image/png;BASE64"] {
            let uri = format!("{header},{}", BASE64_STANDARD_NO_PAD.encode(&bytes));
            assert_eq!(load("a.json", file.replace("a.png", &uri)).images[0].size, [2, 1]);
        }
    }
}

#[test]
fn opacity_needs_transparent_only_in_format_4() {
    assert_eq!(material(json!({"colorDiffuse": [1, 0, 0], "opacity": 0.5})).alpha, Alpha::Blend);
    assert_eq!(material(json!({"type": "MeshPhongMaterial", "opacity": 0.5})).alpha, Alpha::Opaque);
}

#[test]
fn a_physical_material_keeps_its_layers_and_their_maps() {
    let glass = material(json!({
        "type": "MeshPhysicalMaterial", "reflectivity": 0, "specularIntensity": 0.25, "clearCoat": 1,
        "sheen": 0.5, "sheenColor": 0xff0000, "sheenRoughnessMap": "t", "transmission": 1, "thickness": 2,
        "thicknessMap": "t", "attenuationColor": 0x00ff00, "attenuationDistance": 3}));
    assert_eq!([glass.ior, glass.specular_weight, glass.clearcoat], [1.0, 0.25, 1.0]);
    assert_eq!([glass.sheen, glass.attenuation_color], [Vec3::X / 2.0, Vec3::Y]);
    assert_eq!([glass.thickness, glass.attenuation_distance], [2.0, 3.0]);
    let channels = [Slot::SheenRoughness, Slot::Thickness].map(|slot| glass.map(slot).unwrap().channel);
    assert_eq!(channels, [Channel::Alpha, Channel::Green]);
    assert_eq!(material(json!({"type": "MeshStandardMaterial", "reflectivity": 1})).ior, 1.5);
    load_warning("a.json", coated(json!({"type": "MeshPhysicalMaterial", "iridescence": 1})), "iridescence");
}

#[test]
fn a_normal_map_has_its_scale_or_a_warning() {
    let with = |key: &str, value: Value| json!({"type": "MeshPhongMaterial", "normalMap": "t", key: value});
    for scale in [json!(2), json!([2, 2])] {
        assert_eq!(material(with("normalScale", scale)).maps[0].strength, 2.0);
    }
    load_warning("a.json", coated(with("normalScale", json!([1, -1]))), "two signs");
    let scene = load_warning("a.json", coated(with("normalMapType", json!(1))), "object space");
    assert!(scene.materials[0].maps.is_empty());
}

#[test]
fn occlusion_lies_on_the_second_uvs_until_a_texture_names_its_own() {
    let old = coated(json!({"type": "MeshStandardMaterial", "aoMap": "t"}));
    let files = [old.replace(r#""flipY""#, r#""channel":0,"flipY""#), old.replace("4.5", "4.6"), old];
    assert_eq!(files.map(|file| load("a.json", file).materials[0].maps[0].uv_set), [0, 0, 1]);
}

#[test]
fn an_lod_shows_its_finest_level_and_its_other_children() {
    let child =
        |name: &str, visible: bool| json!({"uuid": name, "name": name, "geometry": "g", "visible": visible});
    let lod = json!([{
        "type": "LOD", "levels": [{"object": "fine", "distance": 0}, {"object": "coarse", "distance": 9}],
        "children": [child("coarse", true), child("fine", false), child("label", true)]}]);
    assert_eq!(load("a.json", object_file(triangle("g"), lod).to_string()).objects, ["fine", "label"]);
}

#[test]
fn the_numbers_of_a_material_may_be_text() {
    let glass = material(json!({"colorDiffuse": ["1", "0.0", "0"], "opacity": "0.5"}));
    assert_eq!((glass.base_color, glass.opacity), (Vec3::X, 0.5));
}

#[test]
fn a_colour_may_be_text() {
    for text in ["#ff0000", "0xff0000", "16711680", "red"] {
        let mut file = format_3();
        file["materials"][0]["colorDiffuse"] = text.into();
        assert_eq!(load("a.json", file.to_string()).materials[0].base_color, Vec3::X, "{text}");
    }
}
