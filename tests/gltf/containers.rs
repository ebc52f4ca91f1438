//! JSON, GLB and URIs, as they are really saved and as they really break.

use base64::prelude::*;
use rastrum::{LoadOptions, Result, Scene};
use serde_json::json;

use crate::model::{Model, glb};
use crate::{assert_near, assert_says, placed};

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Scene> {
    Scene::from_bytes(name, bytes.as_ref(), &LoadOptions::default())
}

#[track_caller]
fn assert_triangle(scene: Result<Scene>) {
    assert_near(placed(&scene.unwrap())[2], [0.0, 1.0, 0.0]);
}

fn embedded(model: &Model) -> String {
    model.text(Some(&format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&model.data))))
}

#[test]
fn content_counts_for_more_than_the_extension() {
    assert_triangle(load("model.gltf", Model::triangle().glb()));
    assert_triangle(load("model.obj", Model::triangle().glb()));
    assert_triangle(load("model.json", embedded(&Model::triangle())));
}

#[test]
fn data_uris_may_lack_padding_or_be_percent_encoded() {
    let mut model = Model::triangle();
    model.data.push(0);
    assert_triangle(load("model.gltf", embedded(&model).replace('=', "")));
    let escaped: String = model.data.iter().map(|byte| format!("%{byte:02x}")).collect();
    assert_triangle(load("model.gltf", model.text(Some(&format!("data:,{escaped}")))));
}

#[test]
fn a_buffer_file_is_found_by_its_percent_encoded_name() {
    let (model, folder) = (Model::triangle(), tempfile::tempdir().unwrap());
    let path = folder.path().join("model.gltf");
    std::fs::write(&path, model.text(Some("a+b%20%C3%A9.bin"))).unwrap();
    assert_says(Scene::load(&path).unwrap_err(), "a+b é.bin");
    std::fs::write(folder.path().join("a+b é.bin"), &model.data[..20]).unwrap();
    assert_says(Scene::load(&path).unwrap_err(), "a+b é.bin\" is truncated");
    std::fs::write(folder.path().join("a+b é.bin"), &model.data).unwrap();
    assert_triangle(Scene::load(&path));
}

#[test]
fn a_name_that_was_never_escaped_is_found_and_unread_files_are_listed() {
    let (mut model, folder) = (Model::triangle(), tempfile::tempdir().unwrap());
    model.add("images", json!({"uri": "unused.png"}));
    let text = model.text(Some("a%20b.bin"));
    for (name, bytes) in [("model.gltf", text.as_bytes()), ("a%20b.bin", &model.data), ("unused.png", b"")] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let scene = Scene::load(folder.path().join("model.gltf"));
    assert!(scene.as_ref().unwrap().files.iter().any(|file| file.ends_with("unused.png")));
    assert_triangle(scene);
}

#[test]
fn a_name_that_was_never_escaped_is_found_by_a_resolver() {
    let model = Model::triangle();
    let text = model.text(Some("a%20b.bin"));
    let resolver = |name: &str| (name == "a%20b.bin").then(|| model.data.clone());
    assert_triangle(Scene::from_bytes_with("model.gltf", text.as_bytes(), &LoadOptions::default(), resolver));
}

#[test]
fn byte_order_marks_empty_uris_zero_padding_and_latin_1_names_are_harmless() {
    let model = Model::triangle();
    assert_triangle(load("model.gltf", format!("\u{feff}{}", embedded(&model))));
    let utf16 = format!("\u{feff}{}", embedded(&model));
    assert_triangle(load("model.gltf", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()));
    assert_triangle(load("model.glb", glb(model.text(Some("")).as_bytes(), &model.data)));
    let mut json = [b"{\"extras\":\"caf\xe9\",", &model.text(None).as_bytes()[1..]].concat();
    json.resize((json.len() + 1).next_multiple_of(4), 0);
    assert_triangle(load("model.glb", glb(&json, &model.data)));
}

#[test]
fn whole_numbers_may_be_written_as_decimals() {
    let mut model = Model::triangle();
    model.json["accessors"][0]["count"] = json!(3.0);
    assert_triangle(Ok(model.scene()));
    for wrong in [json!(2.5), json!(-3), json!("3")] {
        model.json["accessors"][0]["count"] = wrong;
        assert_says(model.error(), "expected a whole number");
    }
}

#[test]
fn a_glb_cut_anywhere_is_called_truncated() {
    let bytes = Model::triangle().glb();
    for length in 4..bytes.len() {
        assert_says(load("model.glb", &bytes[..length]).unwrap_err(), "truncated");
    }
}

#[test]
fn bad_json_is_reported_with_its_place() {
    let json = b"{\n\"nodes\": [\n{\"mesh\": oops}]}";
    assert_says(load("model.gltf", json).unwrap_err(), "line 3");
    assert_says(load("model.glb", glb(json, &[])).unwrap_err(), "byte 42");
    assert_says(load("model.gltf", &json[..12]).unwrap_err(), "cut off");
    assert_says(
        load("model.gltf", r#"{"nodes": [{"scale": [1, null, 1]}]}"#).unwrap_err(),
        "expected a number",
    );
}

#[test]
fn version_1_is_named() {
    let json = r#"{"asset": {"version": "1.0"}, "nodes": {"root": {}}}"#;
    assert_says(load("model.gltf", json).unwrap_err(), "version 1.0 is not supported");
    let mut bytes = Model::triangle().glb();
    bytes[4] = 1;
    assert_says(load("model.glb", bytes).unwrap_err(), "version 1 is not supported");
}

#[test]
fn an_unknown_extension_matters_only_if_it_is_required() {
    let mut model = Model::triangle();
    model.json["extensionsUsed"] = json!(["ACME_folding"]);
    model.json["nodes"][0]["extensions"] = json!({"ACME_folding": {"folds": 3}});
    model.attribute("_HEAT", "SCALAR", &[1u8, 2, 3]);
    assert_triangle(Ok(model.scene()));
    model.json["extensionsRequired"] = json!(["ACME_folding"]);
    assert_says(model.error(), "ACME_folding");
}
