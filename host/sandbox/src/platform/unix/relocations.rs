//! Spares forks the executable's relocated constants.
//!
//! The loader writes to a megabyte of tables and then makes them read-only. Pages once written are
//! private, so each fork would map and unmap them all. Those of a file it maps only if it reads them.

#![allow(unsafe_code, reason = "a process's own mappings have no safe interface")]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::{ptr, slice};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::mm::{MapFlags, ProtFlags, mmap};
use rustix::process::{Resource, getrlimit};

/// Swaps those pages for a file in memory with the same bytes, if the system lets it.
pub(crate) fn move_relocations_to_file() {
    let pages = read_only_pages();
    let fits = getrlimit(Resource::Fsize).current.is_none_or(|most| most >= pages.len() as u64);
    if fits && !pages.is_empty() {
        // Without it, forks are merely slower.
        let _ = remap(pages);
    }
}

fn remap(pages: Range<usize>) -> io::Result<()> {
    let start = ptr::with_exposed_provenance_mut::<c_void>(pages.start);
    let mut file = File::from(memfd_create("relocations", MemfdFlags::CLOEXEC)?);
    // SAFETY: the pages are readable and never change. The new mapping has their bytes and their
    // protection, and nothing can write to its file once this has closed it.
    unsafe {
        file.write_all(slice::from_raw_parts(start.cast(), pages.len()))?;
        mmap(start, pages.len(), ProtFlags::READ, MapFlags::PRIVATE | MapFlags::FIXED, &file, 0)?;
    }
    Ok(())
}

/// The whole pages of the executable's RELRO segment.
fn read_only_pages() -> Range<usize> {
    unsafe extern "C" fn first(info: *mut libc::dl_phdr_info, _: usize, out: *mut c_void) -> c_int {
        // SAFETY: the loader gives a valid description, and `out` is the range below.
        unsafe {
            let headers = slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
            if let Some(header) = headers.iter().find(|it| it.p_type == libc::PT_GNU_RELRO) {
                let start = ((*info).dlpi_addr + header.p_vaddr) as usize;
                *out.cast() = start..start + header.p_memsz as usize;
            }
        }
        1
    }
    let mut segment = 0usize..0;
    // SAFETY: `first` has the contract of a callback. The executable is the first object.
    unsafe { libc::dl_iterate_phdr(Some(first), (&raw mut segment).cast()) };
    let page = rustix::param::page_size();
    segment.start.next_multiple_of(page)..segment.end / page * page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_keep_their_bytes_and_stay_read_only() {
        let pages = read_only_pages();
        let start = ptr::with_exposed_provenance::<u8>(pages.start);
        // SAFETY: as in `remap`.
        let bytes = || unsafe { slice::from_raw_parts(start, pages.len()) }.to_vec();
        let before = bytes();
        move_relocations_to_file();
        assert!(bytes() == before);
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let line = maps.lines().find(|line| line.contains("memfd:relocations")).unwrap();
        assert!(line.starts_with(&format!("{:x}-{:x} r--p", pages.start, pages.end)), "{line}");
    }
}
