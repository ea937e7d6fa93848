//! Replies as Lua values, and Lua values as text.

use redstep::{Bytes, Limits, Reply};
use redstep_lua::{Kind, Stack, Vm, number_argument};
use redstep_protocol::{Problem, Text, Variable, text};

use crate::Scenario;

/// Deeper replies reach a program as nil from this level on.
const DEEPEST_REPLY: u32 = 100;
const SHOWN_LOCALS: usize = 24;
const SHOWN_ITEMS: usize = 8;
const SHOWN_BYTES: usize = 120;

/// Pushes a reply as a program sees it: nil is `nil`, and a status is its text.
pub(super) fn push_reply(stack: Stack, reply: &Reply) {
    push_nested(stack, reply, 0);
}

fn push_nested(stack: Stack, reply: &Reply, depth: u32) {
    match reply {
        _ if depth > DEEPEST_REPLY || !stack.reserve(4) => stack.push_nil(),
        Reply::Error(text) => {
            stack.push_table(0, 1);
            stack.push_bytes(text);
            stack.set_field(-2, "err");
        }
        Reply::Status(text) | Reply::Bulk(text) | Reply::BigNumber(text) | Reply::Verbatim { text, .. } => {
            stack.push_bytes(text);
        }
        Reply::Integer(number) => stack.push_number(*number as f64),
        Reply::Double(number) => stack.push_number(*number),
        Reply::Boolean(flag) => stack.push_boolean(*flag),
        Reply::Nil | Reply::NilArray | Reply::Null => stack.push_nil(),
        Reply::Frames(frames) => push_nested(stack, frames.last().unwrap_or(&Reply::Nil), depth + 1),
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
            stack.push_table(items.len(), 0);
            for (item, position) in items.iter().zip(1..) {
                push_nested(stack, item, depth + 1);
                stack.set_item(-2, position);
            }
        }
        Reply::Map(pairs) => {
            stack.push_table(0, pairs.len());
            for (key, value) in pairs {
                push_nested(stack, key, depth + 1);
                push_nested(stack, value, depth + 1);
                // Lua raises an error for a key that is nil or NaN.
                if stack.is_missing(-2) || !stack.same(-2, -2) { stack.pop(2) } else { stack.set(-3) }
            }
        }
    }
}

/// A string or a number as an argument of a command.
pub(super) fn word(stack: Stack, index: i32) -> Option<Bytes> {
    match stack.kind(index) {
        Kind::Number => Some(number_argument(stack.number(index))),
        Kind::String => stack.bytes(index).map(Bytes::from),
        _ => None,
    }
}

/// Calls `read` with each item of the list at an absolute index on top of the stack.
pub(super) fn read_list<T>(stack: Stack, list: i32, mut read: impl FnMut() -> Option<T>) -> Vec<T> {
    let item = |position| {
        stack.get_item(list, position);
        let item = read();
        stack.pop(1);
        item
    };
    (1..=stack.length(list) as i32).filter_map(item).collect()
}

pub(super) fn push_parameters(stack: Stack, scenario: &Scenario) {
    stack.push_table(0, scenario.parameters.len());
    for parameter in &scenario.parameters {
        stack.push_number(parameter.value as f64);
        stack.set_field(-2, &parameter.name);
    }
}

/// Pushes the function that tells which server the arguments of `connect` mean.
pub(super) fn push_find_server(stack: Stack, scenario: &Scenario) {
    stack.compile(include_bytes!("servers.lua"), c"=redstep");
    push_reply(
        stack,
        &Reply::Array(
            scenario.servers.iter().map(|server| Reply::Bulk(server.name.as_str().into())).collect(),
        ),
    );
    stack.call(1, 1);
}

/// The line that a suspended or failed coroutine has reached in its program, and the locals there.
pub(super) fn position(thread: Stack, with_locals: bool) -> Option<(u32, Vec<Variable>)> {
    let frame = (0..).map_while(|level| thread.frame(level)).find(|frame| frame.source() == b"=program")?;
    let mut locals = Vec::new();
    let mut number = 1;
    while with_locals
        && locals.len() < SHOWN_LOCALS
        && thread.reserve(4)
        && let Some(name) = frame.push_local(thread, number)
    {
        // Lua names its own variables in brackets.
        if !name.starts_with(b"(") && thread.kind(-1) != Kind::Function {
            locals
                .push(Variable { name: String::from_utf8_lossy(name).into(), value: describe(thread, true) });
        }
        thread.pop(1);
        number += 1;
    }
    Some((frame.line().max(0) as u32, locals))
}

