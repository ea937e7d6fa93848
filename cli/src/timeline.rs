//! A run's steps as lines of text.

use std::io::{self, Write};

use redstep::Reply;
use redstep::console::{format_command, format_reply};
use redstep_checker::{Action, Cause, Deed, Draw, Outcome, World};
use redstep_protocol::{Actor, Lost, START_MS};

/// Longer commands and replies are cut.
const WIDEST: usize = 120;

/// Applies an action and prints what it did.
pub fn step(out: &mut impl Write, world: &mut World, action: &Action) -> io::Result<()> {
    let outcome = world.apply(action).map_err(|refusal| io::Error::other(refusal.en))?;
    let name = |actor, thread| match (actor, thread) {
        (Actor::Client(client), 0) => world.client_name(client).to_string(),
        (Actor::Client(client), _) => format!("{}/{}", world.client_name(client), thread + 1),
        (Actor::Console(console), _) => format!("Console {}", console + 1),
    };
    let who = match (outcome.actor, outcome.server) {
        (Some(actor), _) => name(actor, outcome.thread),
        (None, Some(server)) => server_name(world, server).into(),
        (None, None) => String::new(),
    };
    let has_threads = world.scenario().roles.iter().any(|role| role.program.contains("spawn"));
    let clients = (0..world.client_count()).map(|client| name(Actor::Client(client), has_threads.into()));
    let servers = world.scenario().servers.iter().map(|server| server.name.clone());
    let width = clients.chain(servers).map(|name| name.chars().count()).max().unwrap_or(0);
    let seconds = (world.now() as f64 - START_MS) / 1000.0;
    let start = format!("{:>4} {seconds:>9.3}s  ", world.steps());
    writeln!(out, "{start}{who:width$}  {}", describe(&outcome, world))?;
    let indent = " ".repeat(start.len() + width + 4);
    for delivery in outcome.deliveries.iter().filter(|&delivery| Some(delivery) != outcome.own_reply()) {
        writeln!(out, "{indent}to {}: {}", name(delivery.to, delivery.thread), reply(&delivery.reply))?;
    }
    for &actor in outcome.closed.iter().filter(|_| outcome.actor.is_none()) {
        writeln!(out, "{indent}{} loses its connection", name(actor, 0))?;
    }
    if outcome.crashed {
        writeln!(out, "{indent}does not catch the error, and crashes")?;
    }
    for line in &outcome.printed {
        writeln!(out, "{indent}prints: {line}")?;
    }
    for (property, state) in world.scenario().properties.iter().zip(world.properties()) {
        if state.broken_at == Some(world.steps()) {
            writeln!(out, "{indent}breaks: {}", property.name.en)?;
        }
    }
    Ok(())
}

fn server_name(world: &World, server: u32) -> &str {
    Some(world.server_name(server)).filter(|name| !name.is_empty()).unwrap_or("Redis")
}

fn describe(outcome: &Outcome, world: &World) -> String {
    let server = server_name(world, outcome.server.unwrap_or(0));
    match &outcome.deed {
        Deed::Command { argv, .. } => {
            let answer = match (outcome.lost, outcome.own_reply().map(|answer| reply(&answer.reply))) {
                (Some(Lost::Command), _) => "the connection breaks before it arrives".into(),
                (Some(Lost::Reply), Some(answer)) => format!("{answer}, but the reply is lost"),
                (Some(Lost::Reply), None) => "waits, and the connection breaks".into(),
                (None, answer) => answer.unwrap_or_else(|| "waits".into()),
            };
            let place = if world.server_count() > 1 { format!("{server}: ") } else { String::new() };
            format!(
                "{place}{}  ->  {answer}",
                one_line(&format_command(&world.scenario().with_script_name(argv)))
            )
        }
        Deed::Query { query, reply: answer } => {
            format!("{}  ->  {}", one_line(&format_command(&query.words())), reply(answer))
        }
        Deed::Choice(option) => format!("chooses {option}"),
        Deed::Attach => format!("moves to {server}"),
        Deed::Cut => format!("loses its connection to {server}"),
        Deed::Replicate { primary, cause } => {
            let write = match cause {
                Cause::Command(argv) => one_line(&format_command(argv)),
                Cause::FullCopy => "a full copy".into(),
                Cause::Other => "a write".into(),
            };
            format!("takes from {}: {write}", server_name(world, *primary))
        }
        Deed::Restart => "restarts, empty".into(),
        Deed::Failover { primary, lost } => {
            let loss = match lost {
                0 => String::new(),
                1 => ", whose last write is lost".into(),
                _ => format!(", whose last {lost} writes are lost"),
            };
            format!("is promoted in place of {}{loss}", server_name(world, *primary))
        }
        Deed::Evict(key) => format!("evicts {}", one_line(&format_command(std::slice::from_ref(key)))),
        Deed::Wake(answer) => format!("wakes with {}", reply(answer)),
        Deed::Slept(millis) => format!("wakes from a sleep of {}s", *millis as f64 / 1000.0),
        Deed::Receive(Some(message)) => format!("receives {}", reply(message)),
        Deed::Receive(None) => "receives nothing".into(),
        Deed::Record(fact) => format!("records {fact}"),
        Deed::Input(Some(line)) => format!("reads {line}"),
        Deed::Input(None) => "reads the end of its input".into(),
        Deed::Redraw(draws) => format!("starts with the random outcomes {}", Draw::list(draws)),
        Deed::Crash => "crashes".into(),
        Deed::Hangup => "hangs up".into(),
        Deed::Time(millis) => format!("the clock advances {}s", *millis as f64 / 1000.0),
    }
}

fn reply(reply: &Reply) -> String {
    one_line(&format_reply(reply))
}

fn one_line(text: &str) -> String {
    let line = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(WIDEST) {
        // A script's keys and arguments come last, and matter as much as its first words.
        Some(_) => format!(
            "{}…{}",
            &line[..line.floor_char_boundary(WIDEST / 2)],
            &line[line.floor_char_boundary(line.len() - WIDEST / 2)..]
        ),
        None => line,
    }
}
