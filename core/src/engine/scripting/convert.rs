//! Replies as Lua values, and a script's result as a reply.

use redstep_lua::{Kind, Stack, to_long};

use super::run::Run;
use super::runtime::Mode;
use crate::engine::Protocol;
use crate::engine::commands::prelude::*;
use crate::engine::reveals::Reveals;
use crate::limits::SCRIPT_REPLY_NESTING;

/// The field that marks an error table as already counted in INFO.
pub(super) const COUNTED: &str = "ignore_error_stats_update";
/// The depth at which Redis's Lua stack runs out while it converts a result.
const REDIS_NESTING: u32 = 7995;
/// What a value weighs against the reply limit, besides its text. Tables are slower and larger.
const VALUE_WEIGHT: u64 = 16;
const TABLE_WEIGHT: u64 = 112;

pub fn push_reply(stack: Stack, reply: &Reply) {
    stack.require_room(8, c"the reply is nested too deep");
    let wrap = |field| {
        stack.push_table(0, 1);
        stack.insert(-2);
        stack.set_field(-2, field);
    };
    match reply {
        Reply::Integer(number) => stack.push_number(*number as f64),
        Reply::Bulk(bytes) => stack.push_bytes(bytes),
        Reply::Nil | Reply::NilArray => stack.push_boolean(false),
        Reply::Null => stack.push_nil(),
        Reply::Boolean(flag) => stack.push_boolean(*flag),
        Reply::Status(text) => push_tagged(stack, "ok", text),
        Reply::BigNumber(text) => push_tagged(stack, "big_number", text),
        Reply::Error(text) => {
            push_tagged(stack, "err", text);
            stack.push_boolean(true);
            stack.set_field(-2, COUNTED);
        }
        Reply::Double(number) => {
            stack.push_number(*number);
            wrap("double");
        }
        Reply::Verbatim { format, text } => {
            push_tagged(stack, "string", text);
            stack.push_bytes(format);
            stack.set_field(-2, "format");
            wrap("verbatim_string");
        }
        Reply::Array(items) | Reply::Push(items) | Reply::Frames(items) => {
            stack.push_table(items.len(), 0);
            for (position, item) in (1..).zip(items) {
                push_reply(stack, item);
                stack.set_item(-2, position);
            }
        }
        Reply::Map(entries) => {
            stack.push_table(0, 0);
            entries.iter().for_each(|(key, value)| add_entry(stack, key, value));
            wrap("map");
        }
        Reply::Set(members) => {
            stack.push_table(0, 0);
            members.iter().for_each(|member| add_entry(stack, member, &Reply::Boolean(true)));
            wrap("set");
        }
    }
}

/// Pushes a table such as `{ok = "OK"}`.
pub(super) fn push_tagged(stack: Stack, tag: &str, text: &[u8]) {
    stack.push_table(0, 1);
    stack.push_bytes(text);
    stack.set_field(-2, tag);
}

fn add_entry(stack: Stack, key: &Reply, value: &Reply) {
    push_reply(stack, key);
    push_reply(stack, value);
    stack.set(-3);
}

/// Converts the value on top, and leaves it as the last of `run.replies`.
pub(super) fn take_result(stack: Stack, run: &mut Run) {
    if run.mode == Mode::Loading {
        return;
    }
    run.record_result(stack);
    let mut exporter = Exporter { stack, run, weight: 0 };
    if exporter.add(stack.top(), 0).is_none() {
        let error = CommandError::limit("the reply", run.ctx.engine.limits.reply_bytes, "bytes");
        run.replies = vec![error.into()];
    }
}

/// Its methods give `None` once the reply is too large.
struct Exporter<'a, 'run, 'engine> {
    stack: Stack,
    run: &'a mut Run<'run, 'engine>,
    weight: u64,
}

