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
    /// One float for all three channels, which is far less to decode.
    Grey,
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
            Self::Grey => return value.x.bits(),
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
    pub fn as_constant<T>(self, work: impl FnOnce(Self) -> T) -> T {
        match self {
            Self::Linear => work(Self::Linear),
            Self::Root => work(Self::Root),
            Self::Bright => work(Self::Bright),
            Self::Grey => work(Self::Grey),
        }
    }

    /// A texel's value, but for [`Encoding::scale`].
    #[inline(always)]
    pub fn decode<R: Real>(self, texel: R::Int) -> V3<R> {
        let [first, second] = self.factors::<R>(texel);
        first.times(second)
    }

    /// The two factors of that, whose product needs no rounding.
    #[inline(always)]
    fn factors<R: Real>(self, texel: R::Int) -> [V3<R>; 2] {
        let channels = inlined(
            #[inline(always)]
            |width: u32| {
                let mask = (1 << width) - 1;
                v3(
                    (texel & mask).to_real(),
                    (texel & mask << width).to_real(),
                    (texel & mask << (2 * width)).to_real(),
                )
            },
        );
        let one = V3::grey(texel.to_real().splat(1.0));
        match self {
            Self::Linear => [channels(10), one],
            Self::Root => [channels(10); 2],
            Self::Bright => [channels(9), V3::grey(step::<R>(texel >> 27 & 31))],
            Self::Grey => [V3::grey(texel.bits_to_real()), one],
        }
    }

    /// What turns a decoded value into the true one.
    #[inline(always)]
    pub fn scale(self) -> Vec3 {
        // Each channel has stayed where it was in the texel, so it is too large by a power of two.
        let shifts = |width: u32| Vec3::new(1.0, (1 << width) as f32, (1 << (2 * width)) as f32);
        match self {
            Self::Linear => 1.0 / (shifts(10) * ONE),
            Self::Root => 1.0 / (shifts(10) * shifts(10) * (ONE * ONE)),
            Self::Bright => 1.0 / shifts(9),
            Self::Grey => Vec3::ONE,
        }
    }

    /// The value within a square of texels, given the shares of its right column and of its lower row.
    #[inline(always)]
    pub fn bilinear<R: Real>(self, texels: [R::Int; 4], [right, below]: [R; 2]) -> V3<R> {
        self.as_constant(
            #[inline(always)]
            |encoding| {
                let row = inlined(
                    #[inline(always)]
                    |first: usize| {
                        let (left, [a, b]) =
                            (encoding.decode::<R>(texels[first]), encoding.factors(texels[first + 1]));
                        left.plus_scaled((-left).plus_times(a, b), right)
                    },
                );
                row(0).mix(row(2), below).tinted(encoding.scale())
            },
        )
    }

    /// The weighted sum of four texels' values.
    #[inline(always)]
    pub fn blend<R: Real>(self, texels: [R::Int; 4], weights: [R; 4]) -> V3<R> {
        self.as_constant(
            #[inline(always)]
            |encoding| {
                let mut sum = encoding.decode::<R>(texels[0]) * weights[0];
                for k in 1..4 {
                    sum = sum.plus_scaled(encoding.decode(texels[k]), weights[k]);
                }
                sum.tinted(encoding.scale())
            },
        )
    }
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
