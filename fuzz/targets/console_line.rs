#![no_main]

use redstep::Reply;
use redstep::console::*;

libfuzzer_sys::fuzz_target!(|line: &[u8]| {
    if let Ok(words) = split_line(line) {
        assert_eq!(split_line(format_command(&words)).as_ref(), Ok(&words));
        explain(&words, &Reply::Nil);
        explain(&words, &Reply::Error(words.last().cloned().unwrap_or_default()));
    }
    interpret(line, &|file| Some(file.into()));
    if let Ok(line) = str::from_utf8(line) {
        is_unfinished(line);
        hint(line);
        complete(line, &|prefix| vec![[prefix, b" \xff"].concat().into()]);
        readable(line);
    }
});
