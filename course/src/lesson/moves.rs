//! The moves that guides, claims and solutions are written in.

use redstep::Bytes;
use redstep_checker::limits::PLAY_STEPS;
use redstep_checker::{Action, Outcome, Scenario, World, as_shell_line, commands};
use redstep_protocol::limits::CONSOLES;
use redstep_protocol::{Lost, Text, ThreadId, Way, text};

/// One entry of a `do` list. It names clients and servers, and becomes actions only in a world. Where a
/// thread steps, `NAME/2` is the second thread of the client `NAME`.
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
    /// Answers `choose` with the argument that reads like this.
    Choose {
        client: String,
        option: String,
    },
    /// Takes a step whose command or reply is lost.
    Lose(Lost, String),
    /// Breaks the client's connection that is blocked or subscribed.
    Cut(String),
    /// A replica takes this many writes, or all that are on their way.
    Deliver {
        server: String,
        times: Option<u32>,
    },
    /// This server, or the first.
    Restart(Option<String>),
    Failover(String),
    Evict {
        server: Option<String>,
        key: String,
    },
    Attach {
        console: u32,
        server: String,
    },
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
                let (client, times) = split_times(rest);
                let times = times.unwrap_or(1);
                (times <= PLAY_STEPS).then(|| Self::Step { client: client.into(), times })
            }
            ("choose", _) => rest.split_once(':').map(|(client, option)| Self::Choose {
                client: client.trim().into(),
                option: option.trim().into(),
            }),
            ("lose", _) => match rest.split_once(' ') {
                Some((what, client)) if what.eq_ignore_ascii_case("command") => {
                    Some(Self::Lose(Lost::Command, client.trim().into()))
                }
                Some((what, client)) if what.eq_ignore_ascii_case("reply") => {
                    Some(Self::Lose(Lost::Reply, client.trim().into()))
                }
                _ => None,
            },
            ("cut", client) => Some(Self::Cut(client.into())),
            ("deliver", _) => {
                let (server, times) = split_times(rest);
                Some(Self::Deliver { server: server.into(), times: times.or(Some(1)) })
            }
            ("sync", server) => Some(Self::Deliver { server: server.into(), times: None }),
            ("restart", server) => Some(Self::Restart((!server.is_empty()).then(|| server.into()))),
            ("failover", server) => Some(Self::Failover(server.into())),
            ("evict", _) => {
                let placed = rest.rsplit_once(" on ").filter(|_| !scenario.servers.is_empty());
                let (key, server) =
                    placed.map_or((rest, None), |(key, server)| (key.trim(), Some(server.trim().into())));
                (!key.is_empty()).then(|| Self::Evict { server, key: key.into() })
            }
            ("attach", _) => rest.split_once(' ').and_then(|(number, server)| {
                Some(Self::Attach { console: console(number)?, server: server.trim().into() })
            }),
            ("run", client) => Some(Self::Run(client.into())),
            ("crash", client) => Some(Self::Crash(client.into())),
            ("input", _) => rest
                .split_once(':')
                .map(|(client, line)| Self::Input { client: client.trim().into(), line: line.trim().into() }),
            _ => None,
        };
        parsed.ok_or_else(|| {
            const FORMS: &str = "step NAME, step NAME x3, run NAME, crash NAME, wait, wait 1.5, > COMMAND, \
                                 2> COMMAND, hangup 2, input NAME: TEXT, play, choose NAME: VALUE, \
                                 lose command NAME, lose reply NAME, cut NAME, deliver SERVER, sync SERVER, \
                                 restart SERVER, failover SERVER, evict KEY, attach 2 SERVER";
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
            | Self::Choose { client, .. }
            | Self::Lose(_, client)
            | Self::Cut(client)
            | Self::Input { client, .. } => Some(client),
            _ => None,
        }
    }

    /// The name of the server that it is about.
    pub(super) fn server(&self) -> Option<&str> {
        match self {
            Self::Deliver { server, .. } | Self::Failover(server) | Self::Attach { server, .. } => {
                Some(server)
            }
            Self::Restart(server) | Self::Evict { server, .. } => server.as_deref(),
            _ => None,
        }
    }

    /// The move's action after it has taken `taken` already.
    fn next_action(&self, world: &World, taken: u32) -> Result<Option<Action>, Text> {
        let find = |name: &String| find_thread(world, name).map(|id| id.client);
        let named = self.server().map(|name| {
            let missing = || text!("There is no server `{name}`.", "没有名为 `{name}` 的服务器。");
            world.scenario().find_server(name).ok_or_else(missing)
        });
        let server = world.resolve(named.transpose()?.unwrap_or(0) as u32);
        Ok(match self {
            Self::Step { client, times } => {
                Some(Action::step(find_thread(world, client)?, Way::Plainly)).filter(|_| taken < *times)
            }
            Self::Run(client) => {
                let id = find_thread(world, client)?;
                let step = Action::step(id, Way::Plainly);
                (world.enabled_steps().contains(&step) && !world.is_thread_polling(id)).then_some(step)
            }
            Self::Deliver { times, .. } => {
                let goes_on = times.map_or(world.in_flight(server).len() > 0, |times| taken < times);
                goes_on.then_some(Action::Replicate(server))
            }
            Self::Type { console, commands, .. } => commands
                .get(taken as usize)
                .map(|argv| Action::Send { console: *console, argv: argv.clone() }),
            Self::Play(seed) => world.auto(seed.unwrap_or(world.scenario().seed)),
            _ if taken > 0 => None,
            Self::Crash(client) => Some(Action::Crash(find(client)?)),
            Self::Input { client, line } => Some(Action::Input(find(client)?, Some(line.clone()))),
            Self::Choose { client, option } => {
                let id = find_thread(world, client)?;
                let options = world.options_of(id);
                let reads = |text: String| options.iter().position(|other| *other == text);
                let position = reads(option.clone()).or_else(|| reads(format!("\"{option}\"")));
                // The world's refusal of an option that is not there lists those that are.
                Some(Action::step(id, Way::Choosing(position.unwrap_or(options.len()) as u32)))
            }
            Self::Lose(Lost::Command, client) => {
                Some(Action::step(find_thread(world, client)?, Way::LosingCommand))
            }
            Self::Lose(Lost::Reply, client) => {
                Some(Action::step(find_thread(world, client)?, Way::LosingReply))
            }
            Self::Cut(client) => {
                let client = find(client)?;
                let connection =
                    world.card(client).cuttable.first().map_or(0, |connection| connection.number);
                Some(Action::Cut { client, connection })
            }
            Self::Restart(_) => Some(Action::Restart(server)),
            Self::Failover(_) => Some(Action::Failover(server)),
            Self::Evict { key, .. } => Some(Action::Evict { server, db: 0, key: key.as_str().into() }),
            Self::Attach { console, .. } => Some(Action::Attach { console: *console, server }),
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

/// Takes ` x3` off the end.
fn split_times(words: &str) -> (&str, Option<u32>) {
    let repeated =
        words.rsplit_once(" x").and_then(|(name, times)| Some((name.trim(), Some(times.parse().ok()?))));
    repeated.unwrap_or((words, None))
}

/// Takes `/2` off the end, and gives the thread that it means.
pub(super) fn split_thread(name: &str) -> (&str, u32) {
    let numbered = name
        .rsplit_once('/')
        .and_then(|(name, number)| Some((name.trim(), number.parse::<u32>().ok()?.checked_sub(1)?)));
    numbered.unwrap_or((name, 0))
}

fn find_thread(world: &World, name: &str) -> Result<ThreadId, Text> {
    let find = |(name, thread): (&str, u32)| {
        let client = (0..world.client_count()).find(|&client| world.client_name(client) == name)?;
        Some(ThreadId { client, thread })
    };
    let found = find((name, 0)).or_else(|| find(split_thread(name)));
    found.ok_or_else(|| text!("There is no client `{name}`.", "没有名为 `{name}` 的客户端。"))
}
