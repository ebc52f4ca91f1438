//! Turns materials into [`Surface`]s: with the options' replacements made, and only the maps that the mode reads.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::adjust::{flatter, recolor, simplify};
use super::assets::{Assets, Recipe};
use super::{Look, Opacity};
use crate::options::{Filter, Gamma, Mode};
use crate::scene::{Alpha, Image, Map, Material, Mesh, Part, Shading, Slot, TexelFilter};
use crate::texture::{Content, Filtering, Texture};
use crate::{Options, Result, Scene, Warnings};

/// The most lookups along a stretched footprint.
const ANISOTROPY: f32 = 8.0;
/// A fifth of the step from black to the darkest sRGB grey.
const FAINTEST: f32 = 6e-5;
const SLOTS: usize = Slot::Thickness as usize + 1;

/// A material as the shader reads it.
#[derive(Debug)]
pub struct Surface {
    /// Its factors.
    pub material: Material,
    /// How it hides what lies behind.
    pub opacity: Opacity,
    /// Whether the mesh's own colours multiply the base colour.
    pub vertex_colors: bool,
    /// Which of the mesh's sets of texture coordinates are read.
    pub uv_sets: [bool; 2],
    /// Phong's `Ka * ambient`.
    pub ambient: Vec3,
    /// The square of the `R.V` below which Phong's highlight is too faint to show, and need not be worked out.
    pub faintest_glint: f32,
    pub(crate) maps: [Option<Box<BoundMap>>; SLOTS],
}

/// A texture, and how a surface reads it.
#[derive(Debug)]
pub struct BoundMap {
    /// The texels.
    pub texture: Arc<Texture>,
    /// How they are averaged.
    pub filtering: Filtering,
    /// The set of texture coordinates.
    pub uv_set: usize,
    /// What is done to those first, if anything.
    pub transform: Option<Mat3>,
    /// For a map of one number: 0, 1 or 2 for red, green or blue.
    pub channel: usize,
    /// See [`Map::strength`].
    pub strength: f32,
}

impl BoundMap {
    /// Whether one lookup serves this map and the other.
    #[inline(always)]
    pub fn reads_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.texture, &other.texture)
            && (self.uv_set, self.transform) == (other.uv_set, other.transform)
    }
}

impl Surface {
    /// The map in a slot. A bump map is in that of normals, and the base colour's alpha in that of opacity.
    #[inline(always)]
    pub fn map(&self, slot: Slot) -> Option<&BoundMap> {
        self.maps[slot as usize].as_deref()
    }

    /// Whether a blended surface may be wholly opaque where its map or its mesh's colours say so.
    pub fn is_solid_in_places(&self) -> bool {
        self.material.opacity >= 1.0 && self.material.transmission <= 0.0
    }

    /// Whether it bends or blurs what lies behind it, which takes a picture of that.
    pub fn refracts(&self) -> bool {
        self.material.transmission > 0.0 && (self.material.thickness > 0.0 || self.material.roughness > 0.2)
    }
}

/// The surfaces of a scene before their textures are made.
pub(super) struct Plan {
    /// The scene's, and then the two defaults: grey, and white for meshes with colours of their own.
    materials: Vec<Material>,
    /// For each material, one for each of its maps.
    recipes: Vec<Vec<Recipe>>,
    images: Vec<Image>,
    vertex_colors: bool,
}

impl Plan {
    pub fn new(
        scene: &Scene,
        options: &Options,
        look: &Look,
        assets: &mut Assets,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut images = scene.images.clone();
        let mut replacements = Vec::new();
        for (path, slot) in [(&options.texture, Slot::BaseColor), (&options.normal_map, Slot::Normal)] {
            let Some(path) = path else { continue };
            replacements.push(Map::new(slot, images.len()));
            images.push(assets.open(path)?);
        }
        let needs_uvs = !replacements.is_empty() || look.mode == Mode::Uv;
        if needs_uvs && scene.meshes.iter().all(|mesh| mesh.uvs[0].is_empty()) {
            warnings.add(
                "missing coordinates",
                "the model has no texture coordinates, so no texture can be laid on it",
            );
        }

        let plain = Material { base_color: look.plain_color, ..Material::default() };
        let defaults = [plain, Material { base_color: Vec3::ONE, ..Material::default() }];
        let mut materials: Vec<_> = scene.materials.iter().cloned().chain(defaults).collect();
        let mut used = vec![false; materials.len()];
        for mesh in scene.instances.iter().map(|instance| instance.mesh).collect::<rustc_hash::FxHashSet<_>>()
        {
            let mesh = &scene.meshes[mesh];
            mesh.parts.iter().for_each(|part| used[surface_of(materials.len(), mesh, part)] = true);
        }
        let vertex_colors = options.color.is_none() && options.texture.is_none();
        for (material, used) in materials.iter_mut().zip(used) {
            if !vertex_colors {
                recolor(material, options.color.map_or((Vec3::ONE, 1.0), |color| color.light(look.gamma)));
            }
            replacements.iter().for_each(|map| material.set_map(map.clone()));
            if look.auto && material.shading == Shading::Classic {
                flatter(material);
            }
            simplify(material, look, used);
        }
        let recipes_of =
            |material: &Material| material.maps.iter().map(|map| recipe(material, map, look)).collect();
        Ok(Self { recipes: materials.iter().map(recipes_of).collect(), materials, images, vertex_colors })
    }

