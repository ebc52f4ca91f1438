//! three.js materials and their textures, in the spelling of format 3 (`colorDiffuse`, `mapDiffuse`) and of
//! formats 4.x (`color`, `map`). Exporters are loose with types, so a value of the wrong one counts as absent.

use std::path::Path;

use glam::{DVec2, DVec3, Mat3, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::document::Document;
use super::geometry::{color_of_hex, color_of_stored};
use super::numbers::float;
use super::shapes::turn;
use crate::Scene;
use crate::load::Source;
use crate::load::data_uri::{decode_base64, is_data};
use crate::scene::{Alpha, Channel, Map, Material, Sampler, Shading, Slot, TexelFilter, Wrap};

/// A material of the scene, and what it asks of the mesh below it.
#[derive(Clone, Copy, Default)]
pub(super) struct Coat {
    pub material: Option<u32>,
    pub shows_colors: bool,
    pub is_faceted: bool,
}

/// Each texture's key in format 3, if it has one, and in 4.x; what it controls; and the channel that three.js
/// reads.
const MAPS: [(&str, &str, Slot, Channel); 18] = [
    ("mapDiffuse", "map", Slot::BaseColor, Channel::Red),
    ("mapAlpha", "alphaMap", Slot::Opacity, Channel::Green),
    ("mapEmissive", "emissiveMap", Slot::Emissive, Channel::Red),
    ("mapSpecular", "specularMap", Slot::Specular, Channel::Red),
    ("mapNormal", "normalMap", Slot::Normal, Channel::Red),
    ("mapBump", "bumpMap", Slot::Bump, Channel::Red),
    ("mapAO", "aoMap", Slot::Occlusion, Channel::Red),
    ("mapMetalness", "metalnessMap", Slot::Metallic, Channel::Blue),
    ("mapRoughness", "roughnessMap", Slot::Roughness, Channel::Green),
    ("", "specularIntensityMap", Slot::SpecularWeight, Channel::Alpha),
    ("", "specularColorMap", Slot::SpecularTint, Channel::Red),
    ("", "clearcoatMap", Slot::Clearcoat, Channel::Red),
    ("", "clearcoatRoughnessMap", Slot::ClearcoatRoughness, Channel::Green),
    ("", "clearcoatNormalMap", Slot::ClearcoatNormal, Channel::Red),
    ("", "sheenColorMap", Slot::Sheen, Channel::Red),
    ("", "sheenRoughnessMap", Slot::SheenRoughness, Channel::Alpha),
    ("", "transmissionMap", Slot::Transmission, Channel::Red),
    ("", "thicknessMap", Slot::Thickness, Channel::Green),
];

const UNSUPPORTED: &str = "unsupported material properties";

/// Adds the materials of one file to a scene.
pub(super) struct Library<'a> {
    source: &'a Source<'a>,
    textures: FxHashMap<&'a str, &'a Value>,
    urls: FxHashMap<&'a str, &'a Value>,
    /// The image of each id or file name that has been asked for.
    images: FxHashMap<&'a str, Option<usize>>,
    version: f64,
}

pub(super) fn by_uuid(list: &[Value]) -> FxHashMap<&str, &Value> {
    list.iter().filter_map(|item| Some((item["uuid"].as_str()?, item))).collect()
}

fn number(value: &Value) -> Option<f32> {
    float(value).map(|number| number as f32).filter(|number| number.is_finite())
}

fn pair(value: &Value) -> Option<DVec2> {
    Some(DVec2::new(number(&value[0])?.into(), number(&value[1])?.into()))
}

fn color(value: &Value) -> Option<Vec3> {
    let listed = || Some(DVec3::new(float(&value[0])?, float(&value[1])?, float(&value[2])?));
    let written = || {
        let text = value.as_str()?;
        let css =
            || csscolorparser::parse(&text.replace("0x", "#")).ok().map(|css| Vec3::new(css.r, css.g, css.b));
        text.parse().ok().map(color_of_hex).or_else(|| Some(color_of_stored(css()?.into())))
    };
    value.as_f64().map(color_of_hex).or_else(|| listed().map(color_of_stored)).or_else(written)
}

