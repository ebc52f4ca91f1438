//! The JSON of a glTF file as plain types, with the names and defaults of the specification.
//! Whatever does not bear on a picture is left out, and so skipped. No index is checked here.

pub mod material;
mod whole;

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::load::text::short_name;
pub use whole::{Lookup, Whole};

/// Declares JSON objects whose keys are in camel case and may all be missing.
macro_rules! objects {
    ($($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty $(= $default:expr)?,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(serde::Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@default $($default)?),)* }
            }
        }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}
use objects;

/// Accessors by the name of what they hold, such as `POSITION`.
pub type Attributes = BTreeMap<String, Whole>;

objects! {
    pub struct Document {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<Whole>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        cameras: Vec<Camera>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<material::Material>,
        textures: Vec<material::Texture>,
        images: Vec<material::Image>,
        samplers: Vec<material::Sampler>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        extensions: DocumentExtensions,
    }

    pub struct Asset {
        /// Text by the rules, but a number in early files.
        version: serde_json::Value,
    }

    pub struct DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Lights,
        #[serde(rename = "KHR_materials_variants")]
        variants: Variants,
    }

    pub struct Lights {
        lights: Vec<Light>,
    }

    pub struct Light {
        #[serde(rename = "type")]
        kind: String,
        color: [f32; 3] = [1.0; 3],
        intensity: f32 = 1.0,
        range: Option<f32>,
        spot: Spot,
    }

    pub struct Spot {
        inner_cone_angle: f32,
        outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4,
    }

    pub struct Variants {
        variants: Vec<Variant>,
    }

    pub struct Variant {
        name: Name,
    }

    pub struct Scene {
        name: Name,
        nodes: Vec<Whole>,
    }

    pub struct Node {
        name: Name,
        children: Vec<Whole>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: [f64; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f64; 3] = [1.0; 3],
        mesh: Option<Whole>,
        skin: Option<Whole>,
        camera: Option<Whole>,
        weights: Vec<f32>,
        extensions: Option<Box<NodeExtensions>>,
    }

    pub struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }

    pub struct NodeLight {
        light: Option<Whole>,
    }

    pub struct Instancing {
        attributes: Attributes,
    }

    pub struct Visibility {
        visible: bool = true,
    }

    pub struct Camera {
        name: Name,
        #[serde(rename = "type")]
        kind: String,
        perspective: Projection,
        orthographic: Projection,
    }

    pub struct Projection {
        yfov: f64,
        ymag: f64,
        znear: f64,
        zfar: Option<f64>,
    }

    pub struct Mesh {
        name: Name,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
    }

    pub struct Primitive {
        attributes: Attributes,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Whole = Whole(4),
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }

    pub struct PrimitiveExtensions {
        #[cfg_attr(feature = "draco", serde(rename = "KHR_draco_mesh_compression"))]
        #[cfg_attr(not(feature = "draco"), serde(skip))]
        draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")]
        variants: Mappings,
    }

    pub struct Mappings {
        mappings: Vec<Mapping>,
    }

    pub struct Mapping {
        material: Option<Whole>,
        variants: Vec<Whole>,
    }

    pub struct Skin {
        joints: Vec<Whole>,
        inverse_bind_matrices: Option<Whole>,
    }

    pub struct Animation {
        name: Name,
        channels: Vec<Channel>,
        samplers: Vec<Keys>,
    }

    pub struct Target {
        node: Option<Whole>,
        path: String,
    }

    pub struct ViewExtensions {
        #[cfg_attr(feature = "meshopt", serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression"))]
        #[cfg_attr(not(feature = "meshopt"), serde(skip))]
        meshopt: Option<Box<Meshopt>>,
    }

    pub struct Buffer {
        uri: Option<String>,
        byte_length: Whole,
    }
}

// The objects from here on have keys that must be there.

#[derive(Deserialize)]
#[serde(expecting = "an animation channel")]
pub struct Channel {
    pub sampler: Whole,
    pub target: Target,
}

#[derive(Deserialize)]
#[serde(expecting = "an animation sampler")]
pub struct Keys {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an accessor")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

/// What one element of an accessor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

#[derive(Deserialize)]
#[serde(expecting = "a sparse accessor")]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct SparseArray {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a buffer view")]
pub struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
#[cfg_attr(not(feature = "meshopt"), allow(dead_code))]
pub struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
#[cfg_attr(not(feature = "draco"), allow(dead_code))]
pub struct Draco {
    pub buffer_view: Whole,
    /// Not accessors, but the ids that the stream gives its attributes.
    pub attributes: Attributes,
}

/// A name, which some exporters write as `null` when there is none.
#[derive(Default, Deserialize)]
pub struct Name(Option<String>);

impl Name {
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    /// This name or, if it is empty, the other. Any number of nodes may copy it, so a long one is cut.
    pub fn or(&self, other: &Self) -> String {
        short_name(if self.as_str().is_empty() { other.as_str() } else { self.as_str() })
    }
}

impl Shape {
    /// How many numbers it has.
    pub fn width(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Mat2 => 4,
            Self::Mat3 => 9,
            Self::Mat4 => 16,
        }
    }
}

impl Asset {
    /// The version, if the file states one that is not 2.x.
    pub fn unsupported_version(&self) -> Option<String> {
        let version = self.version.as_str().map_or_else(|| self.version.to_string(), str::to_owned);
        (!self.version.is_null() && version.split('.').next() != Some("2")).then_some(version)
    }
}

impl Mesh {
    /// How many morph targets it has.
    pub fn targets(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
    }
}
