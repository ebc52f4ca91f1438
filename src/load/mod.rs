//! Turns files into a [`Scene`]: one loader a format, each a `Format`. This file picks the loader, and
//! does what all formats have in common before and after it runs.

mod assets;
mod convert;
mod data_uri;
pub mod environment;
#[cfg(feature = "gltf")]
mod gltf;
mod obj;
mod origin;
mod ply;
mod search;
mod source;
mod stl;
mod surface;
mod text;
mod threejs;
#[cfg(feature = "3mf")]
mod threemf;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::file::{extension_of, impostor, read_file, read_stream};
use crate::scene::polygon;
use crate::{Error, LoadOptions, Place, Result, Scene};
use assets::Assets;
pub(crate) use assets::look_again;
use source::Source;

/// A file format that can be loaded.
struct Format {
    /// What `info` calls it.
    name: &'static str,
    /// Its file extensions, in lower case.
    extensions: &'static [&'static str],
    /// Whether a file's bytes carry its signature, which counts for more than the extension.
    has_signature: fn(&[u8]) -> bool,
    /// Fills in all of a scene but `format` and `files`. Its caller poses and validates the scene, warns of
    /// vertices and transforms that are not finite, and refuses one with nothing to draw.
    load: fn(&Source) -> Result<Scene>,
}

const FORMATS: &[Format] = &[
    #[cfg(feature = "gltf")]
    gltf::FORMAT,
    #[cfg(feature = "3mf")]
    threemf::FORMAT,
    ply::FORMAT,
    stl::FORMAT,
    threejs::FORMAT,
    obj::FORMAT,
];

/// The extensions of the formats that a build may leave out, and their Cargo features.
const OPTIONAL: [(&str, &str); 3] = [("gltf", "gltf"), ("glb", "gltf"), ("3mf", "3mf")];

impl Scene {
    /// Loads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(&[path], &LoadOptions::default())
    }

    /// Loads several model files, in parallel, as one scene. `-` is stdin.
    pub fn load_with(paths: &[impl AsRef<Path>], options: &LoadOptions) -> Result<Self> {
        options.validate()?;
        let load = |path: &Path| {
            if path == Path::new("-") {
                let (path, assets) = (Path::new("stdin"), Assets::in_memory(options, None));
                let bytes = read_stream(std::io::stdin()).map_err(|error| Error::file(path, error))?;
                return load_one(Source { path, bytes: &bytes, options, assets });
            }
            let bytes = read_file(path).map_err(|error| Error::file(path, error))?;
            load_one(Source { path, bytes: &bytes, options, assets: Assets::beside(path, options) })
        };
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let mut scenes = paths.into_par_iter().map(load).collect::<Vec<_>>().into_iter();
        let mut scene = scenes.next().ok_or_else(|| Error::invalid("no model file was given"))??;
        for other in scenes {
            scene.append(other?);
            scene.check_limits().map_err(Error::invalid)?;
        }
        finish(scene, options)
    }

    /// Loads a model from memory. `name` is for messages, and its extension hints at the format.
    ///
    /// The model reads no file, except under [`LoadOptions::asset_root`].
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        options.validate()?;
        let assets = Assets::in_memory(options, None);
        finish(load_one(Source { path: name.as_ref(), bytes, options, assets })?, options)
    }

    /// Like [`Scene::from_bytes`], but asks `resolver` first for each file that the model names.
    ///
    /// The names come from the model, with forward slashes. A resolver that opens files by them must itself
    /// keep an untrusted model from climbing out of its folder. It may be asked for a name more than once,
    /// and for each way to read a name that is ambiguous.
    pub fn from_bytes_with(
        name: impl AsRef<Path>,
        bytes: &[u8],
        options: &LoadOptions,
        resolver: impl Fn(&str) -> Option<Vec<u8>> + Sync,
    ) -> Result<Self> {
        options.validate()?;
        let assets = Assets::in_memory(options, Some(&resolver));
        finish(load_one(Source { path: name.as_ref(), bytes, options, assets })?, options)
    }
}

/// Whether a file in a folder is taken for a model: by its extension, and JSON by its signature too.
pub(crate) fn is_model(path: &Path) -> bool {
    let extension = extension_of(path);
    if threejs::FORMAT.extensions.contains(&&*extension) {
        let is_signed = |bytes: Vec<u8>| (threejs::FORMAT.has_signature)(&source::decode_text(&bytes));
        return path.is_file() && read_file(path).is_ok_and(is_signed);
    }
    FORMATS.iter().any(|format| format.extensions.contains(&&*extension))
}

fn load_one(source: Source) -> Result<Scene> {
    let format = identify(source.path, source.bytes).map_err(|cause| source.error(Place::Whole, cause))?;
    let mut scene = (format.load)(&source)?;
    scene.format = format.name;
    if scene.meshes.iter().any(polygon::has_folded_fan) {
        let cause = format!(
            "a polygon of more than {} corners crosses or touches itself and is drawn as a fan; \
             export the model as triangles",
            polygon::EARS_UP_TO
        );
        source.warn(&mut scene.warnings, "tangled polygons", cause);
    }
    source.complete(&mut scene)?;
    Ok(scene)
}

/// Poses the scene, and under `strict` turns its warnings into an error.
fn finish(mut scene: Scene, options: &LoadOptions) -> Result<Scene> {
    if options.animation.is_some() || options.time.is_some() {
        scene.pose(options.animation.as_deref(), options.time.unwrap_or(0.0))?;
    }
    options.allow(scene.warnings.lines())?;
    Ok(scene)
}

/// The format of a file: by its signature, and else by its extension.
fn identify(path: &Path, bytes: &[u8]) -> Result<&'static Format, String> {
    let signed = |bytes: &[u8]| FORMATS.iter().find(|format| (format.has_signature)(bytes));
    if let Some(format) = signed(bytes) {
        return Ok(format);
    }
    let text = source::decode_text(bytes);
    if text.trim_ascii_start().is_empty() {
        return Err("the file is empty".into());
    }
    if let Some(what) = impostor(&text) {
        return Err(what.into());
    }
    let extension = extension_of(path);
    let named = || FORMATS.iter().find(|format| format.extensions.contains(&&*extension));
    (text.len() != bytes.len()).then(|| signed(&text)).flatten().or_else(named).ok_or_else(|| {
        if let Some((_, feature)) = OPTIONAL.iter().find(|(optional, _)| *optional == extension) {
            return format!(
                "unsupported format: this build of rastrum lacks the Cargo feature \"{feature}\""
            );
        }
        let all: Vec<&str> = FORMATS.iter().flat_map(|format| format.extensions).copied().collect();
        format!("unsupported format; the supported ones are .{}", all.join(", ."))
    })
}

/// The loaders' locks guard sets and caches, which another thread's panic leaves sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
