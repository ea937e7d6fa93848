//! Grading a class's files, each against the lesson that it was made for.

use std::collections::BTreeSet;

use redstep_course::Lesson;
use redstep_protocol::{Text, text};

use super::Grade;
use super::file::{HandedIn, split_work};

/// The lessons that a teacher has open, and the work that has been graded against them.
#[derive(Default)]
pub struct Gradebook {
    lessons: Vec<(String, Lesson)>,
    /// The name and the SHA-1 of each piece of work so far.
    seen: BTreeSet<(String, [u8; 20])>,
}

impl Gradebook {
    /// Opens a lesson under its name, or its file's. One without an exercise grades nothing.
    pub fn open(&mut self, name: &str, lesson: Lesson) {
        if lesson.exercise.is_some() {
            self.lessons.push((lesson_name(name), lesson));
        }
    }

    /// The open lesson that `work` was made for. Its exercise decides before its name, since files get
    /// renamed and two lessons may have had one name.
    pub fn lesson_for(&self, work: &[u8]) -> Option<&str> {
        self.find(&HandedIn::read(work)).map(|(name, _)| name.as_str())
    }

    /// Grades one piece of work against its own lesson, or gives no mark if that is not open. With `force`,
    /// it is graded against the first lesson whatever it was made for.
    pub fn grade(&self, work: &[u8], force: bool) -> Grade {
        let file = HandedIn::read(work);
        if let Some((name, lesson)) = if force { self.lessons.first() } else { self.find(&file) } {
            let grade = Grade::of(lesson, work);
            return if grade.run.is_empty() { grade } else { Grade { lesson: name.clone(), ..grade } };
        }
        let grade = match file.work() {
            Err(detail) => Grade::unreadable(detail),
            Ok(work) => {
                let name = lesson_name(file.lesson.as_ref().unwrap_or(&work.lesson));
                let detail = match self.lessons.iter().filter(|(open, _)| *open == name).count() {
                    0 | 1 => not_open(&name),
                    _ => named_twice(&name),
                };
                let run = file.run.clone().unwrap_or_default();
                Grade { result: "ungraded", run, lesson: name, ..Grade::unreadable(detail) }
            }
        };
        grade.signed(&file)
    }

    /// Grades each piece of work in a file. One that has come before under this name counts once.
    pub fn take(&mut self, file_name: &str, file: &[u8], force: bool) -> Vec<Grade> {
        let mut pieces = split_work(file);
        pieces.retain(|work| {
            let digest = sha1_smol::Sha1::from(work.trim_ascii()).digest().bytes();
            self.seen.insert((file_name.to_owned(), digest))
        });
        pieces.into_iter().map(|work| self.grade(work, force)).collect()
    }

    fn find(&self, file: &HandedIn) -> Option<&(String, Lesson)> {
        let wanted = file.lesson.as_deref().map(lesson_name);
        // Only work that says which exercise it is for can be for another one.
        let work = file.work().ok().filter(|_| file.exercise.is_some());
        let ranked = self.lessons.iter().map(|open @ (name, lesson)| {
            let same_exercise = file.exercise.as_ref().is_some_and(|hash| lesson.has_version(hash));
            let same_name = wanted.as_ref().map_or(self.lessons.len() == 1, |wanted| wanted == name);
            let is_unrelated =
                work.iter().zip(&lesson.exercise).any(|(work, exercise)| !exercise.resembles(&work.scenario));
            ((same_exercise, same_name && (same_exercise || !is_unrelated)), open)
        });
        let best = ranked.clone().map(|(rank, _)| rank).max()?;
        let mut equals = ranked.filter(|(rank, _)| *rank == best).map(|(_, open)| open);
        match best {
            (true, _) => equals.next(),
            // A name that two lessons have decides nothing.
            (false, true) => equals.next().filter(|_| equals.next().is_none()),
            (false, false) => None,
        }
    }
}

/// A lesson's name as the page makes it of a file's. Work from an embedded lesson gives its address.
fn lesson_name(file: &str) -> String {
    let name = file.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    name.strip_suffix(".toml").unwrap_or(name).to_owned()
}

fn not_open(name: &str) -> Text {
    text!(
        "This work is for the lesson “{name}”, which is not open or now has other clients, other properties or no exercise, so it has no mark.",
        "这份作业属于课程“{name}”，而这一课没有打开，或者它的客户端、性质已经不同，或者它没有练习，因此未评分。",
    )
}

fn named_twice(name: &str) -> Text {
    text!(
        "Several lessons are named “{name}” and this work was made for another version, so it has no mark.",
        "有多课都叫“{name}”，而这份作业是针对另一个版本完成的，因此未评分。",
    )
}
