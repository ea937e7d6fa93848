//! The table that makes equal strings one object, with a hash that looks at every byte.
//!
//! Stock Lua hashes a sample of a long string, so JSON texts that differ only in an id all collide, and
//! a script that reads many takes quadratic time. Redis patches that. Here the three functions that
//! Lua's `lstring.c` exports are defined instead, so the linker leaves that file out of the library.

use std::ffi::{c_int, c_void};
use std::{ptr, slice};

use mlua::ffi;
use redstep_base::collections::hash_bytes;

use super::{Shared, Table, Text, Thread};

/// Up to this length the hash is Redis's, so that `pairs` gives its order. That hash takes a byte at
/// a time, which is too slow for what the budget charges to make a long string.
const REDIS_HASH_BYTES: usize = 256;
/// An object that the collector has not reached has one of two colours, which take turns meaning garbage.
const WHITES: u8 = 0b11;
/// The collector's phase in which it goes through the table.
const SWEEPING_STRINGS: u8 = 2;

#[repr(C, align(8))]
pub(super) struct Userdata {
    next: *const c_void,
    header: [u8; 2],
    metatable: *const Table,
    pub(super) globals: *const Table,
    pub(super) length: usize,
}

unsafe extern "C-unwind" {
    /// Counts the block for the collector, and raises an error if there is no memory.
    fn luaM_realloc_(
        thread: *mut ffi::lua_State,
        block: *mut c_void,
        old_size: usize,
        size: usize,
    ) -> *mut c_void;
}

fn hash(bytes: &[u8]) -> u32 {
    if bytes.len() > REDIS_HASH_BYTES {
        return hash_bytes(bytes);
    }
    let mix = |hash: u32, &byte: &u8| hash ^ (hash << 5).wrapping_add(hash >> 2).wrapping_add(byte.into());
    bytes.iter().rfold(bytes.len() as u32, mix)
}

/// The head of the chain for `hash`, among a number of chains that is a power of two.
fn chain(chains: *mut *mut Text, count: c_int, hash: u32) -> *mut *mut Text {
    chains.wrapping_add(hash as usize & (count as usize - 1))
}

/// Finds or makes the string with these bytes.
#[unsafe(export_name = "luaS_newlstr")]
unsafe extern "C-unwind" fn intern(thread: *mut Thread, start: *const u8, length: usize) -> *mut Text {
    // SAFETY: Lua gives a live thread and `length` readable bytes, and a string's bytes follow its `Text`.
    // No reference is held across an allocation, which may raise an error.
    unsafe {
        let bytes = if length == 0 { &[] } else { slice::from_raw_parts(start, length) };
        let (shared, hash) = ((*thread).shared.cast_mut(), hash(bytes));
        let white = (*shared).current_white & WHITES;
        let mut text = *chain((*shared).chains, (*shared).chain_count, hash);
        while !text.is_null() {
            if (*text).hash == hash
                && slice::from_raw_parts(text.add(1).cast::<u8>(), (*text).length) == bytes
            {
                // Garbage that the collector has yet to sweep is in use again.
                if (*text).header[1] & WHITES & !white != 0 {
                    (*text).header[1] ^= WHITES;
                }
                return text;
            }
            text = (*text).next;
        }

        let text =
            luaM_realloc_(thread.cast(), ptr::null_mut(), 0, size_of::<Text>() + length + 1).cast::<Text>();
        let head = chain((*shared).chains, (*shared).chain_count, hash);
        text.write(Text {
            next: head.replace(text),
            header: [ffi::LUA_TSTRING as u8, white, 0],
            hash,
            length,
        });
        let copy = text.add(1).cast::<u8>();
        copy.copy_from_nonoverlapping(bytes.as_ptr(), length);
        copy.add(length).write(0);
        (*shared).string_count += 1;
        if (*shared).string_count > (*shared).chain_count as u32
            && let Some(doubled) = (*shared).chain_count.checked_mul(2)
        {
            resize(thread, doubled);
        }
        text
    }
}

/// Spreads the strings over `count` chains.
#[unsafe(export_name = "luaS_resize")]
unsafe extern "C-unwind" fn resize(thread: *mut Thread, count: c_int) {
    let bytes_of = |count: c_int| count as usize * size_of::<*mut Text>();
    // SAFETY: Lua gives a live thread and a power of two, and the table holds `chain_count` chains.
    unsafe {
        let shared: *mut Shared = (*thread).shared.cast_mut();
        if (*shared).collector_phase == SWEEPING_STRINGS {
            return;
        }
        let chains = luaM_realloc_(thread.cast(), ptr::null_mut(), 0, bytes_of(count)).cast::<*mut Text>();
        chains.write_bytes(0, count as usize);
        let (old_chains, old_count) = ((*shared).chains, (*shared).chain_count);
        for at in 0..old_count as usize {
            let mut rest = *old_chains.add(at);
            while !rest.is_null() {
                let text = rest;
                rest = (*text).next;
                (*text).next = chain(chains, count, (*text).hash).replace(text);
            }
        }
        ((*shared).chains, (*shared).chain_count) = (chains, count);
        luaM_realloc_(thread.cast(), old_chains.cast(), bytes_of(old_count), 0);
    }
}

/// Has nothing to do with strings, but is in the same file.
#[unsafe(export_name = "luaS_newudata")]
unsafe extern "C-unwind" fn new_userdata(
    thread: *mut Thread,
    length: usize,
    globals: *const Table,
) -> *mut Userdata {
    // SAFETY: Lua gives a live thread. The collector expects userdata right after the main thread in its list.
    unsafe {
        let size = length.saturating_add(size_of::<Userdata>());
        let userdata = luaM_realloc_(thread.cast(), ptr::null_mut(), 0, size).cast::<Userdata>();
        let shared = (*thread).shared;
        let next = ptr::replace(&raw mut (*(*shared).main_thread).next, userdata.cast());
        let header = [ffi::LUA_TUSERDATA as u8, (*shared).current_white & WHITES];
        userdata.write(Userdata { next, header, metatable: ptr::null(), globals, length });
        userdata
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Vm;

    /// This fails too if the linker has taken Lua's own functions.
    #[test]
    fn long_strings_that_differ_in_a_few_bytes_have_different_hashes() {
        let vm = Vm::new(1 << 28);
        let stack = vm.stack();
        for padding in [100, 500] {
            let hashes = (1000..3000).map(|id| {
                stack.push_bytes(format!(r#"{{"id":{id},"text":"{}"}}"#, "x".repeat(padding)).as_bytes());
                // SAFETY: the value on top is a string, whose payload points at its `Text`.
                let hash =
                    unsafe { (**(*stack.raw().cast::<Thread>()).top.sub(1).cast::<*const Text>()).hash };
                stack.pop(1);
                hash
            });
            assert!(hashes.collect::<HashSet<_>>().len() > 1900);
        }
    }
}
