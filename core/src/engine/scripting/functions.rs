//! FCALL and the FUNCTION commands.

use std::rc::Rc;

use redstep_lua::JsonSettings;

use super::library::{self, Function, Library, Loaded};
use super::run::{self, Program};
use super::runtime::Mode;
use super::{dump as payload, shebang};
use crate::engine::commands::prelude::*;
use crate::engine::glob;
use crate::limits::SCRIPT_BYTES;

pub(super) fn call(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    ctx.feed_monitors();
    let name = args.next()?;
    let libraries = &ctx.engine.scripts.libraries;
    let found = libraries.iter().enumerate().find_map(|(index, loaded)| {
        Some((index, loaded.library.clone(), position_of(&loaded.library, name)?))
    });
    let (index, library, position) = found.ok_or("ERR Function not found")?;
    let keys = run::take_keys(args.integer().map_err(|_| "ERR Bad number of keys provided")?, &mut args)?;

    let Function { name, flags, callback: function, .. } = &library.functions[position];
    let (source, flags, args) = (&library.code, Some(*flags), args.rest());
    let runtime = ctx.engine.lua_runtime();
    Rc::make_mut(&mut ctx.engine.scripts.libraries)[index].upvalues.check_out(&runtime, &library)?;
    let reply =
        run::execute(ctx, &Program { mode: Mode::Function, name, source, flags, function, keys, args });
    Rc::make_mut(&mut ctx.engine.scripts.libraries)[index].upvalues.check_in(&runtime);
    reply
}

/// Function names match in any letter case; library names do not.
fn position_of(library: &Library, name: &[u8]) -> Option<usize> {
    library.functions.iter().position(|function| function.name.eq_ignore_ascii_case(name))
}

pub(super) fn load(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let code = args.take_last()?;
    if let Some(option) = args.rest().iter().find(|option| !option.is("replace")) {
        return Err(CommandError::quoting("ERR Unknown option given: {}", &[option]));
    }
    let (name, _) = shebang::of_library(code)?;
    let mut libraries = ctx.engine.scripts.libraries.to_vec();
    if !libraries.iter().all(|loaded| loaded.library.name != name || !args.is_empty()) {
        return Err(CommandError::quoting("ERR Library '{}' already exists", &[&name]));
    }
    libraries.retain(|loaded| loaded.library.name != name);
    add(&mut libraries, library::load(ctx, code)?)?;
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
    let mut libraries = ctx.engine.scripts.libraries.to_vec();
    libraries.retain(|old| match policy {
        Policy::Flush => false,
        Policy::Append => true,
        Policy::Replace => incoming.iter().all(|new| new.library.name != old.library.name),
    });
    incoming.into_iter().try_for_each(|loaded| add(&mut libraries, loaded))?;
    commit(ctx, libraries);
    Ok(Reply::ok())
}

fn add(libraries: &mut Vec<Loaded>, new: Loaded) -> Result<()> {
    let mut bytes = new.library.code.len() as u64;
    for Loaded { library: old, .. } in &*libraries {
        if old.name == new.library.name {
            return Err(CommandError::quoting("ERR Library {} already exists", &[&old.name]));
        }
        if let Some(twin) = new.library.functions.iter().find(|new| position_of(old, &new.name).is_some()) {
            return Err(CommandError::quoting("ERR Function {} already exists", &[&twin.name]));
        }
        bytes += old.code.len() as u64;
    }
    if bytes > SCRIPT_BYTES {
        return Err(CommandError::limit("the libraries", SCRIPT_BYTES, "bytes"));
    }
    libraries.push(new);
    Ok(())
}

fn commit(ctx: &mut Context, libraries: Vec<Loaded>) {
    ctx.engine.scripts.libraries = Rc::new(libraries);
    ctx.engine.stats.changes += 1;
}

pub(super) fn delete(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let name = args.next()?;
    let mut libraries = ctx.engine.scripts.libraries.to_vec();
    let index =
        libraries.iter().position(|loaded| loaded.library.name == *name).ok_or("ERR Library not found")?;
    libraries.remove(index);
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
    commit(ctx, Vec::new());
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
            ("duration_ms", (ctx.now() - busy.since).into()),
        ]),
        None => Reply::Nil,
    };
    let [_, functions, libraries] = ctx.engine.scripts.counts();
    let counts =
        Reply::fields(vec![("libraries_count", libraries.into()), ("functions_count", functions.into())]);
    Ok(Reply::fields(vec![("running_script", running), ("engines", Reply::fields(vec![("LUA", counts)]))]))
}
