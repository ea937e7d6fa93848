//! Holds the mirrored layouts to Lua's own. Every build checks Rust's side of this table, and a test
//! has the C compilers check Lua's side against the bundled source.

use std::mem::offset_of;

use super::heap::NativeClosure;
use super::strings::Userdata;
use super::{Call, Closure, Node, Prototype, Shared, Table, Text, Thread, Upvalue, Value};

/// A measure in Rust, the same in C, and its value with 64-bit pointers and on wasm32.
#[rustfmt::skip]
const MEASURES: &[(usize, &str, usize, usize)] = &[
    (size_of::<Value>(), "sizeof(TValue)", 16, 16),
    (offset_of!(Value, payload), "offsetof(TValue, value)", 0, 0),
    (offset_of!(Value, kind), "offsetof(TValue, tt)", 8, 8),
    (size_of::<Node>(), "sizeof(Node)", 40, 32),
    (offset_of!(Node, value), "offsetof(Node, i_val)", 0, 0),
    (offset_of!(Node, key), "offsetof(Node, i_key.nk.value)", 16, 16),
    (offset_of!(Node, key_kind), "offsetof(Node, i_key.nk.tt)", 24, 24),
    (offset_of!(Table, log_node_count), "offsetof(Table, lsizenode)", 11, 7),
    (offset_of!(Table, metatable), "offsetof(Table, metatable)", 16, 8),
    (offset_of!(Table, array), "offsetof(Table, array)", 24, 12),
    (offset_of!(Table, nodes), "offsetof(Table, node)", 32, 16),
    (offset_of!(Table, last_free), "offsetof(Table, lastfree)", 40, 20),
    (offset_of!(Table, array_length), "offsetof(Table, sizearray)", 56, 28),
    (size_of::<Call>(), "sizeof(CallInfo)", 40, 24),
    (offset_of!(Call, base), "offsetof(CallInfo, base)", 0, 0),
    (offset_of!(Call, function), "offsetof(CallInfo, func)", 8, 4),
    (offset_of!(Call, top), "offsetof(CallInfo, top)", 16, 8),
    (offset_of!(Call, next_instruction), "offsetof(CallInfo, savedpc)", 24, 12),
    (size_of::<Text>(), "sizeof(TString)", 24, 16),
    (offset_of!(Text, hash), "offsetof(TString, tsv.hash)", 12, 8),
    (offset_of!(Text, length), "offsetof(TString, tsv.len)", 16, 12),
    (offset_of!(Closure, is_native), "offsetof(LClosure, isC)", 10, 6),
    (offset_of!(Closure, upvalue_count), "offsetof(LClosure, nupvalues)", 11, 7),
    (offset_of!(Closure, globals), "offsetof(LClosure, env)", 24, 12),
    (offset_of!(Closure, prototype), "offsetof(LClosure, p)", 32, 16),
    (offset_of!(Closure, upvalues), "offsetof(LClosure, upvals)", 40, 20),
    (offset_of!(NativeClosure, closure.prototype), "offsetof(CClosure, f)", 32, 16),
    (offset_of!(NativeClosure, upvalues), "offsetof(CClosure, upvalue)", 40, 24),
    (offset_of!(Upvalue, value), "offsetof(UpVal, v)", 16, 8),
    (offset_of!(Prototype, constants), "offsetof(Proto, k)", 16, 8),
    (offset_of!(Prototype, code), "offsetof(Proto, code)", 24, 12),
    (offset_of!(Prototype, children), "offsetof(Proto, p)", 32, 16),
    (offset_of!(Prototype, lines), "offsetof(Proto, lineinfo)", 40, 20),
    (offset_of!(Prototype, source), "offsetof(Proto, source)", 64, 32),
    (offset_of!(Prototype, constant_count), "offsetof(Proto, sizek)", 76, 40),
    (offset_of!(Prototype, code_length), "offsetof(Proto, sizecode)", 80, 44),
    (offset_of!(Prototype, line_count), "offsetof(Proto, sizelineinfo)", 84, 48),
    (offset_of!(Prototype, child_count), "offsetof(Proto, sizep)", 88, 52),
    (offset_of!(Prototype, shape), "offsetof(Proto, nups)", 112, 72),
    (offset_of!(Shared, allocator_data), "offsetof(global_State, ud)", 24, 16),
    (offset_of!(Shared, string_count), "offsetof(global_State, strt.nuse)", 8, 4),
    (offset_of!(Shared, chain_count), "offsetof(global_State, strt.size)", 12, 8),
    (offset_of!(Shared, current_white), "offsetof(global_State, currentwhite)", 32, 20),
    (offset_of!(Shared, collector_phase), "offsetof(global_State, gcstate)", 33, 21),
    (offset_of!(Shared, main_thread), "offsetof(global_State, mainthread)", 176, 112),
    (size_of::<Userdata>(), "sizeof(Udata)", 40, 24),
    (offset_of!(Userdata, globals), "offsetof(Udata, uv.env)", 24, 12),
    (offset_of!(Userdata, length), "offsetof(Udata, uv.len)", 32, 16),
    (offset_of!(Thread, status), "offsetof(lua_State, status)", 10, 6),
    (offset_of!(Thread, top), "offsetof(lua_State, top)", 16, 8),
    (offset_of!(Thread, base), "offsetof(lua_State, base)", 24, 12),
    (offset_of!(Thread, shared), "offsetof(lua_State, l_G)", 32, 16),
    (offset_of!(Thread, call), "offsetof(lua_State, ci)", 40, 20),
    (offset_of!(Thread, next_instruction), "offsetof(lua_State, savedpc)", 48, 24),
    (offset_of!(Thread, first_call), "offsetof(lua_State, base_ci)", 80, 40),
    (offset_of!(Thread, native_depths), "offsetof(lua_State, nCcalls)", 96, 52),
    (offset_of!(Thread, hook_interval), "offsetof(lua_State, basehookcount)", 104, 60),
    (offset_of!(Thread, hook_countdown), "offsetof(lua_State, hookcount)", 108, 64),
    (offset_of!(Thread, globals), "offsetof(lua_State, l_gt)", 120, 72),
];

