//! Models for an empty sandbox to start from. Each has a race to find, and room to mend it.

use leptos::prelude::*;
use redstep_protocol::{Explore, Model, Program, Property, Request, Text};

use crate::app::{Place, use_app};
use crate::ui::html::{div, nothing, span};
use crate::ui::{button, heading};

const LOCK: &str = r#"while not client:set("lock", "taken", "NX", "EX", 10) do
  sleep(1)
end
local balance = client:get("balance")
client:set("balance", balance + 10)
record("paid")
client:del("lock")
"#;

const PRODUCER: &str = r#"for job = 1, 2 do
  client:rpush("jobs", job)
  record("queued")
end
"#;

const CONSUMER: &str = r#"while true do
  local job = client:blpop("jobs", 0)[2]
  record("handled", job)
end
"#;

const READER: &str = r#"if not client:get("price") then
  local price = db:get("price")
  client:set("price", price)
end
"#;

const WRITER: &str = r#"db:set("price", 12)
client:del("price")
"#;

const CACHE_IS_FRESH: &str = r#"local cached = redis.call("GET", "price")
return not cached or cached == db:get("price")
"#;

/// The choice of models, while there is no code that one would replace.
pub(super) fn starters() -> AnyView {
    let app = use_app();
    if app.session.outline.read().is_some() || *app.session.model.read() != Model::default() {
        return nothing();
    }
    let offer = |name: &'static str, about: &str, model: fn() -> Model| {
        let start = move || {
            // A lock should not run out while its code is being read.
            app.session.real_time.set(false);
            app.act(Request::Edit(model()), Place::Code);
        };
        vec![button(name, start).class("button small").view(), span("muted", about)].into_any()
    };
    let offers = vec![
        offer(t!("A lock", "锁"), t!("Two workers, who may stall", "两个可能停顿的工人"), lock),
        offer(t!("A queue", "队列"), t!("Consumers, one of whom may crash", "消费者中有一个可能崩溃"), queue),
        offer(t!("A cache", "缓存"), t!("A reader and a writer", "一个读，一个写"), cache),
    ];
    div("stack", vec![heading(t!("Start from a model", "从现成的模型开始")), div("starters", offers)])
}

fn lock() -> Model {
    let holds = "return tonumber(redis.call(\"GET\", \"balance\")) == 10 * count(\"paid\")\n";
    Model {
        setup: "SET balance 0\n".into(),
        programs: vec![program(t!("Worker", "工人"), LOCK, 2)],
        properties: finally(text!("No payment is lost", "没有丢失任何一笔付款"), holds),
        explore: Explore { pauses: true, horizon: Some(30.0), ..Explore::default() },
        ..Model::default()
    }
}

fn queue() -> Model {
    let consumer = Program { daemon: true, ..program(t!("Consumer", "消费者"), CONSUMER, 2) };
    let holds = "return count(\"handled\") >= count(\"queued\")\n";
    Model {
        programs: vec![program(t!("Producer", "生产者"), PRODUCER, 1), consumer],
        properties: finally(text!("Every job is handled", "每个任务都得到处理"), holds),
        explore: Explore { crashes: 1, ..Explore::default() },
        ..Model::default()
    }
}

fn cache() -> Model {
    Model {
        database: Some(vec![("price".into(), "10".into())]),
        programs: vec![
            program(t!("Reader", "读请求"), READER, 1),
            program(t!("Writer", "写请求"), WRITER, 1),
        ],
        properties: finally(text!("The cache is not stale", "缓存里没有旧值"), CACHE_IS_FRESH),
        ..Model::default()
    }
}

fn program(name: &str, source: &str, count: u32) -> Program {
    Program { name: name.into(), source: source.into(), count, ..Program::default() }
}

fn finally(name: Text, source: &str) -> Vec<Property> {
    vec![Property { name, source: source.into(), finally: true }]
}
