//! CONFIG.

use super::prelude::*;
use crate::engine::config::{PARAMETERS, Parameter};
use crate::engine::glob;

const GROUP: Group = Group::Server;
const FLAGS: u32 = ADMIN | NOSCRIPT | ANY_TIME;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[GROUP.container("config", &[
    GROUP.command("config|get", -3, FLAGS, Sees::Server, get).syntax("parameter [parameter ...]")
        .about("Read the settings that match names or patterns.", "按名称或模式读取配置项。"),
    GROUP.command("config|set", -4, FLAGS, Sees::Depends(reveals::config), set).syntax("parameter value [parameter value ...]")
        .about("Change settings, all or none.", "修改配置项：要么全部生效，要么都不生效。"),
    GROUP.command("config|resetstat", 2, FLAGS, Sees::Server, resetstat)
        .about("Set INFO's counters to zero.", "把 INFO 的统计数字清零。"),
    GROUP.help("config|help"),
]).about("Read and change settings.", "读取和修改配置。")];

fn names() -> impl Iterator<Item = (&'static str, &'static Parameter)> {
    PARAMETERS.iter().flat_map(|parameter| parameter.names.split(' ').map(move |name| (name, parameter)))
}

fn get(ctx: &mut Context, args: Args) -> Result<Reply> {
    let entries = names().filter_map(|(name, parameter)| {
        // A name that is asked for exactly comes back as it was typed.
        let shown = args.rest().iter().find_map(|pattern| match pattern {
            _ if pattern.is(name) => Some(pattern.clone()),
            _ => glob::matches(&pattern.to_ascii_lowercase(), name.as_bytes()).then(|| name.into()),
        })?;
        Some((shown.into(), Reply::bulk(ctx.engine.config.get(parameter))))
    });
    Ok(Reply::Map(entries.collect()))
}

fn set(ctx: &mut Context, args: Args) -> Result<Reply> {
    let (pairs, []) = args.rest().as_chunks() else { return Err(SYNTAX) };
    let failure = |name: &[u8], reason: &str| {
        CommandError::quoting(
            "ERR CONFIG SET failed (possibly related to argument '{}') - {}",
            &[name, reason.as_bytes()],
        )
    };
    let mut changes = Vec::new();
    for [typed, value] in pairs {
        let (name, parameter) = names().find(|(name, _)| typed.is(name)).ok_or_else(|| {
            CommandError::quoting("ERR Unknown option or number of arguments for CONFIG SET - '{}'", &[typed])
        })?;
        if changes.iter().any(|&(earlier, _, _)| earlier == name) {
            return Err(failure(typed, "duplicate parameter"));
        }
        changes.push((name, parameter, value));
    }
    let mut config = ctx.engine.config.clone();
    for (name, parameter, value) in changes {
        config.set(parameter, value).map_err(|reason| failure(name.as_bytes(), &reason))?;
    }
    let old = std::mem::replace(&mut ctx.engine.config, config);
    if let Some([_, password]) = pairs.iter().find(|[name, _]| name.is("requirepass"))
        && old.named("requirepass") != ctx.engine.config.named("requirepass")
    {
        ctx.engine.acl.require_password(password);
    }
    if ctx.may_block() && pairs.iter().any(|[name, _]| name.is("maxmemory")) {
        ctx.engine.make_room();
    }
    Ok(Reply::ok())
}

fn resetstat(ctx: &mut Context, _: Args) -> Result<Reply> {
    ctx.engine.stats.reset();
    Ok(Reply::ok())
}
