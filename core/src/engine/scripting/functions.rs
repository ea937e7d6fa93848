//! FCALL and the FUNCTION commands.

use redstep_lua::JsonSettings;

use super::libraries::Libraries;
use super::library::{self, Function, Library};
use super::run::{self, Program};
use super::runtime::Mode;
use super::{dump as payload, shebang};
use crate::engine::commands::prelude::*;
use crate::engine::glob;

pub(super) fn call(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    ctx.feed_monitors();
    let name = args.next()?;
    let found = ctx.engine.scripts.libraries.find_function(name);
    let (serial, loaded, position) = found.ok_or("ERR Function not found")?;
    let library = loaded.library.clone();
    let keys = run::take_keys(args.integer().map_err(|_| "ERR Bad number of keys provided")?, &mut args)?;

    let Function { name, flags, callback: function, .. } = &library.functions[position];
    let (source, flags, args) = (&library.code, Some(*flags), args.rest());
    let runtime = ctx.engine.lua_runtime();
    ctx.engine.scripts.libraries.get_mut(serial).upvalues.check_out(&runtime, &library)?;
    let reply =
        run::execute(ctx, &Program { mode: Mode::Function, name, source, flags, function, keys, args });
    ctx.engine.scripts.libraries.get_mut(serial).upvalues.check_in(&runtime);
    reply
}

pub(super) fn load(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let code = args.take_last()?;
    if let Some(option) = args.rest().iter().find(|option| !option.is("replace")) {
        return Err(CommandError::quoting("ERR Unknown option given: {}", &[option]));
    }
    let (name, _) = shebang::of_library(code)?;
    let mut libraries = ctx.engine.scripts.libraries.clone();
    if libraries.remove(&name) && args.is_empty() {
        return Err(CommandError::quoting("ERR Library '{}' already exists", &[&name]));
    }
    libraries.add(library::load(ctx, code)?)?;
    commit(ctx, libraries);
    Ok(name.into())
}

pub(super) fn restore(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    #[derive(Clone, Copy, PartialEq)]
    enum Policy {
        Flush,
        Append,
        Replace,
    }

    let dump = args.next()?;
    if args.len() > 1 {
        return Err(ctx.bad_subcommand());
    }
    let policies = [("flush", Policy::Flush), ("append", Policy::Append), ("replace", Policy::Replace)];
    let policy = args.choose(&policies).unwrap_or(Policy::Append);
    args.finish()
        .map_err(|_| "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")?;
    let incoming =
        payload::read(dump)?.iter().map(|code| library::load(ctx, code)).collect::<Result<Vec<_>>>()?;
    let mut libraries = ctx.engine.scripts.libraries.clone();
    match policy {
        Policy::Flush => libraries = Libraries::default(),
        Policy::Append => {}
        Policy::Replace => incoming.iter().for_each(|new| _ = libraries.remove(&new.library.name)),
    }
    incoming.into_iter().try_for_each(|loaded| libraries.add(loaded))?;
    commit(ctx, libraries);
    Ok(Reply::ok())
}

fn commit(ctx: &mut Context, libraries: Libraries) {
    ctx.engine.scripts.libraries = libraries;
    ctx.engine.stats.changes += 1;
}

pub(super) fn delete(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let mut libraries = ctx.engine.scripts.libraries.clone();
    if !libraries.remove(args.next()?) {
        return Err("ERR Library not found".into());
    }
    commit(ctx, libraries);
    Ok(Reply::ok())
}

pub(super) fn flush(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    if args.len() > 1 {
        return Err(ctx.bad_subcommand());
    }
    args.choose(&[("sync", ()), ("async", ())]);
    args.finish().map_err(|_| "ERR FUNCTION FLUSH only supports SYNC|ASYNC option")?;
    ctx.engine.scripts.function_json = JsonSettings::default();
    commit(ctx, Libraries::default());
    Ok(Reply::ok())
}

pub(super) fn dump(ctx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::bulk(payload::write(ctx.engine.scripts.libraries.iter().map(|loaded| &loaded.library.code))))
}

pub(super) fn list(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (mut with_code, mut pattern) = (false, None);
    while let Some(option) = args.optional() {
        if !with_code && option.is("withcode") {
            with_code = true;
        } else if pattern.is_none() && option.is("libraryname") {
            pattern =
                Some(args.optional().ok_or("ERR library name argument was not given")?.to_ascii_lowercase());
        } else {
            return Err(CommandError::quoting("ERR Unknown argument {}", &[option]));
        }
    }
    let libraries = ctx.engine.scripts.libraries.iter().map(|loaded| &loaded.library);
    let wanted = |name: &Bytes| {
        pattern.as_ref().is_none_or(|pattern| glob::matches(pattern, &name.to_ascii_lowercase()))
    };
    Ok(Reply::array(
        libraries.filter(|library| wanted(&library.name)).map(|library| describe(library, with_code)),
    ))
}

fn describe(library: &Library, with_code: bool) -> Reply {
    let functions = library.functions.iter().map(|function| {
        Reply::fields(vec![
            ("name", Reply::bulk(&function.name)),
            ("description", function.description.as_ref().into()),
            ("flags", Reply::Set(function.flags.names().map(Reply::status).collect())),
        ])
    });
    let mut fields = vec![
        ("library_name", Reply::bulk(&library.name)),
        ("engine", Reply::bulk("LUA")),
        ("functions", Reply::array(functions)),
    ];
    fields.extend(with_code.then(|| ("library_code", Reply::bulk(&library.code))));
    Reply::fields(fields)
}

pub(super) fn stats(ctx: &mut Context, _: Args) -> Result<Reply> {
    let running = match &ctx.engine.busy {
        Some(busy) if !busy.script.is_function => return Err(busy.refusal()),
        Some(busy) => Reply::fields(vec![
            ("name", Reply::bulk(&busy.argv[1])),
            ("command", Reply::array(&busy.argv)),
            ("duration_ms", ctx.now().saturating_sub(busy.since).into()),
        ]),
        None => Reply::Nil,
    };
    let [_, functions, libraries] = ctx.engine.scripts.counts();
    let counts =
        Reply::fields(vec![("libraries_count", libraries.into()), ("functions_count", functions.into())]);
    Ok(Reply::fields(vec![("running_script", running), ("engines", Reply::fields(vec![("LUA", counts)]))]))
}