    /// The index of a part's surface.
    pub fn surface_of(&self, mesh: &Mesh, part: &Part) -> usize {
        surface_of(self.materials.len(), mesh, part)
    }

    pub fn material(&self, surface: usize) -> &Material {
        &self.materials[surface]
    }

    /// Each image that is read, with the textures to make of it.
    pub fn wanted(&self) -> Vec<(&Image, Vec<Recipe>)> {
        let mut wanted: Vec<_> = self.images.iter().map(|image| (image, Vec::new())).collect();
        let maps = self.materials.iter().flat_map(|material| &material.maps);
        for (map, recipe) in maps.zip(self.recipes.iter().flatten()) {
            if !wanted[map.image].1.contains(recipe) {
                wanted[map.image].1.push(*recipe);
            }
        }
        wanted.retain(|(_, recipes)| !recipes.is_empty());
        wanted
    }

    pub fn bind(self, look: &Look, ambient: f32, assets: &Assets) -> Vec<Surface> {
        let bind = |(material, recipes): (Material, Vec<Recipe>)| {
            let (mut maps, mut uv_sets) = ([const { None }; SLOTS], [look.mode == Mode::Uv, false]);
            for (map, recipe) in material.maps.iter().zip(recipes) {
                let Some(texture) = assets.texture(&self.images[map.image], recipe) else { continue };
                uv_sets[map.uv_set] = true;
                let (slot, strength) =
                    if map.slot == Slot::Bump { (Slot::Normal, 1.0) } else { (map.slot, map.strength) };
                let channel = if recipe.content == Content::Data { map.channel as usize } else { 0 };
                let (filtering, transform) =
                    (filtering(map, look), Some(map.transform).filter(|&matrix| matrix != Mat3::IDENTITY));
                let bound = BoundMap { texture, filtering, uv_set: map.uv_set, transform, channel, strength };
                maps[slot as usize] = Some(Box::new(bound));
            }
            let opacity = match material.alpha {
                _ if material.transmission > 0.0 => Opacity::Blended,
                Alpha::Opaque => Opacity::Solid,
                Alpha::Mask(_) => Opacity::CutOut,
                Alpha::Blend => Opacity::Blended,
            };
            let faintest_glint = libm::powf(FAINTEST, 2.0 / material.shininess.max(1e-3));
            let ambient = material.ambient.unwrap_or(material.base_color) * ambient;
            Surface {
                material,
                opacity,
                ambient,
                faintest_glint,
                vertex_colors: self.vertex_colors,
                uv_sets,
                maps,
            }
        };
        self.materials.into_iter().zip(self.recipes).map(bind).collect()
    }
}

fn surface_of(surfaces: usize, mesh: &Mesh, part: &Part) -> usize {
    part.material.map_or(surfaces - 1 - usize::from(mesh.colors.is_empty()), |material| material as usize)
}

fn recipe(material: &Material, map: &Map, look: &Look) -> Recipe {
    let content = match map.slot {
        Slot::BaseColor | Slot::Emissive | Slot::Specular | Slot::SpecularTint | Slot::Sheen => {
            if look.gamma == Gamma::Srgb { Content::Color } else { Content::Data }
        }
        Slot::Bump => Content::Bump(map.strength),
        _ if map.slot == Slot::Opacity || map.channel as usize > 2 => Content::Single(map.channel),
        _ => Content::Data,
    };
    let cutoff = match material.alpha {
        Alpha::Mask(cutoff) if map.slot == Slot::Opacity && material.opacity > 0.0 => {
            Some(cutoff / material.opacity)
        }
        _ => None,
    };
    Recipe {
        content,
        wrap: map.sampler.wrap,
        mipmapped: filtering(map, look).between_levels.is_some(),
        cutoff,
    }
}

fn filtering(map: &Map, look: &Look) -> Filtering {
    let within = if look.filter == Filter::Nearest { TexelFilter::Nearest } else { TexelFilter::Linear };
    let between =
        matches!(look.filter, Filter::Trilinear | Filter::Anisotropic).then_some(TexelFilter::Linear);
    let own = |choice| if look.filter_is_forced { None } else { choice };
    let (minify, between_levels) = own(map.sampler.minify).unwrap_or((within, between));
    let magnify = map.sampler.magnify.filter(|_| !look.filter_is_forced).unwrap_or(within);
    // The eye notices blur in colour and outline, and hardly in the other maps.
    let shows = matches!(map.slot, Slot::BaseColor | Slot::Emissive | Slot::Opacity);
    let stretches = look.filter == Filter::Anisotropic && between_levels.is_some() && shows;
    Filtering { magnify, minify, between_levels, anisotropy: if stretches { ANISOTROPY } else { 1.0 } }
}
