//! From the words of a request to its command.

use std::sync::LazyLock;

use super::{Command, left_out};
use crate::Bytes;
use crate::engine::CommandError;
use crate::engine::commands::FAMILIES;

/// Every command, family by family, without subcommands.
pub fn all() -> impl Iterator<Item = &'static Command> {
    FAMILIES.iter().copied().flatten()
}

pub(crate) fn all_with_subcommands() -> impl Iterator<Item = &'static Command> {
    all().flat_map(|command| [command].into_iter().chain(command.subcommands))
}

/// The command with this name, in any letter case.
pub fn find(name: &[u8]) -> Option<&'static Command> {
    const BUCKETS: usize = 256;
    fn bucket(name: &[u8]) -> usize {
        name.iter().take(16).fold(0_u8, |hash, byte| hash.wrapping_mul(37) ^ byte.to_ascii_lowercase()).into()
    }
    static INDEX: LazyLock<Vec<Vec<&Command>>> = LazyLock::new(|| {
        let mut index = vec![Vec::new(); BUCKETS];
        all().for_each(|command| index[bucket(command.name.as_bytes())].push(command));
        index
    });
    INDEX[bucket(name)].iter().copied().find(|command| name.eq_ignore_ascii_case(command.name.as_bytes()))
}

/// Why a request cannot run.
pub(crate) enum Unresolved {
    Unknown(CommandError),
    LeftOut(CommandError),
    Arity(&'static Command),
}

/// The command or subcommand that `argv` calls, with its arity checked.
pub(crate) fn resolve(argv: &[Bytes]) -> Result<&'static Command, Unresolved> {
    // Libraries fall back to older commands when an error starts with these words.
    let missing = |kind: &str, word: &[u8], unknown| match left_out::reason(argv) {
        Some(reason) => {
            let words = [kind.as_bytes(), shortened(word, QUOTED_BYTES), reason.as_bytes()];
            Unresolved::LeftOut(CommandError::quoting("ERR unknown {} '{}': {}", &words))
        }
        None => Unresolved::Unknown(unknown),
    };
    let name = argv.first().map_or(&[][..], |name| name);
    let mut command = find(name).ok_or_else(|| missing("command", name, unknown_command(argv)))?;
    if let ([_, word, ..], [_, ..]) = (argv, command.subcommands) {
        command = command.subcommand(word).ok_or_else(|| {
            let words = [shortened(word, QUOTED_BYTES), &argv[0].to_ascii_uppercase()];
            missing(
                "subcommand",
                word,
                CommandError::quoting("ERR unknown subcommand '{}'. Try {} HELP.", &words),
            )
        })?;
    }
    if command.accepts(argv.len()) { Ok(command) } else { Err(Unresolved::Arity(command)) }
}

/// How much of a request Redis quotes in an error.
const QUOTED_BYTES: usize = 128;

fn shortened(word: &[u8], most: usize) -> &[u8] {
    &word[..word.iter().take(most).take_while(|&&byte| byte != 0).count()]
}

fn unknown_command(argv: &[Bytes]) -> CommandError {
    let name = argv.first().map_or(&[][..], |name| shortened(name, QUOTED_BYTES));
    if argv.len() < 2 {
        return CommandError::quoting("ERR unknown command '{}'", &[name]);
    }
    let mut quoted = Vec::new();
    for arg in &argv[1..] {
        let Some(room @ 1..) = QUOTED_BYTES.checked_sub(quoted.len()) else { break };
        quoted.extend([b"'", shortened(arg, room), b"' "].concat());
    }
    CommandError::quoting("ERR unknown command '{}', with args beginning with: {}", &[name, &quoted])
}
