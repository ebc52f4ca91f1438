//! What a loader is given: a model's bytes, and a guarded way to the files that it names.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use super::assets::{Asset, Assets};
use super::lock;
use super::text::{quoted, to_string};
use crate::scene::Image;
use crate::{Error, LoadOptions, Place, Scene, Warnings};

/// A model that is being loaded. Threads may share it.
pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    #[cfg_attr(not(feature = "gltf"), allow(dead_code))]
    pub options: &'a LoadOptions,
    pub assets: Assets<'a>,
}

impl Source<'_> {
    /// The bytes as text: without a byte-order mark, UTF-16 turned to UTF-8, and anything else as it is.
    pub fn text(&self) -> Cow<'_, [u8]> {
        decode_text(self.bytes)
    }

    /// An error in this model.
    pub fn error(&self, place: Place, cause: impl std::fmt::Display) -> Error {
        Error::at(self.path, place, cause)
    }

    /// Adds a warning that names this model.
    pub fn warn(&self, warnings: &mut Warnings, kind: &'static str, cause: impl std::fmt::Display) {
        warnings.add(kind, self.error(Place::Whole, cause));
    }

    /// Finds a file that the model names, or says why not and where it looked.
    pub fn locate(&self, name: &[u8]) -> Result<Asset, String> {
        self.assets.locate(Path::new(""), &to_string(name))
    }

    /// Whether a file that one in `folder` names is there, without a search. See [`Assets::exists`].
    pub fn exists(&self, folder: &Path, name: &[u8]) -> bool {
        self.assets.exists(folder, &to_string(name))
    }

    /// Notes that a file in `folder` names another, so that no output replaces it.
    pub fn mention(&self, folder: &Path, name: &[u8]) {
        self.assets.mention(folder, &to_string(name))
    }

    /// The image file that the model names, or a warning.
    pub fn image(&self, name: &[u8], warnings: &mut Warnings) -> Option<Image> {
        self.image_in(Path::new(""), name, warnings)
    }

    /// Like [`Source::image`], for a name in a file that [`Source::locate`] found in `folder`.
    pub fn image_in(&self, folder: &Path, name: &[u8], warnings: &mut Warnings) -> Option<Image> {
        let name = to_string(name);
        let asset =
            self.assets.locate(folder, &name).map_err(|why| warnings.add("missing textures", why)).ok()?;
        let (identity, path) = (asset.identity(), asset.path.clone());
        let known = lock(&self.assets.images).get(&identity).cloned();
        let image = known.unwrap_or_else(|| {
            let image = asset.read().and_then(|(_, bytes)| Image::from_bytes("", bytes));
            lock(&self.assets.images).entry(identity).or_insert(image).clone()
        });
        let mut image = self.usable(&name, image, warnings)?;
        (image.name, image.path) = (name, Some(path));
        Some(image)
    }

    /// An image that the model holds, or a warning.
    pub fn embedded_image(&self, name: &str, bytes: Vec<u8>, warnings: &mut Warnings) -> Option<Image> {
        self.usable(name, Image::from_bytes(name, bytes), warnings)
    }

    fn usable(&self, name: &str, image: Result<Image, String>, warnings: &mut Warnings) -> Option<Image> {
        let warn = |why| {
            let cause = format!("cannot use the texture {}: {why}", quoted(name.as_bytes()));
            self.warn(warnings, "unreadable textures", cause);
        };
        image.map_err(warn).ok()
    }

    /// Checks the scene that was made of this model, and adds what was learnt while loading it.
    pub fn complete(self, scene: &mut Scene) -> crate::Result<()> {
        scene.check().map_err(|cause| self.error(Place::Whole, cause))?;
        if let Some(lost) = scene.instances.iter().find(|instance| !instance.transform.is_finite()) {
            let name = scene.objects.get(lost.first_object as usize).map_or(&[][..], String::as_bytes);
            let cause =
                format!("object {} {} has a transform that is not finite", lost.first_object, quoted(name));
            self.warn(&mut scene.warnings, "transforms that are not finite", cause);
        }
        let (vertices, skipped) = scene.not_finite();
        if skipped == scene.primitive_count() {
            let cause = match skipped {
                0 => "nothing to draw: it has no triangles, lines or points",
                _ => "nothing to draw: every triangle, line and point has a vertex that is not finite",
            };
            // What was skipped is often why.
            let causes: Vec<String> = std::iter::once(cause.into()).chain(scene.warnings.lines()).collect();
            return Err(self.error(Place::Whole, causes.join("; ")));
        }
        if skipped > 0 {
            let cause = format!(
                "vertices that are not finite (nan or inf): {vertices}; \
                 triangles, lines and points skipped: {skipped}"
            );
            self.warn(&mut scene.warnings, "vertices that are not finite", cause);
        }
        self.assets.report(scene);
        Ok(())
    }
}

/// See [`Source::text`].
pub(super) fn decode_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            let mut text = Vec::new();
            // Reading from memory cannot fail, and malformed UTF-16 is replaced.
            _ = encoding_rs_io::DecodeReaderBytes::new(bytes).read_to_end(&mut text);
            text.into()
        }
        _ => bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).into(),
    }
}
