//! The document's nodes go in. They come out checked to be a forest, with each parent before its children,
//! and marked with whether the chosen scene shows them.

use std::sync::Arc;

use glam::DAffine3;

use super::Outcome;
use super::document::{Document, Lookup, Node, Whole};
use crate::limits::NODE_DEPTH;
use crate::load::convert::affine;
use crate::scene::rig::{self, Local, Parts, choose, unit_quaternion};

pub(super) struct Hierarchy<'a> {
    /// Every node, depth first: a joint need not be in the scene.
    pub entries: Vec<Entry<'a>>,
    /// For each node of the file, its place in `entries`.
    places: Vec<usize>,
}

pub(super) struct Entry<'a> {
    /// Its index in the file.
    pub index: usize,
    pub json: &'a Node,
    parent: Option<usize>,
    depth: usize,
    pub in_scene: bool,
    /// `KHR_node_visibility` hides the meshes and lights of a node and all below it.
    pub visible: bool,
}

impl<'a> Hierarchy<'a> {
    pub fn new(document: &'a Document, wanted_scene: Option<&str>) -> Outcome<Self> {
        let nodes = &document.nodes;
        let parents = parents(nodes)?;
        let listed = listed(document, wanted_scene)?;
        let (mut entries, mut places) =
            (Vec::<Entry>::with_capacity(nodes.len()), vec![usize::MAX; nodes.len()]);
        let mut stack: Vec<usize> = (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
        while let Some(index) = stack.pop() {
            let (json, parent) = (&nodes[index], parents[index].map(|parent| places[parent]));
            let above = parent.map(|parent| &entries[parent]);
            let depth = above.map_or(1, |above| above.depth + 1);
            if depth > NODE_DEPTH {
                return Err(format!("node {index} is nested deeper than the limit of {NODE_DEPTH}"));
            }
            let in_scene = listed[index] || above.is_some_and(|above| above.in_scene);
            let visible = json.extensions.as_ref().is_none_or(|extensions| extensions.visibility.visible)
                && above.is_none_or(|above| above.visible);
            places[index] = entries.len();
            entries.push(Entry { index, json, parent, depth, in_scene, visible });
            stack.extend(json.children.iter().rev().map(|child| child.0));
        }
        if let Some(stray) = places.iter().position(|&place| place == usize::MAX) {
            // No root leads to it, so climbing from it ends up going round.
            let node = std::iter::successors(Some(stray), |&node| parents[node]).nth(nodes.len());
            return Err(format!(
                "the nodes form a cycle: node {} is its own ancestor",
                node.unwrap_or(stray)
            ));
        }
        Ok(Self { entries, places })
    }

    /// Where a node of the file is in `entries`, and so in the rig.
    pub fn place(&self, node: Whole) -> Outcome<usize> {
        self.places.find("node", node).copied()
    }

    /// The nodes at rest.
    pub fn rig_nodes(&self, document: &Document) -> Vec<rig::Node> {
        let shared = |weights: &[f32]| (!weights.is_empty()).then(|| Arc::<[f32]>::from(weights));
        let defaults: Vec<_> = document.meshes.iter().map(|mesh| shared(&mesh.weights)).collect();
        let node = |&Entry { json, parent, .. }: &Entry| {
            let weights = shared(&json.weights).or_else(|| defaults.get(json.mesh?.0)?.clone());
            rig::Node { parent, local: local(json), weights }
        };
        self.entries.iter().map(node).collect()
    }
}

fn parents(nodes: &[Node]) -> Outcome<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            nodes.find("node", child).map_err(|cause| format!("the children of node {parent}: {cause}"))?;
            if let Some(other) = parents[child.0].replace(parent) {
                return Err(format!(
                    "node {child} has more than one parent, nodes {other} and {parent}; \
                     nodes must form a tree, with no cycle and no shared branch"
                ));
            }
        }
    }
    Ok(parents)
}

/// For each node, whether the scene lists it. A file with no scenes shows all.
fn listed(document: &Document, wanted: Option<&str>) -> Outcome<Vec<bool>> {
    let index = match wanted {
        Some(wanted) => {
            Whole(choose("scene", document.scenes.iter().map(|scene| scene.name.as_str()), wanted)?)
        }
        None if document.scenes.is_empty() => return Ok(vec![true; document.nodes.len()]),
        None => document.scene.unwrap_or_default(),
    };
    let mut listed = vec![false; document.nodes.len()];
    for &node in &document.scenes.find("scene", index)?.nodes {
        listed.find("node", node).map_err(|cause| format!("scene {index}: {cause}"))?;
        listed[node.0] = true;
    }
    Ok(listed)
}

fn local(node: &Node) -> Local {
    // Some exporters write an identity matrix beside the parts that they mean.
    match node.matrix.as_deref().map(affine).filter(|&matrix| matrix != DAffine3::IDENTITY) {
        Some(matrix) => Local::Matrix(matrix),
        None => Local::Parts(Parts {
            scale: node.scale.into(),
            rotation: unit_quaternion(node.rotation.into()),
            translation: node.translation.into(),
        }),
    }
}
