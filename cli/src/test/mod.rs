//! `redstep test`.

mod check;
mod markdown;
mod run;
mod update;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use check::{Finding, Kind, Report};

use crate::system::{ExitCode, File, complain, stdout, write_file};

const FILE_BYTES: u64 = 16 * 1024 * 1024;
/// Writing `(nil)` under a blocking command moves the clock, which can change the replies after it.
const UPDATE_ROUNDS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 every reply is right, 1 some differ, 2 bad input.")]
pub struct Arguments {
    /// Markdown files with fences marked `redis`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the real replies into the files
    #[arg(long)]
    update: bool,
    /// Exit with 1 after a warning too
    #[arg(long)]
    strict: bool,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let (mut examples, mut replies, mut kinds) = (0, 0, Vec::new());
    for path in &arguments.files {
        match test(path, arguments.update) {
            Ok(report) => {
                report.findings.iter().for_each(|finding| print(path, finding));
                kinds.extend(report.findings.iter().map(|finding| finding.kind));
                (examples, replies) = (examples + report.examples, replies + report.replies);
            }
            Err(reason) => {
                complain(format!("{}: {reason}", path.display()));
                kinds.push(Kind::BadInput);
            }
        }
    }
    let differences = kinds.iter().filter(|&&kind| kind == Kind::Difference).count();
    // The exit status must tell the result even if nobody reads the rest.
    _ = writeln!(
        stdout(),
        "Ran {}, compared {} and found {}.",
        count(examples, "example", "examples"),
        count(replies, "reply", "replies"),
        count(differences, "difference", "differences"),
    );
    ExitCode::from(match kinds.into_iter().max() {
        None => 0,
        Some(Kind::Warning) => arguments.strict.into(),
        Some(Kind::Difference) => 1,
        Some(Kind::BadInput) => 2,
    })
}

fn test(path: &Path, update: bool) -> Result<Report, String> {
    let mut text = read(path)?;
    let mut report = Report::of(&text);
    let (examples, wrong) = (report.examples, report.corrections.len());
    if !update || wrong == 0 || report.worst() == Some(Kind::BadInput) {
        return Ok(report);
    }
    for _ in 0..UPDATE_ROUNDS {
        if let Some(line) = report.corrections.iter().find_map(update::Correction::lost_prose) {
            let line = line + 1;
            return Err(format!(
                "Nothing was changed, since line {line} reads as prose and would be lost. Start it with `#`, or delete it."
            ));
        }
        let commands = report.commands;
        text = update::apply(&text, &report.corrections);
        report = Report::of(&text);
        if (report.examples, report.commands) != (examples, commands) {
            break;
        }
        if report.corrections.is_empty() {
            write_file(path, &text).map_err(|error| error.to_string())?;
            _ = writeln!(stdout(), "{}: Updated {}.", path.display(), count(wrong, "reply", "replies"));
            return Ok(report);
        }
    }
    Err("Nothing was changed, since a real reply would be read as a command or as Markdown. Show `...` in its place.".into())
}

fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > FILE_BYTES {
        return Err(format!("The file is larger than Redstep's limit of {FILE_BYTES} bytes."));
    }
    let text = String::from_utf8(bytes).map_err(|_| "The file is not UTF-8 text. Save it as UTF-8.")?;
    if text.contains('\r') && !text.contains('\n') {
        return Err("The file's lines end in CR alone. Save it with LF or CRLF.".into());
    }
    Ok(text)
}

fn print(path: &Path, Finding { line, kind, message }: &Finding) {
    let (place, message) = (format!("{}:{}", path.display(), line + 1), message.trim_end());
    match kind {
        Kind::Difference => _ = writeln!(stdout(), "{place}: {message}\n"),
        Kind::Warning => complain(format!("{place}: warning: {message}")),
        Kind::BadInput => complain(format!("{place}: {message}")),
    }
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