#[cfg(any(target_pointer_width = "64", target_arch = "wasm32"))]
const _: () = {
    let mut row = 0;
    while row < MEASURES.len() {
        let (ours, name, wide, wasm) = MEASURES[row];
        assert!(ours == if cfg!(target_arch = "wasm32") { wasm } else { wide }, "{}", name);
        row += 1;
    }
};

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    use super::MEASURES;

    /// mlua-sys hands on only Lua's public headers, so Cargo is asked where the others are.
    fn bundled_source() -> PathBuf {
        let arguments = ["metadata", "--format-version=1", "--filter-platform=host-tuple"];
        let metadata = Command::new(env!("CARGO")).args(arguments).output().unwrap();
        let metadata = String::from_utf8(metadata.stdout).unwrap();
        let mut paths = metadata.split('"').filter(|text| text.ends_with("/Cargo.toml"));
        Path::new(paths.find(|path| path.contains("/lua-src-")).unwrap()).with_file_name("lua-5.1.5")
    }

    #[test]
    fn the_bundled_lua_has_these_layouts() {
        let source = bundled_source();
        for (compiler, is_wasm) in
            [("cc", false), (concat!(env!("CARGO_MANIFEST_DIR"), "/../tools/wasm-cc"), true)]
        {
            let mut program = String::from("#include <stddef.h>\n#include \"lstate.h\"\n");
            for &(_, measure, wide, wasm) in MEASURES {
                let value = if is_wasm { wasm } else { wide };
                program += &format!("_Static_assert({measure} == {value}, \"{measure}\");\n");
            }
            let file = env::temp_dir().join(format!("redstep-layout-{}.c", std::process::id()));
            let object = file.with_extension("o");
            fs::write(&file, program).unwrap();
            let output = Command::new(compiler)
                .arg("-c")
                .arg(&file)
                .arg("-I")
                .arg(&source)
                .arg("-o")
                .arg(&object)
                .output();
            _ = [file, object].map(fs::remove_file);
            let output = output.unwrap();
            assert!(output.status.success(), "{compiler}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}
