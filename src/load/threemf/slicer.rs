//! Slicers store modifiers, support blockers and negative volumes as ordinary meshes, and say only in their
//! own settings that these are not printed. This takes them out of the root model.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Object;
use super::package::Package;
use super::xml::Tag;
use crate::Warnings;
use crate::load::Source;
use crate::load::text::short_name;

/// Of Bambu Studio and OrcaSlicer, whose volumes are components; of PrusaSlicer, whose volumes are ranges
/// of triangles.
const SETTINGS: [&str; 2] = ["metadata/model_settings.config", "metadata/slic3r_pe_model.config"];

/// What the settings say about one object.
#[derive(Default)]
struct Notes {
    name: Option<String>,
    hidden_components: FxHashSet<u32>,
    hidden_triangles: Vec<RangeInclusive<u32>>,
    /// The triangles of the `<volume>` that is being read.
    volume: Option<RangeInclusive<u32>>,
    has_negative_volume: bool,
    /// The number of its filament, and those of the volumes that have their own.
    filament: Option<u32>,
    volume_filaments: Vec<u32>,
}

/// The notes on the objects of the root model, by their ids.
#[derive(Default)]
pub(super) struct Settings(FxHashMap<u32, Notes>);

impl Settings {
    pub fn read(source: &Source, package: &Package, warnings: &mut Warnings) -> Self {
        let (mut notes, mut object) = (FxHashMap::<u32, Notes>::default(), None);
        for part in SETTINGS.into_iter().filter(|part| package.has(part)) {
            let read = package.for_each_tag(part, |tag| {
                if tag.depth == 1 {
                    object = if tag.name() == "object" { Some(tag.index("id")?) } else { None };
                }
                object.map_or(Ok(()), |id| notes.entry(id).or_default().read(&tag))
            });
            if let Err(why) = read {
                source.warn(
                    warnings,
                    "slicer settings",
                    format!("{why}; modifiers may be drawn as if they were solid"),
                );
            }
        }
        if notes.values().any(|notes| notes.has_negative_volume) {
            source.warn(
                warnings,
                "negative volumes",
                "the slicer's negative volumes are not cut out of the model",
            );
        }
        let own = notes.values().map(|notes| notes.filament.unwrap_or(1));
        let of_volumes = notes.values().flat_map(|notes| notes.volume_filaments.iter().copied());
        if own.chain(of_volumes).collect::<FxHashSet<_>>().len() > 1 {
            source.warn(
                warnings,
                "filaments",
                "the project uses several filaments, whose colours are not shown",
            );
        }
        notes.values_mut().for_each(|notes| notes.hidden_triangles.sort_by_key(|range| *range.start()));
        Self(notes)
    }

    /// Names an object and takes out what is not printed.
    pub fn apply(&self, object: &mut Object) {
        let Some(notes) = self.0.get(&object.id) else { return };
        object.name = short_name(notes.name.as_ref().unwrap_or(&object.name));
        object.components.retain(|component| !notes.hidden_components.contains(&component.object));
        remove(&mut object.shape.triangles, &notes.hidden_triangles);
        remove(&mut object.shape.paints, &notes.hidden_triangles);
    }
}

impl Notes {
    fn read(&mut self, tag: &Tag) -> Result<(), String> {
        match (tag.name(), tag.depth, tag.text("key")?.as_deref()) {
            ("metadata", 2, Some("name")) => self.name = tag.text("value")?.map(String::from),
            ("metadata", depth, Some("extruder")) => {
                // 0 stands for the default.
                let number = tag.text("value")?.and_then(|value| value.parse().ok()).filter(|&n: &u32| n > 0);
                if depth == 2 { self.filament = number } else { self.volume_filaments.extend(number) }
            }
            ("part", ..) if tag.text("subtype")?.is_some_and(|kind| self.hides(&kind)) => {
                self.hidden_components.insert(tag.index("id")?);
            }
            ("volume", ..) => self.volume = Some(tag.index("firstid")?..=tag.index("lastid")?),
            ("metadata", _, Some("volume_type")) if self.hides(&tag.required_text("value")?) => {
                self.hidden_triangles.extend(self.volume.take())
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether a volume of this kind is left out.
    fn hides(&mut self, kind: &str) -> bool {
        self.has_negative_volume |= matches!(kind, "negative_part" | "NegativeVolume");
        !matches!(kind, "normal_part" | "ModelPart" | "")
    }
}

/// Removes ranges, which are sorted by their starts.
fn remove<T>(items: &mut Vec<T>, ranges: &[RangeInclusive<u32>]) {
    let (mut ranges, mut places) = (ranges.iter().peekable(), 0..);
    items.retain(|_| {
        let place = places.next().unwrap_or_default();
        while ranges.next_if(|range| *range.end() < place).is_some() {}
        !ranges.peek().is_some_and(|range| range.contains(&place))
    });
}
