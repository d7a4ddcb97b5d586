//! Keeps a fork's first allocations together.
//!
//! The system's allocator would scatter them over the gaps in the parent's heap, and the kernel
//! copies a whole page for each gap that a fork writes to.

#![allow(unsafe_code, reason = "an allocator has no safe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

const BLOCK_BYTES: usize = 64 << 10;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator::new();

/// Has this process allocate from the block for as long as that lasts.
pub(crate) fn open_block() {
    ALLOCATOR.is_open.store(true, Relaxed);
}

/// Pages that the heap no longer uses would still cost each fork.
pub(crate) fn shed_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The system's allocator, behind one block whose bytes are handed out once and never taken back.
#[repr(C)]
struct Allocator {
    is_open: AtomicBool,
    used: AtomicUsize,
    block: UnsafeCell<[u8; BLOCK_BYTES]>,
}

// SAFETY: `used` only grows, so no two callers get the same byte of the block.
unsafe impl Sync for Allocator {}

impl Allocator {
    const fn new() -> Self {
        let block = UnsafeCell::new([0; BLOCK_BYTES]);
        Self { is_open: AtomicBool::new(false), used: AtomicUsize::new(0), block }
    }

    fn start(&self) -> *mut u8 {
        self.block.get().cast()
    }

    fn holds(&self, pointer: *mut u8) -> bool {
        pointer.addr().wrapping_sub(self.start().addr()) < BLOCK_BYTES
    }

    /// The bytes are zeros, as nothing has had them before.
    fn take(&self, layout: Layout) -> Option<*mut u8> {
        if !self.is_open.load(Relaxed) {
            return None;
        }
        let start = self.start();
        let offset =
            |used: usize| (start.addr() + used).next_multiple_of(layout.align()) - start.addr();
        let end = |used| offset(used).checked_add(layout.size()).filter(|&end| end <= BLOCK_BYTES);
        let used = self.used.try_update(Relaxed, Relaxed, end).ok()?;
        Some(start.wrapping_add(offset(used)))
    }
}

// SAFETY: `take` gives aligned, unshared bytes that last, and all else is the system's own.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the system needs.
        self.take(layout).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        self.take(layout).unwrap_or_else(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        if !self.holds(pointer) {
            // SAFETY: what is not in the block came from the system.
            unsafe { System.dealloc(pointer, layout) }
        }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `dealloc`. The caller promises that `size` fits the alignment, and a new
        // allocation cannot overlap the old one.
        unsafe {
            if !self.holds(pointer) {
                return System.realloc(pointer, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(pointer, layout.size().min(size));
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_serves_once_open_and_until_it_is_full() {
        let allocator = Box::new(Allocator::new());
        let layout = |size, align| Layout::from_size_align(size, align).unwrap();
        assert_eq!(allocator.take(layout(1, 1)), None);

        allocator.is_open.store(true, Relaxed);
        let [byte, page] = [layout(1, 1), layout(8, 4096)].map(|it| allocator.take(it).unwrap());
        assert!(allocator.holds(byte) && allocator.holds(page) && byte < page);
        assert_eq!(page.addr() % 4096, 0);
        assert_eq!(allocator.take(layout(BLOCK_BYTES, 1)), None);

        // SAFETY: each pointer is used with the layout that it was made with.
        unsafe {
            byte.write(7);
            let grown = allocator.realloc(byte, layout(1, 1), BLOCK_BYTES);
            assert!(!allocator.holds(grown));
            assert_eq!(grown.read(), 7);
            allocator.dealloc(grown, layout(BLOCK_BYTES, 1));
        }
    }
}