/// Whether JavaScript would take the value for true.
fn is_set(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == 0.0 || *value == "")
}

impl<'a> Library<'a> {
    pub fn new(source: &'a Source, document: &'a Document) -> Self {
        let (textures, urls) = (by_uuid(&document.textures), by_uuid(&document.images));
        // No output may replace a file that the model names, even one that is not drawn.
        let unused = ["mapLight", "mapDisplacement"]
            .iter()
            .flat_map(|key| document.materials.iter().map(move |m| &m[key]));
        for name in document.images.iter().map(|image| &image["url"]).chain(unused).filter_map(Value::as_str)
        {
            if !is_data(name) {
                source.mention(Path::new(""), name.as_bytes());
            }
        }
        Self {
            source,
            textures,
            urls,
            images: FxHashMap::default(),
            version: document.version().unwrap_or(3.0),
        }
    }

    pub fn add(&mut self, json: &'a Value, scene: &mut Scene) -> Coat {
        let either = |old: &str, new: &str| json.get(old).unwrap_or(&json[new]);
        let name = either("DbgName", "name").as_str().unwrap_or_default();
        let mut material = Material { name: name.into(), ..Material::default() };
        material.maps = MAPS.iter().filter_map(|&keys| self.map(json, keys, scene)).collect();
        let is_textured = material.map(Slot::BaseColor).is_some();
        // Exporters leave the colour black under a texture, which would hide it.
        let diffuse = color(either("colorDiffuse", "color")).filter(|&c| !is_textured || c != Vec3::ZERO);
        let shows_colors = is_set(&json["vertexColors"]);
        let unpainted = if is_textured || shows_colors { Vec3::ONE } else { material.base_color };
        material.base_color = diffuse.unwrap_or(unpainted);
        let glow = number(&json["emissiveIntensity"]).unwrap_or(1.0).max(0.0);
        material.emissive = color(either("colorEmissive", "emissive")).unwrap_or_default() * glow;
        material.specular =
            color(either("colorSpecular", "specular")).unwrap_or(color_of_hex(0x111111.into()));
        material.shininess = number(either("specularCoef", "shininess")).unwrap_or(30.0).max(1.0);
        set_opacity(&mut material, json);
        let kind = json["type"].as_str().or(json["shading"].as_str()).unwrap_or("lambert");
        set_shading(self.source, &mut material, json, &kind.to_ascii_lowercase(), scene);
        scene.materials.push(material);
        Coat {
            material: Some(scene.materials.len() as u32 - 1),
            shows_colors,
            is_faceted: json["flatShading"] == true || json["shading"] == 1.0,
        }
    }

    fn map(&mut self, json: &'a Value, keys: (&str, &str, Slot, Channel), scene: &mut Scene) -> Option<Map> {
        let (old, new, slot, channel) = keys;
        if slot == Slot::Normal && json[new].is_string() && json["normalMapType"] == 1.0 {
            self.source.warn(
                &mut scene.warnings,
                UNSUPPORTED,
                "a normal map in object space is not implemented and is left out",
            );
            return None;
        }
        let mut map = if let Some(file) = json[old].as_str().filter(|file| !file.is_empty()) {
            let mut map = Map::new(slot, self.image(file, &json[old], scene)?);
            let [repeat, offset, wrap] = ["Repeat", "Offset", "Wrap"].map(|key| &json[format!("{old}{key}")]);
            map.transform = placement(pair(repeat), pair(offset), DVec2::ZERO, 0.0);
            map.sampler.wrap = [&wrap[0], &wrap[1]].map(wrapping);
            map.uv_set = usize::from(slot == Slot::Occlusion);
            map
        } else {
            self.texture(json[new].as_str()?, slot, scene)?
        };
        map.channel = channel;
        let strength = match slot {
            Slot::Normal => {
                number(&json["mapNormalFactor"]).or(normal_scale(self.source, &json["normalScale"], scene))
            }
            Slot::ClearcoatNormal => normal_scale(self.source, &json["clearcoatNormalScale"], scene),
            Slot::Bump => number(&json["mapBumpScale"]).or(number(&json["bumpScale"])),
            Slot::Occlusion => number(&json["aoMapIntensity"]),
            _ => None,
        };
        map.strength = strength.unwrap_or(1.0);
        Some(map)
    }

