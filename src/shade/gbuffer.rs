//! What triangles give their pixels, kept until those are lit: the G-buffer of deferred shading.

use crate::raster::{BLOCKS, Block};
use crate::simd::{LANES, Lanes, Simd, Vectors, WideMask, store_where};

/// Where an attribute's `N` numbers lie among those of a pixel.
#[derive(Clone, Copy)]
pub(super) struct Field<const N: usize>(usize);

pub(super) const NORMAL: Field<3> = Field(0);
pub(super) const FOOTPRINT: Field<6> = Field(3);
pub(super) const COLOR: Field<3> = Field(9);
pub(super) const POSITION: Field<3> = Field(12);
pub(super) const INCOMING: Field<2> = Field(15);
/// It is odd, so the blocks spread over the whole cache.
const NUMBERS: usize = 17;

/// The attributes of as many blocks as a tile has.
pub struct GBuffer(Box<[[Block<f32>; NUMBERS]; BLOCKS]>);

impl Default for GBuffer {
    fn default() -> Self {
        Self(vec![[Block([0.0; LANES]); NUMBERS]; BLOCKS].try_into().expect("as many as it was given"))
    }
}

impl GBuffer {
    /// Sets a field of one block for each vector, in the pixels of `masks` or in all.
    #[inline(always)]
    pub(super) fn set<S: Simd, R: Vectors<S>, const N: usize>(
        &mut self,
        (blocks, masks): ([u8; 2], Option<[WideMask<S>; 2]>),
        Field(first): Field<N>,
        numbers: [R; N],
    ) {
        for part in 0..R::COUNT {
            for (Block(old), new) in self.0[usize::from(blocks[part])][first..].iter_mut().zip(numbers) {
                match masks {
                    Some(masks) => store_where(masks[part], new.part(part), old),
                    None => *old = *new.part(part),
                }
            }
        }
    }

    /// A field of one block for each vector.
    #[inline(always)]
    pub(super) fn get<S: Simd, R: Vectors<S>, const N: usize>(
        &self,
        simd: S,
        blocks: [u8; 2],
        Field(first): Field<N>,
    ) -> [R; N] {
        let mut numbers = [R::join(
            #[inline(always)]
            |_| simd.real(0.0),
        ); N];
        for (k, number) in numbers.iter_mut().enumerate() {
            *number = R::join(
                #[inline(always)]
                |part| simd.reals(&self.0[usize::from(blocks[part])][first + k].0),
            );
        }
        numbers
    }
}
