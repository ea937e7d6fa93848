//! The timeline's row for a step.

use redstep::Reply;
use redstep_checker::{Action, Cause, Deed, Draw, Outcome, Scenario, World};
use redstep_protocol::{Actor, Arrow, Lost, START_MS, Step, StepKind, Text};

use crate::brief;
use crate::limits::TIMELINE_ARROWS;

pub(crate) fn step_row(outcome: &Outcome, world: &World) -> Step {
    let scenario = world.scenario();
    let (kind, label, elapsed) = match &outcome.deed {
        Deed::Command { argv, .. } => {
            (StepKind::Command, brief::command(&scenario.with_script_name(argv)), 0)
        }
        Deed::Query { query, .. } => (StepKind::Command, brief::query(&query.words()), 0),
        Deed::Wake(reply) => (StepKind::Wake, brief::reply(reply), 0),
        Deed::Slept(elapsed) => (StepKind::Sleep, String::new(), *elapsed),
        Deed::Receive(message) => {
            (StepKind::Receive, brief::reply(message.as_ref().unwrap_or(&Reply::Nil)), 0)
        }
        Deed::Choice(option) => (StepKind::Choice, brief::label(option), 0),
        Deed::Record(fact) => (StepKind::Record, brief::label(&fact.to_string()), 0),
        Deed::Input(text) => (StepKind::Input, brief::label(text.as_deref().unwrap_or("nil")), 0),
        Deed::Redraw(draws) => (StepKind::Input, format!("math.random: {}", Draw::list(draws)), 0),
        Deed::Crash => (StepKind::Crash, String::new(), 0),
        Deed::Hangup => (StepKind::Hangup, String::new(), 0),
        Deed::Attach => (StepKind::Attach, String::new(), 0),
        Deed::Cut => (StepKind::Cut, String::new(), 0),
        Deed::Replicate { primary, cause: Cause::FullCopy } => {
            (StepKind::FullCopy { from: *primary }, String::new(), 0)
        }
        Deed::Replicate { primary, cause } => {
            (StepKind::Replicate { from: *primary }, write_label(cause, scenario).en, 0)
        }
        Deed::Restart => (StepKind::Restart, String::new(), 0),
        Deed::Failover { primary, lost } => {
            (StepKind::Failover { from: *primary, lost: *lost }, String::new(), 0)
        }
        Deed::Evict(key) => (StepKind::Evict, brief::label(&brief::value(key)), 0),
        Deed::Time(elapsed) => (StepKind::Time, String::new(), *elapsed),
    };
    Step {
        time: world.now() as f64,
        actor: outcome.actor,
        thread: outcome.thread,
        server: outcome.server.unwrap_or(0),
        kind,
        label,
        elapsed: elapsed as f64,
        lost: outcome.lost,
        crashed: outcome.crashed,
        arrows: arrows(outcome),
        script: None,
        broke: outcome.broke,
    }
}

fn arrows(outcome: &Outcome) -> Vec<Arrow> {
    let arrow = |to, server, reply: &Reply| Arrow {
        to,
        server,
        label: brief::reply(reply),
        error: matches!(reply, Reply::Error(_)),
        push: false,
        lost: false,
    };
    if let (Deed::Query { reply, .. }, Some(to), Some(server)) =
        (&outcome.deed, outcome.actor, outcome.server)
    {
        let answer = arrow(to, server, reply);
        let label = if let Reply::Boolean(done) = reply { done.to_string() } else { answer.label };
        return vec![Arrow { label, ..answer }];
    }
    // MONITOR's lines are the only pushes that are a status, and they have a pane of their own.
    let drawn =
        outcome.deliveries.iter().filter(|sent| !(sent.push && matches!(sent.reply, Reply::Status(_))));
    let sent = drawn.map(|sent| Arrow {
        push: sent.push,
        lost: sent.lost,
        ..arrow(sent.to, sent.server, &sent.reply)
    });
    let broken = |to, server| Arrow { label: String::new(), lost: true, ..arrow(to, server, &Reply::Nil) };
    let (cut_off, server) = match outcome.deed {
        Deed::Restart => (outcome.closed.clone(), outcome.server),
        Deed::Failover { primary, .. } => (outcome.closed.clone(), Some(primary)),
        Deed::Cut => (Vec::from_iter(outcome.actor), outcome.server),
        _ if outcome.lost == Some(Lost::Reply) && outcome.own_reply().is_none() => {
            (Vec::from_iter(outcome.actor), outcome.server)
        }
        _ => (Vec::new(), None),
    };
    sent.chain(cut_off.into_iter().map(|to| broken(to, server.unwrap_or(0)))).take(TIMELINE_ARROWS).collect()
}

/// A step of a loaded run, as far as it is known before it has been replayed.
pub(crate) fn unplayed_row(action: &Action) -> Step {
    let console = |console: &u32| Some(Actor::Console(*console));
    let (actor, kind, label) = match action {
        Action::Crash(client) => (Some(Actor::Client(*client)), StepKind::Crash, String::new()),
        Action::Input(client, _) => (Some(Actor::Client(*client)), StepKind::Input, "…".into()),
        Action::Send { console: number, argv } => (console(number), StepKind::Command, brief::command(argv)),
        Action::Hangup(number) | Action::Attach { console: number, .. } => {
            (console(number), StepKind::Hangup, String::new())
        }
        Action::Advance(_) | Action::AdvanceToTie(_) => (None, StepKind::Time, String::new()),
        _ => (action.client().map(Actor::Client), StepKind::Wake, "…".into()),
    };
    Step {
        time: START_MS,
        actor,
        kind,
        label,
        elapsed: action.elapsed().unwrap_or(0) as f64,
        ..Step::default()
    }
}

/// A write that is on its way to a replica.
pub(crate) fn write_label(cause: &Cause, scenario: &Scenario) -> Text {
    match cause {
        Cause::Command(argv) => Text::same(&brief::command(&scenario.with_script_name(argv))),
        Cause::FullCopy => Text::new("a full copy", "全量同步"),
        Cause::Other => Text::same("…"),
    }
}
