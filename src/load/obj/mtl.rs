//! Reads an MTL library into [`Definition`]s, and turns a definition and its images into a [`Material`].

use std::path::Path;

use glam::{Mat3, Vec2, Vec3};

use super::names::unquoted;
use crate::load::text::{self, Cursor, quoted};
use crate::scene::{Alpha, Channel, Map, Material, Shading, Slot, Wrap};
use crate::{Error, Place, Result, Warnings, srgb};

/// What a library says about one material. The fields are named after its keywords.
#[derive(Default)]
pub struct Definition {
    pub name: Vec<u8>,
    ka: Option<Vec3>,
    kd: Option<Vec3>,
    ks: Option<Vec3>,
    ke: Option<Vec3>,
    ns: Option<f32>,
    ni: Option<f32>,
    d: Option<f32>,
    illum: Option<f32>,
    tr: Option<f32>,
    pr: Option<f32>,
    pm: Option<f32>,
    ps: Option<Vec3>,
    pc: Option<f32>,
    pcr: Option<f32>,
    pub textures: Vec<Texture>,
}

/// A file that a material names.
pub struct Texture {
    pub file: Vec<u8>,
    /// How it is used, but for its image; none for the kinds of map that are not drawn.
    pub map: Option<Map>,
}

/// Why a statement was not used.
pub enum Fault {
    /// A word stands where a number belongs.
    Word(String),
    /// The material can do without it.
    Unusable(&'static str),
}

/// Reads a library.
pub fn parse(path: &Path, text: &[u8], warnings: &mut Warnings) -> Result<Vec<Definition>> {
    let text = &text::with_plain_spaces(text);
    let mut definitions: Vec<Definition> = Vec::new();
    let (mut lines, mut line) = (Cursor::over(text), 0);
    while !lines.is_done() {
        let (keyword, rest) = (lines.word(), lines.rest_of_line());
        let unfinished = lines.is_done();
        lines.next_line();
        line += 1;
        if keyword.eq_ignore_ascii_case(b"newmtl") {
            definitions.push(Definition::named(rest));
        } else if let Some(Err(fault)) = definitions.last_mut().map(|last| last.read(keyword, rest)) {
            let cause = match fault {
                _ if unfinished => "the file is cut off in its last line, which is left out".into(),
                Fault::Word(cause) => return Err(Error::at(path, Place::Line(line), cause)),
                Fault::Unusable(why) => format!("skipped {}, which {why}", quoted(keyword)),
            };
            warnings.add("skipped material statements", Error::at(path, Place::Line(line), cause));
        }
    }
    repair(path, &mut definitions, warnings);
    Ok(definitions)
}

/// Mends the values that exporters are known to get wrong, in the definitions of one library.
pub fn repair(path: &Path, definitions: &mut [Definition], warnings: &mut Warnings) {
    // No surface gives back that many times the light that falls on it. A large Ka alone is an old way to write a lamp.
    let is_bytes = |color: &Vec3| color.max_element() > 16.0;
    for one in definitions.iter_mut().filter(|one| one.kd.as_ref().is_some_and(is_bytes)) {
        for color in
            [&mut one.ka, &mut one.kd, &mut one.ks].into_iter().flatten().filter(|color| is_bytes(color))
        {
            *color = color.map(|byte| srgb::to_linear(byte.min(255.0) / 255.0));
        }
        warnings.add(
            "colours as bytes",
            Error::file(path, "some colours are far above 1; they are read as sRGB from 0 to 255"),
        );
    }
    // Some exporters write transparency for `d`. Nobody means most of a model to be invisible.
    let invisible = |definition: &Definition| definition.d == Some(0.0) && !definition.names(Slot::Opacity);
    if 2 * definitions.iter().filter(|definition| invisible(definition)).count() > definitions.len() {
        definitions.iter_mut().filter(|definition| invisible(definition)).for_each(|one| one.d = Some(1.0));
        let cause = "most materials have \"d 0\", which would make them invisible; they are drawn opaque";
        warnings.add("invisible materials", Error::file(path, cause));
    }
}

impl Definition {
    /// A material of which nothing is known yet.
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }

