//! Grows the module's memory in few, large steps.
//!
//! The allocator asks for 64 KB at a time. V8 counts each growth as a new buffer of the whole size, so
//! in a large engine each one starts a full collection of JavaScript's heap.

use std::arch::wasm32::memory_size;
use std::cell::Cell;

const PAGE_BYTES: usize = 64 * 1024;
/// Below this, growing is cheap.
const LARGE_PAGES: usize = 512;

thread_local!(static SEEN_PAGES: Cell<usize> = const { Cell::new(LARGE_PAGES) });

/// If the memory has grown, leaves the allocator an eighth more to hand out.
pub(super) fn keep() {
    let pages = memory_size::<0>();
    if pages > SEEN_PAGES.get() {
        let mut room = Vec::<u8>::new();
        // Near the end of the address space there is none, and the allocator goes on in small steps.
        _ = room.try_reserve_exact(pages / 8 * PAGE_BYTES);
        std::hint::black_box(room);
        SEEN_PAGES.set(memory_size::<0>());
    }
}
