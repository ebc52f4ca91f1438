//! Surfaces with holes, which have to read their opacity before they can enter the z-buffer.

use super::groups::for_each_group;
use crate::geometry::Purpose;
use crate::raster::{Fragments, Tile, Visibility, sample_offset, sample_positions};
use crate::scene::Alpha;
use crate::shade::{Fragment, Shader};
use crate::simd::{LANES, Mask, Real, Vectors, Widest, set_bits};
use crate::view::SUBPIXELS;

/// The least opacity of a blended surface that a data pass counts: one step of a byte.
const FAINTEST_SEEN: f32 = 0.004;
/// A shadow map has no half tones, and a faint pane should not cast a full shadow.
const FAINTEST_SHADOW: f32 = 0.15;

/// Enters fragments in the z-buffer where their surface has no hole. Near a hole's rim each sample is tested
/// on its own, so the rim is as smooth as any edge.
#[inline(always)]
pub fn cut_out<S: Widest<Real = R>, R: Vectors<S>>(
    simd: S,
    shader: &Shader,
    tile: Tile,
    fragments: &Fragments,
    visibility: &mut Visibility,
) {
    let positions = sample_positions(shader.pass.samples);
    for_each_group(
        simd,
        shader,
        tile,
        fragments,
        #[inline(always)]
        |surface, triangles, batch, group| {
            let (cutoff, is_mask) = match (surface.material.alpha, shader.pass.purpose) {
                (Alpha::Mask(cutoff), _) => (cutoff, true),
                (_, Purpose::Data) => (FAINTEST_SEEN, false),
                (_, Purpose::Shadow | Purpose::Footprint) => (FAINTEST_SHADOW, false),
                // What is solid of a blended surface need not be blended, and hides what is behind it.
                _ => (0.9995, false),
            };
            let ([x, y], picker) = (group.centres, group.picker);
            let at_centre = Fragment::new(shader.pass.view, triangles, picker, [x, y]).opacity(surface);
            let near_rim = at_centre.above(0.02) & at_centre.below(0.98);
            let mut solid = [at_centre.reaches(x.splat(cutoff)).lanes(); 8];
            if is_mask && positions.len() > 1 && near_rim.any() {
                for (solid, &position) in solid.iter_mut().zip(positions) {
                    let [right, down] = sample_offset(position);
                    let place = [x + right / SUBPIXELS, y + down / SUBPIXELS];
                    let opacity = Fragment::new(shader.pass.view, triangles, picker, place).opacity(surface);
                    *solid = Real::select(near_rim, opacity, at_centre).reaches(x.splat(cutoff)).lanes();
                }
            }
            for (part, packet) in group.packets().iter().enumerate() {
                for lane in 0..packet.count() {
                    let ((nearness, tilt), id) =
                        (batch.depth(packet, lane), batch.ids[packet.primitives[lane] as usize]);
                    for sample in set_bits(packet.samples[lane] as u32)
                        .filter(|&sample| solid[sample] >> (part * LANES + lane) & 1 == 1)
                    {
                        visibility.draw_sample(
                            id,
                            packet.pixels[lane] as usize,
                            sample,
                            tilt.at(nearness, positions[sample]),
                        );
                    }
                }
            }
        },
    );
}
