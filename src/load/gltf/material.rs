//! A primitive goes in; its [`Material`] comes out, with the chosen variant applied.
//! Only the materials that are drawn are converted, and only their images are read.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::document::material::{self as json, Use};
use super::document::{Lookup, Primitive, Whole};
use super::texture::Textures;
use super::{Budget, Model, Outcome};
use crate::load::text::quoted;
use crate::scene::rig::choose;
use crate::scene::{Alpha, Channel, Map, Material, Scene, Shading, Slot};

/// Extensions that say something about a material without changing its look.
const METADATA: &[&str] = &["KHR_xmp", "KHR_xmp_json_ld"];

/// What a primitive needs to know of its material.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    /// An index into [`Scene::materials`].
    pub material: u32,
    /// For each of a mesh's two sets of texture coordinates that a map uses, the `n` of its `TEXCOORD_n`.
    pub uv_sets: [Option<usize>; 2],
}

pub(super) struct Materials<'a> {
    model: &'a Model<'a>,
    variant: Option<Whole>,
    pub textures: Textures<'a>,
    /// By index in the file; none is glTF's default material.
    bindings: FxHashMap<Option<Whole>, Binding>,
}

impl<'a> Materials<'a> {
    pub fn new(model: &'a Model<'a>) -> Outcome<Self> {
        let names = model.document.extensions.variants.variants.iter().map(|variant| variant.name.as_str());
        let variant =
            model.source.options.variant.as_deref().map(|wanted| choose("material variant", names, wanted));
        let variant = variant.transpose()?.map(Whole);
        Ok(Self { model, variant, textures: Textures::new(model), bindings: Default::default() })
    }

    /// Adds a primitive's material to the scene, unless it is there already.
    pub fn bind(
        &mut self,
        primitive: &Primitive,
        scene: &mut Scene,
        budget: &mut Budget,
    ) -> Outcome<Binding> {
        let mut mappings = primitive.extensions.variants.mappings.iter();
        let mapping =
            self.variant.and_then(|variant| mappings.find(|mapping| mapping.variants.contains(&variant)));
        let index = mapping.and_then(|mapping| mapping.material).or(primitive.material);
        if let Some(&binding) = self.bindings.get(&index) {
            return Ok(binding);
        }
        let (model, warnings, default) = (self.model, &mut scene.warnings, json::Material::default());
        let found = index.map_or(Ok(&default), |index| model.document.materials.find("material", index));
        let json = found
            .map_err(|cause| model.source.warn(warnings, "unknown materials", cause))
            .unwrap_or(&default);
        for name in json.extensions.others.keys().filter(|name| !METADATA.contains(&name.as_str())) {
            let message = format!("the material extension {name} is not supported and is ignored");
            model.source.warn(warnings, "unsupported material extensions", message);
        }

        let (mut material, known_images) = (factors(json), self.textures.images.len());
        if let (Some(mode), Alpha::Opaque) = (&json.alpha_mode, material.alpha)
            && !mode.eq_ignore_ascii_case("OPAQUE")
        {
            model.source.warn(
                warnings,
                "unknown alpha modes",
                format!("the alpha mode {} is drawn as opaque", quoted(mode.as_bytes())),
            );
        }
        let mut uv_sets = [None; 2];
        for (slot, channel, texture) in textures(json, material.shading) {
            let map = texture.as_ref().and_then(|info| self.textures.map(slot, info, warnings));
            let Some(map) = map else { continue };
            if let Some(uv_set) = claim(&mut uv_sets, map.uv_set) {
                material.maps.push(Map { channel, uv_set, ..map });
            } else {
                let name = quoted(material.name.as_bytes());
                let message =
                    format!("material {name}: the {slot:?} map needs a third UV set and is skipped");
                model.source.warn(warnings, "maps on a third UV set", message);
            }
        }
        self.textures.images[known_images..]
            .iter()
            .try_for_each(|image| budget.spend(image.bytes().len(), 1))?;
        material.derive_classic();

        let binding = Binding { material: scene.materials.len() as u32, uv_sets };
        scene.materials.push(material);
        self.bindings.insert(index, binding);
        Ok(binding)
    }
}

/// Which of a mesh's two sets holds `TEXCOORD_n`: the one of the same number if that is free, else the other.
fn claim(sets: &mut [Option<usize>; 2], n: usize) -> Option<usize> {
    let free = || (if n == 1 { [1, 0] } else { [0, 1] }).into_iter().find(|&set| sets[set].is_none());
    let set = sets.iter().position(|&held| held == Some(n)).or_else(free)?;
    sets[set] = Some(n);
    Some(set)
}

