//! What a program asks of the world.

use redstep::Bytes;
use redstep_lua::Stack;
use redstep_protocol::{Text, text};

use super::values::{describe, read_list, word};
use crate::limits::{CHOICES, LONGEST_WAIT_MS, PROGRAM_CONNECTIONS, PROGRAM_THREADS};

/// What a thread waits to do.
#[derive(Clone, Debug, Hash, PartialEq)]
pub(crate) enum Act {
    /// `server` is an index into the scenario's servers, and counts when the connection is made.
    Send {
        connection: u32,
        server: u32,
        argv: Vec<Bytes>,
    },
    Receive {
        connection: u32,
        timeout: Option<u64>,
    },
    Query(Query),
    /// Each option as Lua would write it.
    Choose(Vec<String>),
    Sleep(u64),
    Record {
        kind: Bytes,
        value: Option<Bytes>,
    },
    Read,
    Done,
    /// It raised this error.
    Failed(String),
    /// It reached this limit.
    Stopped(Text),
}

/// A request to the database.
#[derive(Clone, Debug, Hash, PartialEq)]
pub enum Query {
    Get(Bytes),
    Set(Bytes, Bytes),
    Delete(Bytes),
    /// Sets the row only if it holds `expected`, or with `None`, only if there is no such row.
    SetIf {
        key: Bytes,
        expected: Option<Bytes>,
        value: Bytes,
    },
}

impl Query {
    /// The names of the methods of `db`.
    pub const KINDS: [&str; 4] = ["get", "set", "delete", "set_if"];

    /// An index into [`KINDS`](Self::KINDS).
    pub fn kind(&self) -> usize {
        match self {
            Self::Get(_) => 0,
            Self::Set(..) => 1,
            Self::Delete(_) => 2,
            Self::SetIf { .. } => 3,
        }
    }

    pub fn key(&self) -> &Bytes {
        let (Self::Get(key) | Self::Set(key, _) | Self::Delete(key) | Self::SetIf { key, .. }) = self;
        key
    }

    /// The method and its arguments.
    pub fn words(&self) -> Vec<Bytes> {
        let mut words = vec![format!("db:{}", Self::KINDS[self.kind()]).into(), self.key().clone()];
        match self {
            Self::Get(_) | Self::Delete(_) => {}
            Self::Set(_, value) => words.push(value.clone()),
            Self::SetIf { expected, value, .. } => {
                words.extend([expected.clone().unwrap_or_else(|| "nil".into()), value.clone()])
            }
        }
        words
    }

    fn from_words(words: &[Bytes]) -> Option<Self> {
        let [method, key, rest @ ..] = words else { return None };
        let key = key.clone();
        Some(match (&**method, rest) {
            (b"get", []) => Self::Get(key),
            (b"delete", []) => Self::Delete(key),
            (b"set", [value]) => Self::Set(key, value.clone()),
            (b"set_if", [value, expected @ ..]) => {
                Self::SetIf { key, expected: expected.first().cloned(), value: value.clone() }
            }
            _ => return None,
        })
    }
}

impl Act {
    pub fn is_end(&self) -> bool {
        matches!(self, Self::Done | Self::Failed(_) | Self::Stopped(_))
    }

    pub fn connection(&self) -> Option<u32> {
        match self {
            Self::Send { connection, .. } | Self::Receive { connection, .. } => Some(*connection),
            _ => None,
        }
    }

    /// Reads what the prelude yields, which lies on the stack from the absolute index `kind` on.
    pub(super) fn read(stack: Stack, kind: i32, servers: u32) -> Self {
        let (number, argument, server) = (stack.number(kind + 1) as u32, kind + 2, kind + 3);
        let words = || read_list(stack, argument, || word(stack, -1));
        // Rounding to microseconds first keeps 0.007 from becoming 8 ms.
        let millis = || (((stack.number(argument) * 1e6).round() / 1e3).ceil() as u64).min(LONGEST_WAIT_MS);
        match stack.bytes(kind).unwrap_or_default() {
            b"choose" if number > CHOICES => Self::Stopped(text!(
                "Redstep's limit reached: choose takes up to {CHOICES} arguments",
                "达到 Redstep 的限制：choose 最多接受 {CHOICES} 个参数"
            )),
            b"choose" => Self::Choose((1..=number as i32).map(|at| option(stack, argument, at)).collect()),
            b"crowded" => Self::Stopped(text!(
                "Redstep's limit reached: a client may have {PROGRAM_THREADS} threads at once",
                "达到 Redstep 的限制：一个客户端最多同时有 {PROGRAM_THREADS} 个线程"
            )),
            _ if number >= PROGRAM_CONNECTIONS => Self::Stopped(text!(
                "Redstep's limit reached: a program may call connect {PROGRAM_CONNECTIONS} times",
                "达到 Redstep 的限制：一个程序最多调用 {PROGRAM_CONNECTIONS} 次 connect"
            )),
            b"send" => {
                let server = (stack.number(server) as u32).min(servers - 1);
                Self::Send { connection: number, server, argv: words() }
            }
            b"receive" => {
                Self::Receive { connection: number, timeout: Some(millis()).filter(|&millis| millis > 0) }
            }
            b"query" => Query::from_words(&words()).map_or(Self::Failed("no such query".into()), Self::Query),
            b"sleep" => Self::Sleep(millis()),
            b"record" => {
                let mut words = words().into_iter();
                Self::Record { kind: words.next().unwrap_or_default(), value: words.next() }
            }
            b"read" => Self::Read,
            b"done" => Self::Done,
            _ => failure(word(stack, argument).unwrap_or_default().to_text()),
        }
    }
}

fn option(stack: Stack, options: i32, position: i32) -> String {
    stack.get_item(options, position);
    let option = describe(stack, true);
    stack.pop(1);
    option
}

fn failure(error: String) -> Act {
    if !error.ends_with("attempt to yield across metamethod/C-call boundary") {
        return Act::Failed(error);
    }
    // With a real connection the program would work, so this is no finding.
    Act::Stopped(Text::new(
        "Redstep's limit reached: a program cannot send, sleep, receive, read or record inside a \
         metamethod, a for iterator or a library's callback",
        "达到 Redstep 的限制：程序不能在元方法、for 迭代器或库函数的回调中发送命令、休眠、接收、读取或记录",
    ))
}
