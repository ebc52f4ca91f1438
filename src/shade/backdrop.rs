//! What a pixel shows where no surface is: a colour or the sky, and the ground's shadow and reflection on it.

use std::ops::Range;

use glam::{Mat3, Vec3};

use super::{Rgba, Shader};
use crate::geometry::TILE;
use crate::math::{V3, v3};
use crate::simd::{Mask, Real, Several};
use crate::texture::{Sky, Texture};

/// The share of the picture over which a shadow fades out towards its border.
const BORDER: f32 = 0.1;

/// The ground. It has no colour of its own, and never hides the model.
pub struct Floor {
    /// How much of the light is missing, over a square of the ground, in red.
    pub shadow: Texture,
    /// From a pixel's (x, y, 1) to a multiple of (u, v, 1) on that square; a positive one below the horizon.
    pub to_square: Mat3,
    /// The left, top, right and bottom of where the ground shows, in pixels.
    pub reach: [f32; 4],
    /// Whether the shadow fades out before the picture's border, so that it has no straight edge on a page.
    pub spares_border: bool,
    /// For a mirror: the colour and the alpha of the mirror image, as large as the picture.
    pub reflection: Option<[Texture; 2]>,
}

impl Shader<'_> {
    /// The columns of the tiles in a row of them in which the backdrop is not one colour.
    pub fn varied_backdrop(&self, row: usize) -> Range<usize> {
        let [left, top, right, bottom] = match self.floor {
            _ if self.shows_sky() => return 0..usize::MAX,
            Some(floor) if self.fade.is_none() => floor.reach.map(|pixel| pixel / TILE as f32),
            _ => return 0..0,
        };
        if (top.floor()..=bottom).contains(&(row as f32)) {
            left as usize..(right + 1.0) as usize
        } else {
            0..0
        }
    }

    /// The backdrop at a pixel's centre.
    #[inline(always)]
    pub fn backdrop<R: Real>(&self, pixel: [R; 2]) -> Rgba<R> {
        let mut sky = Several::new();
        self.skies(
            1,
            #[inline(always)]
            |_| pixel,
            &mut sky,
        );
        self.backdrop_with(pixel, sky.first())
    }

    /// Fills `lights` with the light of the sky at the `centres` of one or more vectors of pixels, if the sky shows.
    #[inline(always)]
    pub fn skies<R: Real>(
        &self,
        count: usize,
        centres: impl Fn(usize) -> [R; 2],
        lights: &mut Several<V3<R>>,
    ) {
        lights.clear();
        if !self.shows_sky() {
            return;
        }
        for index in 0..count {
            let [x, y] = centres(index);
            lights.push(v3(x, y, x.splat(1.0)));
        }
        let (stage, to_view) = (self.pass.stage, self.pixel_to_view());
        match &stage.blurred_sky {
            Some(sky) if stage.options.env_blur > 0.0 => {
                let to_sky = self.lighting.to_sky * to_view;
                for light in lights {
                    *light = sky.radiance(light.turned(&to_sky), light.x.splat(stage.options.env_blur));
                }
            }
            _ => self.mirror_images(&to_view, lights),
        }
    }

    /// The sky if it shows unblurred, and what turns a pixel's (x, y, 1) into a direction on it.
    pub fn sharp_sky(&self) -> Option<(&Sky, Mat3)> {
        let stage = self.pass.stage;
        let sky = stage.sky.as_deref().filter(|_| self.shows_sky() && stage.options.env_blur <= 0.0)?;
        Some((sky, self.lighting.to_sky * self.pixel_to_view()))
    }

    #[inline(always)]
    fn pixel_to_view(&self) -> Mat3 {
        // Parallel rays would all see one point of the sky, so it is drawn as a normal lens sees it.
        let view = self.pass.view;
        let depth = if view.perspective { 1.0 } else { view.size[1] as f32 * view.per_focal[1] };
        let ([x, y], [across, down]) = (view.ray([0.0; 2]), view.per_focal);
        Mat3::from_cols(Vec3::X * across, Vec3::Y * -down, Vec3::new(x, y, -depth))
    }

    /// The backdrop at a pixel's centre, given the light of the sky there if that shows.
    #[inline(always)]
    pub fn backdrop_with<R: Real>(&self, pixel: [R; 2], sky: Option<&V3<R>>) -> Rgba<R> {
        let (like, (color, alpha)) = (pixel[0], self.background().unwrap_or_default());
        let mut backdrop = match sky {
            Some(&light) => Rgba { color: self.expose(light).saturate(), alpha: like.splat(1.0) },
            None => Rgba { color: V3::constant(like, color * alpha), alpha: like.splat(alpha) },
        };
        if let Some(floor) = self.floor {
            backdrop = floor.over(backdrop, pixel, self.pass.view.size);
        }
        self.for_sample(backdrop.color, backdrop.alpha)
    }

    /// Whether the backdrop is the sky, and not a colour.
    #[inline(always)]
    pub fn shows_sky(&self) -> bool {
        self.background().is_none()
    }

    /// The colour and alpha that take the sky's place, if any do.
    #[inline(always)]
    fn background(&self) -> Option<(Vec3, f32)> {
        if self.fade.is_some() { Some((Vec3::ZERO, 0.0)) } else { self.pass.stage.look.background }
    }
}

impl Floor {
    #[inline(always)]
    fn over<R: Real>(&self, mut backdrop: Rgba<R>, [x, y]: [R; 2], size: [u32; 2]) -> Rgba<R> {
        let on_plane = v3(x, y, x.splat(1.0)).turned(&self.to_square);
        let [u, v] = [on_plane.x / on_plane.z, on_plane.y / on_plane.z];
        let on_square = on_plane.z.above(0.0) & (u - 0.5).abs().below(0.5) & (v - 0.5).abs().below(0.5);
        if on_square.any() {
            let mut alpha = self.shadow.at_level(0, [u, v]).x.only(on_square);
            if self.spares_border {
                let [width, height] = size.map(|side| side as f32);
                let to_border = x.lesser(-x + width).lesser(y.lesser(-y + height)) - 0.5;
                alpha = alpha
                    * (to_border * (1.0 / (BORDER * width.min(height))))
                        .saturate()
                        .complement()
                        .squared()
                        .complement();
            }
            backdrop = Rgba { color: V3::grey(x.splat(0.0)), alpha }.over(backdrop);
        }
        if let Some([color, alpha]) = &self.reflection {
            let at = [x * (1.0 / size[0] as f32), y * (1.0 / size[1] as f32)];
            let alpha = alpha.blurred(at, x.splat(0.0)).x;
            backdrop = Rgba { color: color.blurred(at, x.splat(0.0)) * alpha, alpha }.over(backdrop);
        }
        backdrop
    }
}
