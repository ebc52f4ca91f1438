//! Reads memory at a different place for each lane. It is unsafe code so that sixteen places are
//! kept in range by one vector operation, and not by sixteen tests. AVX-512's own gather is no quicker.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f64x2, f64x8, u32x16};

use super::shuffle::{look_up, transposed};
use super::{LANES, Lanes, Wide, WideInt, inlined, run_with, three};

/// The lanes of a vector, for use one by one.
#[repr(align(64))]
struct Spilled([u32; LANES]);

/// Loads one lane. Left alone, the compiler takes it out of the register, which costs three times as much.
#[inline(always)]
fn load<T: Copy>(lane: &T) -> T {
    // SAFETY: it is a valid reference.
    unsafe { std::ptr::read_volatile(lane) }
}

/// The last place at which `length` cells start.
#[inline(always)]
fn last_start(length: usize, cells: &[f32]) -> u32 {
    cells.len().checked_sub(length).expect("a whole window").min(i32::MAX as usize) as u32
}

/// Some cells in a row for each lane.
struct Windows<'a> {
    cells: &'a [f32],
    starts: Spilled,
    length: usize,
}

impl<'a> Windows<'a> {
    /// A start that is out of range gives the last window.
    #[inline(always)]
    fn new<S: Simd>(starts: WideInt<S>, length: usize, cells: &'a [f32]) -> Self {
        let last = last_start(length, cells);
        Self { cells, starts: Spilled(starts.bitcast::<u32x16<S>>().min(last).to_array()), length }
    }

    #[inline(always)]
    fn of(&self, lane: usize) -> &'a [f32] {
        let start = load(&self.starts.0[lane]) as usize;
        // SAFETY: `new` left `length` cells after each start.
        unsafe { self.cells.get_unchecked(start..start + self.length) }
    }
}

/// `cells[index]`.
#[inline(always)]
pub(super) fn singles<S: Simd>(index: WideInt<S>, cells: &[f32]) -> Wide<S> {
    let (windows, mut values) = (Windows::new(index, 1, cells), [0.0; LANES]);
    for (lane, value) in values.iter_mut().enumerate() {
        *value = windows.of(lane)[0];
    }
    index.simd.reals(&values)
}

/// The first two of some cells as one number, which is one load.
#[inline(always)]
fn pair(cells: &[f32]) -> f64 {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&cells[..2]))
}

#[inline(always)]
fn unpair<S: Simd>(simd: S, pairs: &[f64; LANES]) -> [Wide<S>; 2] {
    let low: Wide<S> = f64x8::from_slice(simd, &pairs[..8]).bitcast();
    low.deinterleave(f64x8::from_slice(simd, &pairs[8..]).bitcast::<Wide<S>>()).into()
}

/// `cells[index]` and the cell after it.
#[inline(always)]
fn twos<S: Simd>(index: WideInt<S>, cells: &[f32]) -> [Wide<S>; 2] {
    let (windows, mut pairs) = (Windows::new(index, 2, cells), [0.0; LANES]);
    for (lane, both) in pairs.iter_mut().enumerate() {
        *both = pair(windows.of(lane));
    }
    unpair(index.simd, &pairs)
}

/// Those, and the two that lie `stride` further on.
#[inline(always)]
pub(super) fn squares<S: Simd>(index: &WideInt<S>, stride: usize, cells: &[f32]) -> [Wide<S>; 4] {
    if let Some(squares) = close_squares(*index, stride, cells) {
        return squares;
    }
    // These indices mostly lie in memory already, and always to clamp them would make each load wait for a store.
    let (last, clamped) = (last_start(stride + 2, cells), &mut index.simd.int(0));
    let mut index = index;
    if index.bitcast::<u32x16<S>>().simd_gt(last).any_true() {
        *clamped = index.bitcast::<u32x16<S>>().min(last).bitcast();
        index = clamped;
    }
    transposed(
        #[inline(always)]
        |lane| {
            let start = load(&index.as_slice()[lane]) as usize;
            // SAFETY: no start lies past the last.
            let window = unsafe { cells.get_unchecked(start..start + stride + 2) };
            f64x2::simd_from(index.simd, [pair(window), pair(&window[stride..])]).bitcast()
        },
    )
}

/// The same where all the squares lie among 4x4 cells, as they do on a magnified texture. Then those are read once.
#[inline(always)]
fn close_squares<S: Simd>(index: WideInt<S>, stride: usize, cells: &[f32]) -> Option<[Wide<S>; 4]> {
    if stride != 16 || S::f32s::LEN < LANES {
        return None;
    }
    // Lane 5 is a pixel near the middle of its block. Each offset then has a row and a column as its hex digits.
    let (simd, corner) = (index.simd, index[5] - 0x11);
    let offsets = index - corner;
    if !((offsets | (offsets + 0x11)) & !0x33).simd_eq(0).all_true() {
        return None;
    }
    let cells = cells.get(corner as usize..)?.first_chunk::<0x34>()?;
    let row = inlined(
        #[inline(always)]
        |row: usize| f32x4::from_slice(simd, &cells[16 * row..][..4]),
    );
    let (window, places) =
        (row(0).combine(row(1)).combine(row(2).combine(row(3))), (offsets | offsets >> 2) & 15);
    Some([
        look_up(&window, places),
        look_up(&window, places + 1),
        look_up(&window, places + 4),
        look_up(&window, places + 5),
    ])
}

