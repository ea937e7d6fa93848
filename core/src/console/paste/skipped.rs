//! Keeps count of what a paste had besides commands, so that nothing is left out silently.

use crate::console::{Note, note};

/// How many skipped lines or comments a note quotes, and how much of each.
const QUOTED: usize = 5;
const QUOTED_CHARS: usize = 40;

#[derive(Default)]
pub(super) struct Skipped {
    output_lines: usize,
    comment_lines: usize,
    trailing_comments: Quoted,
    others: Quoted,
}

#[derive(Default)]
struct Quoted {
    count: usize,
    samples: Vec<String>,
}

impl Skipped {
    pub fn output(&mut self) {
        self.output_lines += 1;
    }

    pub fn comment(&mut self) {
        self.comment_lines += 1;
    }

    pub fn trailing_comment(&mut self, comment: &str) {
        self.trailing_comments.add(comment);
    }

    pub fn other(&mut self, text: &str) {
        self.others.add(text);
    }

    pub fn notes(self) -> impl Iterator<Item = Note> {
        let Self { output_lines, comment_lines, trailing_comments, others } = self;
        let lines = match (output_lines, comment_lines) {
            (0, 0) => None,
            (_, 0) => Some(note!(
                "Lines of replies were skipped ({output_lines}).",
                "已跳过 {output_lines} 行回复。"
            )),
            (0, _) => Some(note!(
                "Lines of comments were skipped ({comment_lines}).",
                "已跳过 {comment_lines} 行注释。"
            )),
            _ => Some(note!(
                "Lines of replies ({output_lines}) and of comments ({comment_lines}) were skipped.",
                "已跳过 {output_lines} 行回复和 {comment_lines} 行注释。",
            )),
        };
        let comments = trailing_comments.list().map(|(count, list)| {
            note!(
                "Comments after commands were left out ({count}): {list}. To send such text, put it in quotes.",
                "已去掉 {count} 处命令后面的注释：{list}。如果它其实是数据，请加上引号。",
            )
        });
        let others = others.list().map(|(count, list)| {
            note!(
                "Lines that do not read as Redis commands were skipped ({count}): {list}.",
                "已跳过 {count} 行不像 Redis 命令的内容：{list}。",
            )
        });
        [lines, comments, others].into_iter().flatten()
    }
}

impl Quoted {
    fn add(&mut self, text: &str) {
        self.count += 1;
        if self.count <= QUOTED {
            let start: String = text.trim().chars().take(QUOTED_CHARS).collect();
            self.samples.push(format!("“{start}{}”", if start.len() < text.trim().len() { "…" } else { "" }));
        } else if self.count == QUOTED + 1 {
            self.samples.push("…".into());
        }
    }

    fn list(self) -> Option<(usize, String)> {
        (self.count > 0).then(|| (self.count, self.samples.join(" ")))
    }
}
