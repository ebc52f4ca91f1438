//! The JSON of three.js files, as far as it is drawn. One type serves all of the formats, since a whole file
//! may be a geometry, and an object file holds a list of them.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::numbers::{Numbers, Whole, float, wholes};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a three.js model")]
pub(super) struct Document {
    pub metadata: Value,
    pub uuid: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: Value,
    /// Formats 4.x put a geometry's arrays in here.
    pub data: Option<Box<Document>>,

    // Model formats 3 and 3.1, and Geometry.
    pub vertices: Numbers,
    pub normals: Numbers,
    pub colors: Numbers,
    pub uvs: Vec<Numbers>,
    #[serde(deserialize_with = "wholes")]
    pub faces: Vec<u32>,
    pub morph_colors: Vec<MorphColors>,
    pub materials: Vec<Value>,

    // BufferGeometry.
    pub attributes: FxHashMap<String, Buffer>,
    pub index: Option<Buffer>,
    pub groups: Vec<Group>,
    /// Two earlier names for groups.
    pub drawcalls: Vec<Group>,
    pub offsets: Vec<Group>,
    pub interleaved_buffers: FxHashMap<String, Interleaved>,
    pub array_buffers: FxHashMap<String, Vec<u32>>,

    // Object.
    pub object: Option<Node>,
    pub geometries: Vec<Document>,
    pub textures: Vec<Value>,
    pub images: Vec<Value>,
    /// A project of the three.js editor holds an object file.
    pub scene: Option<Box<Document>>,

    /// The sizes of a shape such as `BoxGeometry`, among other things.
    #[serde(flatten)]
    pub parameters: FxHashMap<String, Parameter>,
}

/// A number or flag. Anything else is skipped.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Parameter {
    Number(f64),
    Flag(bool),
    Other(serde::de::IgnoredAny),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MorphColors {
    pub colors: Numbers,
}

/// A `BufferAttribute`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Buffer {
    pub item_size: Whole,
    #[serde(rename = "type")]
    pub kind: String,
    pub array: Numbers,
    pub normalized: bool,
    /// The id of the interleaved buffer that holds it, and where it is in each of that buffer's records.
    pub data: Option<String>,
    pub offset: Whole,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Interleaved {
    pub buffer: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub stride: Whole,
}

/// A run of corners with one material.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Group {
    pub start: Whole,
    /// None stands for `Infinity`.
    pub count: Option<Whole>,
    pub material_index: Whole,
    /// Early files add this to each index, to get past 16 bits.
    pub index: Whole,
}

/// An `Object3D`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Node {
    pub uuid: Value,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: Option<String>,
    pub visible: Option<bool>,
    pub matrix: Option<[f64; 16]>,
    pub position: Option<[f64; 3]>,
    /// Three angles, and perhaps their order.
    pub rotation: Vec<Value>,
    pub quaternion: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub children: Vec<Node>,
    /// Of an `LOD`, the finest first. Each names a child as its `object`.
    pub levels: Vec<Value>,
    pub geometry: Option<String>,
    /// An id, or a list of them.
    pub material: Value,
    /// Before `LineSegments`, a `Line` of mode 1 was one.
    pub mode: Whole,
    pub count: Option<Whole>,
    pub instance_matrix: Option<Buffer>,
    pub instance_color: Option<serde::de::IgnoredAny>,
    pub fov: Option<f64>,
    pub zoom: Option<f64>,
    pub top: f64,
    pub bottom: f64,
    pub near: Option<f64>,
    pub far: Option<f64>,
}

impl Document {
    /// The part of a geometry that holds its arrays.
    pub fn arrays(&self) -> &Self {
        self.data.as_deref().unwrap_or(self)
    }

    pub fn version(&self) -> Option<f64> {
        float(&self.metadata["formatVersion"]).or(float(&self.metadata["version"]))
    }

    /// Up to format 3.0, v ran down the image. Only three.js's own exporters can be held to that: other
    /// programs still write version 3, with v running up.
    pub fn v_runs_down(&self) -> bool {
        let writer = self.metadata["generatedBy"].as_str().unwrap_or_default();
        self.metadata["formatVersion"] == 3.0 && (writer.starts_with("Blender") || writer == "OBJConverter")
    }
}