/// The value on top as Lua would write it, cut short.
pub(super) fn describe(stack: Stack, with_contents: bool) -> String {
    match stack.kind(-1) {
        Kind::Boolean => stack.is_true(-1).to_string(),
        Kind::Number => number_argument(stack.number(-1)).to_text(),
        Kind::String => {
            let text = stack.bytes(-1).unwrap_or_default();
            let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]);
            let escaped = shown.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            format!("\"{escaped}{}\"", if text.len() > SHOWN_BYTES { "…" } else { "" })
        }
        Kind::Table if is_connection(stack) => "connection".into(),
        Kind::Table if with_contents => {
            let (table, mut items) = (stack.top(), Vec::new());
            stack.push_nil();
            while items.len() <= SHOWN_ITEMS && stack.next(table) {
                let value = describe(stack, false);
                stack.pop(1);
                items.push(match stack.kind(-1) {
                    _ if items.len() == SHOWN_ITEMS => "…".into(),
                    Kind::Number if stack.number(-1) == items.len() as f64 + 1.0 => value,
                    Kind::String => format!("{} = {value}", describe(stack, false).trim_matches('"')),
                    _ => format!("[{}] = {value}", describe(stack, false)),
                });
            }
            stack.set_top(table);
            format!("{{{}}}", items.join(", "))
        }
        Kind::Table => "{…}".into(),
        _ => stack.type_name(-1).into(),
    }
}

fn is_connection(stack: Stack) -> bool {
    let top = stack.top();
    let is_marked = stack.reserve(2)
        && stack.push_metatable(top)
        && stack.get_field(-1, "__metatable") == Kind::String
        && stack.bytes(-1) == Some(b"connection");
    stack.set_top(top);
    is_marked
}

/// Why `source` does not compile, with a line and column that count from its start.
pub fn syntax_problem(source: &str) -> Option<Problem> {
    thread_local!(static VM: std::rc::Rc<Vm> = Vm::new(Limits::default().lua_bytes));
    // Redis reads a script's flags from a first line such as `#!lua flags=no-writes`.
    let code =
        if source.starts_with("#!") { &source[source.find('\n').unwrap_or(source.len())..] } else { source };
    VM.with(|vm| {
        let stack = vm.stack();
        let problem = compile(stack, code, c"=").err();
        stack.set_top(0);
        problem
    })
}

/// Pushes the function that `source` compiles to.
pub(super) fn compile(stack: Stack, source: &str, chunk: &std::ffi::CStr) -> Result<(), Problem> {
    if stack.compile(source.as_bytes(), chunk) {
        return Ok(());
    }
    let error = String::from_utf8_lossy(stack.bytes(-1).unwrap_or_default()).into_owned();
    stack.pop(1);
    let place = error.split_once(':').and_then(|(_, rest)| rest.split_once(": "));
    let (line, cause) =
        place.and_then(|(line, cause)| Some((line.parse().ok()?, cause))).unwrap_or((1u32, &error));
    let code = source.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
    // Lua names the token at fault, but not its column.
    let token = cause.rsplit_once(" near '").and_then(|(_, token)| token.strip_suffix('\''));
    let foreign = code.find(|character: char| !character.is_ascii()).filter(|_| token == Some("\u{fffd}"));
    let offset = match token {
        Some("<eof>") => code.len(),
        _ => foreign.or_else(|| code.find(token?)).unwrap_or(code.len() - code.trim_start().len()),
    };
    let message = match foreign {
        Some(_) => Text::new(
            "Lua syntax error: a curly quote, full-width or other non-ASCII character outside a string",
            "Lua 语法错误：字符串之外出现了弯引号、全角标点或其他非 ASCII 字符",
        ),
        None => text!("Lua syntax error: {cause}", "Lua 语法错误：{cause}"),
    };
    Err(Problem { message, line, column: code[..offset].chars().count() as u32 + 1 })
}
