//! One model part of a 3MF package, as it is written: objects, property groups and the build.
//! Nothing that it refers to is looked up yet.

use glam::DAffine3;
use rustc_hash::FxHashMap;

use super::package::part_name;
use super::properties::{Group, Texture};
use super::shape::{Shape, Solid};
use super::slicer::Settings;
use super::xml::{Tag, Xml};
use crate::Warnings;
use crate::limits::INSTANCES;
use crate::load::Source;

#[derive(Default)]
pub(super) struct Model {
    pub objects: Vec<Object>,
    pub groups: Vec<Group>,
    pub textures: FxHashMap<u32, Texture>,
    pub build: Vec<Reference>,
    pub warnings: Warnings,
}

#[derive(Default)]
pub(super) struct Object {
    pub id: u32,
    pub name: String,
    /// The property group and the place in it, for triangles that name none.
    pub paint: [Option<u32>; 2],
    /// Its triangles while they are read, and afterwards.
    pub shape: Shape,
    pub solid: Option<Box<Solid>>,
    pub components: Vec<Reference>,
}

/// A build item or a component: an object, placed.
pub(super) struct Reference {
    /// The part that holds the object, if it is another one.
    pub part: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

/// The extensions that a model may require, by a piece of their namespace. Slices, toolpaths and sets of
/// triangles come with an ordinary mesh.
const EXTENSIONS: [&str; 7] =
    ["/core/", "/material/", "/production/", "/beamlattice/", "/slice/", "/toolpath/", "/trianglesets/"];

/// The kind of element, below `<resources>` or `<model>`, that the parser is inside.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Object,
    Group,
    Build,
    Other,
}

/// `<model>`, `<resources>`, `<object>`, `<mesh>` and `<vertices>` or `<triangles>`.
const AROUND_A_VERTEX: usize = 5;

/// The most materials in a part, and in the scene. One takes a few bytes to write and hundreds to hold.
pub(super) const MATERIALS: usize = 1_000_000;

impl Model {
    /// Unpacking and parsing take one thread, so others work on each object as soon as it has been read.
    pub fn read(source: &Source, xml: &mut Xml, settings: &Settings) -> Result<Self, String> {
        let (sender, solids) = std::sync::mpsc::channel();
        let mut model = rayon::in_place_scope(|scope| {
            Self::read_tags(source, xml, |place, object| {
                settings.apply(object);
                let (shape, sender) = (std::mem::take(&mut object.shape), &sender);
                if !shape.is_empty() {
                    scope.spawn(move |_| _ = sender.send((place, Box::new(shape.into_solid()))));
                }
            })
        })?;
        solids.try_iter().for_each(|(place, solid)| model.objects[place].solid = Some(solid));
        Ok(model)
    }

    fn read_tags(
        source: &Source,
        xml: &mut Xml,
        mut end_object: impl FnMut(usize, &mut Object),
    ) -> Result<Self, String> {
        let (mut model, mut inside, mut materials) = (Self::default(), Inside::Other, 0);
        loop {
            let tag = xml.next_tag()?;
            if inside == Inside::Object && tag.as_ref().is_none_or(|tag| tag.depth <= 2) {
                let place = model.objects.len() - 1;
                if model.objects[place].shape.has_filament_paint {
                    source.warn(
                        &mut model.warnings,
                        "slicer painting",
                        "the slicer's colour painting is not shown",
                    );
                }
                end_object(place, &mut model.objects[place]);
                inside = Inside::Other;
            }
            let Some(tag) = tag else { return Ok(model) };
            materials += usize::from(matches!(tag.name(), "base" | "pbmetallic" | "pbspecular"));
            if materials > MATERIALS || model.objects.len() > INSTANCES {
                return Err(format!(
                    "the model is past the limit of {MATERIALS} materials or {INSTANCES} objects"
                ));
            }
            match (tag.depth, tag.name(), inside) {
                (0, ..) => check_extensions(&tag)?,
                (1, "build", _) => inside = Inside::Build,
                (1, ..) => inside = Inside::Other,
                (2, "item", Inside::Build) => model.build.push(Reference::read(&tag)?),
                (_, _, Inside::Build) => {}
                (2, ..) => inside = model.start_resource(source, &tag)?,
                (_, _, Inside::Group) => model.groups.last_mut().map_or(Ok(()), |group| group.read(&tag))?,
                (_, _, Inside::Object) => model.read_in_object(source, &tag, xml)?,
                (_, _, Inside::Other) => {}
            }
        }
    }

    fn start_resource(&mut self, source: &Source, tag: &Tag) -> Result<Inside, String> {
        if let Some(group) = Group::start(tag)? {
            self.groups.push(group);
            return Ok(Inside::Group);
        }
        match tag.name() {
            "object" => {
                self.objects.push(Object {
                    id: tag.index("id")?,
                    name: tag.text("name")?.unwrap_or_default().into_owned(),
                    paint: [tag.optional_index("pid")?, tag.optional_index("pindex")?],
                    ..Object::default()
                });
                return Ok(Inside::Object);
            }
            "texture2d" => drop(self.textures.insert(tag.index("id")?, Texture::read(tag)?)),
            name if name.ends_with("displayproperties") => {
                let message = format!("<{name}> is not implemented; its materials are drawn in plain colour");
                source.warn(&mut self.warnings, "display properties", message);
            }
            _ => {}
        }
        Ok(Inside::Other)
    }

    fn read_in_object(&mut self, source: &Source, tag: &Tag, xml: &mut Xml) -> Result<(), String> {
        let Some(object) = self.objects.last_mut() else { return Ok(()) };
        match tag.name() {
            "component" => object.components.push(Reference::read(tag)?),
            "beamlattice" => {
                source.warn(&mut self.warnings, "beam lattices", "the beams of a lattice are drawn as lines")
            }
            _ => object.shape.read(tag)?,
        }
        if xml.depth() == AROUND_A_VERTEX {
            xml.bypass(|text| object.shape.read_plain(text))?;
        }
        Ok(())
    }
}

/// Refuses a model whose shape depends on an extension that we do not know, as the specification demands.
fn check_extensions(model: &Tag) -> Result<(), String> {
    let required = model.text("requiredextensions")?.unwrap_or_default();
    let required: rustc_hash::FxHashSet<&str> = required.split_ascii_whitespace().collect();
    let mut unknown = None;
    model.for_each_attribute(|name, namespace| {
        if name.strip_prefix("xmlns:").is_some_and(|prefix| required.contains(prefix))
            && !EXTENSIONS.iter().any(|known| namespace.contains(known))
        {
            unknown = Some(format!("the model requires the extension {namespace}, which is not implemented"));
        }
    })?;
    unknown.map_or(Ok(()), Err)
}

impl Reference {
    fn read(tag: &Tag) -> Result<Self, String> {
        // 3MF multiplies row vectors, so its rows are our columns.
        let transform = match &tag.numbers("transform")?[..] {
            [] => DAffine3::IDENTITY,
            numbers if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            numbers => return Err(format!("a transform needs 12 numbers, and this has {}", numbers.len())),
        };
        if !transform.is_finite() {
            return Err("a transform has a number that is not finite".into());
        }
        let part = tag.text("path")?.filter(|path| !path.is_empty()).map(|path| part_name(path.as_bytes()));
        Ok(Self { part, object: tag.index("objectid")?, transform })
    }
}
