//! Threads, several servers, the database, and all that can fail between them.

mod connections;
mod page;
mod programs;
mod servers;

use redstep::console::format_reply;
use redstep_checker::{Search, World};
use redstep_course::Lesson;
use redstep_protocol::Verdict;

const REPLICATED: &str = "[[server]]\nname = 'main'\n[[server]]\nname = 'copy'\nreplica_of = 'main'\n";

/// A lesson whose clients are named A, B and so on. `head` comes above them.
fn file(head: &str, programs: &[&str]) -> String {
    let client =
        |(program, name)| format!("[[variant.client]]\nname = '{name}'\nprogram = '''{program}'''\n");
    format!(
        "format = 1\n{head}\n[[variant]]\nname = 'v'\n{}",
        programs.iter().zip('A'..).map(client).collect::<String>()
    )
}

fn parse(file: &str) -> Lesson {
    Lesson::parse(file).unwrap_or_else(|problems| panic!("{problems:?} in\n{file}"))
}

fn verdict(head: &str, programs: &[&str]) -> Verdict {
    let mut search = Search::new(&parse(&file(head, programs)).variants[0].scenario).unwrap();
    std::iter::repeat_with(|| search.run(u32::MAX)).flatten().next().unwrap().kind
}

fn always(holds: &str) -> String {
    format!("[[always]]\nname = 'p'\nholds = '''return {holds}'''\n")
}

fn finally(holds: &str) -> String {
    always(holds).replace("[[always]]", "[[finally]]")
}

/// A run that is driven by a lesson's moves.
struct Run {
    file: String,
    world: World,
}

impl Run {
    fn new(head: &str, programs: &[&str]) -> Self {
        let file = file(head, programs);
        Self { world: World::interactive(&parse(&file).variants[0].scenario).unwrap(), file }
    }

    /// Makes moves that are separated by semicolons, and gives the replies that servers sent.
    fn attempt(&mut self, moves: &str) -> Result<Vec<String>, String> {
        let moves: Vec<_> = moves.split(';').map(|written| format!("'''{}'''", written.trim())).collect();
        let page = format!("[[page]]\ntitle = 't'\ntext = 't'\ndo = [{}]", moves.join(", "));
        let lesson =
            Lesson::parse(&(self.file.clone() + &page)).map_err(|problems| problems[0].message.en.clone())?;
        let mut replies = Vec::new();
        for written in &lesson.guide[0].moves {
            let made = written.perform(&mut self.world, &mut |_, outcome| {
                replies.extend(outcome.deliveries.iter().map(|delivery| format_reply(&delivery.reply)));
            });
            made.map_err(|refusal| refusal.en)?;
        }
        Ok(replies)
    }

    #[track_caller]
    fn make(&mut self, moves: &str) -> Vec<String> {
        self.attempt(moves).unwrap()
    }

    /// What a client has printed, with a space between lines and between values.
    fn printed(&self, client: u32) -> String {
        self.world.card(client).printed.join(" ").replace('\t', " ")
    }

    #[track_caller]
    fn holds(&mut self, condition: &str) -> bool {
        self.world.holds(&format!("return {condition}")).unwrap()
    }
}

tests! {
    fn races_that_real_projects_shipped_are_found_and_their_fixes_proved() {
        let cases = [
            include_str!("cases/cache-aside.toml"),
            include_str!("cases/failover-lock.toml"),
            include_str!("cases/retried-push.toml"),
            include_str!("cases/watchdog.toml"),
        ];
        for case in cases {
            assert_eq!(parse(case).check_claims(), [], "{case}");
        }
    }
}
