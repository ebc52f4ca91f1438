//! From light to bytes: exposure, tone mapping, averaging and the sRGB curve.

use glam::{Mat3, Vec3};

use super::Shader;
use crate::math::{V3, srgb_byte_plus};
use crate::options::{Gamma, Mode, Tonemap};
use crate::simd::{Int, Mask, Real, inlined};

/// Adding this and taking it away again rounds a number from 0 to 1 to a multiple of 2^-20. Up to eight of
/// those add up exactly, so a pixel's samples give the same sum in any order.
const SUM_STEP: f32 = 8.0;

/// A colour that is already multiplied by its alpha.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Rgba<R> {
    pub color: V3<R>,
    pub alpha: R,
}

impl<R: Real> Rgba<R> {
    /// This in front of `behind`.
    #[inline(always)]
    pub fn over(self, behind: Self) -> Self {
        let rest = self.alpha.complement();
        Self { color: self.color + behind.color * rest, alpha: self.alpha + behind.alpha * rest }
    }
}

impl Shader<'_> {
    /// A colour from 0 to 1, ready to be averaged with those of a pixel's other samples; see [`SUM_STEP`].
    #[inline(always)]
    pub fn for_sample<R: Real>(&self, color: V3<R>, alpha: R) -> Rgba<R> {
        if self.pass.samples == 1 {
            return Rgba { color, alpha };
        }
        Rgba {
            color: color.map(
                #[inline(always)]
                |light| (light + SUM_STEP) - SUM_STEP,
            ),
            alpha: (alpha + SUM_STEP) - SUM_STEP,
        }
    }

    /// Whether [`Shader::expose`] does anything.
    #[inline(always)]
    pub fn changes_light(&self) -> bool {
        let look = &self.pass.stage.look;
        (look.gain, look.tonemap) != (1.0, Tonemap::None)
    }

    /// Brings light into the range that a screen shows.
    #[inline(always)]
    pub fn expose<R: Real>(&self, light: V3<R>) -> V3<R> {
        let look = &self.pass.stage.look;
        let light = if look.gain == 1.0 { light } else { light * light.x.splat(look.gain) };
        match look.tonemap {
            Tonemap::None => light,
            Tonemap::Aces => aces(light),
            _ => neutral(light),
        }
    }

    /// A pixel as its four bytes, red lowest, with straight alpha.
    #[inline(always)]
    pub fn encode<R: Real>(&self, pixel: [R; 2], Rgba { color, alpha }: Rgba<R>) -> R::Int {
        let (color, alpha) = if alpha.below(1.0).any() {
            let (color, alpha) = (color * alpha.at_least(1e-6).inverse(), alpha.at_most(1.0) * 255.0 + 0.5);
            (V3::select(alpha.above(1.0), color, V3::grey(alpha.splat(0.0))), alpha)
        } else {
            (color, alpha.splat(255.0))
        };
        self.encode_color(pixel, color.saturate()) | alpha.truncate() << 24
    }

    /// Whether a colour's bytes depend on the pixel that it is in.
    #[inline(always)]
    pub fn dithers(&self) -> bool {
        let look = &self.pass.stage.look;
        look.mode == Mode::Pbr || look.ground.is_some()
    }

    /// The three bytes of a colour from 0 to 1.
    #[inline(always)]
    pub fn encode_color<R: Real>(&self, [x, y]: [R; 2], color: V3<R>) -> R::Int {
        let look = &self.pass.stage.look;
        let mut rounding = x.splat(0.5);
        if self.dithers() {
            // Dither breaks up bands. It stays under half a step, so a colour that a byte can hold stays flat.
            let noise = x.times_plus(0.754_877_7, y * 0.569_840_3);
            rounding = (noise - noise.floor()).times_plus(0.75, 0.125);
        }
        let byte = inlined(
            #[inline(always)]
            |value: R| byte(look.gamma, value, rounding),
        );
        // Models with no material are grey, and so are many backdrops.
        let is_grey = !(!(color.x.equals(color.y) & color.x.equals(color.z))).any();
        let red = byte(color.x);
        let [green, blue] = if is_grey { [red; 2] } else { [byte(color.y), byte(color.z)] };
        red | green << 8 | blue << 16
    }

    /// Replaces some channels by the bits of their bytes, with no dither. A short loop keeps all its constants at hand.
    #[inline(always)]
    pub fn encode_channels<R: Real>(&self, colors: &mut [V3<R>], channel: impl Fn(&mut V3<R>) -> &mut R) {
        let mut encode = inlined(
            #[inline(always)]
            |gamma| {
                for value in colors.iter_mut().map(&channel) {
                    *value = byte(gamma, value.saturate(), value.splat(0.5)).bits_to_real();
                }
            },
        );
        match self.pass.stage.look.gamma {
            Gamma::Srgb => encode(Gamma::Srgb),
            Gamma::None => encode(Gamma::None),
        }
    }
}

/// The byte of a channel from 0 to 1.
#[inline(always)]
fn byte<R: Real>(gamma: Gamma, value: R, rounding: R) -> R::Int {
    match gamma {
        Gamma::Srgb => srgb_byte_plus(value, rounding).truncate(),
        Gamma::None => value.times_plus(255.0, rounding).truncate(),
    }
}

/// Khronos PBR Neutral: leaves colours as they are, but for a dielectric's reflection, until they near white.
#[inline(always)]
fn neutral<R: Real>(light: V3<R>) -> V3<R> {
    const KNEE: f32 = 0.76;
    const DESATURATION: f32 = 0.15;
    let least = light.x.lesser(light.y).lesser(light.z).at_most(0.08);
    let light = light - V3::grey(least - least.squared() * 6.25);
    let peak = light.largest().at_least(KNEE);
    let new_peak = ((peak + (1.0 - 2.0 * KNEE)).inverse() * ((1.0 - KNEE) * (1.0 - KNEE))).complement();
    let whitening = ((peak - new_peak) * DESATURATION + 1.0).inverse().complement();
    (light * (new_peak / peak)).mix(V3::grey(new_peak), whitening)
}

/// Stephen Hill's fit of the ACES curves, of the colour over 0.6.
#[inline(always)]
fn aces<R: Real>(light: V3<R>) -> V3<R> {
    const INPUT: Mat3 = Mat3::from_cols(
        Vec3::new(0.59719, 0.07600, 0.02840),
        Vec3::new(0.35458, 0.90834, 0.13383),
        Vec3::new(0.04823, 0.01566, 0.83777),
    );
    const OUTPUT: Mat3 = Mat3::from_cols(
        Vec3::new(1.60475, -0.10208, -0.00327),
        Vec3::new(-0.53108, 1.10813, -0.07276),
        Vec3::new(-0.07367, -0.00605, 1.07602),
    );
    let light = (light * light.x.splat(1.0 / 0.6)).turned(&INPUT);
    light
        .map(
            #[inline(always)]
            |v| (v * (v + 0.024_578_6) - 0.000_090_537) / (v * (v * 0.983_729 + 0.432_951) + 0.238_081),
        )
        .turned(&OUTPUT)
}
