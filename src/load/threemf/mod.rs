//! 3MF, the 3D Manufacturing Format: a ZIP archive of XML parts, with the materials and production
//! extensions. Each object with triangles becomes one mesh, and each of its appearances an instance.

mod assembly;
mod looks;
mod model;
mod package;
mod properties;
mod shape;
mod slicer;
mod xml;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::surface::{cut_into_parts, per_corner, plain_color};
use super::text::short_name;
use super::{Format, Source};
use crate::scene::{Axis, Instance};
use crate::{Place, Result, Scene};
use assembly::Assembly;
use looks::{Look, Looks, Painter};
use model::Model;
use package::Package;
use shape::Solid;
use slicer::Settings;

pub(super) const FORMAT: Format = Format {
    name: "3mf",
    extensions: &["3mf"],
    has_signature,
    load: |source| load(source).map_err(|cause| source.error(Place::Whole, cause)),
};

/// A ZIP archive whose directory, which is at its end, names a model part.
fn has_signature(bytes: &[u8]) -> bool {
    let tail = &bytes[bytes.len().saturating_sub(1 << 16)..];
    bytes.starts_with(b"PK\x03\x04") && memchr::memmem::find(tail, b".model").is_some()
}

fn load(source: &Source) -> Result<Scene, String> {
    let package = Package::open(source.bytes)?;
    let mut painter = Painter::new(source, &package);
    let settings = Settings::read(source, &package, &mut painter.scene.warnings);
    let (mut models, names) = read_models(source, &package, &settings)?;
    let assembly = Assembly::of(&models, &names)?;
    let looks: Vec<Looks> = models.iter().map(|model| painter.looks(model)).collect::<Result<_, _>>()?;
    let mut scene = Scene { up: Axis::Z, ..painter.scene };
    models.iter().for_each(|model| scene.warnings.append(&model.warnings));

    let (mut names, mut meshes) = (Vec::new(), Vec::new());
    for (part, place) in assembly.nodes.iter().map(|node| node.key) {
        let object = &mut models[part].objects[place];
        names.push(short_name(&object.name));
        meshes.push(object.solid.take().map(|mut solid| {
            if let Some(group) = paint(&mut solid, object.paint, &looks[part]) {
                let message = format!("some triangles use a property that group {group} does not define");
                source.warn(&mut scene.warnings, "unknown materials", message);
            }
            scene.meshes.push(solid.mesh);
            (scene.meshes.len() - 1, solid.origin)
        }));
    }
    assembly.for_each_placement(|placement| {
        let Some((mesh, origin)) = meshes[placement.node] else { return };
        let (transform, first_object) =
            (placement.transform * origin.transform(), scene.objects.len() as u32);
        scene.instances.push(Instance { mesh, transform, first_object });
        let name = &names[placement.node];
        scene.objects.push(if name.is_empty() { &names[placement.item] } else { name }.clone());
    });
    Ok(scene)
}

/// The root part and then all that it refers to, and the place of each by its name.
fn read_models(
    source: &Source,
    package: &Package,
    settings: &Settings,
) -> Result<(Vec<Model>, FxHashMap<String, usize>), String> {
    let mut wanted = vec![package.root()?];
    let (mut models, mut names) = (Vec::new(), FxHashMap::from_iter([(wanted[0].clone(), 0)]));
    while !wanted.is_empty() {
        // The settings speak of the root's objects only.
        let settings = if models.is_empty() { settings } else { &Settings::default() };
        let read = |part: String| package.parse(&part, |xml| Model::read(source, xml, settings));
        let read: Vec<_> = wanted.par_drain(..).map(read).collect();
        for model in read {
            let model = model?;
            let components = model.objects.iter().flat_map(|object| &object.components);
            for part in model.build.iter().chain(components).filter_map(|reference| reference.part.as_ref()) {
                if !names.contains_key(part) {
                    names.insert(part.clone(), names.len());
                    wanted.push(part.clone());
                }
            }
            models.push(model);
        }
    }
    Ok((models, names))
}

/// Gives a mesh the materials, colours and texture coordinates of its corners. Returns a property group that
/// a triangle names in vain, if there is one.
fn paint(solid: &mut Solid, [own_group, own_place]: [Option<u32>; 2], looks: &Looks) -> Option<u32> {
    let Solid { mesh, paints, .. } = solid;
    if own_group.is_none() && paints.is_empty() {
        mesh.parts.push(mesh.whole_part(None));
        return None;
    }
    let unknown_group = std::cell::Cell::new(None);
    // What a triangle leaves out comes from its first corner, and failing that from its object.
    let corners = |triangle: usize| -> [Look; 3] {
        let [group, first, second, third] = paints.get(triangle).copied().unwrap_or_default();
        let (group, first) = match first {
            Some(first) => (group.or(own_group), first),
            None => (own_group.or(group), own_place.unwrap_or(0)),
        };
        let Some(group) = group else { return Default::default() };
        let list = looks.get(&group).map_or(&[][..], Vec::as_slice);
        second.zip(third).map_or([first; 3], |(second, third)| [first, second, third]).map(|place| {
            list.get(place as usize).copied().unwrap_or_else(|| {
                unknown_group.set(Some(group));
                Look::default()
            })
        })
    };
    let triangles = 0..mesh.triangles.len();
    let looks = || triangles.clone().flat_map(&corners);
    if looks().any(|look| look.color.is_some()) {
        let neutral = |look: Look| if look.material.is_some() { [1.0; 4] } else { plain_color() };
        // Alpha counts only between layers, which are blended by now.
        let opaque = |[red, green, blue, _]: [f32; 4]| [red, green, blue, 1.0];
        mesh.colors =
            per_corner(looks().map(|look| look.color.map_or_else(|| neutral(look), opaque)).collect());
    }
    if looks().any(|look| look.uv.is_some()) {
        mesh.uvs[0] = per_corner(looks().map(|look| look.uv.unwrap_or_default()).collect());
    }
    cut_into_parts(mesh, triangles.clone().map(|triangle| corners(triangle)[0].material));
    unknown_group.get()
}
