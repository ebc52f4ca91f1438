//! Tells the CPU what to bring into its cache, and what to keep out of it. Neither changes a result.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use bytemuck::Pod;

use super::LANES;

/// Asks for an item to be brought into the cache. The index may be out of range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: u32) {
    let _address = items.as_ptr().wrapping_add(index as usize);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it reads nothing, wherever it points.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// The bytes of a cache line.
const LINE: usize = 64;

/// Writes straight to memory. A plain write first reads its cache line, which takes as long again.
///
/// Nothing may read what is so written until a fence has followed, so it stays borrowed until [`Streams::with`] ends.
pub struct Streams<'a>(PhantomData<fn(&'a ()) -> &'a ()>);

impl<'a> Streams<'a> {
    /// Lends one to `work`.
    #[inline(always)]
    pub fn with(work: impl FnOnce(&Self)) {
        work(&Self(PhantomData));
    }

    /// Writes a vector's worth of cells, in the plain way unless they are one whole cache line.
    #[inline(always)]
    pub fn write<T: Pod>(&self, cells: &'a mut [T; LANES], values: [T; LANES]) {
        #[cfg(target_arch = "x86_64")]
        if size_of_val(cells) == LINE && cells.as_ptr().addr().is_multiple_of(LINE) {
            use std::arch::x86_64::{__m128i, _mm_stream_si128};
            let (line, bytes) =
                (cells.as_mut_ptr().cast::<__m128i>(), bytemuck::cast_slice::<T, u8>(&values));
            for (k, part) in bytes.chunks_exact(16).enumerate() {
                // SAFETY: every x86-64 CPU has the instruction, and the part is aligned and lies in `cells`.
                unsafe { _mm_stream_si128(line.add(k), bytemuck::pod_read_unaligned(part)) };
            }
            return;
        }
        *cells = values;
    }

    /// Gives all `cells` the same value.
    #[inline(always)]
    pub fn fill<T: Pod>(&self, cells: &'a mut [T], value: T) {
        let (head, rest) = cells.split_at_mut(cells.as_ptr().align_offset(LINE).min(cells.len()));
        let (lines, tail) = rest.as_chunks_mut();
        lines.iter_mut().for_each(|line| self.write(line, [value; LANES]));
        head.fill(value);
        tail.fill(value);
    }
}

impl Drop for Streams<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has the instruction.
        unsafe {
            std::arch::x86_64::_mm_sfence()
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fill_reaches_all_of_its_cells_and_no_others_wherever_they_start() {
        for (start, length) in
            (0..LINE + 4).flat_map(|start| [0, 1, 15, 16, 17, 50].map(|length| (start, length)))
        {
            let (mut streamed, mut plain, place) = ([0_u8; 300], [0_u8; 300], start..start + 4 * length);
            let cells = streamed[place.clone()].as_chunks_mut().0;
            Streams::with(move |streams| streams.fill(cells, [1, 2, 3, 4]));
            plain[place].as_chunks_mut().0.fill([1, 2, 3, 4]);
            assert_eq!(streamed, plain);
        }
    }
}