    fn texture(&mut self, id: &str, slot: Slot, scene: &mut Scene) -> Option<Map> {
        const NEAREST_FILTER: f64 = 1003.0;
        let found = self.textures.get(id).and_then(|&texture| {
            let image = texture["image"].as_str()?;
            Some((texture, image, &self.urls.get(image)?["url"]))
        });
        let Some((texture, image, url)) = found else {
            self.source.warn(
                &mut scene.warnings,
                "missing textures",
                format!("the file does not define the texture {id}"),
            );
            return None;
        };
        let mut map = Map::new(slot, self.image(image, url, scene)?);
        let (center, angle) = (pair(&texture["center"]), number(&texture["rotation"]).unwrap_or(0.0));
        let (repeat, offset) = (pair(&texture["repeat"]), pair(&texture["offset"]));
        map.transform = placement(repeat, offset, center.unwrap_or_default(), angle.into());
        if texture["flipY"] == false {
            map.transform = Mat3::from_cols(Vec3::X, Vec3::NEG_Y, Vec3::new(0.0, 1.0, 1.0)) * map.transform;
        }
        // Before a texture had a `channel`, occlusion always lay on the second set.
        let usual = slot == Slot::Occlusion && self.version < 4.6;
        map.uv_set = usize::from(number(&texture["channel"]).map_or(usual, |channel| channel == 1.0));
        let magnify = (texture["magFilter"] == NEAREST_FILTER).then_some(TexelFilter::Nearest);
        map.sampler =
            Sampler { wrap: [0, 1].map(|axis| wrapping(&texture["wrap"][axis])), magnify, minify: None };
        Some(map)
    }

    fn image(&mut self, key: &'a str, url: &Value, scene: &mut Scene) -> Option<usize> {
        let Scene { images, warnings, .. } = scene;
        *self.images.entry(key).or_insert_with(|| {
            let image = match url.as_str() {
                Some(file) if !is_data(file) => self.source.image(file.as_bytes(), warnings)?,
                uri => {
                    let Some(Ok(bytes)) = uri.and_then(decode_base64) else {
                        let message =
                            "an image is neither a file name nor a base64 data URI, and is left out";
                        self.source.warn(warnings, "unreadable textures", message);
                        return None;
                    };
                    self.source.embedded_image(&format!("image {}", images.len()), bytes, warnings)?
                }
            };
            images.push(image);
            Some(images.len() - 1)
        })
    }
}

/// The depth of a normal map, which is one number or one for each axis.
fn normal_scale(source: &Source, value: &Value, scene: &mut Scene) -> Option<f32> {
    let Some(scale) = pair(value) else { return number(value) };
    if scale.x * scale.y < 0.0 {
        let message = "a `normalScale` of two signs is not implemented; the bumps are inverted along v";
        source.warn(&mut scene.warnings, UNSUPPORTED, message);
    }
    Some(scale.x as f32)
}

fn set_opacity(material: &mut Material, json: &Value) {
    // In format 3 `transparency` is the opacity, but converters from MTL write 0 for opaque.
    let old = number(&json["transparency"]).filter(|&opacity| opacity > 0.0);
    let opacity = number(&json["opacity"]).or(old).unwrap_or(1.0).clamp(0.0, 1.0);
    let cutoff = number(&json["alphaTest"]).filter(|&cutoff| cutoff > 0.0);
    // A material of format 3, which has no `type`, needs no `transparent` either.
    let transparent = json["transparent"] == true || json["type"].is_null() && 0.0 < opacity && opacity < 1.0;
    if json["visible"] == false || json["colorWrite"] == false {
        (material.alpha, material.opacity) = (Alpha::Mask(0.5), 0.0);
    } else if transparent || old.is_some_and(|opacity| opacity < 1.0) {
        (material.alpha, material.opacity) = (Alpha::Blend, opacity);
    } else if let Some(cutoff) = cutoff {
        (material.alpha, material.opacity) = (Alpha::Mask(cutoff), opacity);
    }
}

