//! The page's worker has no connections to lend, so it gets a transcript as a lesson.

use redstep::console::{format_command, format_reply};
use redstep_checker::World;
use redstep_course::{Lesson, Start};
use toml_writer::ToTomlValue;

use crate::transcript::{Action, Transcript};

/// Longer replies are claimed by their start, to keep within the size of a lesson.
const CLAIMED_CHARS: usize = 2000;

/// Each step is a page that claims what the native build answers. Commands that a console keeps for
/// itself, such as QUIT, are left out.
pub fn as_lesson(transcript: &Transcript) -> String {
    let head = format!("format = 1\nbudget = {}\n", transcript.limits.script_budget);
    let mut world = World::interactive(&Lesson::parse(&head).expect("a lesson").scenario(&Start::default()))
        .expect("a world");
    let (mut lesson, mut clients) = (head, Vec::new());
    let mut console = |client: &String| {
        if !clients.contains(client) {
            clients.push(client.clone());
        }
        clients.iter().take_while(|&other| other != client).count() + 1
    };
    for step in &transcript.steps {
        let written = match &step.action {
            Action::Send { client, command } => format!("{}> {}", console(client), format_command(command)),
            Action::Advance { milliseconds } => format!("wait {}", *milliseconds as f64 / 1000.0),
            Action::Close { client } => format!("hangup {}", console(client)),
        };
        let page = format!("[[page]]\ntext = 'line {}'\ndo = [{}]\n", step.line, written.to_toml_value());
        let Ok(alone) = Lesson::parse(&format!("format = 1\n{page}")) else { continue };
        let mut replies = Vec::new();
        let made = alone.guide[0].moves[0].perform(&mut world, &mut |_, outcome| {
            replies.extend(outcome.deliveries.iter().map(|delivery| claim(format_reply(&delivery.reply))));
        });
        if made.is_ok() {
            lesson += &format!("{page}replies = {}\n", replies.to_toml_value());
        }
    }
    lesson
}

fn claim(reply: String) -> String {
    match reply.char_indices().nth(CLAIMED_CHARS) {
        Some((end, _)) => format!("{}…", &reply[..end]),
        None => reply,
    }
}
