//! How three channels share the 32 bits of a texel. Each form turns into linear light without a table,
//! because a vector cannot look sixteen numbers up quickly.

use glam::Vec3;

use crate::math::{V3, v3};
use crate::simd::{Int, Real, inlined};

/// The form of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Ten bits a channel, for data such as normals and roughness.
    Linear,
    /// The square root of each channel in ten bits, for colours. Every sRGB byte survives it.
    Root,
    /// Nine bits a channel and a shared exponent (RGB9E5), for light brighter than white.
    Bright,
}

/// The code of 1 in ten bits. As four times 255, it keeps bytes exact.
const ONE: f32 = 1020.0;
/// The exponent of a `Bright` texel is stored plus this.
const EXPONENT_BIAS: i32 = 24;
const BRIGHTEST: f32 = 65_000.0;

impl Encoding {
    /// The texel for a value.
    #[inline(always)]
    pub fn encode<R: Real>(self, value: V3<R>) -> R::Int {
        let (codes, width, exponent) = match self {
            Self::Linear => (value.saturate() * value.x.splat(ONE), 10, value.x.splat(0.0).bits()),
            Self::Root => (
                value.saturate().map(
                    #[inline(always)]
                    |c| c.sqrt() * ONE,
                ),
                10,
                value.x.splat(0.0).bits(),
            ),
            Self::Bright => {
                let value = value.map(
                    #[inline(always)]
                    |c| c.at_least(0.0).at_most(BRIGHTEST),
                );
                // The margin keeps the largest code from rounding up to 512.
                let largest = (value.largest() * 1.001).at_least(1.0 / 65_536.0);
                let exponent = (largest.bits() >> 23) - (127 + 8 - EXPONENT_BIAS);
                (value * step::<R>(exponent).inverse(), 9, exponent << 27)
            }
        };
        let (x, y, z) = ((codes.x + 0.5).truncate(), (codes.y + 0.5).truncate(), (codes.z + 0.5).truncate());
        x | y << width | z << (2 * width) | exponent
    }

    /// Gives itself to `work`, which is compiled for each form, so that a loop in it need not ask which.
    #[inline(always)]
    pub fn as_constant(self, work: impl FnOnce(Self)) {
        match self {
            Self::Linear => work(Self::Linear),
            Self::Root => work(Self::Root),
            Self::Bright => work(Self::Bright),
        }
    }

    /// The weighted sum of four texels' values.
    #[inline(always)]
    pub fn blend<R: Real>(self, texels: [R::Int; 4], weights: [R; 4]) -> V3<R> {
        // Each channel stays where it is in the texel, so it comes out too large by a power of two.
        let channels = inlined(
            #[inline(always)]
            |k: usize, width: u32| {
                let mask = (1 << width) - 1;
                v3(
                    (texels[k] & mask).to_real(),
                    (texels[k] & mask << width).to_real(),
                    (texels[k] & mask << (2 * width)).to_real(),
                )
            },
        );
        let shifts = |width: u32| Vec3::new(1.0, (1 << width) as f32, (1 << (2 * width)) as f32);
        match self {
            Self::Linear => sum_of_four(
                #[inline(always)]
                |k| (channels(k, 10), V3::grey(weights[k])),
            )
            .tinted(1.0 / (shifts(10) * ONE)),
            Self::Root => sum_of_four(
                #[inline(always)]
                |k| (channels(k, 10), channels(k, 10) * weights[k]),
            )
            .tinted(1.0 / (shifts(10) * shifts(10) * (ONE * ONE))),
            Self::Bright => sum_of_four(
                #[inline(always)]
                |k| (channels(k, 9), V3::grey(weights[k] * step::<R>(texels[k] >> 27 & 31))),
            )
            .tinted(1.0 / shifts(9)),
        }
    }
}

/// The sum of four products.
#[inline(always)]
fn sum_of_four<R: Real>(factors: impl Fn(usize) -> (V3<R>, V3<R>)) -> V3<R> {
    let [a, b, c, d] = [factors(0), factors(1), factors(2), factors(3)];
    a.0.times(a.1).plus_times(b.0, b.1).plus_times(c.0, c.1).plus_times(d.0, d.1)
}

/// What one code of a `Bright` texel is worth.
#[inline(always)]
fn step<R: Real>(exponent: R::Int) -> R {
    ((exponent + (127 - EXPONENT_BIAS)) << 23).bits_to_real()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::srgb_byte;
    use crate::srgb::BYTE_TO_LINEAR;

    fn round_trip(encoding: Encoding, value: V3<f32>) -> V3<f32> {
        encoding.blend([encoding.encode(value); 4], [0.25; 4])
    }

    #[test]
    fn every_srgb_byte_survives() {
        for (byte, &light) in BYTE_TO_LINEAR.iter().enumerate() {
            assert_eq!(srgb_byte(round_trip(Encoding::Root, V3::grey(light)).y).round(), byte as f32);
        }
    }

    #[test]
    fn bright_texels_keep_their_largest_channel_to_a_part_in_500() {
        for light in [0.001, 0.4999, 0.5, 1.0, 511.9, 60_000.0] {
            let back = round_trip(Encoding::Bright, v3(light / 2.0, 0.0, light));
            assert!((back.z / light - 1.0).abs() < 0.002 && back.y == 0.0, "{light} became {back:?}");
        }
    }
}
