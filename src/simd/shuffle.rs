//! Moves numbers between lanes. Each instruction set has its own quick way; all give the same result.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{
    __m256, __m256i, __m512, __m512i, _mm_cvtsi64_si128, _mm256_cvtepu8_epi32, _mm256_permutevar8x32_ps,
    _mm256_unpackhi_ps, _mm256_unpacklo_ps, _mm512_permutex2var_ps, _mm512_unpackhi_ps, _mm512_unpacklo_ps,
};
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x8};

use super::{LANES, Lanes, Mask, Wide, WideInt, WideMask};

/// How many floats one register holds.
#[inline(always)]
const fn register_lanes<S: Simd>() -> usize {
    S::f32s::LEN
}

/// The lanes to take from a vector. From one lane to the next they go up by at most one, so each register
/// finds all that it needs in one register's worth of the source.
#[derive(Clone, Copy)]
pub struct Picker<S: Simd> {
    /// Where the source of each register starts, a byte each.
    windows: u32,
    /// What each lane takes from its window.
    within: WideInt<S>,
}

impl<S: Simd> Picker<S> {
    /// Lane `i` will take lane `sources[i]`.
    #[inline(always)]
    pub fn new(sources: WideInt<S>) -> Self {
        let (simd, width) = (sources.simd, register_lanes::<S>());
        let mut windows = 0;
        let mut starts = [0; LANES];
        for (register, starts) in starts.chunks_exact_mut(width).enumerate() {
            let start = (sources[register * width] as u32).min((LANES - width) as u32);
            windows |= start << (8 * register);
            starts.fill(start as i32);
        }
        let within = sources - simd.ints(&starts);
        // AVX2 moves whole lanes. The others move bytes, and need the number of each.
        let within = if width == 8 { within } else { within * 0x0404_0404 + 0x0302_0100 };
        Self { windows, within }
    }

    #[inline(always)]
    fn window(self, register: usize) -> usize {
        ((self.windows >> (8 * register) & 0xff) as usize).min(LANES - register_lanes::<S>())
    }

    /// Takes the lanes.
    #[inline(always)]
    pub(super) fn out_of(self, source: &Wide<S>) -> Wide<S> {
        let (simd, (low, high)) = (source.simd, self.within.split());

        match register_lanes::<S>() {
            16 => source.swizzle_dyn(self.within.to_bytes()),
            8 => {
                let first = f32x8::from_slice(simd, &source.as_slice()[self.window(0)..][..8]);
                let second = f32x8::from_slice(simd, &source.as_slice()[self.window(1)..][..8]);
                permute_eight(first, low).combine(permute_eight(second, high))
            }
            _ => {
                let within = [low.split().0, low.split().1, high.split().0, high.split().1];
                let mut picked = [f32x4::splat(simd, 0.0); 4];
                for register in 0..4 {
                    let window = f32x4::from_slice(simd, &source.as_slice()[self.window(register)..][..4]);
                    picked[register] = window.swizzle_dyn(within[register].to_bytes());
                }
                picked[0].combine(picked[1]).combine(picked[2].combine(picked[3]))
            }
        }
    }
}

/// In each lane, the lane with that index among the thirty-two of `first` and `second`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn pick_of_two<S: Simd>(first: Wide<S>, second: Wide<S>, index: WideInt<S>) -> Wide<S> {
    let avx512 = index.simd.level().as_avx512().expect("only AVX-512 works in pairs");
    permute_avx512(avx512, first.into(), index.into(), second.into()).simd_into(index.simd)
}

/// `table[index]` in each lane.
#[inline(always)]
pub(super) fn look_up<S: Simd>(table: &[f32; LANES], index: WideInt<S>) -> Wide<S> {
    // Neighbouring pixels mostly want the same entry, and one load is far quicker than four permutations.
    if register_lanes::<S>() == 8 && index.simd_eq(index[0]).all_true() {
        return index.simd.real(table[index[0] as usize % LANES]);
    }
    shuffled(index.simd.reals(table), index)
}

/// In each lane, the lane of `values` that the last four bits of `index` name.
#[inline(always)]
pub fn shuffled<S: Simd>(values: Wide<S>, index: WideInt<S>) -> Wide<S> {
    let simd = index.simd;
    match register_lanes::<S>() {
        #[cfg(target_arch = "x86_64")]
        16 if simd.level().as_avx512().is_some() => {
            let avx512 = simd.level().as_avx512().expect("checked above");
            permute_avx512(avx512, values.into(), index.into(), values.into()).simd_into(simd)
        }
        8 => {
            let ((first, second), (low, high)) = (values.split(), index.split());
            let from_first = permute_eight(first, low).combine(permute_eight(first, high));
            let from_second = permute_eight(second, low).combine(permute_eight(second, high));
            (index << 28).simd_lt(0).select(from_second, from_first)
        }
        _ => simd.reals(&index.to_array().map(|index| values[index as usize % LANES])),
    }
}

/// Writes the lanes of `values` where `mask` holds to the start of `out`, and returns how many they are.
/// `out` needs room for sixteen.
#[inline(always)]
pub fn append_where<S: Simd>(mask: WideMask<S>, values: WideInt<S>, out: &mut [i32]) -> usize {
    let (out, lanes) = (&mut out[..LANES], mask.lanes());
    if register_lanes::<S>() == LANES {
        values.compress(mask).store_slice(out);
        return lanes.count_ones() as usize;
    }
    let (low, high) = values.split();
    pack_eight(low, lanes as u8).store_slice(&mut out[..8]);
    pack_eight(high, (lanes >> 8) as u8).store_slice(&mut out[(lanes as u8).count_ones() as usize..][..8]);
    lanes.count_ones() as usize
}

