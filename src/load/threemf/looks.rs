//! Boils each entry of a 3MF property group down to a [`Look`], which is what a corner of a triangle carries.
//! The materials and images that the looks need go into a scene.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::{DynamicImage, GenericImageView};
use rustc_hash::FxHashMap;

use super::model::{MATERIALS, Model};
use super::package::Package;
use super::properties::{Entries, Texture};
use crate::load::Source;
use crate::load::surface::{color_of_bytes, opaque};
use crate::scene::{Image, Map, Material, Slot};
use crate::{Scene, srgb};

/// What a corner of a triangle looks like: a material, a colour that multiplies it, and a place on its texture.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub material: Option<u32>,
    pub color: Option<[f32; 4]>,
    pub uv: Option<Vec2>,
}

/// The looks of each group of one model part, by the group's id.
pub(super) type Looks = FxHashMap<u32, Vec<Look>>;

/// Turns groups into looks, adding the materials and images that they need to a scene.
pub(super) struct Painter<'a> {
    source: &'a Source<'a>,
    package: &'a Package<'a>,
    pub scene: Scene,
    images: FxHashMap<String, Option<usize>>,
    /// For a textured material and a colour, the material that shows the one over the other.
    backed: FxHashMap<(u32, [u32; 3]), u32>,
    /// For each image that lies over a colour, whether any of that would show.
    has_clear_parts: FxHashMap<usize, bool>,
    copied_pixels: u64,
    has_too_many_materials: bool,
}

/// The most pixels of textures that are copied to show them over colours. A tiny one counts as 256x256.
const COPIED_PIXELS: u64 = 1 << 27;

impl<'a> Painter<'a> {
    pub fn new(source: &'a Source, package: &'a Package) -> Self {
        let (scene, images, backed, has_clear_parts) = Default::default();
        Self {
            source,
            package,
            scene,
            images,
            backed,
            has_clear_parts,
            copied_pixels: 0,
            has_too_many_materials: false,
        }
    }

    pub fn looks(&mut self, model: &Model) -> Result<Looks, String> {
        let groups: FxHashMap<u32, &Entries> =
            model.groups.iter().map(|group| (group.id, &group.entries)).collect();
        let mut looks = Looks::default();
        // Mixtures and layers may only refer to groups before them, so one pass is enough.
        for group in &model.groups {
            let mut list = self.plain_looks(model, &group.entries, &looks);
            if let Some(Entries::Finishes(finishes)) = group.finishes.and_then(|id| groups.get(&id)) {
                list.iter_mut().zip(finishes).for_each(|(look, finish)| *look = self.finish(*look, finish));
            }
            if self.has_too_many_materials {
                return Err(format!("the model is past the limit of {MATERIALS} materials"));
            }
            looks.insert(group.id, list);
        }
        Ok(looks)
    }

    fn plain_looks(&mut self, model: &Model, entries: &Entries, earlier: &Looks) -> Vec<Look> {
        let entry = |group: u32, place: u32| {
            earlier.get(&group).and_then(|list| list.get(place as usize)).copied().unwrap_or_default()
        };
        match entries {
            Entries::Materials(materials) => materials.iter().map(|one| self.look_of(one.clone())).collect(),
            Entries::Colors(colors) => {
                colors.iter().map(|&color| Look { color: Some(color), ..Look::default() }).collect()
            }
            Entries::Finishes(_) => Vec::new(),
            Entries::Uvs { texture, uvs } => {
                let material = self.textured(model, *texture);
                uvs.iter().map(|&uv| Look { material, color: None, uv: Some(uv) }).collect()
            }
            Entries::Mixtures { group, ingredients, shares } => {
                let colors: Vec<Vec3> =
                    ingredients.iter().map(|&place| self.flat_color(entry(*group, place))).collect();
                let even = mix(&colors, &vec![1.0; colors.len()]).unwrap_or_default();
                shares.iter().map(|shares| mix(&colors, shares).unwrap_or(even)).collect()
            }
            Entries::Layers { groups, multiply, places } => {
                let stack = |places: &Vec<u32>| {
                    let layer =
                        |(k, &group): (usize, _)| (k, entry(group, places.get(k).copied().unwrap_or(0)));
                    let lay =
                        |(_, below), (k, layer)| (k, self.lay(layer, below, multiply.get(k) == Some(&true)));
                    groups.iter().enumerate().map(layer).reduce(lay).unwrap_or_default().1
                };
                places.iter().map(stack).collect()
            }
        }
    }

    /// A material of the look's colour, with a finish.
    fn finish(&mut self, look: Look, finish: &Material) -> Look {
        if self.is_textured(look) {
            return look;
        }
        self.look_of(Material { base_color: self.flat_color(look), ..finish.clone() })
    }

    fn look_of(&mut self, material: Material) -> Look {
        Look { material: self.add(material), ..Look::default() }
    }

    fn add(&mut self, material: Material) -> Option<u32> {
        if self.scene.materials.len() == MATERIALS {
            self.has_too_many_materials = true;
            return None;
        }
        self.scene.materials.push(material);
        Some(self.scene.materials.len() as u32 - 1)
    }

