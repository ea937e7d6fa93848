//! The rules for a scenario's servers and its database.

use std::collections::BTreeSet;

use redstep_protocol::{Server, Text, text};

use super::Scenario;
use crate::limits::SERVERS;

impl Scenario {
    /// Where the server with this name is in `servers`.
    pub fn find_server(&self, name: &str) -> Option<usize> {
        self.servers.iter().position(|server| server.name == name)
    }

    /// What is wrong with the servers, each with the position of the one at fault.
    pub fn server_problems(&self) -> impl Iterator<Item = (usize, Text)> {
        let servers = self.servers.iter().enumerate().take(SERVERS + 1);
        servers.filter_map(|(position, server)| Some((position, self.server_problem(position, server)?)))
    }

    /// Only the editor can make this mistake, since TOML refuses a key that comes twice.
    pub(super) fn row_problem(&self) -> Option<Text> {
        let mut seen = BTreeSet::new();
        let (key, _) = self.database.iter().flatten().find(|(key, _)| !seen.insert(key))?;
        Some(text!("The database has two rows with the key `{key}`.", "数据库里有两行的键都是 `{key}`。"))
    }

    fn server_problem(&self, position: usize, Server { name, replica_of }: &Server) -> Option<Text> {
        if position == SERVERS {
            return Some(text!(
                "Redstep's limit reached: there may be {SERVERS} servers.",
                "达到 Redstep 的限制：最多只能有 {SERVERS} 台服务器。"
            ));
        }
        if name.trim().is_empty() {
            return Some(Text::new("A server needs a name.", "服务器必须有名称。"));
        }
        if self.find_server(name) != Some(position) {
            return Some(text!("Two servers are named `{name}`.", "有两台服务器都叫 `{name}`。"));
        }
        let primary = replica_of.as_ref()?;
        match self.find_server(primary).map(|found| &self.servers[found]) {
            None => Some(text!(
                "`{name}` is a replica of `{primary}`, but there is no such server.",
                "`{name}` 是 `{primary}` 的副本，但没有这台服务器。"
            )),
            Some(_) if position == 0 => Some(text!(
                "The setup and `client` use the first server, so `{name}` cannot be a replica. Put `{primary}` first.",
                "初始命令和 `client` 使用第一台服务器，因此 `{name}` 不能是副本。请把 `{primary}` 放在最前面。"
            )),
            Some(Server { replica_of: Some(_), .. }) => Some(text!(
                "`{name}` cannot be a replica of `{primary}`, which is a replica itself.",
                "`{name}` 不能作为 `{primary}` 的副本，因为后者本身就是副本。"
            )),
            Some(_) => None,
        }
    }
}