impl Exporter<'_, '_, '_> {
    /// Adds the value at an absolute index to `run.replies`.
    fn add(&mut self, value: i32, depth: u32) -> Option<()> {
        let stack = self.stack;
        self.weigh(VALUE_WEIGHT)?;
        let reply = match stack.kind(value) {
            Kind::String => Reply::bulk(self.weighed(stack.bytes(value)?)?),
            Kind::Number => Reply::Integer(to_long(stack.number(value))),
            Kind::Boolean if self.run.caller.protocol == Protocol::Resp3 => {
                Reply::Boolean(stack.is_true(value))
            }
            Kind::Boolean if stack.is_true(value) => Reply::Integer(1),
            Kind::Table => {
                let top = stack.top();
                self.weigh(TABLE_WEIGHT)?;
                let reply = self.table(value, depth);
                stack.set_top(top);
                reply?
            }
            _ => Reply::Nil,
        };
        self.run.replies.push(reply);
        Some(())
    }

    fn weigh(&mut self, weight: u64) -> Option<()> {
        self.weight += weight;
        (self.weight <= self.run.ctx.engine.limits.reply_bytes).then_some(())
    }

    fn weighed<'text>(&mut self, text: &'text [u8]) -> Option<&'text [u8]> {
        self.weigh(text.len() as u64).map(|()| text)
    }

    /// May leave values on the stack.
    fn table(&mut self, table: i32, depth: u32) -> Option<Reply> {
        let stack = self.stack;
        stack.require_room(12, c"the reply is nested too deep");
        // Leaves the field on top only if it has this kind.
        let has = |field, kind| {
            let found = stack.get_field(table, field) == kind;
            stack.pop((!found).into());
            found
        };
        if has("err", Kind::String) {
            stack.get_field(table, COUNTED);
            let text = trim_line_breaks(self.weighed(stack.c_text(-2)?)?);
            return Some(self.error(one_line(text), stack.is_true(-1), depth));
        }
        if has("ok", Kind::String) {
            return Some(Reply::Status(one_line(self.weighed(stack.c_text(-1)?)?)));
        }
        if has("double", Kind::Number) {
            return Some(Reply::Double(stack.number(-1)));
        }
        if has("big_number", Kind::String) {
            return Some(Reply::BigNumber(one_line(self.weighed(stack.bytes(-1)?)?)));
        }
        if has("verbatim_string", Kind::Table)
            && stack.get_field(-1, "format") == Kind::String
            && stack.get_field(-2, "string") == Kind::String
        {
            let (name, text) = (stack.c_text(-2)?, self.weighed(stack.bytes(-1)?)?);
            let format = std::array::from_fn(|at| name.get(at).copied().unwrap_or(b' '));
            return Some(Reply::Verbatim { format, text: text.into() });
        }
        if depth == SCRIPT_REPLY_NESTING {
            return self.too_deep(table, depth);
        }
        let first = self.run.replies.len();
        if has("map", Kind::Table) {
            self.add_entries(depth + 1, 2)?;
            let mut items = self.run.replies.drain(first..);
            return Some(Reply::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect()));
        }
        if has("set", Kind::Table) {
            self.add_entries(depth + 1, 1)?;
            return Some(Reply::Set(self.run.replies.split_off(first)));
        }
        for position in 1.. {
            stack.get_item(table, position);
            if stack.kind(-1) == Kind::Nil {
                break;
            }
            self.add(stack.top(), depth + 1)?;
            stack.pop(1);
        }
        Some(Reply::Array(self.run.replies.split_off(first)))
    }

    /// Adds each key of the table on top and, if `parts` is 2, its value.
    fn add_entries(&mut self, depth: u32, parts: i32) -> Option<()> {
        let (stack, table) = (self.stack, self.stack.top());
        stack.charge_estimate(stack.capacity(table));
        // A table's order comes from how its keys are spelt.
        self.run.ctx.engine.reveals |= Reveals::SPELLING;
        stack.push_nil();
        while stack.next(table) {
            (1..=parts).try_for_each(|part| self.add(table + part, depth))?;
            stack.pop(1);
        }
        Some(())
    }

    fn error(&mut self, text: Bytes, counted: bool, depth: u32) -> Reply {
        // The dispatcher counts an error only when it is the whole reply.
        match depth {
            0 => self.run.ctx.engine.stats.next_error_is_counted = counted,
            _ if !counted => self.run.ctx.engine.stats.count_error(&text),
            _ => {}
        }
        Reply::Error(text)
    }

    /// Gives Redis's error if the nesting goes on to where Redis would give it, as a cycle does.
    fn too_deep(&mut self, table: i32, depth: u32) -> Option<Reply> {
        let stack = self.stack;
        stack.copy(table);
        for _ in depth..REDIS_NESTING {
            self.weigh(VALUE_WEIGHT)?;
            stack.charge_estimate(stack.capacity(-1));
            stack.push_nil();
            loop {
                if !stack.next(-2) {
                    let error = CommandError::limit("the nesting of the reply", depth.into(), "levels");
                    return Some(self.error(error.text().into(), false, depth));
                }
                if stack.kind(-1) == Kind::Table {
                    break;
                }
                stack.pop(1);
            }
            stack.replace(-3);
            stack.pop(1);
        }
        Some(self.error("ERR reached lua stack limit".into(), false, depth))
    }
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

pub(super) fn trim_line_breaks(text: &[u8]) -> &[u8] {
    let text = &text[text.iter().take_while(|byte| is_line_break(byte)).count()..];
    &text[..text.len() - text.iter().rev().take_while(|byte| is_line_break(byte)).count()]
}

fn one_line(text: &[u8]) -> Bytes {
    text.iter().map(|byte| if is_line_break(byte) { b' ' } else { *byte }).collect::<Vec<_>>().into()
}
