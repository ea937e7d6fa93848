//! `redstep grade`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use redstep_protocol::Text;
use redstep_protocol::limits::SAVED_BYTES;
use redstep_session::{Grade, Gradebook};

use crate::lesson::{BAD_INPUT, open};
use crate::system::{ExitCode, File, complain, stdout};

#[derive(clap::Args)]
pub struct Arguments {
    /// The teacher's lesson file
    lesson: PathBuf,
    /// Files that students saved with "Save my work", and further lessons, whose names end in .toml or .toml.txt
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Start with a byte-order mark, without which Excel garbles names that are not ASCII
    #[arg(long)]
    bom: bool,
    /// Grade every file against the first lesson, whatever lesson it was made for
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let (lessons, work): (Vec<_>, Vec<_>) = arguments.files.iter().partition(|path| is_lesson(path));
    match open_lessons(&[vec![&arguments.lesson], lessons].concat()) {
        Ok(gradebook) => crate::exit_code(print_grades(gradebook, &work, arguments)),
        Err(complaint) => {
            complain(complaint);
            ExitCode::from(BAD_INPUT)
        }
    }
}

/// Notepad adds `.txt` to a name.
fn is_lesson(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.ends_with(".toml") || name.ends_with(".toml.txt")
}

/// A course may have lessons without an exercise, so only one of them needs it.
fn open_lessons(paths: &[&PathBuf]) -> Result<Gradebook, String> {
    let (mut gradebook, mut has_exercise) = (Gradebook::default(), false);
    for path in paths {
        let lesson = open(path)?;
        has_exercise |= lesson.exercise.is_some();
        gradebook.open(&path.to_string_lossy(), lesson);
    }
    let complaint = || format!("{}: There is no [exercise] to grade.", paths[0].display());
    has_exercise.then_some(gradebook).ok_or_else(complaint)
}

fn print_grades(mut gradebook: Gradebook, work: &[&PathBuf], arguments: &Arguments) -> io::Result<()> {
    let mut out = stdout();
    write!(out, "{}{}", if arguments.bom { "\u{feff}" } else { "" }, Grade::CSV_HEADER)?;
    for path in work {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let grades = match read(path) {
            Ok(file) => gradebook.take(&name, &file, arguments.force),
            Err(error) => vec![Grade::unreadable(Text::same(&error.to_string()))],
        };
        for grade in grades {
            write!(out, "{}", grade.csv_row(&path.to_string_lossy(), &grade.detail.en))?;
        }
    }
    Ok(())
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    File::open(path)?.take(SAVED_BYTES as u64).read_to_end(&mut file)?;
    Ok(file)
}
