//! Compiling source, a piece at a time, since some source takes Lua's compiler quadratic time.

use std::ffi::{CStr, c_char, c_void};
use std::slice::Chunks;

use mlua::ffi;

use super::watchdog::Watchdog;
use super::{Stack, Stop};

const PIECE_BYTES: usize = 4096;

struct Reader<'source> {
    pieces: Chunks<'source, u8>,
    watchdog: Watchdog,
}

impl Stack {
    /// Pushes the function that `source` compiles to, or the error.
    pub fn compile(self, source: &[u8], name: &CStr) -> bool {
        // Lua would take a leading escape for bytecode. After a space it is a syntax error.
        let source = if source.first() == Some(&0x1b) { b" \x1b" } else { source };
        let mut reader = Reader { pieces: source.chunks(PIECE_BYTES), watchdog: Watchdog::default() };
        reader.watchdog.restart(0);
        // SAFETY: `reader` outlives the call, which catches every error.
        unsafe { ffi::lua_load(self.raw(), next_piece, (&raw mut reader).cast(), name.as_ptr()) == 0 }
    }
}

unsafe extern "C-unwind" fn next_piece(
    state: *mut ffi::lua_State,
    reader: *mut c_void,
    length: *mut usize,
) -> *const c_char {
    // SAFETY: Lua passes its thread, the `Reader` from `compile`, and a place for the length.
    let (stack, reader, length) = unsafe { (Stack::new(state), &mut *reader.cast::<Reader>(), &mut *length) };
    if reader.watchdog.is_overdue() {
        stack.stop(Stop::Budget);
    }
    let piece = reader.pieces.next().unwrap_or_default();
    *length = piece.len();
    piece.as_ptr().cast()
}
