//! Fragments straight from the rasterizer, for surfaces that cannot enter the z-buffer unshaded.

use fearless_simd::prelude::*;

use super::Fragments;
use crate::geometry::Placed;
use crate::raster::{Coverage, Ids, Scratch, Sink, Tilt, Visibility, scan};
use crate::simd::{LANES, Lanes, append_where};

impl Fragments {
    /// Adds what primitives cover in front of the z-buffer, which stays as it is; and level with it, if it `takes_ties`.
    pub fn add_unhidden(
        &mut self,
        scratch: &mut Scratch,
        placed: &Placed,
        ids: &[u32],
        behind: &Visibility,
        takes_ties: bool,
    ) {
        scan(
            scratch,
            placed,
            Ids { meshlets: &[], singles: ids },
            behind.tile,
            &mut Unhidden { fragments: self, behind, takes_ties, ids: [0; LANES] },
        );
    }
}

struct Unhidden<'a> {
    fragments: &'a mut Fragments,
    behind: &'a Visibility,
    takes_ties: bool,
    ids: [u32; LANES],
}

impl Sink for Unhidden<'_> {
    #[inline(always)]
    fn admit(&mut self, ids: [u32; LANES]) {
        self.ids = ids;
    }

    #[inline(always)]
    fn cover_all<S: Simd, const SAMPLES: usize>(
        &mut self,
        _: S,
        count: usize,
        coverage: impl Fn(usize) -> Coverage<S, SAMPLES>,
    ) {
        for index in 0..count {
            self.cover(&coverage(index));
        }
    }
}

impl Unhidden<'_> {
    #[inline(always)]
    fn cover<S: Simd, const SAMPLES: usize>(&mut self, coverage: &Coverage<S, SAMPLES>) {
        let (simd, list) = (coverage.nearness.simd, &mut *self.fragments);
        let mut samples = simd.int(0);
        for sample in 0..SAMPLES {
            let behind = simd.reals(&self.behind.nearness[coverage.block * SAMPLES + sample].0);
            let ours = coverage.nearness_at(sample);
            let shows = if self.takes_ties { ours.simd_ge(behind) } else { ours.simd_gt(behind) };
            samples |= shows.select(simd.int(1 << sample), simd.int(0));
        }
        if samples.simd_eq(0).all_true() {
            return;
        }
        list.reserve(LANES, 1);
        list.nearness.resize(list.codes.len(), 0);
        list.tilts.resize(list.ids.len(), Tilt::default());
        append_where(
            samples.simd_gt(0),
            coverage.nearness.bitcast(),
            &mut list.nearness[list.counts.fragments..],
        );
        let mut writer = list.writer();
        writer.add::<S, SAMPLES>(self.ids[coverage.lane], coverage.block, samples);
        let counts = writer.counts();
        list.close(counts);
        list.tilts[counts.primitives - 1] = coverage.tilt;
    }
}
