//! Builds strings in memory that the VM owns, so that a Lua error leaks nothing.

use super::{Stack, Stop};

/// A string under construction. Buffers nest: one that starts later must finish sooner.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    stack: Stack,
    start: usize,
}

impl Buffer {
    pub(super) fn new(stack: Stack) -> Self {
        Self { stack, start: stack.host().scratch.borrow().len() }
    }

    pub(super) fn len(self) -> usize {
        self.stack.host().scratch.borrow().len() - self.start
    }

    pub(super) fn add(self, bytes: &[u8]) {
        self.grow(bytes.len() as u64, |scratch| scratch.extend_from_slice(bytes));
    }

    pub(super) fn add_byte(self, byte: u8) {
        self.add(&[byte]);
    }

    pub(super) fn add_repeated(self, bytes: &[u8], times: u64) {
        let total = times.saturating_mul(bytes.len() as u64);
        self.grow(total, |scratch| {
            let (start, end) = (scratch.len(), scratch.len() + total as usize);
            if total > 0 {
                scratch.extend_from_slice(bytes);
            }
            while scratch.len() < end {
                let missing = end - scratch.len();
                scratch.extend_from_within(start..scratch.len().min(start + missing));
            }
        });
    }

    /// Changes the bytes added so far in place.
    pub(super) fn edit(self, change: fn(&mut [u8])) {
        change(&mut self.stack.host().scratch.borrow_mut()[self.start..]);
    }

    /// Pushes the string.
    pub(super) fn finish(self) {
        let bytes = std::ptr::from_ref(&self.stack.host().scratch.borrow()[self.start..]);
        // SAFETY: pushing leaves the scratch space alone. It may raise, so no borrow is held.
        self.stack.push_bytes(unsafe { &*bytes });
        self.discard();
    }

    /// Drops this buffer and any that an error left unfinished inside it.
    pub(super) fn discard(self) {
        let length = self.len();
        self.stack.host().scratch.borrow_mut().truncate(self.start);
        self.stack.charge(16 + length as u64 / 4);
    }

    fn grow(self, extra: u64, append: impl FnOnce(&mut Vec<u8>)) {
        let host = self.stack.host();
        let mut scratch = host.scratch.borrow_mut();
        // The string will need as much again once it is handed to Lua.
        let room = (host.memory.limit() / 2).saturating_sub(scratch.len());
        if extra <= room as u64 && scratch.try_reserve(extra as usize).is_ok() {
            return append(&mut scratch);
        }
        drop(scratch);
        self.stack.stop(Stop::Memory)
    }
}

impl Stack {
    /// Pushes `parts` as one string.
    pub fn push_joined(self, parts: &[&[u8]]) {
        let buffer = Buffer::new(self);
        parts.iter().for_each(|part| buffer.add(part));
        buffer.finish();
    }
}

/// Empties the scratch space after a script, and gives most of it back.
pub(super) fn release(stack: Stack) {
    let mut scratch = stack.host().scratch.borrow_mut();
    scratch.clear();
    scratch.shrink_to(64 * 1024);
}
