//! 3MF's property groups as they are written: base materials, colours, texture coordinates, and mixtures
//! and layers of those.

use glam::{DVec2, Vec2, Vec3};

use super::package::part_name;
use super::xml::Tag;
use crate::load::surface::{color_of_bytes, plain_color};
use crate::load::text::{quoted, short_name};
use crate::scene::{Alpha, Material, Sampler, Shading, TexelFilter, Wrap};

/// A property group as it is written.
pub(super) struct Group {
    pub id: u32,
    pub entries: Entries,
    /// The id of a group with a finish for each entry.
    pub finishes: Option<u32>,
}

pub(super) enum Entries {
    Materials(Vec<Material>),
    Colors(Vec<[f32; 4]>),
    /// Display properties, as materials that still lack their colour.
    Finishes(Vec<Material>),
    Uvs {
        texture: u32,
        uvs: Vec<Vec2>,
    },
    Mixtures {
        group: u32,
        ingredients: Vec<u32>,
        shares: Vec<Vec<f64>>,
    },
    Layers {
        groups: Vec<u32>,
        multiply: Vec<bool>,
        places: Vec<Vec<u32>>,
    },
}

/// The most layers that are blended. Real files have a material, a colour and a texture or two.
const LAYERS: usize = 16;

impl Group {
    /// The empty group that a tag starts, if it starts one.
    pub fn start(tag: &Tag) -> Result<Option<Self>, String> {
        let entries = match tag.name() {
            "basematerials" => Entries::Materials(Vec::new()),
            "colorgroup" => Entries::Colors(Vec::new()),
            "pbmetallicdisplayproperties" | "pbspeculardisplayproperties" => Entries::Finishes(Vec::new()),
            "texture2dgroup" => Entries::Uvs { texture: tag.index("texid")?, uvs: Vec::new() },
            "compositematerials" => {
                let (group, ingredients) = (tag.index("matid")?, tag.indices("matindices")?);
                Entries::Mixtures { group, ingredients, shares: Vec::new() }
            }
            "multiproperties" => {
                let (groups, methods) = (tag.indices("pids")?, tag.text("blendmethods")?.unwrap_or_default());
                if groups.len() > LAYERS {
                    return Err(format!("{} layers are past the limit of {LAYERS}", groups.len()));
                }
                // The first layer has no method, since there is nothing below it.
                let methods = [""].into_iter().chain(methods.split_ascii_whitespace());
                Entries::Layers {
                    groups,
                    multiply: methods.map(|m| m == "multiply").collect(),
                    places: Vec::new(),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { id: tag.index("id")?, entries, finishes: tag.optional_index("displaypropertiesid")? }))
    }

    /// Reads a tag from inside the group.
    pub fn read(&mut self, tag: &Tag) -> Result<(), String> {
        match (&mut self.entries, tag.name()) {
            (Entries::Materials(materials), "base") => materials.push(base_material(tag)?),
            (Entries::Colors(colors), "color") => colors.push(color(&tag.required_text("color")?)?),
            (Entries::Finishes(finishes), "pbmetallic" | "pbspecular") => finishes.push(finish(tag)?),
            (Entries::Uvs { uvs, .. }, "tex2coord") => {
                uvs.push(DVec2::new(tag.number("u")?, tag.number("v")?).as_vec2())
            }
            (Entries::Mixtures { shares, .. }, "composite") => shares.push(tag.numbers("values")?),
            (Entries::Layers { places, .. }, "multi") => places.push(tag.indices("pindices")?),
            _ => {}
        }
        Ok(())
    }
}

fn color(text: &str) -> Result<[f32; 4], String> {
    let unreadable = |_| format!("expected a colour such as #RRGGBB, found {}", quoted(text.as_bytes()));
    let [red, green, blue, alpha] = csscolorparser::parse(text).map_err(unreadable)?.to_rgba8();
    let [red, green, blue, _] = color_of_bytes([red, green, blue]);
    Ok([red, green, blue, f32::from(alpha) / 255.0])
}

fn base_material(tag: &Tag) -> Result<Material, String> {
    let color = tag.text("displaycolor")?.map_or(Ok(plain_color()), |text| color(&text))?;
    // Nothing that is printed is invisible: an alpha of 0 is one that the writer left unset.
    let opacity = if color[3] > 0.0 { color[3] } else { 1.0 };
    Ok(Material {
        name: tag.text("name")?.unwrap_or_default().into_owned(),
        base_color: Vec3::from_slice(&color),
        opacity,
        alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        ..Material::default()
    })
}

fn finish(tag: &Tag) -> Result<Material, String> {
    let share = |name, default| {
        let share = tag.numbers(name)?.first().map(|&share| share as f32).filter(|share| share.is_finite());
        Ok::<_, String>(share.unwrap_or(default).clamp(0.0, 1.0))
    };
    let mut material =
        Material { name: short_name(&tag.text("name")?.unwrap_or_default()), ..Material::default() };
    if tag.name() == "pbmetallic" {
        material.shading = Shading::MetallicRoughness;
        (material.metallic, material.roughness) = (share("metallicness", 0.0)?, share("roughness", 1.0)?);
    } else {
        material.shading = Shading::SpecularGlossiness;
        material.specular =
            Vec3::from_slice(&color(tag.text("specularcolor")?.as_deref().unwrap_or("#383838"))?);
        material.roughness = 1.0 - share("glossiness", 0.0)?;
    }
    material.derive_classic();
    Ok(material)
}

/// A `<texture2d>`.
pub(super) struct Texture {
    pub part: String,
    pub sampler: Sampler,
}

impl Texture {
    pub fn read(tag: &Tag) -> Result<Self, String> {
        let wrap = |name| {
            tag.text(name).map(|style| match style.as_deref() {
                Some("mirror") => Wrap::Mirror,
                Some("clamp" | "none") => Wrap::Clamp,
                _ => Wrap::Repeat,
            })
        };
        let magnify = (tag.text("filter")?.as_deref() == Some("nearest")).then_some(TexelFilter::Nearest);
        let sampler = Sampler { wrap: [wrap("tilestyleu")?, wrap("tilestylev")?], magnify, minify: None };
        Ok(Self { part: part_name(tag.required_text("path")?.as_bytes()), sampler })
    }
}
