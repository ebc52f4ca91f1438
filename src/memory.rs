//! The command's memory on Linux. A run lasts milliseconds, and the kernel's work on fresh pages can be half of
//! that, so it asks for huge pages and uses freed ones again. The library leaves the allocator to its host.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

const HUGE_PAGE: usize = 2 << 20;

/// Maps large blocks as whole huge pages, and leaves the rest to the system's allocator. That would put its header in
/// the first page and end in the middle of the last, and the kernel would then neither align them nor keep them whole.
struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// How much is mapped for a block, if it is large.
fn mapped_length(size: usize, align: usize) -> Option<usize> {
    (size >= HUGE_PAGE / 2 && align <= 4096).then(|| size.next_multiple_of(HUGE_PAGE))
}

/// Fresh zeros, or null.
fn map(length: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and the advice changes how its pages are backed and never what they hold.
    unsafe {
        let block = libc::mmap(null_mut(), length, access, kind, -1, 0);
        if block == libc::MAP_FAILED {
            return null_mut();
        }
        libc::madvise(block, length, libc::MADV_HUGEPAGE);
        block.cast()
    }
}

// SAFETY: a block's layout alone says whether it is `System`'s or a mapping, and how long that is. A mapping starts at a
// page, so it is aligned enough.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        mapped_length(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc(layout) }, map)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        mapped_length(layout.size(), layout.align())
            .map_or_else(|| unsafe { System.alloc_zeroed(layout) }, map)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| mapped_length(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [Some(old), Some(new)] => {
                match unsafe { libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE) } {
                    libc::MAP_FAILED => null_mut(),
                    moved => moved.cast(),
                }
            }
            _ => unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    new.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                new
            },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match mapped_length(layout.size(), layout.align()) {
            Some(length) => _ = unsafe { libc::munmap(block.cast(), length) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }
}

/// Has the allocator grow its heaps in large steps, and not hand each freed megabyte back at once.
pub fn keep_freed_pages() {
    // SAFETY: these only set thresholds, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TOP_PAD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_items_as_it_grows_and_shrinks_across_huge_pages() {
        let mut list = Vec::new();
        for length in [1000, HUGE_PAGE / 8 - 1, HUGE_PAGE / 8, HUGE_PAGE / 4 + 1, 3 * HUGE_PAGE, HUGE_PAGE, 7]
        {
            list.extend(list.len() as u32..length as u32);
            list.truncate(length);
            list.shrink_to_fit();
            assert!(list.iter().copied().eq(0..length as u32), "{length}");
        }
    }

    #[test]
    fn a_block_is_zero_even_where_a_freed_one_was_not() {
        drop(std::hint::black_box(vec![1_u8; HUGE_PAGE]));
        assert!(std::hint::black_box(vec![0_u8; HUGE_PAGE]).iter().all(|&byte| byte == 0));
    }
}
