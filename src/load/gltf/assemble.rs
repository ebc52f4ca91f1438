//! Puts a model together. Its nodes go in; a [`Scene`] in its rest pose comes out.
//!
//! Each primitive becomes one mesh, which all the nodes that show it share. Only one that is skinned or
//! morphed in several ways is copied.

use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Lookup, Node, Whole};
use super::hierarchy::Hierarchy;
use super::material::Materials;
use super::primitive::{Loaded, Plan};
use super::{Budget, Model, Outcome, animation, map_in_parallel, props};
use crate::limits::INSTANCES;
use crate::scene::rig::{Attachment, Deformer, Load, Property, Shape};
use crate::scene::{Instance, Scene};

pub(super) fn scene(model: &Model, budget: &mut Budget) -> Outcome<Scene> {
    let hierarchy = Hierarchy::new(model.document, model.source.options.scene.as_deref())?;
    let mut builder = Builder { model, hierarchy: &hierarchy, budget, scene: Scene::default() };
    let holders = builder.holders()?;
    let mut stock = builder.load_meshes(&holders)?;
    builder.scene.rig.nodes = hierarchy.rig_nodes(model.document);
    builder.scene.rig.animations = animation::load(model, &hierarchy, builder.budget)?;
    builder.place_meshes(&holders, &mut stock)?;
    builder.place_cameras_and_lights();
    let mut scene = builder.scene;
    scene.rig.deformers.sort_by_key(|deformer| deformer.mesh);
    scene.settle();
    Ok(scene)
}

struct Builder<'a> {
    model: &'a Model<'a>,
    hierarchy: &'a Hierarchy<'a>,
    budget: &'a mut Budget,
    scene: Scene,
}

/// A node that shows a mesh.
struct Holder<'a> {
    /// Its place in the rig.
    node: usize,
    /// Its index in the file.
    index: usize,
    json: &'a Node,
    mesh: Whole,
    copies: usize,
}

/// The loaded primitives. Their meshes are the scene's first, in the same order.
struct Stock {
    /// For each mesh of the file, which pieces are its primitives.
    ranges: Vec<Range<usize>>,
    pieces: Vec<Piece>,
}

struct Piece {
    bytes: usize,
    shape: Option<Arc<Shape>>,
    joints_needed: Option<usize>,
    /// The scene's mesh for each way in which it is deformed.
    meshes: FxHashMap<Deformation, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Deformation {
    skin: Option<usize>,
    /// The node, if it has morph weights other than its mesh's.
    weights: Option<usize>,
}

impl<'a> Builder<'a> {
    /// The nodes whose meshes are drawn, once it is sure that they make no more instances than allowed.
    fn holders(&mut self) -> Outcome<Vec<Holder<'a>>> {
        let (document, mut holders, mut instances) = (self.model.document, Vec::new(), 0_usize);
        for (node, entry) in self.hierarchy.entries.iter().enumerate() {
            let Some(mesh) = entry.json.mesh.filter(|_| entry.in_scene && entry.visible) else { continue };
            let fault = |cause| format!("node {}: {cause}", entry.index);
            let primitives = document.meshes.find("mesh", mesh).map_err(fault)?.primitives.len();
            let copies = props::copy_count(document, entry.json).map_err(fault)?;
            instances = instances.saturating_add(copies.saturating_mul(primitives));
            if copies > 0 && primitives > 0 {
                holders.push(Holder { node, index: entry.index, json: entry.json, mesh, copies });
            }
        }
        if instances > INSTANCES {
            return Err(format!("the scene has {instances} instances, more than the limit of {INSTANCES}"));
        }
        self.scene.instances.reserve_exact(instances);
        Ok(holders)
    }

    fn load_meshes(&mut self, holders: &[Holder]) -> Outcome<Stock> {
        let (model, meshes) = (self.model, &self.model.document.meshes);
        let mut skinned = vec![None; meshes.len()];
        for Holder { mesh, json, .. } in holders {
            *skinned[mesh.0].get_or_insert(false) |= json.skin.is_some();
        }
        let (mut materials, mut plans, mut ranges) = (Materials::new(model)?, Vec::new(), Vec::new());
        for (index, (mesh, skinned)) in meshes.iter().zip(skinned).enumerate() {
            let start = plans.len();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                let Some(skinned) = skinned else { break };
                let binding = materials.bind(primitive, &mut self.scene, self.budget)?;
                let plan = Plan::new(model, primitive, (Whole(index), number), binding, skinned)?;
                self.budget.spend(plan.bytes(model), 1)?;
                plans.push(plan);
            }
            ranges.push(start..plans.len());
        }
        self.scene.images = materials.textures.images;

