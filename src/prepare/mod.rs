//! All that is done once for every camera: a scene and its options become a [`Stage`], a flat list of draws
//! with their surfaces and textures ready.

mod adjust;
mod assets;
mod clusters;
mod draws;
mod edges;
mod extent;
mod fitting;
mod framing;
mod look;
mod meshlet;
mod surface;
mod tangents;

use std::sync::Arc;

use glam::{DAffine3, DVec3};

pub use assets::Assets;
pub use clusters::{Boxes, CHUNK, Chunk};
pub use draws::{Derived, Draw, Opacity, Shape};
pub use fitting::Fitting;
pub use look::Look;
pub use meshlet::Meshlet;
pub use surface::{BoundMap, Surface};

use crate::math::rotation;
use crate::options::Mode;
use crate::texture::{BlurredSky, Reflectance, Sky};
use crate::view::Bounds;
use crate::{Error, Options, Result, Scene, Warnings};

/// A scene that is ready to be drawn from any side.
pub struct Stage {
    /// The scene.
    pub scene: Arc<Scene>,
    /// The options as they were given.
    pub options: Options,
    /// What they come to for this scene.
    pub look: Look,
    /// From the file's coordinates to world space.
    pub model: DAffine3,
    /// The box around all that is drawn, in world space.
    pub bounds: Bounds,
    /// What was worked out for each mesh.
    pub derived: Vec<Derived>,
    /// All that is drawn, in the file's order, and then the edges.
    pub draws: Vec<Draw>,
    /// What [`Draw::first_chunk`] counts.
    pub chunks: Vec<Chunk>,
    /// What [`Draw::surface`] counts.
    pub surfaces: Vec<Surface>,
    /// The sky of `--env`.
    pub sky: Option<Arc<Sky>>,
    /// That sky as rough surfaces reflect it, if the picture needs it.
    pub blurred_sky: Option<Arc<BlurredSky>>,
    /// What `pbr` needs to know of all surfaces; none in the other modes.
    pub reflectance: Option<Arc<Reflectance>>,
    /// What could not be prepared.
    pub warnings: Warnings,
}

impl Stage {
    /// Prepares a valid scene. Textures come from `assets` where they are already there, and stay there.
    pub fn new(scene: Arc<Scene>, options: &Options, assets: &mut Assets) -> Result<Self> {
        options.validate()?;
        let look = Look::new(&scene, options);
        let model = DAffine3::from_mat3_translation(
            rotation(options.rotate.unwrap_or_default()),
            options.translate.unwrap_or_default(),
        ) * DAffine3::from_scale(options.scale.unwrap_or(DVec3::ONE));

        let mut warnings = Warnings::default();
        if look.mode == Mode::Pbr && options.reflect.is_some() {
            warnings.add(
                "idle options",
                "--reflect does nothing in pbr, where each material says how it reflects",
            );
        }
        if options.env.is_none() && (options.env_rotate != 0.0 || options.env_blur != 0.0) {
            warnings.add("idle options", "--env-rotate and --env-blur do nothing without --env");
        }
        let plan = surface::Plan::new(&scene, options, &look, assets, &mut warnings)?;
        let (derived, sky) = rayon::join(
            || draws::derive(&scene, &look, &plan),
            || assets.load(&plan.wanted(), options, &mut warnings),
        );
        let sky = sky?;
        let reflectance = (look.mode == Mode::Pbr).then(|| assets.reflectance());
        let blurs = sky.is_some() && (look.mode == Mode::Pbr || options.env_blur > 0.0);
        let blurred_sky = blurs.then(|| assets.blurred_sky()).flatten();
        let mut draws = draws::list(&scene, &look, &plan, &derived)?;
        let chunks = draws::cluster(&scene, &mut draws);
        let bounds = Bounds { min: DVec3::ZERO, max: DVec3::ZERO };
        let (surfaces, options) = (plan.bind(&look, options.ambient, assets), options.clone());
        let mut stage = Self {
            scene,
            options,
            look,
            model,
            bounds,
            derived,
            draws,
            chunks,
            surfaces,
            sky,
            blurred_sky,
            reflectance,
            warnings,
        };

        stage.bounds = stage.measure()?;
        if stage.options.normalize {
            let placed = std::mem::replace(&mut stage.model, DAffine3::IDENTITY);
            let own = stage.measure()?;
            let longest = Some((own.max - own.min).max_element()).filter(|&side| side > 0.0).unwrap_or(1.0);
            stage.model = placed
                * DAffine3::from_scale(DVec3::splat(1.0 / longest))
                * DAffine3::from_translation(-own.centre());
            stage.bounds = stage.measure()?;
        }
        Ok(stage)
    }

    fn measure(&self) -> Result<Bounds> {
        let [x, y, z, left, low, back] =
            self.extent([DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z]);
        let bounds = Bounds { min: -DVec3::new(left, low, back), max: DVec3::new(x, y, z) };
        if !(bounds.min.is_finite() && bounds.max.is_finite() && bounds.radius().is_finite()) {
            return Err(Error::invalid(
                "there is nothing to draw: the scene has no vertex that is a finite number",
            ));
        }
        Ok(bounds)
    }

    /// From the coordinates of an instance's mesh to world space.
    pub fn to_world(&self, instance: usize) -> DAffine3 {
        self.model * self.scene.instances[instance].transform
    }
}
