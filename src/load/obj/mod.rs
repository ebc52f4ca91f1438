//! Wavefront OBJ. The text is cut into chunks that are parsed in parallel ([`parse`]), joined in order
//! ([`join`]), made into a mesh ([`geometry`]) and given materials ([`library`], [`mtl`]).

mod from_tobj;
mod geometry;
mod join;
mod library;
mod mtl;
mod names;
mod parse;

use rayon::prelude::*;

use super::origin::Origin;
use super::text::{self, Cursor};
use super::{Format, Source};
use crate::{Place, Result, Scene, limits};
use join::Joined;
use parse::Chunk;

pub(super) const FORMAT: Format = Format { name: "obj", extensions: &["obj"], has_signature, load };

/// The bytes of text in a chunk. What a few chunks hold stays in cache until it is joined.
const CHUNK_BYTES: usize = 1 << 17;

/// OBJ has no signature, but no other format opens with its statements and then a vertex.
fn has_signature(bytes: &[u8]) -> bool {
    let mut cursor = Cursor::new(bytes, 0..bytes.len().min(1 << 16));
    while cursor.skip_empty_lines() {
        match cursor.word() {
            b"v" | b"vn" => return (0..3).all(|_| cursor.number().is_some()),
            [b'#', ..] | b"mtllib" | b"usemtl" | b"o" | b"g" | b"s" | b"vt" | b"f" => cursor.next_line(),
            _ => break,
        }
    }
    false
}

fn load(source: &Source) -> Result<Scene> {
    let text = source.text();
    let head = &text[..text.len().min(256)];
    if head.contains(&0) && parse::first_positions(head).next().is_none() {
        let cause = "this is binary data, or UTF-16 with no byte-order mark, but an OBJ model is plain text";
        return Err(source.error(Place::Whole, cause));
    }
    let origin = Origin::near(parse::first_positions(&text));
    let mut joined = read(source, &text, origin)?;

    let mesh = geometry::mesh(source, &mut joined)?;
    if mesh.parts.is_empty() {
        return Ok(Scene { warnings: joined.warnings, ..Scene::default() });
    }
    let mut scene = Scene::from_mesh(mesh);
    scene.instances[0].transform = origin.transform();
    scene.objects = joined.objects.into_list().iter().map(|name| text::to_string(name)).collect();
    scene.warnings = joined.warnings;
    library::assign_materials(
        source,
        &joined.libraries.into_list(),
        &joined.materials.into_list(),
        &mut scene,
    )?;
    Ok(scene)
}

/// Parses a few chunks for each thread at a time, while the ones before them are joined. The chunks' buffers
/// are used again, since touching fresh memory costs as much as parsing into it.
fn read(source: &Source, text: &[u8], origin: Origin) -> Result<Joined> {
    type Parsed = (Chunk, Option<String>);
    let ranges = text::chunks(text, 0, CHUNK_BYTES);
    let wave = (4 * rayon::current_num_threads()).min(ranges.len()).max(1);
    let [mut parsing, mut parsed] =
        [(); 2].map(|()| (0..wave).map(|_| Parsed::default()).collect::<Vec<_>>());
    let (mut joined, mut ready) = (Joined::default(), 0);

    for ranges in ranges.chunks(wave).chain([&[][..]]) {
        let mut join = || {
            parsed[..ready].iter_mut().try_for_each(|(chunk, fault)| {
                if let Some(cause) = fault {
                    return Err(source.error(Place::Line((joined.line + chunk.line + 1) as usize), cause));
                }
                joined.append(source.path, chunk);
                if joined.largest_count() as u64 > limits::PRIMITIVES {
                    let cause =
                        format!("more than the limit of {} vertices, faces or lines", limits::PRIMITIVES);
                    return Err(source.error(Place::Whole, cause));
                }
                Ok(())
            })
        };
        let mut parse = || {
            parsing.par_iter_mut().zip(ranges).for_each(|((chunk, fault), range)| {
                *fault = chunk.parse(text, range.clone(), origin).err();
            });
        };
        // A small file does not wait for other threads to wake.
        if wave == 1 { (join(), parse()) } else { rayon::join(join, parse) }.0?;
        std::mem::swap(&mut parsing, &mut parsed);
        ready = ranges.len();
    }
    Ok(joined)
}
