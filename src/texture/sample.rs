//! Reads a texture at a point, through a filter that suits how large the pixel is on it.
//! Coordinates run from 0 to 1, across and down.

use super::Texture;
use super::lookup::Lookup;
use crate::math::V3;
use crate::scene::{TexelFilter, Wrap};
use crate::simd::{Int, Mask, Real, inlined};

/// A pixel's place on a texture, and how far the next pixel across and down is from it.
#[derive(Clone, Copy, Debug)]
pub struct Footprint<R> {
    /// The centre.
    pub at: [R; 2],
    /// The step to the next pixel on the right.
    pub across: [R; 2],
    /// The step to the next pixel below.
    pub down: [R; 2],
}

/// How texels are averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filtering {
    /// Within a level, when a texel is larger than a pixel.
    pub magnify: TexelFilter,
    /// Within a level, when it is smaller.
    pub minify: TexelFilter,
    /// Between mip levels; none reads only the largest.
    pub between_levels: Option<TexelFilter>,
    /// The most lookups along a stretched footprint. With 1, it counts as round.
    pub anisotropy: f32,
}

/// A footprint in a texture's own terms.
#[derive(Clone, Copy, Debug)]
pub struct Detail<R> {
    /// The mip level whose texels are as large as the pixel.
    pub level: R,
    /// How many lookups it takes to cover the footprint's longer side.
    pub taps: R,
    /// That side, if it takes more than one.
    side: [R; 2],
}

impl Texture {
    /// The average value under a pixel.
    #[inline(always)]
    pub fn sample<R: Real>(&self, footprint: &Footprint<R>, filtering: &Filtering) -> V3<R> {
        let (at, Detail { level, taps, side: [du, dv] }) = (footprint.at, self.detail(footprint, filtering));
        let minified = level.above(0.0);
        let nearest = match (filtering.magnify, filtering.minify) {
            (TexelFilter::Linear, TexelFilter::Linear) => None,
            (TexelFilter::Linear, TexelFilter::Nearest) => Some(minified),
            (TexelFilter::Nearest, TexelFilter::Linear) => Some(!minified),
            (TexelFilter::Nearest, TexelFilter::Nearest) => Some(minified | !minified),
        };
        let stretched = taps.above(1.0).any();
        if !stretched && (filtering.between_levels.is_none() || !minified.any()) {
            return Lookup::new(self.layout.level(level, 0), self.wrapped(at), None, nearest)
                .value(&self.layout, &self.texels);
        }
        let level = match filtering.between_levels {
            Some(TexelFilter::Linear) => level,
            Some(TexelFilter::Nearest) => level.nearest(),
            None => level.splat(0.0),
        };
        let (mut at, mut share, mut tap) = (at, taps, 0.0);
        if stretched {
            share = taps.inverse();
            at = [at[0] + du * (share * 0.5 - 0.5), at[1] + dv * (share * 0.5 - 0.5)];
        }
        let mut sum = V3::grey(level.splat(0.0));
        while taps.above(tap).any() {
            let value = self.trilinear(self.wrapped(at), None, nearest, level);
            sum = sum.plus_scaled(value, share.only(taps.above(tap)));
            (at, tap) = ([du.times_plus(share, at[0]), dv.times_plus(share, at[1])], tap + 1.0);
        }
        sum
    }

    #[inline(always)]
    pub(super) fn wrapped<R: Real>(&self, [u, v]: [R; 2]) -> [R; 2] {
        [wrap(u, self.layout.wrap[0]), wrap(v, self.layout.wrap[1])]
    }

    /// How large a footprint is on this texture. It follows `EXT_texture_filter_anisotropic`.
    #[inline(always)]
    pub fn detail<R: Real>(
        &self,
        footprint: &Footprint<R>,
        &Filtering { anisotropy, .. }: &Filtering,
    ) -> Detail<R> {
        let ([width, height], Footprint { across, down, .. }) = (self.size(), footprint);
        let length_squared = inlined(
            #[inline(always)]
            |&[u, v]: &[R; 2]| (u * width).times_plus(u * width, (v * height).times_plus(v * height, 1e-12)),
        );
        let (wide, tall) = (length_squared(across), length_squared(down));
        let longer = wide.greater(tall).at_most(1e12);
        if anisotropy <= 1.0 {
            return Detail { level: rough_log4(longer), taps: wide.splat(1.0), side: [wide.splat(0.0); 2] };
        }
        let taps =
            (longer / wide.lesser(tall).at_least(1.0)).sqrt().nearest().at_least(1.0).at_most(anisotropy);
        let is_wide = wide.exceeds(tall);
        let side = [R::select(is_wide, across[0], down[0]), R::select(is_wide, across[1], down[1])];
        Detail {
            level: rough_log4(longer / taps.squared()),
            taps,
            side: [side[0].only(taps.above(1.0)), side[1].only(taps.above(1.0))],
        }
    }

    /// The two levels on either side of `level`, and the share of the second.
    #[inline(always)]
    pub(super) fn levels_around<R: Real>(&self, level: R) -> ([R::Int; 2], R) {
        let last = (self.layout.levels - 1) as f32;
        let level = level.at_least(0.0).at_most(last);
        let whole = level.floor();
        ([whole.truncate(), (whole + 1.0).at_most(last).truncate()], level - whole)
    }

    /// Blends the two levels on either side of `level`.
    #[inline(always)]
    pub(super) fn trilinear<R: Real>(
        &self,
        at: [R; 2],
        face: Option<R>,
        nearest: Option<R::Mask>,
        level: R,
    ) -> V3<R> {
        let (levels, share) = self.levels_around(level);
        let mut mean = V3::grey(level);
        // As a loop, the lookup is compiled once.
        for (k, &level) in levels.iter().enumerate().take(1 + usize::from(share.above(0.0).any())) {
            let value = Lookup::new(self.layout.each_level(level), at, face, nearest)
                .value(&self.layout, &self.texels);
            mean = if k == 0 { value } else { mean.mix(value, share) };
        }
        mean
    }

    /// The value at a point, blurred over about two to the power of `level` texels.
    #[inline(always)]
    pub fn blurred<R: Real>(&self, at: [R; 2], level: R) -> V3<R> {
        level.outlined(
            #[inline(always)]
            || self.trilinear(at, None, None, level),
        )
    }

    /// A bilinear lookup in one level.
    #[inline(always)]
    pub fn at_level<R: Real>(&self, level: usize, at: [R; 2]) -> V3<R> {
        at[0].outlined(
            #[inline(always)]
            || self.layout.at_level(&self.texels, level, at, None),
        )
    }
}

/// Brings a coordinate into the range 0 to 1. The lookup itself clamps.
#[inline(always)]
pub(crate) fn wrap<R: Real>(coordinate: R, wrap: Wrap) -> R {
    match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => (coordinate - (coordinate * 0.5).nearest() * 2.0).abs(),
        Wrap::Clamp => coordinate,
    }
}

/// Half the binary logarithm to within 0.05, read off the bits: near enough to choose a mip level, as GPUs do.
#[inline(always)]
fn rough_log4<R: Real>(x: R) -> R {
    x.bits().to_real().times_plus(0.5 / (1 << 23) as f32, -63.5)
}
