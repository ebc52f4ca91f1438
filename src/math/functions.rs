//! Logarithms, powers and angles as polynomials, because each platform's own round differently.
//! The coefficients are minimax fits; the tests hold each to its error.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use crate::simd::{Int, Real};

/// `c[0] + c[1] x + c[2] x^2` and so on, by Horner's rule.
#[inline(always)]
fn polynomial<R: Real, const N: usize>(x: R, c: [f32; N]) -> R {
    let mut sum = x.splat(c[N - 1]);
    for k in (0..N - 1).rev() {
        sum = sum.times_plus(x, c[k]);
    }
    sum
}

/// The binary logarithm of a positive number.
#[inline(always)]
pub fn log2<R: Real>(x: R) -> R {
    // Splitting at the square root of two keeps the error small beside the result, even near x = 1.
    let split = FRAC_1_SQRT_2.to_bits() as i32;
    let bits = x.bits() - split;
    let t = ((bits & 0x7f_ffff) + split).bits_to_real() - 1.0;
    let series = polynomial(t, [1.442_646_2, -0.720_554_7, 0.485_307_1, -0.390_897_4, 0.254_754_7]);
    series.times_plus(t, (bits >> 23).to_real())
}

/// Two to the power of `x`, which is clamped to the range -60 to 60.
#[inline(always)]
pub fn exp2<R: Real>(x: R) -> R {
    let x = x.at_least(-60.0).at_most(60.0);
    let whole = x.nearest();
    let scale = ((whole.truncate() + 127) << 23).bits_to_real();
    scale * polynomial(x - whole, [1.0, 0.693_121_5, 0.240_220_2, 0.055_919_74, 0.009_681_912])
}

/// `base` to the power of `exponent`. A base below zero counts as zero.
#[inline(always)]
pub fn pow<R: Real>(base: R, exponent: R) -> R {
    exp2(log2(base.at_least(f32::MIN_POSITIVE)) * exponent)
}

/// The angle of (x, y), from -pi to pi.
#[inline(always)]
pub fn atan2<R: Real>(y: R, x: R) -> R {
    let slope = x.abs().lesser(y.abs()) / x.abs().greater(y.abs()).at_least(f32::MIN_POSITIVE);
    let series = [0.999_977_2, -0.332_622_8, 0.193_540_06, -0.116_425_66, 0.052_646_42, -0.011_718_756];
    let angle = slope * polynomial(slope.squared(), series);
    let angle = R::select(y.abs().exceeds(x.abs()), -angle + FRAC_PI_2, angle);
    let angle = R::select(x.below(0.0), -angle + PI, angle);
    R::select(y.below(0.0), -angle, angle)
}

/// Linear light from 0 to 1 as an sRGB value from 0 to 255, not yet rounded.
#[inline(always)]
pub fn srgb_byte<R: Real>(light: R) -> R {
    srgb_byte_plus(light, light.splat(0.0))
}

/// The same, plus `rounding`.
#[inline(always)]
pub fn srgb_byte_plus<R: Real>(light: R, rounding: R) -> R {
    // In the square root of the light, the curve is almost straight.
    // Its even and odd powers are worked out from the light itself, so they need not wait for the root.
    let even = polynomial(light, [-357.717_3, -414.065_3]).times_plus(light, rounding - 10.228_234);
    let curve = polynomial(light, [387.081_65, 518.089_66, 131.922]).times_plus(light.sqrt(), even);
    R::select(light.above(0.003_130_8), curve, light.times_plus(12.92 * 255.0, rounding))
}

/// The linear light of an sRGB value from 0 to 1.
#[inline(always)]
pub fn srgb_to_linear<R: Real>(stored: R) -> R {
    R::select(
        stored.above(0.04045),
        pow((stored + 0.055) * (1.0 / 1.055), stored.splat(2.4)),
        stored * (1.0 / 12.92),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::srgb;

    fn steps(from: f32, to: f32) -> impl Iterator<Item = f32> {
        (0..=2000).map(move |step| from + (to - from) * step as f32 / 2000.0)
    }

    #[test]
    fn powers_are_within_a_quarter_of_a_byte() {
        for exponent in [0.5, 1.0, 32.0, 1000.0] {
            for base in steps(0.0, 1.0) {
                assert!((pow(base, exponent) - libm::powf(base, exponent)).abs() < 1e-4, "{base}^{exponent}");
            }
        }
    }

    #[test]
    fn angles_are_right_all_the_way_round() {
        for angle in steps(-3.1, 3.1) {
            assert!((atan2(libm::sinf(angle), libm::cosf(angle)) - angle).abs() < 1e-5, "{angle}");
        }
    }

    #[test]
    fn srgb_is_within_a_tenth_of_a_byte() {
        for byte in steps(0.0, 255.0) {
            assert!((srgb_byte(srgb::to_linear(byte / 255.0)) - byte).abs() < 0.1, "{byte}");
        }
    }
}
