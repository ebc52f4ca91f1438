//! A fragment in; the terms that its lighting model returned, under one set of names, out.

use glam::Vec3;

use crate::geometry::Placed;
use crate::math::V3;
use crate::prepare::Surface;
use crate::reference;
use crate::shade::{Fragment, Model, Openness, Shader, Substance, SurfacePoint, Triangles};

/// The parts of the light that leaves a fragment. They add up to `total`.
pub(super) struct Terms {
    /// In world space.
    pub normal: Vec3,
    pub open: Openness<f32>,
    /// In `pbr`.
    pub substance: Option<Substance<f32>>,
    /// In the order of [`PARTS`]; none where the model or the material has no such part.
    pub parts: [Option<Vec3>; PARTS.len()],
    pub total: Vec3,
}

/// The name of each part, and what it is.
pub(super) const PARTS: [(&str, &str); 7] = [
    ("ambient", "Ka times the light from all sides that --ambient gives."),
    ("diffuse", "Light that the surface scatters evenly. It depends on N.L, and not on where the eye is."),
    ("specular", "Light that bounces off towards the eye: the highlights, and in pbr the reflections too."),
    ("emissive", "Light that the surface gives off itself."),
    ("reflection", "The environment, looked up in the mirror direction, times its share."),
    ("sheen", "The light of a cloth's fibres."),
    ("clearcoat", "The light that a clear layer on top reflects."),
];

impl Terms {
    /// None if the fragment is not lit. Each part is what the layers above it leave of it.
    pub fn of(shader: &Shader, surface: &Surface, fragment: &Fragment<f32>) -> Option<Self> {
        let model = shader.model(surface, fragment.triangles);
        if model == Model::Unlit {
            return None;
        }
        let (normal, open, substance, parts, total) = if model == Model::Pbr {
            let terms = shader.physically_based(surface, fragment);
            let under_coat = terms.coat.map_or(1.0, |(_, rest)| rest);
            let under_both = under_coat * terms.sheen.map_or(1.0, |(_, rest)| rest);
            let parts = [
                None,
                Some(terms.diffuse * under_both),
                Some(terms.specular * under_both),
                Some(terms.emissive * under_coat),
                None,
                terms.sheen.map(|(light, _)| light * under_coat),
                terms.coat.map(|(light, _)| light),
            ];
            (terms.normal, terms.open, Some(terms.substance), parts, terms.light)
        } else {
            let terms = shader.classic(surface, fragment);
            let rest = terms.mirror.map_or(V3::grey(1.0), |(share, _)| V3::grey(1.0) - share);
            let [ambient, diffuse, specular, emissive] =
                [terms.ambient, terms.diffuse, terms.specular, terms.emissive]
                    .map(|part| Some(part.times(rest)));
            let reflection = terms.mirror.map(|(share, image)| image.times(share));
            let parts = [ambient, diffuse, specular, emissive, reflection, None, None];
            (terms.normal, terms.open, None, parts, terms.light)
        };
        let (normal, parts) =
            (normal.turned(&shader.lighting.to_world), parts.map(|part| part.map(Vec3::from)));
        Some(Self { normal: normal.into(), open, substance, parts, total: total.into() })
    }
}

/// A primitive's corners, with their texture coordinates even if no map reads them.
pub(super) fn load_corners(shader: &Shader, placed: &Placed, id: u32) -> Triangles<f32> {
    // A custom shader may read anything, so for it all is loaded.
    let reads_all = Shader { custom: Some(&|_: &SurfacePoint| Vec3::ZERO), ..*shader };
    reference::load_corners(&reads_all, placed, id)
}
