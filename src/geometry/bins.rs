//! For each tile, the primitives that may touch it.

use std::ops::Range;

use rayon::prelude::*;

use super::sort::Sorter;
use super::{Entry, Pass, Placed, TILE};
use crate::math::hull;
use crate::simd::{Columns, vectorized};

/// Fewer primitives than this are not worth a task of their own.
const PRIMITIVES_A_TASK: usize = 1024;
/// Enough to even out ranges that take unequal time.
const TASKS_A_THREAD: usize = 8;
/// Each task has bins for each tile, so a poster gets fewer tasks.
const MOST_TILES: usize = 1 << 20;

/// The bins that each tile has. Within one, the order is of no account.
#[derive(Clone, Copy)]
pub enum List {
    /// What is shaded, and may face the camera.
    Fronts,
    /// What is shaded, and faces away.
    Backs,
    /// What is inked over those.
    Ink,
}

impl List {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Fronts, Self::Backs, Self::Ink];
}

/// The bins of one pass.
#[derive(Default)]
pub struct Bins {
    /// Each takes one range of ids and has bins of its own, so none needs a lock.
    tasks: Vec<Task>,
    in_use: usize,
    columns: usize,
}

/// It has cache lines of its own, since its neighbours are other threads'.
#[derive(Default)]
#[repr(align(128))]
struct Task {
    /// The bin, id and key of each entry, as they were found.
    found: Columns<3>,
    /// How many of its bin were found before each.
    ranks: Vec<u32>,
    /// The same, bin by bin.
    entries: Vec<Entry>,
    /// Where each bin's entries start, and where the last one's end.
    starts: Vec<u32>,
    /// For each row of tiles, the columns outside which its bins are empty.
    busy: Vec<Range<usize>>,
}

impl Bins {
    /// Sorts all of a pass's primitives.
    pub fn fill(&mut self, pass: Pass) {
        let [columns, rows] = pass.view.size.map(|side| side.div_ceil(TILE) as usize);
        let total = pass.stage.id_count();
        let affordable = (MOST_TILES / (columns * rows)).min(TASKS_A_THREAD * rayon::current_num_threads());
        (self.in_use, self.columns) = ((total / PRIMITIVES_A_TASK).clamp(1, affordable), columns);
        self.tasks.resize_with(self.in_use.max(self.tasks.len()), Task::default);

        let share = total.div_ceil(self.in_use);
        self.tasks[..self.in_use].par_iter_mut().with_max_len(1).enumerate().for_each(|(index, task)| {
            task.find(pass, (index * share) as u32..((index + 1) * share).min(total) as u32, columns);
            task.group(columns, rows);
        });
    }

    /// What each task has put in one bin of the tile that holds this pixel.
    pub fn at(&self, [x, y]: [u32; 2], list: List) -> impl Iterator<Item = &[Entry]> {
        let tile = (y / TILE) as usize * self.columns + (x / TILE) as usize;
        let bin = tile * List::ALL.len() + list as usize;
        let tasks = self.tasks[..self.in_use].iter();
        tasks
            .map(move |task| &task.entries[task.starts[bin] as usize..task.starts[bin + 1] as usize])
            .filter(|entries| !entries.is_empty())
    }

    /// The columns of a row of tiles outside which all bins are empty, widened to take in `also`.
    pub fn busy(&self, row: usize, also: Range<usize>) -> Range<usize> {
        self.tasks[..self.in_use]
            .iter()
            .map(|task| task.busy[row].clone())
            .chain([also])
            .filter(|range| !range.is_empty())
            .fold(0..0, hull)
    }
}

impl Task {
    fn find(&mut self, pass: Pass, Range { start, end }: Range<u32>, columns: usize) {
        self.found.clear();
        let draws = pass.stage.draws.iter().enumerate().skip(pass.stage.draw_of(start));
        for (index, draw) in
            draws.take_while(|(_, draw)| draw.ids.start < end).filter(|(_, draw)| pass.includes(draw))
        {
            let (placed, ids) = (Placed::new(pass, index), draw.ids.start.max(start)..draw.ids.end.min(end));
            vectorized!(simd => Sorter::new(&placed, &mut self.found, columns).add_all(simd, ids));
        }
    }

    /// A counting sort.
    fn group(&mut self, columns: usize, rows: usize) {
        let ([bins, ids, keys], per_row) = (self.found.columns(), columns * List::ALL.len());
        self.starts.clear();
        self.starts.resize(per_row * rows + 1, 0);
        // Other cores have read this memory. Writing it in order wins it back sooner than the scattering would.
        self.entries.clear();
        self.entries.resize(bins.len(), Entry::default());
        let (starts, entries) = (&mut self.starts[..], &mut self.entries[..]);

        self.ranks.clear();
        self.ranks.extend(bins.iter().map(|&bin| {
            starts[bin as usize + 1] += 1;
            starts[bin as usize + 1] - 1
        }));
        let mut sum = 0;
        for start in starts.iter_mut() {
            sum += *start;
            *start = sum;
        }
        for (((&bin, &rank), &id), &key) in bins.iter().zip(&self.ranks).zip(ids).zip(keys) {
            entries[(starts[bin as usize] + rank) as usize] = Entry { id: id as u32, key };
        }

        self.busy.clear();
        self.busy.extend(starts.windows(per_row + 1).step_by(per_row).map(|row| {
            let first = row.partition_point(|&start| start == row[0]) - 1;
            let end = row.partition_point(|&start| start < row[per_row]);
            first / List::ALL.len()..end.div_ceil(List::ALL.len())
        }));
    }
}
