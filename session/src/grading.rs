//! Handed-in work, and grading it. `docs/formats.md` describes the file.

mod file;
mod gradebook;

use redstep_checker::{Action, Scenario};
use redstep_course::{Judge, Lesson};
use redstep_protocol::{Text, Verdict, text};

use file::HandedIn;
pub use file::split_work;
pub use gradebook::Gradebook;

const SIGNATURE: &str = "redstep-work";
const VERSION: u32 = 1;

/// How one handed-in file stands against the teacher's lesson.
#[derive(Clone, Debug)]
pub struct Grade {
    /// As the student typed it.
    pub student: String,
    /// `passed`, `failed`, `undecided` (a bound was reached), `ungraded` (its lesson is not open, or is
    /// faulty) or `unreadable`.
    pub result: &'static str,
    /// Whether it was made for this version of the exercise, where the file says.
    pub same_version: Option<bool>,
    pub detail: Text,
    /// The work as a link's data, for a look at it.
    pub run: String,
    /// The lesson that it was graded against, or else the one that it names.
    pub lesson: String,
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
        let file = HandedIn::read(file);
        let work = match file.work() {
            Ok(work) => work,
            Err(detail) => return Self::unreadable(detail).signed(&file),
        };
        let mut verdict = judge(lesson, &work.scenario, &work.actions);
        let is_faulty = lesson.has_spoiled(&verdict);
        if is_faulty {
            let Text { en, zh } = verdict.message;
            verdict.message = text!(
                "The lesson has a mistake that would decide the mark. {en}",
                "课程本身有错误，会左右评分结果。{zh}",
            );
        }
        let result = match verdict.kind {
            _ if is_faulty => "ungraded",
            Verdict::Safe => "passed",
            Verdict::Broken => "failed",
            Verdict::Running | Verdict::Unknown => "undecided",
        };
        let same_version = file.exercise.as_ref().map(|theirs| lesson.has_version(theirs));
        let Text { en, zh } = verdict.message;
        let detail = match same_version {
            Some(false) => text!(
                "Made for another version of the lesson, and judged against this one. {en}",
                "这份作业是针对课程的另一个版本完成的，已按当前版本评判。{zh}",
            ),
            _ => Text { en, zh },
        };
        let (run, lesson) = (file.run.clone().unwrap_or_default(), file.lesson.clone().unwrap_or_default());
        Self { student: String::new(), result, same_version, detail, run, lesson }.signed(&file)
    }

    pub fn unreadable(detail: Text) -> Self {
        let (student, run, lesson) = Default::default();
        Self { student, result: "unreadable", same_version: None, detail, run, lesson }
    }

    /// This grade under the name in `file`.
    fn signed(mut self, file: &HandedIn) -> Self {
        self.student = file.student.clone().unwrap_or_default();
        if self.student.contains(char::REPLACEMENT_CHARACTER) {
            let Text { en, zh } = &self.detail;
            self.detail = text!(
                "The name is garbled, because the file was saved in another encoding than UTF-8. {en}",
                "姓名是乱码，因为文件被另存成了 UTF-8 以外的编码。{zh}",
            );
        }
        self
    }

    /// The first line of the CSV whose rows `csv_row` gives.
    pub const CSV_HEADER: &str = "file,student,result,version,detail,lesson\r\n";

    /// `detail` is this grade's own, in the reader's language.
    pub fn csv_row(&self, file_name: &str, detail: &str) -> String {
        let version = self.same_version.map_or("", |same| if same { "same" } else { "other" });
        [file_name, &self.student, self.result, version, detail, &self.lesson].map(csv_cell).join(",")
            + "\r\n"
    }
}

fn judge(lesson: &Lesson, code: &Scenario, actions: &[Action]) -> redstep_checker::Verdict {
    let mut judge = Judge::new(lesson, code, actions);
    loop {
        // The judge bounds its own work, so an endless submission ends here too.
        if let Some(verdict) = judge.run(u32::MAX) {
            return verdict;
        }
    }
}

fn csv_cell(text: &str) -> String {
    // A spreadsheet runs a cell that starts with one of these, unless an apostrophe marks it as text.
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let cell = format!("{}{}", if is_formula { "'" } else { "" }, text.replace(char::is_control, " "));
    if cell.contains([',', '"', ';']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
