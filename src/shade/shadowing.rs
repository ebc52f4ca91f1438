//! Reads how much light reaches a fragment from a coarse map of the picture, which `effects` fills.

use super::{Fragment, Shader};
use crate::simd::{Int, Real};

/// How open a point is, from 0 for wholly hidden to 1.
#[derive(Clone, Copy, Debug)]
pub struct Openness<R> {
    /// To the light from all around: ambient occlusion.
    pub to_sky: R,
    /// To the lights that cast shadows.
    pub to_lights: R,
}

impl<R: Real> Openness<R> {
    /// Nothing is hidden.
    #[inline(always)]
    pub fn whole(like: R) -> Self {
        Self { to_sky: like.splat(1.0), to_lights: like.splat(1.0) }
    }
}

/// The [`Openness`] of the nearest surface in each cell of a grid over the picture.
#[derive(Debug, Default)]
pub struct OpennessMap {
    /// Row by row; see [`OpennessMap::cell`].
    pub cells: Vec<u32>,
    /// From one row to the next.
    pub stride: usize,
    /// The cells around the picture on each side.
    pub margin: usize,
    /// The cells for each pixel along a side.
    pub scale: f32,
    /// The depths of steps 0 and [`OpennessMap::DEPTH_STEPS`].
    pub depths: [f32; 2],
}

impl OpennessMap {
    /// How finely depth is stored.
    pub const DEPTH_STEPS: f32 = 32_000.0;

    /// A cell: a byte for each kind of openness, and above them the depth.
    #[inline(always)]
    pub fn cell<R: Real>(&self, depth: R, open: Openness<R>) -> R::Int {
        let (to_sky, to_lights) =
            (open.to_sky.saturate() * 255.0 + 0.5, open.to_lights.saturate() * 255.0 + 0.5);
        to_sky.truncate()
            | to_lights.truncate() << 8
            | (self.steps(depth).at_least(0.0).at_most(32_767.0) + 0.5).truncate() << 16
    }

    #[inline(always)]
    fn steps<R: Real>(&self, depth: R) -> R {
        (depth - self.depths[0]) * (Self::DEPTH_STEPS / (self.depths[1] - self.depths[0]))
    }

    /// A bilinear lookup that prefers the cells at the fragment's own depth, so that no darkness crosses an
    /// outline. What lies in front of them all, such as glass or a thin wire, counts as open.
    #[inline(always)]
    fn at<R: Real>(&self, [x, y]: [R; 2], depth: R) -> Openness<R> {
        let (x, y) =
            (x * self.scale + (self.margin as f32 - 0.5), y * self.scale + (self.margin as f32 - 0.5));
        let (right, below, stride) = (x - x.floor(), y - y.floor(), x.splat(self.stride as f32).truncate());
        let cells = (y.truncate() * stride + x.truncate()).gather_square(self.stride, &self.cells);
        let (left, above) = (right.complement() + 0.01, below.complement() + 0.01);
        let nearby =
            [left * above, (right + 0.01) * above, left * (below + 0.01), (right + 0.01) * (below + 0.01)];

        let mut total = x.splat(1e-5);
        let (mut hidden_from_sky, mut hidden_from_lights, steps) =
            (x.splat(0.0), x.splat(0.0), self.steps(depth));
        for k in 0..4 {
            let gap = ((cells[k] >> 16).to_real() - steps) * (200.0 / Self::DEPTH_STEPS);
            let weight = nearby[k] / (gap.squared() + 1.0).squared();
            hidden_from_sky = hidden_from_sky + (-(cells[k] & 255).to_real() + 255.0) * weight;
            hidden_from_lights = hidden_from_lights + (-(cells[k] >> 8 & 255).to_real() + 255.0) * weight;
            total = total + weight;
        }
        let share = (total * 255.0).inverse();
        Openness {
            to_sky: (hidden_from_sky * share).complement(),
            to_lights: (hidden_from_lights * share).complement(),
        }
    }
}

impl Shader<'_> {
    #[inline(always)]
    pub(super) fn openness<R: Real>(&self, fragment: &Fragment<R>) -> Openness<R> {
        match self.openness {
            Some(map) => fragment.pixel[0].outlined(
                #[inline(always)]
                || map.at(fragment.pixel, -fragment.position().z),
            ),
            None => Openness::whole(fragment.pixel[0]),
        }
    }
}
