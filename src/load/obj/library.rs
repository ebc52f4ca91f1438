//! From the names in `mtllib` and `usemtl` to a scene's materials and images.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::join::Numbering;
use super::mtl::{self, Definition};
use super::names::{library_names, loosely, unquoted};
use crate::file::impostor;
use crate::load::text::quoted;
use crate::load::{Source, source};
use crate::scene::{Image, Map};
use crate::{Error, Result, Scene, Warnings};

/// A material's definition, and the folder of its library, in which its textures are looked for first.
pub type Located = (Definition, PathBuf);

/// Reads the libraries in the `mtllib` statements `lists`, and makes the parts of the scene's one mesh,
/// whose materials count `used`, count the scene's materials instead.
pub fn assign_materials(
    source: &Source,
    lists: &[Vec<u8>],
    used: &[Vec<u8>],
    scene: &mut Scene,
) -> Result<()> {
    let (definitions, all_read) = read_libraries(source, lists, &mut scene.warnings)?;
    // The first definition of a name counts.
    let numbered =
        || definitions.iter().enumerate().rev().map(|(k, (material, _))| (&material.name, k as u32));
    let exact: FxHashMap<_, _> = numbered().collect();
    let mut loose: Option<FxHashMap<_, _>> = None;
    let find = |name: &Vec<u8>| {
        let found = exact.get(name).or_else(|| {
            let loose = loose.get_or_insert_with(|| numbered().map(|(name, k)| (loosely(name), k)).collect());
            loose.get(&loosely(name))
        });
        // These are exporters' words for no material.
        if found.is_none() && all_read && !matches!(&*loosely(name), "" | "none" | "(null)") {
            let cause = format!("no library defines the material {}; its faces are grey", quoted(name));
            source.warn(&mut scene.warnings, "unknown materials", cause);
        }
        found.copied()
    };
    let numbers: Vec<Option<u32>> = used.iter().map(find).collect();
    let only_one = (used.is_empty() && definitions.len() == 1).then_some(0);
    for part in &mut scene.meshes[0].parts {
        part.material = part.material.map_or(only_one, |name| numbers[name as usize]);
    }
    add_materials(source, &definitions, scene);
    Ok(())
}

/// All definitions, and whether every library could be read.
fn read_libraries(
    source: &Source,
    lists: &[Vec<u8>],
    warnings: &mut Warnings,
) -> Result<(Vec<Located>, bool)> {
    let mut names = Numbering::default();
    lists.iter().flat_map(|list| library_names(source, list)).for_each(|name| _ = names.number(&name));
    let names = names.into_list();
    // A model and its library are often renamed together, which leaves the old name inside.
    let namesake = || {
        let path = source.path.with_extension("mtl");
        source.locate(path.file_name().filter(|_| names.len() == 1)?.as_encoded_bytes()).ok()
    };
    let (mut definitions, mut read, mut all_read) = (Vec::new(), BTreeSet::new(), true);
    for name in &names {
        let mut missing = |why: String| {
            warnings.add("missing material libraries", why);
            all_read = false;
        };
        let found = source.locate(name).map(Some).unwrap_or_else(|why| {
            let found = namesake();
            let instead = found.as_ref().map(|other| format!("; {} is used instead", other.path.display()));
            missing(why + &instead.unwrap_or_default());
            found
        });
        let Some(library) = found.filter(|library| read.insert(library.identity())) else { continue };
        let Ok((path, bytes)) = library.read().map_err(&mut missing) else { continue };
        let text = source::decode_text(&bytes);
        if let Some(what) = impostor(&text) {
            missing(Error::file(&path, what).to_string());
            continue;
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        definitions.extend(mtl::parse(&path, &text, warnings)?.into_iter().map(|one| (one, folder.into())));
    }
    Ok((definitions, all_read))
}

/// Gives the scene these materials. Only those that its parts use get their images, read in parallel.
pub fn add_materials(source: &Source, definitions: &[Located], scene: &mut Scene) {
    let mut used = vec![false; definitions.len()];
    let parts = scene.meshes.iter().flat_map(|mesh| &mesh.parts);
    parts.filter_map(|part| part.material).for_each(|material| used[material as usize] = true);

    let (mut wanted, mut others) = (Numbering::default(), Numbering::default());
    let mut maps: Vec<Vec<Map>> = vec![Vec::new(); definitions.len()];
    for (k, (definition, folder)) in definitions.iter().enumerate() {
        for texture in &definition.textures {
            let file = (folder.as_path(), &texture.file[..]);
            match &texture.map {
                Some(map) if used[k] => {
                    maps[k].push(Map { image: wanted.number(&file) as usize, ..map.clone() })
                }
                _ => _ = others.number(&file),
            }
        }
    }
    others.into_list().into_iter().for_each(|(folder, name)| source.mention(folder, unquoted(name)));

    let read = |(folder, name): (&Path, &[u8])| {
        // What looks like a comment may be part of the name.
        let name = if name != unquoted(name) && source.exists(folder, name) { name } else { unquoted(name) };
        let mut warnings = Warnings::default();
        (source.image_in(folder, name, &mut warnings), warnings)
    };
    let results: Vec<_> = wanted.into_list().into_par_iter().map(read).collect();
    // The names of one file share its bytes.
    let mut files = Numbering::default();
    let mut add_image = |(image, warnings): (Option<Image>, Warnings)| {
        scene.warnings.append(&warnings);
        let number = files.number(&image.as_ref()?.bytes().as_ptr()) as usize;
        scene.images.extend(image.filter(|_| number == scene.images.len()));
        Some(number)
    };
    let images: Vec<Option<usize>> = results.into_iter().map(&mut add_image).collect();
    let found = |map: Map| Some(Map { image: images[map.image]?, ..map });
    let material = |((definition, _), maps): (&Located, Vec<Map>)| {
        definition.material(maps.into_iter().filter_map(found))
    };
    scene.materials = definitions.iter().zip(maps).map(material).collect();
}
