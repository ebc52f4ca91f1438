//! three.js JSON: the model formats 3 and 3.1, and the Geometry, BufferGeometry and Object formats 4.x.

mod buffers;
mod document;
mod faces;
mod geometry;
mod materials;
mod numbers;
mod objects;
mod shapes;

use serde::Deserialize;
use serde_json::Value;

use super::text::short_name;
use super::{Format, Source};
use crate::{Place, Result, Scene};
use document::Document;
use geometry::{Geometry, Primitive};
use materials::Library;

pub(super) const FORMAT: Format =
    Format { name: "threejs", extensions: &["js", "json"], has_signature, load };

/// A JSON object with keys that only a three.js file has together. Writers put them in any order.
fn has_signature(bytes: &[u8]) -> bool {
    let text = bytes.trim_ascii_start();
    let has = |word: &&str| memchr::memmem::find(text, word.as_bytes()).is_some();
    let marks: [&[&str]; 4] = [
        &["\"metadata\"", "\"vertices\"", "\"faces\""],
        &["\"attributes\"", "\"position\"", "\"itemSize\""],
        &["\"object\"", "\"geometries\"", "\"uuid\""],
        &["\"metadata\"", "\"Geometry\"", "\"vertices\""],
    ];
    text.starts_with(b"{") && marks.iter().any(|words| words.iter().all(has))
}

fn load(source: &Source) -> Result<Scene> {
    let document = parse(source)?;
    let document = document.scene.as_deref().unwrap_or(&document);
    let scene = match &document.object {
        Some(root) => objects::read(source, document, root),
        None => read_geometry(source, document),
    };
    scene.map_err(|cause| source.error(Place::Whole, cause))
}

fn parse(source: &Source) -> Result<Document> {
    let bytes = source.text();
    let text = String::from_utf8_lossy(&bytes);
    // DOS and some editors end a file with a control character.
    let text = text.trim_end_matches(|c: char| c <= ' ');
    if !text.trim_start().starts_with('{') {
        let cause = "this is not three.js JSON; scripts, which include model format 2, are not supported";
        return Err(source.error(Place::Line(1), cause));
    }
    serde_json::from_str(text).map_err(|error| {
        if is_scene_format_3(text) {
            let cause = "the three.js scene format 3 is not supported; open the models that it names";
            return source.error(Place::Whole, cause);
        }
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let problem = if error.is_eof() { "the file is truncated" } else { "not valid three.js JSON" };
        let cause =
            cause.replace("expected value", "expected a number or another value").replace("f64", "a number");
        source.error(Place::Line(line), format!("column {column}: {problem}: {cause}"))
    })
}

/// Such a file never parses as a [`Document`], since it has tables where that has lists.
fn is_scene_format_3(text: &str) -> bool {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Preamble {
        metadata: Value,
        r#type: Value,
    }
    let is_scene = |kind: &Value| kind.as_str().is_some_and(|kind| kind.eq_ignore_ascii_case("scene"));
    serde_json::from_str(text)
        .is_ok_and(|file: Preamble| is_scene(&file.r#type) || is_scene(&file.metadata["type"]))
}

/// A file that is one geometry, perhaps with materials.
fn read_geometry(source: &Source, document: &Document) -> Result<Scene, String> {
    let version = document.version().unwrap_or(3.0);
    if document.parameters.contains_key("buffers") {
        return Err("three.js models with a separate binary file are not supported".into());
    }
    let mut extras = Scene::default();
    let geometry = Geometry::read(source, document, version, &mut extras.warnings)?;
    if geometry.mesh.positions.is_empty() && document.metadata.is_null() {
        return Err(
            "unsupported format: this JSON has no three.js geometry, so there is nothing to draw".into()
        );
    }
    let mut library = Library::new(source, document);
    let materials =
        if document.materials.is_empty() { &document.arrays().materials } else { &document.materials };
    let mut coats: Vec<_> = materials.iter().map(|material| library.add(material, &mut extras)).collect();
    // Exporters write placeholders for a model that has no materials, and those must not hide its colours.
    let is_placeholder =
        |json: &Value| ["colorDiffuse", "mapDiffuse", "color"].iter().all(|&key| json[key].is_null());
    if materials.iter().all(is_placeholder) {
        coats.clear();
    }
    let primitive = if geometry.mesh.triangles.is_empty() { Primitive::Points } else { Primitive::Triangles };
    let transform = geometry.origin.transform();
    let mut scene = Scene::from_mesh(geometry.into_mesh(source, primitive, &coats, &mut extras.warnings));
    scene.instances[0].transform = transform;
    scene.objects[0] = short_name(document.name.as_str().unwrap_or_default());
    Ok(Scene { materials: extras.materials, images: extras.images, warnings: extras.warnings, ..scene })
}
