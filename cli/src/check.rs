//! `redstep check`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use redstep_checker::{Bound, Fault, Reductions, Search, Verdict, WhatIfs, World};
use redstep_course::Variant;
use redstep_protocol::{Text, Verdict as Kind};

use crate::lesson::{Selection, conclude, list, open};
use crate::system::{ExitCode, Instant, stdout};
use crate::timeline;

const BROKEN: u8 = 1;
const NO_VERDICT: u8 = 3;
/// Steps of a search between two looks at the clock.
const SLICE: u32 = 500;
/// Each fault that was off gets this many times the work of the proof, and at least the second figure.
const WHAT_IF_GROWTH: u64 = 3;
const LEAST_WHAT_IF_WORK: u64 = 30_000;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 safe, 1 broken, 2 bad input, 3 no verdict.")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Give up after this long
    #[arg(long, default_value_t = 9, value_name = "N")]
    seconds: u32,
    /// Print one JSON object a line for each variant
    #[arg(long)]
    json: bool,
    /// Do not try the faults that the lesson leaves off
    #[arg(long)]
    no_what_if: bool,
    /// Keep states apart that differ only in which client, token or replica is which
    #[arg(long)]
    no_symmetry: bool,
    /// Try every order even of steps that commute
    #[arg(long)]
    no_partial_order: bool,
    /// Instead, test what the guide, the claims and the exercise say
    #[arg(long, conflicts_with_all = ["variant", "values", "seed", "seconds", "json", "no_what_if", "no_symmetry", "no_partial_order"])]
    claims: bool,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    conclude(if arguments.claims {
        check_claims(&arguments.selection.file)
    } else {
        check_variants(arguments)
    })
}

fn check_variants(arguments: &Arguments) -> Result<u8, String> {
    let variants = arguments.selection.variants()?;
    let reductions = Reductions {
        symmetry: !arguments.no_symmetry,
        partial_order: !arguments.no_partial_order,
        ..Default::default()
    };
    let (mut time_left, mut status) = (Duration::from_secs(arguments.seconds.into()), 0);
    for (variant, variants_left) in variants.iter().zip((1..=variants.len() as u32).rev()) {
        let (started, share) = (Instant::now(), time_left / variants_left);
        let mut search = Search::with_reductions(&variant.scenario, reductions)
            .map_err(|mistakes| arguments.selection.complain(mistakes))?;
        let verdict = loop {
            match search.run(SLICE) {
                Some(verdict) => break verdict,
                None if started.elapsed() > share => {
                    break search.stop_at(Bound::Seconds(share.as_secs_f64()));
                }
                None if started.elapsed() > share * 2 / 3 => search.hurry(),
                None => {}
            }
        };
        let took = started.elapsed();
        // The other faults are not charged for, so that they cannot cost a later variant its verdict.
        time_left = time_left.saturating_sub(took);
        status = match verdict.kind {
            Kind::Safe => status,
            Kind::Broken => BROKEN,
            _ if status == BROKEN => BROKEN,
            _ => NO_VERDICT,
        };

        // The exit status must tell the verdict even if nobody reads the rest.
        if !arguments.json {
            _ = print_verdict(&mut stdout(), variant, &verdict);
        }
        let mut rows = Vec::new();
        if verdict.kind == Kind::Safe && !arguments.no_what_if {
            let mut what_ifs =
                WhatIfs::new(&variant.scenario, LEAST_WHAT_IF_WORK.max(WHAT_IF_GROWTH * search.work()));
            while what_ifs.is_running() && started.elapsed() < share {
                what_ifs.run(SLICE);
            }
            what_ifs.stop();
            rows = what_ifs.rows();
        }
        _ = match arguments.json {
            true => print_json(&mut stdout(), variant, &verdict, &rows),
            false => print_details(&mut stdout(), &verdict, &rows, took),
        };
    }
    Ok(status)
}

fn print_verdict(out: &mut impl Write, variant: &Variant, verdict: &Verdict) -> io::Result<()> {
    let (name, message) = (&variant.name, &verdict.message.en);
    match verdict.kind {
        Kind::Safe => writeln!(out, "Variant {name}: {}", message.replacen("Safe", "safe", 1))?,
        Kind::Broken => writeln!(out, "Variant {name}: {message}")?,
        _ => writeln!(out, "Variant {name}: {} {message}", verdict.title.en)?,
    }
    if let Some(schedule) = &verdict.schedule
        && let Ok(mut world) = World::interactive(&variant.scenario)
    {
        schedule.iter().try_for_each(|action| timeline::step(out, &mut world, action))?;
    }
    verdict
        .assumptions
        .iter()
        .chain(&verdict.advice)
        .try_for_each(|sentence| writeln!(out, "  {}", sentence.en))?;
    verdict.warnings.iter().try_for_each(|warning| writeln!(out, "  Warning: {}", warning.en))?;
    out.flush()
}

fn print_details(
    out: &mut impl Write,
    verdict: &Verdict,
    rows: &[redstep_protocol::WhatIf],
    took: Duration,
) -> io::Result<()> {
    let width = rows.iter().map(|row| row.label.en.len()).max().unwrap_or(0);
    rows.iter().try_for_each(|row| writeln!(out, "  {:width$}    {}", row.label.en, row.summary.en))?;
    let (states, plural) = (verdict.states, if verdict.states == 1 { "" } else { "s" });
    writeln!(out, "Searched {states} state{plural} in {:.2}s.", took.as_secs_f64())
}

/// One line of `--json`.
#[derive(serde::Serialize)]
struct Record<'a> {
    variant: &'a str,
    outcome: &'static str,
    states: u32,
    assumptions: Vec<String>,
    warnings: Vec<&'a str>,
    with: BTreeMap<&'a str, &'static str>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<usize>,
}

fn print_json(
    out: &mut impl Write,
    variant: &Variant,
    verdict: &Verdict,
    rows: &[redstep_protocol::WhatIf],
) -> io::Result<()> {
    let outcome = |kind| match kind {
        Kind::Safe => "safe",
        Kind::Broken => "broken",
        Kind::Unknown | Kind::Running => "unknown",
    };
    let absent =
        Fault::switched_off(&variant.scenario).filter(|_| verdict.kind == Kind::Safe).map(Fault::assumption);
    let record = Record {
        variant: &variant.name,
        outcome: outcome(verdict.kind),
        states: verdict.states,
        assumptions: absent.chain(verdict.assumptions.iter().cloned()).map(|Text { en, .. }| en).collect(),
        warnings: verdict.warnings.iter().map(|warning| warning.en.as_str()).collect(),
        with: rows.iter().map(|row| (row.fault.as_str(), outcome(row.verdict))).collect(),
        message: &verdict.message.en,
        advice: verdict.advice.as_ref().map(|advice| advice.en.as_str()),
        steps: verdict.schedule.as_ref().map(Vec::len),
    };
    writeln!(out, "{}", serde_json::to_string(&record)?)
}

fn check_claims(path: &Path) -> Result<u8, String> {
    let problems = open(path)?.check_claims();
    let report = if problems.is_empty() {
        format!("{}: Every claim holds.", path.display())
    } else {
        list(path, &problems)
    };
    _ = writeln!(stdout(), "{report}");
    Ok(if problems.is_empty() { 0 } else { BROKEN })
}
