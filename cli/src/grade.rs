//! `redstep grade`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use redstep_course::Lesson;
use redstep_protocol::Text;
use redstep_protocol::limits::SAVED_BYTES;
use redstep_session::Grade;

use crate::lesson::{BAD_INPUT, open};
use crate::system::{ExitCode, File, complain, stdout};

#[derive(clap::Args)]
pub struct Arguments {
    /// The teacher's lesson file
    lesson: PathBuf,
    /// Files that students saved with "Save my work"
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Start with a byte-order mark, without which Excel garbles names that are not ASCII
    #[arg(long)]
    bom: bool,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let lesson = open(&arguments.lesson).and_then(|lesson| match lesson.exercise {
        Some(_) => Ok(lesson),
        None => Err(format!("{}: There is no [exercise] to grade.", arguments.lesson.display())),
    });
    match lesson {
        Ok(lesson) => crate::exit_code(print_grades(&lesson, arguments)),
        Err(complaint) => {
            complain(complaint);
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn print_grades(lesson: &Lesson, arguments: &Arguments) -> io::Result<()> {
    let mut out = stdout();
    write!(out, "{}{}", if arguments.bom { "\u{feff}" } else { "" }, Grade::CSV_HEADER)?;
    for path in &arguments.files {
        let grade =
            grade(lesson, path).unwrap_or_else(|error| Grade::unreadable(Text::same(&error.to_string())));
        write!(out, "{}", grade.csv_row(&path.to_string_lossy(), &grade.detail.en))?;
    }
    Ok(())
}

fn grade(lesson: &Lesson, path: &Path) -> io::Result<Grade> {
    let mut file = Vec::new();
    File::open(path)?.take(SAVED_BYTES as u64).read_to_end(&mut file)?;
    Ok(Grade::of(lesson, &file))
}
