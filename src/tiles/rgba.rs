//! Turns vectors of channels into a colour for each pixel, and back.

use crate::math::v3;
use crate::shade::Rgba;
use crate::simd::{LANES, Lanes, Real, Simd, Vectors, columns_of, inlined, interleave_four};

/// The colour and alpha of each lane of one vector, side by side.
#[inline(always)]
pub fn rows<S: Simd, R: Vectors<S>>(Rgba { color, alpha }: Rgba<R>, part: usize) -> [[f32; 4]; LANES] {
    let bits = inlined(
        #[inline(always)]
        |channel: R| channel.part(part).bits(),
    );
    let [a, b, c, d] = interleave_four([bits(color.x), bits(color.y), bits(color.z), bits(alpha)]);
    bytemuck::cast([*a, *b, *c, *d])
}

/// The opposite of [`rows`], for one block for each vector.
#[inline(always)]
pub fn columns<S: Simd, R: Vectors<S>>(simd: S, blocks: [&[[f32; 4]; LANES]; 2]) -> Rgba<R> {
    let column = inlined(
        #[inline(always)]
        |channel: usize| {
            R::join(
                #[inline(always)]
                |part| {
                    let rows = blocks[part].as_flattened();
                    columns_of([
                        simd.reals(rows),
                        simd.reals(&rows[16..]),
                        simd.reals(&rows[32..]),
                        simd.reals(&rows[48..]),
                    ])[channel]
                },
            )
        },
    );
    Rgba { color: v3(column(0), column(1), column(2)), alpha: column(3) }
}