/// Lists the numbers that are not negative, so that those of each lane follow one another. Returns how many they are.
/// `list` needs room for sixteen more.
#[inline(always)]
pub fn list_by_lane<S: Simd>(numbers: [WideInt<S>; 4], list: &mut [i32]) -> usize {
    let mut count = 0;
    for quarter in interleave_four(numbers) {
        count += append_where(quarter.simd_ge(0), quarter, &mut list[count..]);
    }
    count
}

/// Writes the lanes of `values` where `mask` holds to the same places in `out`.
#[inline(always)]
pub fn store_where<S: Simd>(mask: WideMask<S>, values: Wide<S>, out: &mut [f32; LANES]) {
    let old = values.simd.reals(out);
    if register_lanes::<S>() == 8 {
        // Else the compiler makes a masked store of it, which takes AMD's AVX2 ten times as long.
        compiler_fence(Ordering::SeqCst);
    }
    *out = *mask.select(values, old);
}

/// For each byte, the numbers of its set bits, a byte each.
static SET_BITS: [[u8; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut count) = (byte as u8, 0);
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros() as u8;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    table
};

#[inline(always)]
fn pack_eight<S: Simd>(values: i32x8<S>, lanes: u8) -> i32x8<S> {
    let (simd, order) = (values.simd, SET_BITS[lanes as usize]);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let order: i32x8<S> = widen_avx2(avx2, i64::from_le_bytes(order)).simd_into(simd);
        return permute_eight(values.bitcast(), order).bitcast();
    }
    order.map(|lane| values[lane as usize % 8]).simd_into(simd)
}

#[inline(always)]
fn permute_eight<S: Simd>(values: f32x8<S>, index: i32x8<S>) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        return permute_avx2(avx2, values.into(), index.into()).simd_into(values.simd);
    }
    index.to_array().map(|lane| values[lane as usize % 8]).simd_into(values.simd)
}

fearless_simd::kernel!(
    #[inline(always)]
    fn permute_avx512(_avx512: Avx512, first: __m512, index: __m512i, second: __m512) -> __m512 {
        _mm512_permutex2var_ps(first, index, second)
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn permute_avx2(_avx2: Avx2, values: __m256, index: __m256i) -> __m256 {
        _mm256_permutevar8x32_ps(values, index)
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn widen_avx2(_avx2: Avx2, bytes: i64) -> __m256i {
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(bytes))
    }
);

/// The four numbers of each lane, side by side: the opposite of [`columns_of`].
#[inline(always)]
pub fn interleave_four<S: Simd>([x, y, z, w]: [WideInt<S>; 4]) -> [WideInt<S>; 4] {
    let (xz, yw) = (x.interleave(z), y.interleave(w));
    let (low, high) = (xz.0.interleave(yw.0), xz.1.interleave(yw.1));
    [low.0, low.1, high.0, high.1]
}

/// The columns of sixteen rows that lie side by side in four vectors.
#[inline(always)]
pub fn columns_of<S: Simd>(quarters: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let (low, high) = (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
    let ((x, z), (y, w)) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
    [x, y, z, w]
}

/// The columns of the rows that `row` gives for each lane.
#[inline(always)]
pub(super) fn transposed<S: Simd>(mut row: impl FnMut(usize) -> f32x4<S>) -> [Wide<S>; 4] {
    transposed_in_fours(
        #[inline(always)]
        |lane| row(lane).combine(row(lane + 4)).combine(row(lane + 8).combine(row(lane + 12))),
    )
}

/// Swaps rows and columns within each group of four lanes of four vectors, which is quicker than across them.
#[inline(always)]
pub(super) fn transposed_in_fours<S: Simd>(mut vector: impl FnMut(usize) -> Wide<S>) -> [Wide<S>; 4] {
    let ([a, b], [c, d]) = (zip_in_fours(vector(0), vector(2)), zip_in_fours(vector(1), vector(3)));
    let ([x, y], [z, w]) = (zip_in_fours(a, c), zip_in_fours(b, d));
    [x, y, z, w]
}

/// Gives the four numbers of each lane: the opposite of [`Real::load_rows`](super::Real::load_rows).
#[inline(always)]
pub fn rows_of<S: Simd>(columns: [Wide<S>; 4]) -> impl Fn(usize) -> [f32; 4] {
    let rows = transposed_in_fours(
        #[inline(always)]
        |k| columns[k],
    );
    super::inlined(
        #[inline(always)]
        move |lane: usize| rows[lane % 4].as_slice().as_chunks().0[lane / 4 % 4],
    )
}

/// Interleaves each group of four lanes with the other vector's.
#[inline(always)]
fn zip_in_fours<S: Simd>(a: Wide<S>, b: Wide<S>) -> [Wide<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.simd.level().as_avx512() {
        let [low, high] = zip_avx512(avx512, a.into(), b.into());
        return [low.simd_into(a.simd), high.simd_into(a.simd)];
    }
    let (first, second) =
        (zip_in_two_fours(a.split().0, b.split().0), zip_in_two_fours(a.split().1, b.split().1));
    [first[0].combine(second[0]), first[1].combine(second[1])]
}

#[inline(always)]
fn zip_in_two_fours<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let [low, high] = zip_avx2(avx2, a.into(), b.into());
        return [low.simd_into(a.simd), high.simd_into(a.simd)];
    }
    let (first, second) = (a.split().0.interleave(b.split().0), a.split().1.interleave(b.split().1));
    [first.0.combine(second.0), first.1.combine(second.1)]
}

fearless_simd::kernel!(
    #[inline(always)]
    fn zip_avx512(_avx512: Avx512, a: __m512, b: __m512) -> [__m512; 2] {
        [_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b)]
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn zip_avx2(_avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
        [_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)]
    }
);
