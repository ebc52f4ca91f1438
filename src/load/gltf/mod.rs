//! glTF 2.0, as JSON or as a binary GLB. docs/gltf.md says what is supported.
//!
//! `container` finds the JSON and `document` types it. `buffers` and `accessor` turn bytes into numbers,
//! `primitive` and `material` turn those into meshes and materials, and `assemble` hangs them on the nodes.

mod accessor;
mod animation;
mod assemble;
mod budget;
mod buffers;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod hierarchy;
mod material;
#[cfg(feature = "meshopt")]
mod meshopt;
mod primitive;
mod props;
mod texture;
mod topology;
mod uri;

use rayon::prelude::*;

use super::{Format, Source};
use crate::{Place, Result, Scene};
use budget::Budget;
use buffers::Buffers;
use document::{Document, Node, Whole};

pub(super) const FORMAT: Format =
    Format { name: "gltf", extensions: &["gltf", "glb"], has_signature: container::has_signature, load };

/// A result whose error is a cause that names a part of the document, such as "accessor 3".
type Outcome<T> = std::result::Result<T, String>;

/// The extensions that every build implements.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// The extensions that need a Cargo feature, the feature, and whether this build has it.
const FEATURE_EXTENSIONS: &[(&str, &str, bool)] = &[
    ("EXT_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("EXT_texture_webp", "more-images", cfg!(feature = "more-images")),
    ("KHR_draco_mesh_compression", "draco", cfg!(feature = "draco")),
    ("KHR_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("KHR_texture_basisu", "ktx2", cfg!(feature = "ktx2")),
];

/// A document with the bytes that it describes.
struct Model<'a> {
    source: &'a Source<'a>,
    document: &'a Document,
    buffers: Buffers<'a>,
}

fn load(source: &Source) -> Result<Scene> {
    let (mut document, binary) = container::open(source)?;
    if document.nodes.is_empty() && document.scenes.is_empty() {
        // A bare library of meshes: each is shown where it is.
        let node = |mesh| Node { mesh: Some(Whole(mesh)), ..Node::default() };
        document.nodes = (0..document.meshes.len()).map(node).collect();
    }
    build(source, &document, binary).map_err(|cause| source.error(Place::Whole, cause))
}

fn build(source: &Source, document: &Document, binary: Option<&[u8]>) -> Outcome<Scene> {
    document.extensions_required.iter().try_for_each(|name| check_required(name))?;
    let mut budget = Budget::new();
    let buffers = document.buffers.iter().map(|buffer| &buffer.uri);
    let uris = buffers.chain(document.images.iter().map(|image| &image.uri));
    uris.flatten().for_each(|uri| uri::mention(source, uri));
    let model = Model { source, document, buffers: Buffers::load(source, document, binary, &mut budget)? };
    assemble::scene(&model, &mut budget)
}

fn check_required(name: &str) -> Outcome<()> {
    match FEATURE_EXTENSIONS.iter().find(|(extension, ..)| *extension == name) {
        Some((_, _, true)) => Ok(()),
        Some((_, feature, false)) => {
            Err(format!("the required extension {name} needs a build with the Cargo feature `{feature}`"))
        }
        None if EXTENSIONS.contains(&name) => Ok(()),
        None => Err(format!("the required extension {name} is not supported; export the model without it")),
    }
}

/// Does a job for each item and its index. The error is the first in the file, whatever the threads do.
fn map_in_parallel<T: Sync, U: Send>(
    items: &[T],
    job: impl Fn(usize, &T) -> Outcome<U> + Sync,
) -> Outcome<Vec<U>> {
    let outcomes: Vec<_> = items.par_iter().enumerate().map(|(index, item)| job(index, item)).collect();
    outcomes.into_iter().collect()
}
