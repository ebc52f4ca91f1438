//! A table of integers that grows by some lanes of a vector at a time.

use super::{LANES, Lanes, Simd, WideInt, WideMask, append_where};

/// Rows of `N` integers, stored column by column.
pub struct Columns<const N: usize> {
    /// Each has room for a vector past the last row.
    columns: [Vec<i32>; N],
    rows: usize,
}

impl<const N: usize> Default for Columns<N> {
    fn default() -> Self {
        Self { columns: std::array::from_fn(|_| vec![0; LANES]), rows: 0 }
    }
}

impl<const N: usize> Columns<N> {
    /// Empties the table, and keeps its memory.
    pub fn clear(&mut self) {
        self.rows = 0;
    }

    /// How many rows it has.
    pub fn count(&self) -> usize {
        self.rows
    }

    /// Its columns.
    pub fn columns(&self) -> [&[i32]; N] {
        self.columns.each_ref().map(|column| &column[..self.rows])
    }

    /// One column of sixteen rows, the first of which must exist.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, column: usize, first: usize) -> WideInt<S> {
        simd.ints(&self.columns[column][first..])
    }

    /// Adds rows.
    #[inline(always)]
    pub fn extend(&mut self, rows: impl ExactSizeIterator<Item = [i32; N]> + Clone) {
        self.reserve(rows.len());
        for (k, column) in self.columns.iter_mut().enumerate() {
            column[self.rows..].iter_mut().zip(rows.clone()).for_each(|(cell, row)| *cell = row[k]);
        }
        self.rows += rows.len();
    }

    /// Adds a row for each lane where `mask` holds.
    #[inline(always)]
    pub fn append_where<S: Simd>(&mut self, mask: WideMask<S>, values: [WideInt<S>; N]) {
        self.reserve(LANES);
        let (rows, mut added) = (self.rows, 0);
        for (k, column) in self.columns.iter_mut().enumerate() {
            added = append_where(mask, values[k], &mut column[rows..]);
        }
        self.rows = rows + added;
    }

    #[inline(always)]
    fn reserve(&mut self, rows: usize) {
        if self.columns[0].len() < self.rows + rows + LANES {
            self.grow(rows);
        }
    }

    #[cold]
    fn grow(&mut self, rows: usize) {
        // In steps, so that pages are first touched when they are needed.
        let length = (self.rows + rows + LANES).next_multiple_of(1024);
        self.columns.iter_mut().for_each(|column| column.resize(length, 0));
    }
}
