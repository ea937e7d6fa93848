//! What has gone wrong in a run, in words.

use redstep::inspect::Resource;
use redstep_protocol::{ClientState, Text, ThreadId, text};

use super::World;

/// Something that should not have happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The property with this index broke.
    Broken(u32),
    /// This client's program raised an error.
    Failed(u32),
    /// This client is no daemon, and will never finish.
    Stuck(u32),
}

impl Finding {
    /// One sentence about it, in the world where it was found.
    pub fn describe(self, world: &World) -> Text {
        match self {
            Self::Broken(property) => {
                let Text { en, zh } = &world.scenario().properties[property as usize].name;
                match world.property_error(property) {
                    Some(error) => {
                        let error_zh = crate::errors::shown(error).zh;
                        text!("“{en}” raised an error: {error}", "“{zh}”抛出了错误：{error_zh}")
                    }
                    None => text!("“{en}” is broken.", "“{zh}”被破坏了。"),
                }
            }
            Self::Failed(client) => {
                let (name, card) = (world.client_name(client), world.card(client));
                let (line, Text { en: error, zh: error_zh }) = (card.line, card.detail);
                match line {
                    0 => text!("{name} raised an error: {error}", "{name} 抛出了错误：{error_zh}"),
                    _ => text!(
                        "{name} raised an error on line {line}: {error}",
                        "{name} 在第 {line} 行抛出了错误：{error_zh}"
                    ),
                }
            }
            Self::Stuck(client) => {
                let (name, line) = (world.client_name(client), world.card(client).line);
                let Text { en, zh } = world.wait_of(client);
                text!(
                    "{name} is stuck for ever on line {line}, where it {en}, and is no daemon.",
                    "{name} 永远卡在了第 {line} 行（{zh}），而它并不是常驻客户端。"
                )
            }
        }
    }

    /// The same in a few words.
    pub(crate) fn subject(self, world: &World) -> Text {
        match self {
            Self::Broken(property) => {
                let Text { en, zh } = &world.scenario().properties[property as usize].name;
                match world.property_error(property) {
                    Some(_) => text!("an error in “{en}”", "“{zh}”抛出错误"),
                    None => text!("“{en}”", "“{zh}”被破坏"),
                }
            }
            Self::Failed(client) => {
                let name = world.client_name(client);
                text!("an error in {name}", "{name} 抛出错误")
            }
            Self::Stuck(client) => {
                let name = world.client_name(client);
                text!("{name} is stuck", "{name} 卡住")
            }
        }
    }

    pub fn is_error(self, world: &World) -> bool {
        match self {
            Self::Broken(property) => world.property_error(property).is_some(),
            Self::Failed(_) => true,
            Self::Stuck(_) => false,
        }
    }
}

impl World {
    /// The run's finding in words, if it is an error.
    pub fn error(&self) -> Option<Text> {
        self.finding().filter(|finding| finding.is_error(self)).map(|finding| finding.describe(self))
    }

    /// What a client that will never finish is waiting for.
    fn wait_of(&self, client: u32) -> Text {
        let card = self.card(client);
        let Text { en, zh } = card.detail;
        match card.state {
            ClientState::Blocked => return text!("waits for {en}", "等待 {zh}"),
            ClientState::Subscribed if en.is_empty() => {
                return Text::new(
                    "waits for a message without a subscription",
                    "没有订阅任何频道却在等待消息",
                );
            }
            ClientState::Subscribed => return text!("waits for a message on {en}", "等待 {zh} 上的消息"),
            _ => {}
        }
        let mut names = Vec::new();
        for (_, access) in self.lap(ThreadId::main(client)).map(|lap| lap.footprint).unwrap_or_default() {
            let (Resource::Key(name) | Resource::Channel(name)) = access.resource;
            if !names.contains(&name.to_text()) {
                names.push(name.to_text());
            }
        }
        match names.join(", ") {
            names if names.is_empty() => {
                Text::new("goes round a loop that it cannot leave", "在无法退出的循环里打转")
            }
            names => text!("polls {names}", "不断轮询 {names}"),
        }
    }
}
