//! A run's steps as lines of text.

use std::io::{self, Write};

use redstep::Reply;
use redstep::console::{format_command, format_reply};
use redstep_checker::{Action, Deed, Draw, Outcome, World};
use redstep_protocol::{Actor, START_MS};

/// Longer commands and replies are cut.
const WIDEST: usize = 120;

/// Applies an action and prints what it did.
pub fn step(out: &mut impl Write, world: &mut World, action: &Action) -> io::Result<()> {
    let outcome = world.apply(action).map_err(|refusal| io::Error::other(refusal.en))?;
    let width =
        (0..world.client_count()).map(|client| world.client_name(client).chars().count()).max().unwrap_or(0);
    let name = |actor| match actor {
        Actor::Client(client) => world.client_name(client).to_string(),
        Actor::Console(console) => format!("Console {}", console + 1),
    };
    let seconds = (world.now() as f64 - START_MS) / 1000.0;
    let start = format!("{:>4} {seconds:>9.3}s  ", world.steps());
    writeln!(out, "{start}{:width$}  {}", outcome.actor.map(name).unwrap_or_default(), describe(&outcome))?;
    let indent = " ".repeat(start.len() + width + 4);
    for delivery in
        outcome.deliveries.iter().filter(|delivery| delivery.push || Some(delivery.to) != outcome.actor)
    {
        writeln!(out, "{indent}to {}: {}", name(delivery.to), reply(&delivery.reply))?;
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

fn describe(outcome: &Outcome) -> String {
    match &outcome.deed {
        Deed::Command { argv, .. } => {
            let answer = outcome
                .deliveries
                .iter()
                .find(|delivery| !delivery.push && Some(delivery.to) == outcome.actor);
            format!(
                "{}  ->  {}",
                one_line(&format_command(argv)),
                answer.map_or("waits".into(), |answer| reply(&answer.reply))
            )
        }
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
