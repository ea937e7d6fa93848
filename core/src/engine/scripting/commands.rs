//! The table of scripting commands.

use super::{eval, functions};
use crate::engine::commands::prelude::*;

const GROUP: Group = Group::Scripting;
const RUNS: u32 = NOSCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS;
const KEYS: Keys = Keys::Counted(2);

#[rustfmt::skip]
pub(crate) static COMMANDS: &[Command] = &[
    GROUP.command("eval", -3, RUNS, Sees::Keys, eval::eval).movable_keys(KEYS)
        .syntax("script numkeys [key [key ...]] [arg [arg ...]]")
        .about("Run a Lua script, with no other command in between.", "执行 Lua 脚本，期间不会插入其他命令。"),
    GROUP.command("evalsha", -3, RUNS, Sees::Server, eval::evalsha).movable_keys(KEYS)
        .syntax("sha1 numkeys [key [key ...]] [arg [arg ...]]")
        .about("Run a cached script, named by its SHA-1.", "按 SHA-1 执行已缓存的脚本。"),
    GROUP.command("eval_ro", -3, RUNS | READONLY, Sees::Keys, eval::eval).movable_keys(KEYS)
        .syntax("script numkeys [key [key ...]] [arg [arg ...]]")
        .about("Run a Lua script that may only read.", "执行只读的 Lua 脚本。"),
    GROUP.command("evalsha_ro", -3, RUNS | READONLY, Sees::Server, eval::evalsha).movable_keys(KEYS)
        .syntax("sha1 numkeys [key [key ...]] [arg [arg ...]]")
        .about("Run a cached script that may only read.", "以只读方式执行已缓存的脚本。"),
    GROUP.container("script", &[
        GROUP.command("script|load", 3, NOSCRIPT | STALE, Sees::Server, eval::load).syntax("script")
            .about("Cache a script without running it, and give its SHA-1.", "缓存脚本但不执行，返回它的 SHA-1。"),
        GROUP.command("script|exists", -3, NOSCRIPT, Sees::Server, eval::exists).syntax("sha1 [sha1 ...]")
            .about("Say which of these scripts are cached.", "查看这些脚本是否已缓存。"),
        GROUP.command("script|flush", -2, NOSCRIPT, Sees::Server, eval::flush).syntax("[ASYNC|SYNC]")
            .about("Empty the script cache.", "清空脚本缓存。"),
        GROUP.command("script|kill", 2, NOSCRIPT | ALLOW_BUSY, Sees::Server, |ctx, _| ctx.kill_script(false))
            .about("Stop a busy script that has not written yet.", "终止尚未写入数据的繁忙脚本。"),
        GROUP.help("script|help"),
    ]).about("Manage the script cache and busy scripts.", "管理脚本缓存和繁忙的脚本。"),
    GROUP.command("fcall", -3, RUNS, Sees::Server, functions::call).movable_keys(KEYS)
        .syntax("function numkeys [key [key ...]] [arg [arg ...]]")
        .about("Call a function of a loaded library.", "调用已加载的函数库中的函数。"),
    GROUP.command("fcall_ro", -3, RUNS | READONLY, Sees::Server, functions::call).movable_keys(KEYS)
        .syntax("function numkeys [key [key ...]] [arg [arg ...]]")
        .about("Call a function that has the no-writes flag.", "调用带 no-writes 标志的函数。"),
    GROUP.container("function", &[
        GROUP.command("function|load", -3, WRITE | DENYOOM | NOSCRIPT, Sees::Server, functions::load).syntax("[REPLACE] function-code")
            .about("Load a library of Lua functions.", "加载一个 Lua 函数库。"),
        GROUP.command("function|delete", 3, WRITE | NOSCRIPT, Sees::Server, functions::delete).syntax("library-name")
            .about("Remove a library and its functions.", "删除函数库及其中的函数。"),
        GROUP.command("function|flush", -2, WRITE | NOSCRIPT, Sees::Server, functions::flush).syntax("[ASYNC|SYNC]")
            .about("Remove every library.", "删除所有函数库。"),
        GROUP.command("function|list", -2, NOSCRIPT, Sees::Server, functions::list).syntax("[LIBRARYNAME library-name-pattern] [WITHCODE]")
            .about("Describe the libraries and their functions.", "列出函数库及其中的函数。"),
        GROUP.command("function|stats", 2, NOSCRIPT | ALLOW_BUSY, Sees::History, functions::stats)
            .about("Show the busy function, and count those loaded.", "显示繁忙的函数，并统计已加载的函数。"),
        GROUP.command("function|kill", 2, NOSCRIPT | ALLOW_BUSY, Sees::Server, |ctx, _| ctx.kill_script(true))
            .about("Stop a busy function that has not written yet.", "终止尚未写入数据的繁忙函数。"),
        GROUP.command("function|dump", 2, NOSCRIPT, Sees::Server, functions::dump)
            .about("Give all libraries as one payload.", "把所有函数库导出为一段数据。"),
        GROUP.command("function|restore", -3, WRITE | DENYOOM | NOSCRIPT, Sees::Server, functions::restore)
            .syntax("serialized-value [FLUSH|APPEND|REPLACE]")
            .about("Load the libraries in a payload from FUNCTION DUMP.", "从 FUNCTION DUMP 导出的数据恢复函数库。"),
        GROUP.help("function|help"),
    ]).about("Manage libraries of functions.", "管理函数库。"),
];