/// `cells[index]` and the three cells after it.
#[inline(always)]
fn fours<S: Simd>(index: WideInt<S>, cells: &[f32]) -> [Wide<S>; 4] {
    let windows = Windows::new(index, 4, cells);
    transposed(
        #[inline(always)]
        |lane| f32x4::from_slice(index.simd, windows.of(lane)),
    )
}

/// Gives `items[index]` for each lane, after one test for all.
#[inline(always)]
pub(super) fn each_item<'a, S: Simd, T>(
    simd: S,
    index: &'a [i32; LANES],
    items: &'a [T],
) -> impl Fn(usize) -> &'a T {
    let count = items.len().min(i32::MAX as usize) as u32;
    assert!(simd.ints(index).bitcast::<u32x16<S>>().simd_lt(count).all_true(), "an index is out of range");
    inlined(
        #[inline(always)]
        // SAFETY: each index was found to be in range.
        move |lane: usize| unsafe { items.get_unchecked(load(&index[lane]) as u32 as usize) },
    )
}

/// The columns of `rows[index]`, for rows of two to four numbers.
#[inline(always)]
pub(super) fn rows<S: Simd, const N: usize>(index: &WideInt<S>, rows: &[[f32; N]]) -> [Wide<S>; N] {
    let (cells, mut columns) = (rows.as_flattened(), [index.simd.real(0.0); N]);
    match N {
        2 => columns.copy_from_slice(&twos(*index << 1, cells)),
        4 => columns.copy_from_slice(&fours(*index << 2, cells)),
        _ => columns.copy_from_slice(&threes(index, cells)),
    }
    columns
}

/// The three cells from three times the index on.
#[inline(always)]
fn threes<S: Simd>(index: &WideInt<S>, cells: &[f32]) -> [Wide<S>; 3] {
    // Three numbers are two loads and four are one, but the last row has no fourth to spare.
    let (simd, last) = (index.simd, last_start(3, cells) / 3);
    if index.bitcast::<u32x16<S>>().simd_ge(last).any_true() {
        let starts = index.bitcast::<u32x16<S>>().min(last).bitcast::<WideInt<S>>();
        return run_with(
            simd,
            #[inline(always)]
            move || {
                three(
                    #[inline(always)]
                    |k| singles(starts * 3 + k as i32, cells),
                )
            },
        );
    }
    let [x, y, z, _] = transposed(
        #[inline(always)]
        |lane| {
            let start = 3 * load(&index.as_slice()[lane]) as u32 as usize;
            // SAFETY: another row follows.
            f32x4::from_slice(simd, unsafe { cells.get_unchecked(start..start + 4) })
        },
    );
    [x, y, z]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::vectorized;

    #[test]
    fn squares_are_the_same_whether_or_not_they_lie_close() {
        let (cells, mut random) =
            (Vec::from_iter((0..160).map(|cell| cell as f32)), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let (first, spread) = (random.i32(0..92), random.i32(1..5));
            let indices: [i32; LANES] =
                std::array::from_fn(|_| first + random.i32(0..spread) + 16 * random.i32(0..spread));
            let found = vectorized!(simd => squares(&simd.ints(&indices), 16, &cells).map(|corner| *corner));
            assert_eq!(found, [0, 1, 16, 17].map(|step| indices.map(|index| (index + step) as f32)));
        }
    }

    #[test]
    #[should_panic(expected = "out of range")]
    fn no_item_is_read_before_the_table() {
        let indices = std::array::from_fn(|lane| 14 - lane as i32);
        vectorized!(simd => *each_item(simd, &indices, &[0; LANES])(0));
    }

    #[test]
    fn any_index_stays_within_the_table() {
        let indices = [0, 1, 2, 3, 4, 5, 6, 7, 1000, -1, i32::MAX, i32::MIN, 3, 2, 1, 0];
        for count in 1..6 {
            let table: Vec<[f32; 3]> =
                (0..count).map(|row| [1, 2, 3].map(|k| (10 * row + k) as f32)).collect();
            let [x, y, z] = vectorized!(simd => rows(&simd.ints(&indices), &table).map(|column| *column));
            for (lane, &index) in indices.iter().enumerate() {
                let row = [x[lane], y[lane], z[lane]];
                assert!(row.iter().all(|number| table.as_flattened().contains(number)), "{row:?}");
                assert!(index < 0 || row == table[index.min(count - 1) as usize], "{index}: {row:?}");
            }
        }
    }
}