fn set_shading(source: &Source, material: &mut Material, json: &Value, kind: &str, scene: &mut Scene) {
    let is = |names: &[&str]| names.iter().any(|name| kind.contains(name));
    if is(&["standard", "physical"]) {
        return set_physical(source, material, json, scene);
    }
    if is(&["basic", "dashed", "point"]) {
        material.shading = Shading::Unlit;
    } else if is(&["lambert", "toon"]) {
        material.specular = Vec3::ZERO;
    } else if !is(&["phong"]) {
        let kind = json["type"].as_str().unwrap_or(kind);
        source.warn(
            &mut scene.warnings,
            "unknown materials",
            format!("{kind} is not implemented and is drawn as plastic"),
        );
    }
    material.derive_pbr();
}

/// `MeshStandardMaterial`, and all that `MeshPhysicalMaterial` adds to it.
fn set_physical(source: &Source, material: &mut Material, json: &Value, scene: &mut Scene) {
    let share = |key: &str, default: f32| number(&json[key]).unwrap_or(default).clamp(0.0, 1.0);
    let positive = |key: &str| number(&json[key]).filter(|&number| number > 0.0);
    material.shading = Shading::MetallicRoughness;
    (material.metallic, material.roughness) = (share("metalness", 0.0), share("roughness", 1.0));
    material.specular_weight = share("specularIntensity", 1.0);
    material.specular_tint = color(&json["specularColor"]).unwrap_or(Vec3::ONE);
    material.clearcoat = share("clearcoat", share("clearCoat", 0.0));
    material.clearcoat_roughness = share("clearcoatRoughness", share("clearCoatRoughness", 0.0));
    material.sheen = color(&json["sheenColor"]).unwrap_or_default() * share("sheen", 0.0);
    material.sheen_roughness = share("sheenRoughness", 1.0);
    material.transmission = share("transmission", 0.0);
    material.thickness = positive("thickness").unwrap_or(0.0);
    material.attenuation_color = color(&json["attenuationColor"]).unwrap_or(Vec3::ONE);
    material.attenuation_distance = positive("attenuationDistance").unwrap_or(f32::INFINITY);
    // three.js saves the index of refraction as a reflectivity, which a standard material does not have.
    let amplitude =
        0.4 * if json["type"] == "MeshPhysicalMaterial" { share("reflectivity", 0.5) } else { 0.5 };
    material.ior = number(&json["ior"]).unwrap_or((1.0 + amplitude) / (1.0 - amplitude)).max(1.0);
    for key in ["anisotropy", "dispersion", "iridescence"].into_iter().filter(|key| positive(key).is_some()) {
        source.warn(
            &mut scene.warnings,
            UNSUPPORTED,
            format!("a material's `{key}` is not implemented and is ignored"),
        );
    }
    material.derive_classic();
}

/// Texture coordinates are turned and scaled about the centre, and then moved.
fn placement(repeat: Option<DVec2>, offset: Option<DVec2>, center: DVec2, angle: f64) -> Mat3 {
    let (repeat, turn) = (repeat.unwrap_or(DVec2::ONE), turn(-angle));
    let (u, v) = (repeat * turn, repeat * turn.perp());
    let shift = center + offset.unwrap_or_default() - u * center.x - v * center.y;
    Mat3::from_cols(u.extend(0.0).as_vec3(), v.extend(0.0).as_vec3(), shift.extend(1.0).as_vec3())
}

/// From a name or from the number of a three.js constant.
fn wrapping(value: &Value) -> Wrap {
    match (float(value), value.as_str()) {
        (Some(1001.0), _) | (_, Some("ClampToEdgeWrapping")) => Wrap::Clamp,
        (Some(1002.0), _) | (_, Some("mirror" | "MirroredRepeatWrapping")) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
