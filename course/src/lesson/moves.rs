//! The moves that guides, claims and solutions are written in.

use redstep::Bytes;
use redstep_checker::limits::PLAY_STEPS;
use redstep_checker::{Action, Outcome, Scenario, World, as_shell_line, commands};
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Text, text};

/// One entry of a `do` list. It names clients, and becomes actions only in a world.
#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Step {
        client: String,
        times: u32,
    },
    /// Steps a client until it ends, waits or only polls.
    Run(String),
    Crash(String),
    Input {
        client: String,
        line: String,
    },
    /// By this many milliseconds, or to the next deadline.
    Wait(Option<u64>),
    Type {
        console: u32,
        line: String,
        commands: Vec<Vec<Bytes>>,
    },
    Hangup(u32),
    /// With this seed, or the scenario's.
    Play(Option<u32>),
}

impl Move {
    pub(super) fn parse(written: &str, scenario: &Scenario) -> Result<Self, Text> {
        let console = |number: &str| match number.trim() {
            "" => Some(0),
            number => number.parse::<u32>().ok()?.checked_sub(1).filter(|&console| console < CONSOLES),
        };
        if let Some((number, line)) = written.split_once('>')
            && let Some(console) = console(number)
        {
            return Ok(Self::Type {
                console,
                line: as_shell_line(line),
                commands: commands(line, &scenario.scripts)?,
            });
        }
        let (verb, rest) = written.trim().split_once(' ').unwrap_or((written.trim(), ""));
        let rest = rest.trim();
        let parsed = match (verb.to_ascii_lowercase().as_str(), rest) {
            ("wait", "") => Some(Self::Wait(None)),
            ("wait", seconds) => {
                let seconds = seconds.parse::<f64>().ok().filter(|&seconds| seconds >= 0.0);
                seconds.map(|seconds| Self::Wait(Some((seconds * 1000.0).round() as u64)))
            }
            ("play", "") => Some(Self::Play(None)),
            ("play", seed) => seed.parse().ok().map(|seed| Self::Play(Some(seed))),
            ("hangup", number) => console(number).map(Self::Hangup),
            ("step", _) => {
                let repeated = rest
                    .rsplit_once(" x")
                    .and_then(|(client, times)| Some((client.trim(), times.parse().ok()?)));
                let (client, times) = repeated.unwrap_or((rest, 1));
                (times <= PLAY_STEPS).then(|| Self::Step { client: client.into(), times })
            }
            ("run", client) => Some(Self::Run(client.into())),
            ("crash", client) => Some(Self::Crash(client.into())),
            ("input", _) => rest
                .split_once(':')
                .map(|(client, line)| Self::Input { client: client.trim().into(), line: line.trim().into() }),
            _ => None,
        };
        parsed.ok_or_else(|| {
            const FORMS: &str = "step NAME, step NAME x3, run NAME, crash NAME, wait, wait 1.5, > COMMAND, \
                                 2> COMMAND, hangup 2, input NAME: TEXT, play";
            text!(
                "`{written}` is no move. The moves are: {FORMS}.",
                "`{written}` 不是有效的操作。可用的操作有：{FORMS}。"
            )
        })
    }

    /// The name of the client that it moves.
    pub(super) fn client(&self) -> Option<&str> {
        match self {
            Self::Step { client, .. }
            | Self::Run(client)
            | Self::Crash(client)
            | Self::Input { client, .. } => Some(client),
            _ => None,
        }
    }

    /// The move's action after it has taken `taken` already.
    fn next_action(&self, world: &World, taken: u32) -> Result<Option<Action>, Text> {
        let find = |name: &String| {
            let client = (0..world.client_count()).find(|&client| world.client_name(client) == name);
            client.ok_or_else(|| text!("There is no client `{name}`.", "没有名为 `{name}` 的客户端。"))
        };
        Ok(match self {
            Self::Step { client, times } => Some(Action::Step(find(client)?)).filter(|_| taken < *times),
            Self::Run(client) => Some(find(client)?)
                .filter(|&client| world.can_step(client) && !world.is_polling(client))
                .map(Action::Step),
            Self::Type { console, commands, .. } => commands
                .get(taken as usize)
                .map(|argv| Action::Send { console: *console, argv: argv.clone() }),
            Self::Play(seed) => world.auto(seed.unwrap_or(world.scenario().seed)),
            _ if taken > 0 => None,
            Self::Crash(client) => Some(Action::Crash(find(client)?)),
            Self::Input { client, line } => Some(Action::Input(find(client)?, Some(line.clone()))),
            Self::Hangup(console) => Some(Action::Hangup(*console)),
            Self::Wait(Some(millis)) => Some(Action::Advance(*millis)),
            Self::Wait(None) => {
                let time = world
                    .next_event()
                    .ok_or(Text::new("There is no deadline to wait for.", "没有可等待的定时器。"))?;
                Some(Action::Advance(time - world.now()))
            }
        })
    }

    /// Makes the move, and reports each action that it comes to.
    pub fn perform(&self, world: &mut World, report: &mut dyn FnMut(&Action, &Outcome)) -> Result<(), Text> {
        for taken in 0..=PLAY_STEPS {
            let Some(action) = self.next_action(world, taken)? else { return Ok(()) };
            report(&action, &world.apply(&action)?);
        }
        Err(text!(
            "Redstep's limit reached: the move had not ended after {PLAY_STEPS} steps.",
            "达到 Redstep 的限制：这个操作在 {PLAY_STEPS} 步之后仍未结束。"
        ))
    }
}