    fn textured(&mut self, model: &Model, id: u32) -> Option<u32> {
        let Scene { images, warnings, .. } = &mut self.scene;
        let Some(Texture { part, sampler }) = model.textures.get(&id) else {
            self.source.warn(
                warnings,
                "missing textures",
                format!("the model uses texture {id}, but does not define it"),
            );
            return None;
        };
        let image = (*self.images.entry(part.clone()).or_insert_with(|| {
            let missing = |why| self.source.warn(warnings, "missing textures", format!("texture {why}"));
            let bytes = self.package.bytes(part).map_err(missing).ok()?;
            images.push(self.source.embedded_image(part, bytes, warnings)?);
            Some(images.len() - 1)
        }))?;
        let maps = vec![Map { sampler: *sampler, ..Map::new(Slot::BaseColor, image) }];
        self.add(Material {
            name: format!("texture {id}"),
            base_color: Vec3::ONE,
            maps,
            ..Material::default()
        })
    }

    fn material(&self, look: Look) -> Option<&Material> {
        look.material.map(|material| &self.scene.materials[material as usize])
    }

    fn is_textured(&self, look: Look) -> bool {
        self.material(look).is_some_and(|material| !material.maps.is_empty())
    }

    /// The colour of a look, leaving its texture aside.
    fn flat_color(&self, look: Look) -> Vec3 {
        let own = look.color.map(|color| Vec3::from_slice(&color));
        own.or(self.material(look).map(|m| m.base_color)).unwrap_or(Material::default().base_color)
    }

    /// Blends a layer onto what is below it (Materials Extension, chapter 5).
    fn lay(&mut self, layer: Look, below: Look, multiply: bool) -> Look {
        // The layer that lies on a base material is mixed with it, whatever its method.
        let on_material = below.material.is_some() && !self.is_textured(below);
        let (multiply, under) = (multiply && !on_material, self.flat_color(below));
        if self.is_textured(layer) {
            if self.is_textured(below) {
                self.source.warn(
                    &mut self.scene.warnings,
                    "texture layers",
                    "of several layered textures, only the top one is drawn",
                );
                return layer;
            }
            return match multiply {
                true => Look { color: below.color, ..layer },
                false => {
                    Look { material: layer.material.map(|material| self.back(material, under)), ..layer }
                }
            };
        }
        let Some([red, green, blue, alpha]) = layer.color else { return below };
        let over = Vec3::new(red, green, blue);
        let color = Some(opaque(if multiply { under * over } else { under.lerp(over, alpha) }));
        if self.is_textured(below) && (multiply || alpha < 1.0) {
            return Look { color, ..below };
        }
        Look { color, ..Look::default() }
    }

    /// A material whose texture shows a colour wherever that of `material` is transparent.
    fn back(&mut self, material: u32, color: Vec3) -> u32 {
        let mut copy = self.scene.materials[material as usize].clone();
        let (key, image) = ((material, color.to_array().map(f32::to_bits)), copy.maps[0].image);
        let original = &self.scene.images[image];
        let is_clear = |pixels: Arc<DynamicImage>| {
            pixels.has_alpha() && pixels.pixels().any(|(.., pixel)| pixel[3] < 255)
        };
        if !*self.has_clear_parts.entry(image).or_insert_with(|| original.decode().is_ok_and(is_clear)) {
            return material;
        }
        if let Some(&known) = self.backed.get(&key) {
            return known;
        }
        self.copied_pixels += (u64::from(original.size[0]) * u64::from(original.size[1])).max(1 << 16);
        let Some(Ok(pixels)) = (self.copied_pixels <= COPIED_PIXELS).then(|| original.decode()) else {
            let message = "textures lie over too many colours; the rest do not show through them";
            self.source.warn(&mut self.scene.warnings, "texture layers", message);
            return material;
        };
        copy.maps[0].image = self.scene.images.len();
        self.scene.images.push(Image::from_pixels(&original.name, flatten(&pixels, color)));
        let backed = self.add(copy).unwrap_or(material);
        *self.backed.entry(key).or_insert(backed)
    }
}

/// The colours in proportion to their shares; none if those add up to nothing.
fn mix(colors: &[Vec3], shares: &[f64]) -> Option<Look> {
    let weighted = colors.iter().zip(shares).map(|(&color, &share)| (color, (share as f32).clamp(0.0, 1.0)));
    let (sum, total) =
        weighted.fold((Vec3::ZERO, 0.0), |(sum, total), (c, share)| (sum + c * share, total + share));
    (total > 0.0).then(|| Look { color: Some(opaque(sum / total)), ..Look::default() })
}

fn flatten(image: &DynamicImage, background: Vec3) -> DynamicImage {
    let mut pixels = image.to_rgba8();
    let stored = |color: Vec3| color.to_array().map(|light| (srgb::from_linear(light) * 255.0 + 0.5) as u8);
    let clear = stored(background);
    for pixel in pixels.pixels_mut().filter(|pixel| pixel[3] < 255) {
        let [red, green, blue, alpha] = pixel.0;
        let own = Vec3::from_slice(&color_of_bytes([red, green, blue]));
        let [red, green, blue] =
            if alpha == 0 { clear } else { stored(background.lerp(own, f32::from(alpha) / 255.0)) };
        pixel.0 = [red, green, blue, 255];
    }
    pixels.into()
}