        let loaded = map_in_parallel(&plans, |_, plan| plan.load(model))?;
        let mut pieces = Vec::with_capacity(plans.len());
        self.scene.meshes.reserve_exact(plans.len());
        for (plan, Loaded { mesh, shape, warnings }) in plans.iter().zip(loaded) {
            self.scene.meshes.push(mesh);
            self.scene.warnings.append(&warnings);
            let (shape, meshes) = (shape.map(Arc::new), FxHashMap::default());
            let joints_needed = shape.as_deref().and_then(Shape::joints_needed);
            pieces.push(Piece { bytes: plan.bytes(model), shape, joints_needed, meshes });
        }
        Ok(Stock { ranges, pieces })
    }

    fn place_meshes(&mut self, holders: &[Holder], stock: &mut Stock) -> Outcome<()> {
        let tracks = self.scene.rig.animations.iter().flat_map(|animation| &animation.tracks);
        let morphing = tracks.filter(|track| matches!(track.property, Property::Weights(_)));
        let morphing: FxHashSet<usize> = morphing.map(|track| track.node).collect();
        let mut skins = FxHashMap::default();
        for holder in holders {
            let has_weights = !holder.json.weights.is_empty() || morphing.contains(&holder.node);
            let placed = self.skin(holder.json.skin, &mut skins).and_then(|skin| {
                self.place(holder, Deformation { skin, weights: has_weights.then_some(holder.node) }, stock)
            });
            placed.map_err(|cause| format!("node {}: {cause}", holder.index))?;
        }
        Ok(())
    }

    /// The place in the rig of a skin of the file, which is added if it is not among the `known`.
    fn skin(&mut self, index: Option<Whole>, known: &mut FxHashMap<Whole, usize>) -> Outcome<Option<usize>> {
        let (Some(index), skins) = (index, &mut self.scene.rig.skins) else { return Ok(None) };
        let place = *known.entry(index).or_insert(skins.len());
        if place == skins.len() {
            skins.push(props::skin(self.model, self.hierarchy, index, self.budget)?);
        }
        Ok(Some(place))
    }

    fn place(&mut self, holder: &Holder, deformation: Deformation, stock: &mut Stock) -> Outcome<()> {
        let Holder { node, json, .. } = *holder;
        let copies = props::instancing(json)
            .map(|attributes| props::copies(self.model, attributes, holder.copies, self.budget));
        let copies = copies.transpose()?;
        let first_object = self.scene.objects.len() as u32;
        self.scene.objects.push(json.name.or(&self.model.document.meshes[holder.mesh.0].name));
        for index in stock.ranges[holder.mesh.0].clone() {
            let piece = &mut stock.pieces[index];
            let skin = deformation.skin.filter(|_| piece.joints_needed.is_some());
            let mesh = self.deformed_mesh(index, piece, node, Deformation { skin, ..deformation })?;
            let load = Load::Instances { first: self.scene.instances.len(), copies: copies.clone(), skin };
            self.scene.rig.attachments.push(Attachment { node, load });
            let instance = Instance { mesh, transform: DAffine3::IDENTITY, first_object };
            self.scene.instances.extend(std::iter::repeat_n(instance, holder.copies));
        }
        Ok(())
    }

    /// The scene's mesh for a piece that is deformed in this way.
    fn deformed_mesh(
        &mut self,
        index: usize,
        piece: &mut Piece,
        node: usize,
        how: Deformation,
    ) -> Outcome<usize> {
        let Some(shape) = &piece.shape else { return Ok(index) };
        let how = Deformation { weights: how.weights.filter(|_| shape.has_morphs()), ..how };
        if let Some(&mesh) = piece.meshes.get(&how) {
            return Ok(mesh);
        }
        let Scene { meshes, rig, .. } = &mut self.scene;
        if let Some((skin, needed)) = how.skin.zip(piece.joints_needed) {
            let joints = rig.skins[skin].joints.len();
            if needed > joints {
                return Err(format!("joint index {} is out of range: its skin has {joints}", needed - 1));
            }
        }
        let mut mesh = index;
        if !piece.meshes.is_empty() {
            self.budget.spend(piece.bytes, 1)?;
            mesh = meshes.len();
            meshes.push(meshes[index].clone());
        }
        rig.deformers.push(Deformer { mesh, shape: Arc::clone(shape), node, skin: how.skin });
        piece.meshes.insert(how, mesh);
        Ok(mesh)
    }

    fn place_cameras_and_lights(&mut self) {
        let (document, scene, mut cameras) = (self.model.document, &mut self.scene, Vec::new());
        for (node, entry) in self.hierarchy.entries.iter().enumerate().filter(|(_, entry)| entry.in_scene) {
            cameras.extend(entry.json.camera.map(|camera| (camera, node)));
            let light = entry.json.extensions.as_ref().and_then(|extensions| extensions.punctual.light);
            match light.filter(|_| entry.visible).map(|light| props::light(document, light)) {
                Some(Ok(light)) => {
                    scene.rig.attachments.push(Attachment { node, load: Load::Light(scene.lights.len()) });
                    scene.lights.push(light);
                }
                Some(Err(cause)) => self.model.source.warn(&mut scene.warnings, "skipped lights", cause),
                None => {}
            }
        }
        // So that a camera keeps the index that it has in the file.
        cameras.sort_unstable();
        for (camera, node) in cameras {
            match props::camera(document, camera, self.hierarchy.entries[node].json) {
                Ok(camera) => {
                    scene.rig.attachments.push(Attachment { node, load: Load::Camera(scene.cameras.len()) });
                    scene.cameras.push(camera);
                }
                Err(cause) => self.model.source.warn(&mut scene.warnings, "skipped cameras", cause),
            }
        }
    }
}