/// All of a material but its maps. Numbers are held to the ranges that the specification gives them.
fn factors(json: &json::Material) -> Material {
    let share = |number: f32| number.clamp(0.0, 1.0);
    let amount = |number: f32| number.clamp(0.0, f32::MAX);
    let color = |rgb: &[f32]| Vec3::from_slice(rgb).map(amount);
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let json::Extensions { specular, clearcoat, sheen, volume, .. } = extensions;
    let mut material = Material {
        name: json.name.as_str().into(),
        shading: Shading::MetallicRoughness,
        base_color: color(&pbr.base_color_factor),
        opacity: share(pbr.base_color_factor[3]),
        alpha: match &json.alpha_mode {
            Some(mode) if mode.eq_ignore_ascii_case("MASK") => Alpha::Mask(amount(json.alpha_cutoff)),
            Some(mode) if mode.eq_ignore_ascii_case("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        double_sided: json.double_sided,
        emissive: (color(&json.emissive_factor) * amount(extensions.emission.emissive_strength)).map(amount),
        metallic: share(pbr.metallic_factor),
        roughness: share(pbr.roughness_factor),
        ior: amount(extensions.refraction.ior),
        specular_weight: share(specular.specular_factor),
        specular_tint: color(&specular.specular_color_factor),
        clearcoat: share(clearcoat.clearcoat_factor),
        clearcoat_roughness: share(clearcoat.clearcoat_roughness_factor),
        sheen: color(&sheen.sheen_color_factor),
        sheen_roughness: share(sheen.sheen_roughness_factor),
        transmission: share(extensions.transmission.transmission_factor),
        thickness: amount(volume.thickness_factor),
        attenuation_color: color(&volume.attenuation_color),
        attenuation_distance: volume.attenuation_distance.filter(|&far| far > 0.0).unwrap_or(f32::INFINITY),
        ..Material::default()
    };
    if extensions.unlit.is_some() {
        // The other properties are a fallback for viewers that lack the extension.
        (material.shading, material.emissive, material.transmission) = (Shading::Unlit, Vec3::ZERO, 0.0);
    } else if let Some(gloss) = &extensions.specular_glossiness {
        material.shading = Shading::SpecularGlossiness;
        material.base_color = color(&gloss.diffuse_factor);
        material.opacity = share(gloss.diffuse_factor[3]);
        material.specular = color(&gloss.specular_factor);
        (material.metallic, material.roughness) = (0.0, 1.0 - share(gloss.glossiness_factor));
    }
    material
}

/// Each texture that a material may have, and the channel in which a slot of one number finds it.
fn textures(json: &json::Material, shading: Shading) -> Vec<(Slot, Channel, &Use)> {
    use Channel::{Alpha, Blue, Green, Red};
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let json::Extensions { specular, clearcoat, sheen, .. } = extensions;
    let mut textures = match &extensions.specular_glossiness {
        _ if shading == Shading::Unlit => return vec![(Slot::BaseColor, Red, &pbr.base_color_texture)],
        Some(gloss) => vec![
            (Slot::BaseColor, Red, &gloss.diffuse_texture),
            (Slot::Specular, Red, &gloss.specular_glossiness_texture),
            (Slot::Glossiness, Alpha, &gloss.specular_glossiness_texture),
        ],
        None => vec![
            (Slot::BaseColor, Red, &pbr.base_color_texture),
            (Slot::Metallic, Blue, &pbr.metallic_roughness_texture),
            (Slot::Roughness, Green, &pbr.metallic_roughness_texture),
        ],
    };
    textures.extend([
        (Slot::Normal, Red, &json.normal_texture),
        (Slot::Emissive, Red, &json.emissive_texture),
        (Slot::Occlusion, Red, &json.occlusion_texture),
        (Slot::SpecularWeight, Alpha, &specular.specular_texture),
        (Slot::SpecularTint, Red, &specular.specular_color_texture),
        (Slot::Clearcoat, Red, &clearcoat.clearcoat_texture),
        (Slot::ClearcoatRoughness, Green, &clearcoat.clearcoat_roughness_texture),
        (Slot::ClearcoatNormal, Red, &clearcoat.clearcoat_normal_texture),
        (Slot::Sheen, Red, &sheen.sheen_color_texture),
        (Slot::SheenRoughness, Alpha, &sheen.sheen_roughness_texture),
        (Slot::Transmission, Red, &extensions.transmission.transmission_texture),
        (Slot::Thickness, Green, &extensions.volume.thickness_texture),
    ]);
    textures
}
