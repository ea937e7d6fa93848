//! The subcommands of CLIENT for client-side caching.

use super::prelude::*;
use crate::ClientId;
use crate::engine::tracking::{Mode, Tracking};

#[derive(Default)]
struct Options<'a> {
    redirect: Option<ClientId>,
    prefixes: Vec<&'a Bytes>,
    broadcast: bool,
    opt_in: bool,
    opt_out: bool,
    no_loop: bool,
}

impl<'a> Options<'a> {
    fn parse(ctx: &Context, mut args: Args<'a>) -> Result<Self> {
        let mut options = Self::default();
        while !args.is_empty() {
            if args.eat_with("redirect", 1) {
                if options.redirect.is_some() {
                    return Err("ERR A client can only redirect to a single other client".into());
                }
                let id = ClientId(args.integer()? as u64);
                ctx.engine.client(id).ok_or("ERR The client ID you want redirect to does not exist")?;
                options.redirect = Some(id);
            } else if args.eat_with("prefix", 1) {
                options.prefixes.push(args.next()?);
            } else if args.eat("bcast") {
                options.broadcast = true;
            } else if args.eat("optin") {
                options.opt_in = true;
            } else if args.eat("optout") {
                options.opt_out = true;
            } else if args.eat("noloop") {
                options.no_loop = true;
            } else {
                return Err(SYNTAX);
            }
        }
        Ok(options)
    }

    /// `old` is the mode of a client that is tracking already.
    fn mode(&self, old: Option<Mode>) -> Result<Mode> {
        let cannot_switch = |what: &str| {
            Err(format!(
                "ERR You can't switch {what} before disabling tracking for this client, and then re-enabling it \
                 with a different mode."
            )
            .into())
        };
        if !self.broadcast && !self.prefixes.is_empty() {
            return Err("ERR PREFIX option requires BCAST mode to be enabled".into());
        }
        if old.is_some_and(|old| (old == Mode::Broadcast) != self.broadcast) {
            return cannot_switch("BCAST mode on/off");
        }
        match (self.broadcast, self.opt_in, self.opt_out, old) {
            (true, false, false, _) => Ok(Mode::Broadcast),
            (true, ..) => Err("ERR OPTIN and OPTOUT are not compatible with BCAST".into()),
            (_, true, true, _) => Err("ERR You can't specify both OPTIN mode and OPTOUT mode".into()),
            (_, true, _, Some(Mode::OptOut)) | (_, _, true, Some(Mode::OptIn)) => {
                cannot_switch("OPTIN/OPTOUT mode")
            }
            (_, true, ..) => Ok(Mode::OptIn),
            (_, _, true, _) => Ok(Mode::OptOut),
            _ => Ok(Mode::Reads),
        }
    }
}

pub(super) fn tracking(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let switch = args.next()?;
    let options = Options::parse(ctx, args)?;
    if switch.is("off") {
        ctx.engine.stop_tracking(ctx.client);
        return Ok(Reply::ok());
    } else if !switch.is("on") {
        return Err(SYNTAX);
    }
    let old = ctx.engine.tracking(ctx.client).cloned();
    let mode = options.mode(old.as_ref().map(|old| old.mode))?;
    let mut tracking = old.unwrap_or_default();
    let count = options.prefixes.len() as u64;
    ctx.charge_ahead(count * (count + tracking.prefixes.len() as u64))?;
    check_overlaps(&options.prefixes, &tracking)?;
    options.prefixes.iter().for_each(|&prefix| _ = tracking.prefixes.insert(prefix.clone(), ()));
    if mode == Mode::Broadcast && options.prefixes.is_empty() {
        tracking.prefixes.insert(Bytes::default(), ());
    }
    let Options { redirect, no_loop, .. } = options;
    ctx.engine.start_tracking(
        ctx.client,
        Tracking { mode, no_loop, redirect, redirect_is_broken: false, ..tracking },
    );
    Ok(Reply::ok())
}

fn check_overlaps(prefixes: &[&Bytes], old: &Tracking) -> Result<()> {
    for (at, prefix) in prefixes.iter().enumerate() {
        let existing = old.prefixes.iter().map(|(other, ())| ("an existing", other));
        let mut others = existing.chain(prefixes[at + 1..].iter().map(|&other| ("another provided", other)));
        if let Some((kind, other)) =
            others.find(|(_, other)| other.starts_with(prefix) || prefix.starts_with(other))
        {
            return Err(CommandError::quoting(
                "ERR Prefix '{}' overlaps with {} prefix '{}'. Prefixes for a single client must not overlap.",
                &[prefix, kind.as_bytes(), other],
            ));
        }
    }
    Ok(())
}

pub(super) fn caching(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let tracking = ctx.connection()?.tracking.as_mut().ok_or(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled",
    )?;
    let (mode, error) = args
        .choose(&[
            (
                "yes",
                (Mode::OptIn, "ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode."),
            ),
            (
                "no",
                (
                    Mode::OptOut,
                    "ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.",
                ),
            ),
        ])
        .ok_or(SYNTAX)?;
    if tracking.mode != mode {
        return Err(error.into());
    }
    tracking.makes_exception = true;
    Ok(Reply::ok())
}

/// -1 for a client that is not tracking, and 0 for one that gets its own messages.
pub(super) fn redirect_number(tracking: Option<&Tracking>) -> i64 {
    tracking.map_or(-1, |tracking| tracking.redirect.map_or(0, |id| id.number() as i64))
}

pub(super) fn redirect(ctx: &mut Context, _: Args) -> Result<Reply> {
    Ok(redirect_number(ctx.engine.tracking(ctx.client)).into())
}

pub(super) fn info(ctx: &mut Context, _: Args) -> Result<Reply> {
    let (tracking, off) = (ctx.engine.tracking(ctx.client), Tracking::default());
    let Tracking { mode, no_loop, redirect_is_broken, makes_exception, prefixes, .. } =
        tracking.unwrap_or(&off);
    let flags = [
        (if tracking.is_some() { "on" } else { "off" }, true),
        ("bcast", *mode == Mode::Broadcast),
        ("optin", *mode == Mode::OptIn),
        ("caching-yes", *mode == Mode::OptIn && *makes_exception),
        ("optout", *mode == Mode::OptOut),
        ("caching-no", *mode == Mode::OptOut && *makes_exception),
        ("noloop", *no_loop),
        ("broken_redirect", *redirect_is_broken),
    ];
    Ok(Reply::fields(vec![
        (
            "flags",
            Reply::Set(
                flags.into_iter().filter(|(_, set)| *set).map(|(name, _)| Reply::bulk(name)).collect(),
            ),
        ),
        ("redirect", redirect_number(tracking).into()),
        ("prefixes", Reply::array(prefixes.iter().map(|(prefix, ())| prefix))),
    ]))
}