    /// Takes in one statement. Programs add keywords of their own, so unknown ones pass.
    pub fn read(&mut self, keyword: &[u8], rest: &[u8]) -> Result<(), Fault> {
        let mut texture = |slot| {
            self.textures.extend(Texture::parse(slot, rest));
            Ok(())
        };
        let scalar = |field: &mut Option<f32>| color(rest).map(|color| *field = Some(color.x));
        let vector = |field: &mut Option<Vec3>| color(rest).map(|color| *field = Some(color));
        match text::lower_case(keyword, &mut [0; 16]) {
            b"ka" => vector(&mut self.ka),
            b"kd" => vector(&mut self.kd),
            b"ks" => vector(&mut self.ks),
            b"ke" => vector(&mut self.ke),
            b"ps" => vector(&mut self.ps),
            b"ns" => scalar(&mut self.ns),
            b"ni" => scalar(&mut self.ni),
            b"d" => scalar(&mut self.d),
            b"tr" => scalar(&mut self.tr),
            b"illum" => scalar(&mut self.illum),
            b"pr" => scalar(&mut self.pr),
            b"pm" => scalar(&mut self.pm),
            b"pc" => scalar(&mut self.pc),
            b"pcr" => scalar(&mut self.pcr),
            b"map_kd" => texture(Some(Slot::BaseColor)),
            b"map_ks" => texture(Some(Slot::Specular)),
            b"map_ke" => texture(Some(Slot::Emissive)),
            b"map_d" | b"map_opacity" => texture(Some(Slot::Opacity)),
            b"bump" | b"map_bump" => texture(Some(Slot::Bump)),
            b"norm" | b"map_norm" | b"map_normal" | b"map_kn" => texture(Some(Slot::Normal)),
            b"map_pr" => texture(Some(Slot::Roughness)),
            b"map_pm" => texture(Some(Slot::Metallic)),
            b"map_ps" => texture(Some(Slot::Sheen)),
            [b'm', b'a', b'p', b'_', ..] | b"disp" | b"decal" | b"refl" => texture(None),
            _ => Ok(()),
        }
    }

    /// Whether it names a map for this slot, found or not.
    fn names(&self, slot: Slot) -> bool {
        self.textures.iter().any(|texture| texture.map.as_ref().is_some_and(|map| map.slot == slot))
    }

    /// The material, given those of its maps whose images were found.
    pub fn material(&self, maps: impl IntoIterator<Item = Map>) -> Material {
        let plain = Material::default();
        let mut material = Material { name: text::to_string(unquoted(&self.name)), ..plain.clone() };
        maps.into_iter().for_each(|map| material.set_map(map));
        let slots: Vec<Slot> = material.maps.iter().map(|map| map.slot).collect();
        // Exporters leave a factor out, or write zero, when a map takes its place.
        let factor = |slot, given: Option<Vec3>, default: Vec3| match given {
            None | Some(Vec3::ZERO) if slots.contains(&slot) => Vec3::ONE,
            Some(Vec3::ZERO) if self.names(slot) => default,
            _ => given.unwrap_or(default),
        };
        let share = |slot, given: Option<f32>, default| {
            factor(slot, given.map(Vec3::splat), Vec3::splat(default)).x.min(1.0)
        };
        let illum = self.illum.unwrap_or(2.0);

        material.base_color = factor(Slot::BaseColor, self.kd, plain.base_color);
        material.ambient = self.ka;
        material.emissive = factor(Slot::Emissive, self.ke, Vec3::ZERO);
        material.mirror = illum >= 3.0;
        // `Ns 0` is written for fully rough. As an exponent it would flood the lit side with Ks.
        let matt = illum == 1.0 || self.ns == Some(0.0) && !material.mirror;
        material.specular = if matt { Vec3::ZERO } else { factor(Slot::Specular, self.ks, Vec3::ZERO) };
        material.shininess = self.ns.filter(|&ns| ns > 0.0).unwrap_or(plain.shininess);

        // Some programs write `Tr 1` for opaque, and nobody exports what cannot be seen.
        let from_tr = self.tr.filter(|&tr| tr < 1.0).map(|tr| 1.0 - tr);
        material.opacity = share(Slot::Opacity, self.d.or(from_tr), 1.0);
        if material.opacity < 1.0 || slots.contains(&Slot::Opacity) {
            material.alpha = Alpha::Blend;
        }

        material.derive_pbr();
        let factors = [self.pr, self.pm, self.pc, self.ps.map(|sheen| sheen.x)];
        if factors.iter().any(Option::is_some) || self.names(Slot::Roughness) || self.names(Slot::Metallic) {
            material.shading = Shading::MetallicRoughness;
            material.roughness = share(Slot::Roughness, self.pr, material.roughness);
            material.metallic = share(Slot::Metallic, self.pm, 0.0);
            material.sheen = factor(Slot::Sheen, self.ps, Vec3::ZERO).min(Vec3::ONE);
            material.sheen_roughness = material.roughness;
            material.clearcoat = self.pc.unwrap_or(0.0).min(1.0);
            material.clearcoat_roughness = self.pcr.unwrap_or(0.0).min(1.0);
            material.ior = self.ni.filter(|&ior| ior > 1.0).unwrap_or(plain.ior);
            if self.ks.is_none() && self.ns.is_none() && illum != 1.0 {
                material.derive_classic();
            }
        }
        material
    }
}

