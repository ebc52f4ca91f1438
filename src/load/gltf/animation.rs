//! The document's animations go in; the rig's come out, with every track checked.
//! A broken track spoils no still picture, so it is dropped, with a warning for whoever plays it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::{self, Channel, Lookup, Shape, Whole};
use super::hierarchy::Hierarchy;
use super::{Budget, Model, Outcome};
use crate::Warnings;
use crate::load::text::quoted;
use crate::scene::rig::{Animation, Interpolation, Property, Track};

pub(super) fn load(model: &Model, hierarchy: &Hierarchy, budget: &mut Budget) -> Outcome<Vec<Animation>> {
    let document = model.document;
    if document.animations.is_empty() {
        return Ok(Vec::new());
    }
    let mut accessors: Vec<_> = (document.animations.iter().flat_map(|animation| &animation.samplers))
        .flat_map(|keys| [keys.input, keys.output])
        .collect();
    accessors.sort_unstable();
    accessors.dedup();
    budget.spend(model.sparse_bytes(&accessors), 1)?;
    for accessor in accessors.into_iter().filter_map(|index| model.accessor(index, &SHAPES).ok()) {
        budget.spend(accessor.count, 4 * accessor.layout.width)?;
    }

    let targets = document.meshes.iter().map(document::Mesh::targets).collect();
    let mut reader = Reader { model, hierarchy, targets, arrays: FxHashMap::default() };
    let animation = |(index, json): (usize, &document::Animation)| {
        let (mut tracks, mut warnings) = (Vec::new(), Warnings::default());
        for (number, channel) in json.channels.iter().enumerate() {
            match reader.track(json, channel) {
                Ok(track) => tracks.extend(track),
                Err(cause) => model.source.warn(
                    &mut warnings,
                    "skipped animation channels",
                    format!("animation {index}, channel {number} is skipped: {cause}"),
                ),
            }
        }
        Animation { name: json.name.as_str().into(), tracks, warnings }
    };
    Ok(document.animations.iter().enumerate().map(animation).collect())
}

/// What keys can be made of.
const SHAPES: [Shape; 3] = [Shape::Scalar, Shape::Vec3, Shape::Vec4];

struct Reader<'a> {
    model: &'a Model<'a>,
    hierarchy: &'a Hierarchy<'a>,
    /// How many morph targets each mesh has.
    targets: Vec<usize>,
    /// Tracks share accessors, above all their times.
    arrays: FxHashMap<Whole, Outcome<Array>>,
}

#[derive(Clone)]
struct Array {
    numbers: Arc<Vec<f32>>,
    is_sorted: bool,
}

impl Reader<'_> {
    /// None for a channel that moves nothing.
    fn track(&mut self, animation: &document::Animation, channel: &Channel) -> Outcome<Option<Track>> {
        let node = channel.target.node.map(|node| self.hierarchy.place(node)).transpose()?;
        let (property, shape) = match channel.target.path.as_str() {
            "translation" => (Property::Translation, Shape::Vec3),
            "rotation" => (Property::Rotation, Shape::Vec4),
            "scale" => (Property::Scale, Shape::Vec3),
            "weights" => {
                let mesh = node.and_then(|node| self.hierarchy.entries[node].json.mesh);
                let targets = mesh.and_then(|mesh| self.targets.get(mesh.0));
                (Property::Weights(targets.copied().unwrap_or(0)), Shape::Scalar)
            }
            "pointer" => return Err("KHR_animation_pointer is not supported".into()),
            other => return Err(format!("the path {} is unknown", quoted(other.as_bytes()))),
        };
        let Some(node) = node.filter(|_| property.width() > 0) else { return Ok(None) };
        let keys = animation.samplers.find("sampler", channel.sampler)?;
        let interpolation = match keys.interpolation.as_deref().unwrap_or("LINEAR") {
            "STEP" => Interpolation::Step,
            "LINEAR" => Interpolation::Linear,
            "CUBICSPLINE" => Interpolation::CubicSpline,
            other => return Err(format!("the interpolation {} is unknown", quoted(other.as_bytes()))),
        };
        let Array { numbers: times, is_sorted } = self.array(keys.input, Shape::Scalar)?;
        if times.is_empty() || !is_sorted {
            return Err(format!("accessor {} does not hold rising times", keys.input));
        }
        let values = self.array(keys.output, shape)?.numbers;
        let needed = times.len().saturating_mul(interpolation.values_per_key() * property.width());
        if values.len() != needed {
            return Err(format!("accessor {} has {} numbers and needs {needed}", keys.output, values.len()));
        }
        Ok(Some(Track { node, property, interpolation, times, values }))
    }

    fn array(&mut self, index: Whole, shape: Shape) -> Outcome<Array> {
        let accessor = self.model.accessor(index, &[shape])?;
        let read = || {
            let numbers = accessor.floats(accessor.all())?;
            if !numbers.iter().all(|number| number.is_finite()) {
                return Err(format!("accessor {index} holds a number that is not finite"));
            }
            Ok(Array { is_sorted: numbers.is_sorted(), numbers: Arc::new(numbers) })
        };
        self.arrays.entry(index).or_insert_with(read).clone()
    }
}
