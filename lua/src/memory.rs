//! Lua's allocator, with a limit.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use mlua::ffi;

use super::{Host, Stack, Stop};

/// Blocks up to this size are never refused, so that code outside a protected call cannot fail.
/// Going over the limit with them stops the script at its next instruction instead.
const SMALL_BLOCK: usize = 256 * 1024;
/// Less garbage than this is left to Lua's own collector between scripts.
const TOLERATED_GARBAGE: usize = 4 * 1024 * 1024;
const ALIGNMENT: usize = 8;

pub(super) struct Memory {
    limit: usize,
    used: Cell<usize>,
    /// What was in use after the last full collection.
    live: Cell<usize>,
    /// No block in use is larger than this.
    largest: Cell<usize>,
}

impl Memory {
    pub(super) fn new(limit: u64) -> Self {
        let limit = limit.min(isize::MAX as u64) as usize;
        Self { limit, used: Cell::new(0), live: Cell::new(0), largest: Cell::new(0) }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    pub(super) fn largest_block(&self) -> usize {
        self.largest.set(self.largest.get().min(self.used.get()));
        self.largest.get()
    }

    /// Lua 5.1 cannot collect when an allocation fails, so garbage must go well before the limit.
    pub(super) fn needs_collection(&self) -> bool {
        self.used.get() > self.live.get().midpoint(self.limit).min(self.limit)
    }

    /// Collects all garbage, and gives the number of bytes gone through.
    pub(super) fn collect(&self, stack: Stack) -> usize {
        let before = self.used.get();
        // SAFETY: scripts cannot make finalisers, so a collection runs no Lua code.
        unsafe { ffi::lua_gc(stack.raw(), ffi::LUA_GCCOLLECT, 0) };
        self.live.set(self.used.get());
        before
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.used.get() > self.limit
    }

    /// Frees what a greedy script left, so that it does not count against the next one.
    pub(super) fn tidy(&self, stack: Stack) {
        let tolerated = TOLERATED_GARBAGE.min(self.limit / 8);
        if self.used.get() > self.live.get().saturating_mul(2).saturating_add(tolerated) {
            // Each collection only halves Lua's own buffers.
            while self.collect(stack) > self.used.get() + tolerated / 4 {}
        }
    }
}

/// # Safety
/// Lua's contract for allocators holds, and `host` points at the VM's `Host`.
pub(super) unsafe extern "C" fn allocate(
    host: *mut c_void,
    block: *mut c_void,
    old_size: usize,
    new_size: usize,
) -> *mut c_void {
    // SAFETY: see above. Lua gives the true size of each block, so its layout can be rebuilt.
    unsafe {
        let Host { memory, meter, .. } = &*host.cast::<Host>();
        let layout = |size| Layout::from_size_align_unchecked(size, ALIGNMENT);
        let others = memory.used.get() - old_size;
        if new_size == 0 {
            if !block.is_null() {
                alloc::dealloc(block.cast(), layout(old_size));
            }
            memory.used.set(others);
            return ptr::null_mut();
        }
        let is_large = new_size > SMALL_BLOCK && new_size > old_size;
        let moved = if is_large && meter.current().is_some() && new_size > memory.limit.saturating_sub(others)
        {
            ptr::null_mut()
        } else if block.is_null() {
            alloc::alloc(layout(new_size))
        } else {
            alloc::realloc(block.cast(), layout(old_size), new_size)
        };
        if moved.is_null() {
            meter.flag(Stop::Memory);
            return ptr::null_mut();
        }
        memory.used.set(others + new_size);
        meter.estimate(10 + new_size as u64 / 32);
        if is_large || memory.is_over_limit() {
            memory.largest.set(memory.largest.get().max(new_size));
            meter.interrupt();
        }
        moved.cast()
    }
}