/// Three numbers, or one that stands for all three.
fn color(rest: &[u8]) -> Result<Vec3, Fault> {
    let mut cursor = Cursor::over(rest.strip_prefix(b"-halo").unwrap_or(rest));
    if rest.starts_with(b"spectral") || rest.starts_with(b"xyz") {
        return Err(Fault::Unusable("is not an RGB colour"));
    }
    let (mut numbers, mut count) = ([0.0; 3], 0);
    while count < 3 && !matches!(cursor.skip_blanks(), b'\n' | b'#') {
        numbers[count] = cursor.number().ok_or_else(|| Fault::Word(cursor.not_a_number()))? as f32;
        count += 1;
    }
    let color = match count {
        1 => Vec3::splat(numbers[0]),
        3 => Vec3::from(numbers),
        _ => return Err(Fault::Unusable("lacks a number")),
    };
    if color.is_finite() { Ok(color.max(Vec3::ZERO)) } else { Err(Fault::Unusable("is not finite")) }
}

impl Texture {
    /// Reads a file name, which may hold spaces, with options before or after it.
    fn parse(slot: Option<Slot>, rest: &[u8]) -> Option<Self> {
        let mut map = Map::new(slot.unwrap_or(Slot::BaseColor), 0);
        if slot == Some(Slot::Opacity) {
            map.channel = Channel::AlphaOrRed;
        }
        let mut cursor = Cursor::over(rest);
        while read_option(&mut cursor, &mut map) {}
        let (start, mut end) = (cursor.at, cursor.at);
        if let quote @ (b'"' | b'\'') = cursor.skip_blanks()
            && let Some(length) = memchr::memchr(quote, &rest[cursor.at + 1..])
        {
            cursor.at += length + 2;
            end = cursor.at;
        }
        while !cursor.at_line_end() && !read_option(&mut cursor, &mut map) {
            cursor.word();
            end = cursor.at;
        }
        while read_option(&mut cursor, &mut map) {}
        let file = rest[start..end].trim_ascii();
        (!unquoted(file).is_empty()).then(|| Self { file: file.to_vec(), map: slot.map(|_| map) })
    }
}

/// Reads one option of a map, if one comes next.
fn read_option(cursor: &mut Cursor, map: &mut Map) -> bool {
    let mut ahead = *cursor;
    let numbers = |ahead: &mut Cursor, most: usize, default: f32| {
        let mut numbers = [default; 3];
        for number in &mut numbers[..most] {
            let Some(value) = ahead.number() else { break };
            *number = Some(value as f32).filter(|value| value.is_finite()).unwrap_or(default);
        }
        Vec2::new(numbers[0], numbers[1])
    };
    match text::lower_case(ahead.word(), &mut [0; 16]) {
        b"-s" => {
            let scale = numbers(&mut ahead, 3, 1.0);
            map.transform = Mat3::from_cols(Vec3::X * scale.x, Vec3::Y * scale.y, map.transform.z_axis);
        }
        b"-o" => map.transform.z_axis = numbers(&mut ahead, 3, 0.0).extend(1.0),
        b"-bm" => map.strength = numbers(&mut ahead, 1, 1.0).x,
        b"-clamp" => {
            let on = matches!(text::lower_case(ahead.word(), &mut [0; 16]), b"on" | b"1" | b"true");
            map.sampler.wrap = [if on { Wrap::Clamp } else { Wrap::Repeat }; 2];
        }
        b"-imfchan" => match ahead.word() {
            b"r" => map.channel = Channel::Red,
            b"g" => map.channel = Channel::Green,
            b"b" => map.channel = Channel::Blue,
            b"m" => map.channel = Channel::Alpha,
            _ => {}
        },
        b"-t" => _ = numbers(&mut ahead, 3, 0.0),
        b"-mm" => _ = numbers(&mut ahead, 2, 0.0),
        b"-blendu" | b"-blendv" | b"-cc" | b"-boost" | b"-texres" | b"-type" | b"-colorspace" => {
            _ = ahead.word()
        }
        _ => return false,
    }
    *cursor = ahead;
    true
}
