//! Sixteen numbers at a time. A formula is written once over [`Real`], and runs on one `f32` or on a [`Wide`].
//!
//! Vector code gets its instruction set by being inlined into [`vectorized!`] or [`Real::outlined`], which is
//! why every function and closure that touches a vector is `#[inline(always)]`.

mod cache;
mod called;
mod columns;
mod gather;
#[cfg(target_arch = "x86_64")]
mod pair;
mod planes;
mod real;
mod shuffle;
mod wide;
mod widest;

use std::sync::LazyLock;

use fearless_simd::Level;
pub use fearless_simd::Simd;

pub use cache::{Streams, prefetch};
pub use columns::Columns;
pub use planes::{FourPlanes, gather_planes, planes_at};
pub use real::{Int, Mask, Operand, Real};
pub use shuffle::{append_where, columns_of, interleave_four, list_by_lane, rows_of, shuffled, store_where};
pub use wide::{LANES, Lanes, Wide, WideInt, WideMask, cross_shifted, set_bits};
pub use widest::{Vectors, Widest};

use crate::{Error, Result};

/// The instruction sets that this CPU has, best first, by their names in `RASTRUM_SIMD`.
fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let mut levels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_avx512().map(|simd| ("avx512", simd.level())));
        levels.extend(best.as_avx2().map(|simd| ("avx2", simd.level())));
        levels.extend(best.as_sse4_2().map(|simd| ("sse4.2", simd.level())));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(best.as_neon().map(|simd| ("neon", simd.level())));
    levels.push(("scalar", Level::fallback()));
    levels.retain(|(name, _)| is_built(name));
    levels
}

static CHOSEN: LazyLock<std::result::Result<(&str, Level), String>> = LazyLock::new(|| {
    const BY_WIDTH: [&str; 5] = ["scalar", "sse4.2", "neon", "avx2", "avx512"];
    let rank = |name: &str| BY_WIDTH.iter().position(|known| known.eq_ignore_ascii_case(name));
    let cap = std::env::var("RASTRUM_SIMD").ok().filter(|cap| !cap.is_empty()).unwrap_or("avx512".into());
    let allowed = available().into_iter().find(|(name, _)| rank(name) <= rank(&cap));
    allowed.ok_or_else(|| {
        let names: Vec<_> = available().into_iter().map(|(name, _)| name).collect();
        match names.is_empty() {
            true => "this CPU lacks the instruction sets that RASTRUM_BUILD_SIMD chose for this build".into(),
            false => format!("RASTRUM_SIMD is '{cap}'; this build and CPU have {}", names.join(", ")),
        }
    })
});

/// The name of the instruction set in use: the CPU's best that `RASTRUM_SIMD` allows.
pub fn instruction_set() -> Result<&'static str> {
    CHOSEN.as_ref().map(|chosen| chosen.0).map_err(Error::invalid)
}

/// The instruction set in use.
pub fn level() -> Level {
    CHOSEN
        .as_ref()
        .map_or_else(|_| available().first().map_or(Level::fallback(), |best| best.1), |chosen| chosen.1)
}

/// Whether this build has the code for an instruction set. All are built unless `RASTRUM_BUILD_SIMD` lists some,
/// with commas between, which makes a build quicker while working on the renderer.
pub const fn is_built(name: &str) -> bool {
    let Some(list) = option_env!("RASTRUM_BUILD_SIMD") else { return true };
    // `str::split` cannot be called in a constant.
    let (mut rest, mut starts_word) = (list.as_bytes(), true);
    while let Some((word, after)) = rest.split_at_checked(name.len()) {
        if starts_word && word.eq_ignore_ascii_case(name.as_bytes()) && matches!(after, [] | [b',', ..]) {
            return true;
        }
        (starts_word, rest) = (rest[0] == b',', rest.split_at(1).1);
    }
    list.is_empty()
}

/// Runs `work` in a function of its own that may use an instruction set.
#[inline(never)]
pub fn run_with<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

/// Compiles an expression once for each instruction set, and runs the one in use.
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {{
        use fearless_simd::Level;
        use $crate::simd::{is_built, run_with};
        match $crate::simd::level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512($simd) if const { is_built("avx512") } => run_with(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2($simd) if const { is_built("avx2") } => run_with(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Level::Sse4_2($simd) if const { is_built("sse4.2") } => run_with(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            Level::Neon($simd) if const { is_built("neon") } => run_with(
                $simd,
                #[inline(always)]
                || $body,
            ),
            Level::Fallback($simd) if const { is_built("scalar") } => run_with(
                $simd,
                #[inline(always)]
                || $body,
            ),
            _ => unreachable!("`instruction_set` refuses one that is not built"),
        }
    }};
}
pub(crate) use vectorized;

/// The most items of [`Several`].
pub const SEVERAL: usize = 8;

/// A few vectors' worth of values, which fit in the nearest cache. In a long formula each result waits for the one
/// before it. Run over these as a few short loops, it lets the CPU start on the next value while it waits.
pub type Several<T> = arrayvec::ArrayVec<T, SEVERAL>;

/// Like `std::array::from_fn` for three items, but sure to be inlined.
#[inline(always)]
pub fn three<T>(mut item: impl FnMut(usize) -> T) -> [T; 3] {
    [item(0), item(1), item(2)]
}

/// Gives a closure back as it is. Only as an argument can one be marked `#[inline(always)]`.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}
