//! The console in a terminal.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use redstep::console::{
    Input, Note, PastedKind, PastedLine, explain, format_answer, format_reply, read_paste, readable,
};
use redstep::{Bytes, Reply};

use super::connection::{Connection, Received};
use super::editor::{Editor, grey};
use super::{CLEAR_SCREEN, localised, read_input};

/// How often a waiting console looks at the clock.
const TICK: Duration = Duration::from_millis(10);
/// redis-cli shows the time that a reply took from here on.
const SLOW_REPLY: Duration = Duration::from_millis(500);

struct Console<'a> {
    connection: &'a RefCell<Connection>,
    interrupts: Receiver<()>,
}

/// Why the rest of a paste is not run.
enum Stop {
    Interrupted,
    Quit,
    Failed(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

pub fn run() -> io::Result<()> {
    let (interrupt, interrupts) = mpsc::channel();
    let connection = RefCell::new(Connection::open());
    let console = Console { connection: &connection, interrupts };
    let mut editor = Editor::new(&connection)?;
    // This replaces the editor's own handler, so it must come second.
    ctrlc::set_handler(move || _ = interrupt.send(())).map_err(io::Error::other)?;
    while let Some(text) = editor.read(&console.prompt())? {
        console.interrupts.try_iter().for_each(drop);
        match console.run_text(&text) {
            Ok(()) => {}
            Err(Stop::Interrupted) => writeln!(io::stdout())?,
            Err(Stop::Quit) => break,
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    Ok(())
}

impl Console<'_> {
    fn prompt(&self) -> String {
        let mode = self.connection.borrow().mode().clone();
        let database = mode.database.map(|number| format!("[{}]", number.to_text())).unwrap_or_default();
        format!("redstep{database}{}> ", if mode.in_transaction { "(TX)" } else { "" })
    }

    fn run_text(&self, text: &str) -> Result<(), Stop> {
        let paste = match read_paste(text) {
            Ok(paste) => paste,
            Err(note) => return Ok(aside(localised(&note))?),
        };
        let mut notes = paste.notes;
        notes.extend(paste.is_lua.then(|| Note {
            en: "Nothing was run: this is Lua, not Redis commands. Save it as script.lua and enter: redis-cli --eval script.lua".into(),
            zh: "未执行：这是 Lua 代码，不是 Redis 命令。请把它存为 script.lua，再输入：redis-cli --eval script.lua".into(),
        }));
        let mut rest = &paste.lines[..];
        let mut result = Ok(());
        while let (Ok(()), [line, after @ ..]) = (&result, rest) {
            (result, rest) = (self.run_line(line, after.first()), after);
        }
        let count = rest.len();
        notes.extend((count > 0).then(|| Note {
            en: format!("The rest of the paste was not run (commands left: {count})."),
            zh: format!("粘贴内容里剩下的 {count} 条命令没有执行。"),
        }));
        notes.iter().try_for_each(|note| aside(localised(note)))?;
        result
    }

    fn run_line(&self, line: &PastedLine, next: Option<&PastedLine>) -> Result<(), Stop> {
        match read_input(line.entry.line.as_bytes()) {
            _ if line.kind == PastedKind::Interrupt => self.connection.borrow_mut().reconnect(),
            Input::Blank => {}
            // A transcript that goes on has started redis-cli again.
            Input::Quit if next.is_some() => self.connection.borrow_mut().reconnect(),
            Input::Quit => return Err(Stop::Quit),
            Input::Clear => write!(io::stdout(), "{CLEAR_SCREEN}")?,
            Input::Help(note) => writeln!(io::stdout(), "{}", localised(&note))?,
            Input::Invalid { message, note } => {
                message.lines().try_for_each(|line| writeln!(io::stdout(), "{line}"))?;
                aside(localised(&note))?;
            }
            Input::Command { command, repeat } => {
                let waits = next.is_none_or(|next| next.kind != PastedKind::Interrupt);
                (0..repeat).try_for_each(|_| self.run_command(&command, waits))?
            }
        }
        Ok(())
    }

    /// Shows what arrives until the command is answered, or for a listener until Ctrl-C. Unless it `waits`,
    /// it shows only what arrives at once.
    fn run_command(&self, command: &[Bytes], waits: bool) -> Result<(), Stop> {
        let mut connection = self.connection.borrow_mut();
        let started = Instant::now();
        connection.send(command);
        let mut listening = connection.mode().monitoring;
        loop {
            for received in connection.take_received() {
                match received {
                    Received::Push(frame) => show(&format_reply(&frame))?,
                    Received::Reply(reply) => {
                        show_answer(command, &reply, started.elapsed())?;
                        if is_subscription(command, &reply) {
                            aside("Reading messages... (press Ctrl-C to quit)")?;
                            listening = true;
                        }
                    }
                }
            }
            if !waits || !listening && !connection.is_waiting() {
                return self.interrupts.try_recv().map_or(Ok(()), |()| Err(Stop::Interrupted));
            }
            if self.interrupts.recv_timeout(TICK).is_ok() {
                connection.reconnect();
                return Err(Stop::Interrupted);
            }
            connection.catch_up();
        }
    }
}

fn is_subscription(command: &[Bytes], reply: &Reply) -> bool {
    matches!(&command[0].to_ascii_lowercase()[..], b"subscribe" | b"psubscribe" | b"ssubscribe")
        && !matches!(reply, Reply::Error(_) | Reply::Status(_))
}

fn show_answer(command: &[Bytes], reply: &Reply, took: Duration) -> io::Result<()> {
    show(&format_answer(command, reply))?;
    if took >= SLOW_REPLY {
        writeln!(io::stdout(), "({:.2}s)", took.as_secs_f64())?;
    }
    explain(command, reply).map_or(Ok(()), |note| aside(localised(&note)))
}

/// Prints redis-cli's text, with escaped UTF-8 readable beside it.
fn show(text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| match line.find('"').and_then(|quote| readable(&line[quote..])) {
        Some(text) => writeln!(io::stdout(), "{line}  {}", grey(&text)),
        None => writeln!(io::stdout(), "{line}"),
    })
}

fn aside(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", grey(text))
}
