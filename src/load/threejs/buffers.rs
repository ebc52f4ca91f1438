//! `BufferGeometry`: an array for each attribute, perhaps an index, and groups that pick materials.

use glam::{DVec2, DVec3};

use super::document::{Buffer, Document};
use super::geometry::{Geometry, color_of_stored};
use crate::Warnings;
use crate::load::Source;
use crate::load::convert::whole_u32;
use crate::load::surface::opaque;
use crate::scene::Attribute;

/// `linear_colors` is for files written since three.js began to manage colour.
pub(super) fn read(
    source: &Source,
    data: &Document,
    linear_colors: bool,
    warnings: &mut Warnings,
) -> Result<Geometry, String> {
    let attribute =
        |name: &str| data.attributes.get(name).map_or(Ok(Vec::new()), |buffer| items(data, name, buffer));
    let mut geometry = Geometry::at(attribute("position")?.into_iter().map(xyz));
    let count = geometry.mesh.positions.len();
    let mut per_vertex = |name: &str| {
        let mut items = attribute(name)?;
        if (1..count).contains(&items.len()) {
            source.warn(
                warnings,
                "short attributes",
                format!("the attribute `{name}` is too short and is ignored"),
            );
            items.clear();
        }
        Ok::<_, String>(items.into_iter().take(count))
    };
    let mesh = &mut geometry.mesh;
    mesh.normals = Attribute::per_vertex(per_vertex("normal")?.map(|item| xyz(item).as_vec3()).collect());
    let second_set = if data.attributes.contains_key("uv1") { "uv1" } else { "uv2" };
    for (set, name) in mesh.uvs.iter_mut().zip(["uv", second_set]) {
        set.values = per_vertex(name)?.map(|[u, v, ..]| DVec2::new(u, v).as_vec2()).collect();
    }
    let color = |item: [f64; 4]| {
        let [red, green, blue, _] =
            opaque(if linear_colors { xyz(item).as_vec3() } else { color_of_stored(xyz(item)) });
        [red, green, blue, item[3] as f32].map(|channel| if channel > 0.0 { channel.min(1.0) } else { 0.0 })
    };
    mesh.colors = Attribute::per_vertex(per_vertex("color")?.map(color).collect());

    let index = data.index.as_ref().or(data.attributes.get("index"));
    let mut corners: Vec<f64> = match index {
        Some(index) => index.array.iter().collect(),
        None => (0..count).map(|vertex| vertex as f64).collect(),
    };
    geometry.slots = vec![0; corners.len() / 3];
    // Where groups overlap, the earlier one keeps its corners.
    let mut groups: Vec<_> = [&data.groups, &data.drawcalls, &data.offsets].into_iter().flatten().collect();
    groups.sort_by_key(|group| group.start.get());
    let mut done = 0;
    for group in groups {
        let end = group
            .count
            .map_or(usize::MAX, |count| group.start.get().saturating_add(count.get()))
            .min(corners.len());
        let start = group.start.get().max(done);
        if start < end {
            corners[start..end].iter_mut().for_each(|corner| *corner += f64::from(group.index.0));
            geometry.slots[start / 3..end / 3].fill(group.material_index.0);
            done = end;
        }
    }
    let checked = |corner: f64| match whole_u32(corner) {
        Some(index) if (index as usize) < count => Ok(index),
        _ => Err(format!("vertex {corner} is out of range: there are {count} vertices")),
    };
    geometry.sequence = corners.into_iter().map(checked).collect::<Result<_, _>>()?;
    geometry.mesh.triangles = geometry.sequence.as_chunks().0.to_vec();
    Ok(geometry)
}

fn xyz([x, y, z, _]: [f64; 4]) -> DVec3 {
    DVec3::new(x, y, z)
}

/// The items of an attribute, filled up to four numbers as a shader would see them.
fn items(data: &Document, name: &str, buffer: &Buffer) -> Result<Vec<[f64; 4]>, String> {
    let broken = |why: &str| format!("the attribute `{name}` {why}");
    let size = buffer.item_size.get();
    if !(1..=4).contains(&size) {
        return Err(broken("needs an `itemSize` from 1 to 4"));
    }
    let (numbers, kind, offset, stride): (Vec<f64>, _, _, _) = match &buffer.data {
        None => (buffer.array.iter().collect(), &buffer.kind, 0, size),
        Some(id) => {
            let shared = data.interleaved_buffers.get(id).ok_or_else(|| broken("names a missing buffer"))?;
            let words =
                data.array_buffers.get(&shared.buffer).ok_or_else(|| broken("names a missing buffer"))?;
            let numbers = unpack(words, &shared.kind).ok_or_else(|| broken("has an unknown type"))?;
            (numbers, &shared.kind, buffer.offset.get(), shared.stride.get())
        }
    };
    if offset.saturating_add(size) > stride || !numbers.len().is_multiple_of(stride) {
        return Err(broken("does not hold a whole number of items"));
    }
    let one = match kind.as_str() {
        _ if !buffer.normalized => 1.0,
        "Int8Array" => 127.0,
        "Uint8Array" | "Uint8ClampedArray" => 255.0,
        "Int16Array" => 32_767.0,
        "Uint16Array" => 65_535.0,
        "Int32Array" => f64::from(i32::MAX),
        "Uint32Array" => f64::from(u32::MAX),
        _ => 1.0,
    };
    let item = |record: &[f64]| {
        let mut item = [0.0, 0.0, 0.0, 1.0];
        item.iter_mut().zip(&record[offset..][..size]).for_each(|(to, from)| *to = from / one);
        item
    };
    Ok(numbers.chunks_exact(stride).map(item).collect())
}

/// The typed array whose bytes were written as little-endian 32-bit words.
fn unpack(words: &[u32], kind: &str) -> Option<Vec<f64>> {
    let fields = |bits: u32, number: fn(u32) -> f64| {
        let of_word = move |&word: &u32| (0..32 / bits).map(move |field| number(word >> (field * bits)));
        Some(words.iter().flat_map(of_word).collect())
    };
    match kind {
        "Float32Array" => fields(32, |field| f32::from_bits(field).into()),
        "Int32Array" => fields(32, |field| (field as i32).into()),
        "Uint32Array" => fields(32, f64::from),
        "Int16Array" => fields(16, |field| (field as i16).into()),
        "Uint16Array" => fields(16, |field| (field as u16).into()),
        "Int8Array" => fields(8, |field| (field as i8).into()),
        "Uint8Array" | "Uint8ClampedArray" => fields(8, |field| (field as u8).into()),
        _ => None,
    }
}
