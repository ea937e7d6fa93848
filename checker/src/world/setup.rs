//! The console lines that run before the first step.

use redstep::console::{Input, interpret, is_unfinished};
use redstep::inspect::Reveals;
use redstep::{Bytes, Engine, Event, Limits, Reply};
use redstep_base::chance;
use redstep_lua::work_done;
use redstep_protocol::{Problem, Script, Text, text};

use crate::Scenario;
use crate::limits::PLAY_STEPS;

/// An engine on which the scenario's setup has run.
pub fn prepare_engine(scenario: &Scenario) -> Result<Engine, Problem> {
    let mut engine = Engine::new(scenario.seed.into());
    let (ran, draws) = chance::scope(None, || run_setup(&mut engine, scenario));
    ran?;
    if draws.used_seed {
        engine.reveal(Reveals::SEED);
    }
    let most = Limits::default().script_budget;
    engine.set_script_budget(scenario.budget.map_or(most, |budget| budget.min(most)));
    Ok(engine)
}

/// A line of the setup, joined with those that continue its quotes.
pub struct Line {
    pub text: String,
    number: u32,
    column: u32,
}

pub fn setup_lines(scenario: &Scenario) -> Vec<Line> {
    let setup = scenario.setup_lines();
    let mut lines = setup.lines().zip(1..);
    let mut joined = Vec::new();
    while let Some((first, number)) = lines.next() {
        if first.trim().is_empty() || first.trim_start().starts_with('#') {
            continue;
        }
        let mut text = first.to_string();
        while let Some((more, _)) = is_unfinished(&text).then(|| lines.next()).flatten() {
            text.extend(["\n", more]);
        }
        joined.push(Line { text, number, column: (first.len() - first.trim_start().len()) as u32 + 1 });
    }
    joined
}

pub(super) fn run_setup(engine: &mut Engine, scenario: &Scenario) -> Result<(), Problem> {
    let lines = setup_lines(scenario);
    if lines.is_empty() {
        return Ok(());
    }
    let client = engine.connect().map_err(|error| crate::errors::shown(&error.to_string()))?;
    let most_work = work_done() + 2 * Limits::default().script_budget;
    for Line { text: line, number, column } in lines {
        let problem = |Text { en, zh }| Problem {
            message: text!("In the setup: {en}", "初始命令有误：{zh}"),
            line: number,
            column,
        };
        for argv in commands(&line, &scenario.scripts).map_err(problem)? {
            let error = engine.execute(client, &argv).into_iter().find_map(|event| match event {
                Event::Reply { reply: Reply::Error(text), .. } => Some(crate::errors::shown(&text.to_text())),
                Event::Closed { .. } => Some(Text::new("this closes the connection", "这条命令会关闭连接")),
                _ => None,
            });
            let hangs =
                engine.is_waiting(client).then(|| Text::new("this command never ends", "这条命令不会结束"));
            let drags = (work_done() > most_work).then(|| {
                Text::new(
                    "Redstep's limit reached: its scripts do too much work",
                    "达到 Redstep 的限制：脚本的总工作量过大",
                )
            });
            error.or(hangs).or(drags).map_or(Ok(()), |message| Err(problem(message)))?;
        }
    }
    engine.disconnect(client);
    engine.take_reveals();
    Ok(())
}

/// The commands that a console line stands for.
pub fn commands(line: &str, scripts: &[Script]) -> Result<Vec<Vec<Bytes>>, Text> {
    match interpret(&as_shell_line(line), &|file| script_source(scripts, file)) {
        Input::Blank => Ok(Vec::new()),
        Input::Command { command, repeat } if repeat <= PLAY_STEPS => Ok(vec![command; repeat as usize]),
        Input::Command { .. } => Err(text!(
            "Redstep's limit reached: a command may be repeated {PLAY_STEPS} times",
            "达到 Redstep 的限制：一条命令最多重复 {PLAY_STEPS} 次"
        )),
        Input::Invalid { note, .. } => Err(Text::new(note.en, note.zh)),
        Input::Help(_) | Input::Clear | Input::Quit => Err(Text::new(
            "this is a command of the console, not of Redis",
            "这是控制台自己的命令，不是 Redis 命令",
        )),
    }
}

/// Lessons may leave out the `redis-cli` before `--eval`.
pub fn as_shell_line(line: &str) -> String {
    let line = line.trim_start();
    if line.starts_with("--eval") { format!("redis-cli {line}") } else { line.into() }
}

/// The script that `--eval` means by `file`.
pub fn script_source(scripts: &[Script], file: &str) -> Option<String> {
    let file = file.rsplit(['/', '\\']).next()?;
    let named = |name: &str| scripts.iter().find(|script| script.name == name);
    named(file).or_else(|| named(file.strip_suffix(".lua")?)).map(|script| script.source.clone())
}
