//! EVAL and the SCRIPT commands.

use std::rc::Rc;

use redstep_lua::JsonSettings;

use super::cache::{Cache, Script, sha1_hex};
use super::run::{self, Program};
use super::runtime::Mode;
use super::shebang;
use crate::engine::commands::prelude::*;
use crate::limits::SCRIPT_BYTES;

const NO_SCRIPT: CommandError = CommandError::new("NOSCRIPT No matching script. Please use EVAL.");

pub(super) fn eval(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    ctx.feed_monitors();
    let body = args.next()?;
    let keys = run::take_keys(args.integer()?, &mut args)?;
    let sha = ctx.engine.lua_runtime().digests.of(body);
    let script = match ctx.engine.scripts.cache.take_turn(&sha) {
        Some(script) => script,
        None => add(ctx, &sha, body, true)?,
    };
    run_script(ctx, &script, keys, args.rest())
}

pub(super) fn evalsha(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    ctx.feed_monitors();
    let sha = normalise(args.next()?).ok_or(NO_SCRIPT)?;
    let keys = run::take_keys(args.integer()?, &mut args)?;
    let script = ctx.engine.scripts.cache.take_turn(&sha).ok_or(NO_SCRIPT)?;
    run_script(ctx, &script, keys, args.rest())
}

pub(super) fn load(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let body = args.next()?;
    let sha = sha1_hex(body);
    if !ctx.engine.scripts.cache.contains(&sha) {
        add(ctx, &sha, body, false)?;
    }
    Ok(Reply::bulk(&sha[..]))
}

pub(super) fn exists(ctx: &mut Context, args: Args) -> Result<Reply> {
    let cache = &ctx.engine.scripts.cache;
    Ok(Reply::array(args.rest().iter().map(|sha| normalise(sha).is_some_and(|sha| cache.contains(&sha)))))
}

pub(super) fn flush(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    args.choose(&[("sync", ()), ("async", ())]);
    args.finish().map_err(|_| "ERR SCRIPT FLUSH only support SYNC|ASYNC option")?;
    ctx.engine.scripts.cache = Cache::default();
    ctx.engine.scripts.carried.json = JsonSettings::default();
    Ok(Reply::ok())
}

fn normalise(sha: &[u8]) -> Option<[u8; 40]> {
    <[u8; 40]>::try_from(sha).ok().map(|sha| sha.map(|digit| digit.to_ascii_lowercase()))
}

fn add(ctx: &mut Context, sha: &[u8], body: &Bytes, evictable: bool) -> Result<Rc<Script>> {
    let (flags, code) = shebang::of_script(body)?;
    if ctx.engine.scripts.cache.bytes() + body.len() as u64 > SCRIPT_BYTES {
        return Err(CommandError::limit("the cached scripts", SCRIPT_BYTES, "bytes"));
    }
    let function = ctx.engine.lua_runtime().compile(code, Mode::Script)?;
    let script = Rc::new(Script { sha: sha.into(), body: body.clone(), flags, function });
    ctx.engine.stats.evicted_scripts += u64::from(ctx.engine.scripts.cache.add(script.clone(), evictable));
    Ok(script)
}

fn run_script(ctx: &mut Context, script: &Script, keys: &[Bytes], args: &[Bytes]) -> Result<Reply> {
    let Script { sha: name, body: source, flags, function } = script;
    run::execute(ctx, &Program { mode: Mode::Script, name, source, flags: *flags, function, keys, args })
}
