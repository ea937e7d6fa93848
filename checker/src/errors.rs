//! Errors that code has raised, as people are shown them.

use redstep_base::own_errors::in_chinese;
use redstep_protocol::Text;

pub(crate) fn shown(error: &str) -> Text {
    Text::new(error, in_chinese(error).as_deref().unwrap_or(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_error_that_the_preludes_word_has_its_chinese() {
        let sources = [include_str!("program/prelude.lua"), include_str!("program/properties.lua")];
        let raised = sources.iter().flat_map(|source| source.split("error(").skip(1));
        let messages = raised.filter_map(|call| Some(call.lines().next()?.split_once(['"', '\''])?.1));
        let messages: Vec<_> = messages.collect();
        assert!(messages.len() >= 10);
        for message in messages {
            assert!(in_chinese(message).is_some(), "{message}");
        }
    }
}
