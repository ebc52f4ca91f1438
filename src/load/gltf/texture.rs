//! A material's reference to a texture goes in; a [`Map`] comes out.
//! Each image is read when it is first needed, and once.

use glam::{DMat3, DVec2, DVec3, Mat3};
use rustc_hash::FxHashMap;

use super::document::material::{self as json, TextureInfo, Transform};
use super::document::{Lookup, Whole};
use super::uri::{self, Target};
use super::{Model, Outcome};
use crate::Warnings;

use crate::scene::{Image, Map, Sampler, Slot, TexelFilter, Wrap};

const UNREADABLE: &str = "unreadable textures";

/// Where an image's bytes are. Several images may name the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin<'a> {
    Uri(&'a str),
    View(Whole),
}

pub(super) struct Textures<'a> {
    model: &'a Model<'a>,
    pub images: Vec<Image>,
    /// The place in `images` of each that was tried; none if it could not be read.
    by_index: FxHashMap<Whole, Option<usize>>,
    by_origin: FxHashMap<Origin<'a>, Option<usize>>,
}

impl<'a> Textures<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        Self { model, images: Vec::new(), by_index: Default::default(), by_origin: Default::default() }
    }

    /// The map, with glTF's own number for its set of texture coordinates; or a warning.
    pub fn map(&mut self, slot: Slot, info: &TextureInfo, warnings: &mut Warnings) -> Option<Map> {
        let found = self.texture(info.index, warnings);
        let (image, sampler) =
            found.map_err(|cause| self.model.source.warn(warnings, UNREADABLE, cause)).ok()??;
        let transform = info.extensions.transform.as_ref();
        let set = transform.and_then(|transform| transform.tex_coord).unwrap_or(info.tex_coord);
        Some(Map {
            uv_set: if set == Whole::NONE { 0 } else { set.0 },
            transform: transform.map_or(Mat3::IDENTITY, matrix),
            sampler,
            strength: match slot {
                Slot::Normal | Slot::ClearcoatNormal => info.scale.unwrap_or(1.0),
                Slot::Occlusion => info.strength.unwrap_or(1.0).clamp(0.0, 1.0),
                _ => 1.0,
            },
            ..Map::new(slot, image)
        })
    }

    fn texture(&mut self, index: Whole, warnings: &mut Warnings) -> Outcome<Option<(usize, Sampler)>> {
        let document = self.model.document;
        let texture = document.textures.find("texture", index)?;
        let json = texture.sampler.and_then(|index| {
            document
                .samplers
                .find("sampler", index)
                .map_err(|cause| self.model.source.warn(warnings, "missing samplers", cause))
                .ok()
        });
        let sources = [
            texture.extensions.basisu.source.filter(|_| cfg!(feature = "ktx2")),
            texture.extensions.webp.source.filter(|_| cfg!(feature = "more-images")),
            texture.source,
        ];
        if sources == [None; 3] {
            return Err(format!("texture {index} has no image in a supported format"));
        }
        let image = sources.into_iter().flatten().find_map(|image| self.image(image, warnings));
        Ok(image.map(|image| (image, json.map(sampler).unwrap_or_default())))
    }

    fn image(&mut self, index: Whole, warnings: &mut Warnings) -> Option<usize> {
        if let Some(&known) = self.by_index.get(&index) {
            return known;
        }
        let place = self.read(index, warnings).unwrap_or_else(|cause| {
            self.model.source.warn(warnings, UNREADABLE, format!("image {index}: {cause}"));
            None
        });
        self.by_index.insert(index, place);
        place
    }

    fn read(&mut self, index: Whole, warnings: &mut Warnings) -> Outcome<Option<usize>> {
        let json = self.model.document.images.find("image", index)?;
        let origin = json.buffer_view.map(Origin::View).or(json.uri.as_deref().map(Origin::Uri));
        let origin = origin.ok_or("it has neither a uri nor a buffer view")?;
        if let Some(&known) = self.by_origin.get(&origin) {
            return Ok(known);
        }
        let source = self.model.source;
        let target = match origin {
            Origin::Uri(uri) => uri::resolve(source, uri)?,
            Origin::View(view) => Target::Data(self.model.buffers.view(view)?.0.to_vec()),
        };
        let image = match (target, json.name.as_str()) {
            (Target::File(name), _) => source.image(&name, warnings),
            (Target::Data(bytes), "") => source.embedded_image(&format!("image {index}"), bytes, warnings),
            (Target::Data(bytes), name) => source.embedded_image(name, bytes, warnings),
        };
        let place = image.is_some().then_some(self.images.len());
        self.images.extend(image);
        self.by_origin.insert(origin, place);
        Ok(place)
    }
}

/// `KHR_texture_transform` acts on coordinates whose v runs down, so v is flipped before it and after.
fn matrix(transform: &Transform) -> Mat3 {
    let flip = DMat3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::new(0.0, 1.0, 1.0));
    let (sin, cos) = libm::sincos(transform.rotation);
    let rotation = DMat3::from_cols(DVec3::new(cos, -sin, 0.0), DVec3::new(sin, cos, 0.0), DVec3::Z);
    let offset = DMat3::from_translation(transform.offset.into());
    let scale = DMat3::from_diagonal(DVec2::from(transform.scale).extend(1.0));
    (flip * offset * rotation * scale * flip).as_mat3()
}

/// The codes are OpenGL's.
fn sampler(json: &json::Sampler) -> Sampler {
    use TexelFilter::{Linear, Nearest};
    let wrap = |code: Whole| match code.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let filter = |code: Whole| match code.0 {
        9728 => Some((Nearest, None)),
        9729 => Some((Linear, None)),
        9984 => Some((Nearest, Some(Nearest))),
        9985 => Some((Linear, Some(Nearest))),
        9986 => Some((Nearest, Some(Linear))),
        9987 => Some((Linear, Some(Linear))),
        _ => None,
    };
    Sampler {
        wrap: [json.wrap_s, json.wrap_t].map(wrap),
        magnify: filter(json.mag_filter).map(|(within, _)| within),
        minify: filter(json.min_filter),
    }
}
