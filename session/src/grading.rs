//! Handed-in work, and grading it. `docs/formats.md` describes the file.

use redstep_course::{Judge, Lesson};
use redstep_protocol::limits::SAVED_BYTES;
use redstep_protocol::{Text, Verdict, text};

use crate::Work;

const SIGNATURE: &str = "redstep-work";
const VERSION: u32 = 1;

/// How one handed-in file stands against the teacher's lesson.
#[derive(Clone, Debug)]
pub struct Grade {
    /// As the student typed it.
    pub student: String,
    /// `passed`, `failed`, `undecided` (a bound was reached) or `unreadable`.
    pub result: &'static str,
    /// Whether it was made for this version of the exercise, where the file says.
    pub same_version: Option<bool>,
    pub detail: Text,
    /// The work as a link's data, for a look at it.
    pub run: String,
}

/// The file that a student hands in. The page adds the line with their name.
pub(crate) fn hand_in(lesson_name: &str, lesson: &Lesson, run: &str) -> String {
    let lesson_name = lesson_name.replace(char::is_control, " ");
    format!(
        "{SIGNATURE} {VERSION}\nlesson {lesson_name}\nexercise {}\nrun {run}\n",
        lesson.exercise_version()
    )
}

impl Grade {
    /// Replays a student's file against `lesson`. Only their actions and the code that they may edit count.
    pub fn of(lesson: &Lesson, file: &[u8]) -> Self {
        let text = String::from_utf8_lossy(&file[..file.len().min(SAVED_BYTES)]);
        let field = |name: &str| {
            let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
            lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')).map(str::trim)
        };
        let student = field("student").unwrap_or_default().to_owned();
        let work = match (field(SIGNATURE).and_then(|version| version.parse::<u32>().ok()), field("run")) {
            (Some(VERSION), Some(run)) => Work::read(run).map(|work| (work, run)),
            (Some(version @ 2..), _) => Err(text!(
                "This work was saved by a newer version of Redstep (format {version}). Update Redstep.",
                "这份作业由更新版本的 Redstep 保存（格式 {version}）。请更新 Redstep。",
            )),
            _ => Err(Text::new(
                "This is not a file from “Save my work”, or it has been cut short or saved in another encoding than UTF-8.",
                "这不是用“保存作业”得到的文件，或者它不完整，或者被另存成了 UTF-8 以外的编码。",
            )),
        };
        let (work, run) = match work {
            Ok(work) => work,
            Err(detail) => return Self { student, ..Self::unreadable(detail) },
        };
        let mut judge = Judge::new(lesson, &work.scenario, &work.actions);
        let verdict = loop {
            // The judge bounds its own work, so an endless submission ends here too.
            if let Some(verdict) = judge.run(u32::MAX) {
                break verdict;
            }
        };
        let result = match verdict.kind {
            Verdict::Safe => "passed",
            Verdict::Broken => "failed",
            Verdict::Running | Verdict::Unknown => "undecided",
        };
        let same_version = field("exercise").map(|theirs| lesson.has_version(theirs));
        let Text { en, zh } = verdict.message;
        let detail = match same_version {
            Some(false) => text!(
                "Made for another version of the lesson, and judged against this one. {en}",
                "这份作业是针对课程的另一个版本完成的，已按当前版本评判。{zh}",
            ),
            _ => Text { en, zh },
        };
        Self { student, result, same_version, detail, run: run.to_owned() }
    }

    pub fn unreadable(detail: Text) -> Self {
        Self { student: String::new(), result: "unreadable", same_version: None, detail, run: String::new() }
    }

    /// The first line of the CSV whose rows `csv_row` gives.
    pub const CSV_HEADER: &str = "file,student,result,version,detail\r\n";

    /// `detail` is this grade's own, in the reader's language.
    pub fn csv_row(&self, file_name: &str, detail: &str) -> String {
        let version = self.same_version.map_or("", |same| if same { "same" } else { "other" });
        [file_name, &self.student, self.result, version, detail].map(csv_cell).join(",") + "\r\n"
    }
}

fn csv_cell(text: &str) -> String {
    // A spreadsheet runs a cell that starts with one of these, unless an apostrophe marks it as text.
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let cell = format!("{}{}", if is_formula { "'" } else { "" }, text.replace(char::is_control, " "));
    if cell.contains([',', '"', ';']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
