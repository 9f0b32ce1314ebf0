//! `--stats`: how the calls ended, and how each hook fared.

use std::collections::BTreeMap;
use std::io::Write;

use anstyle::Style;
use clap::ValueEnum;
use hdrhistogram::Histogram;
use serde::Serialize;
use serde_json::{Value, json};
use tenterhook::Outcome;

use super::record::{HookRun, Record, Status};
use super::table::{clip, duration};
use crate::ui::terminal::{BAD, CAUTION, FAINT, STRONG, visible};

/// A hook whose p95 is this long is felt in every turn.
const SLOW_MS: f64 = 1000.0;
const LONGEST_MICROS: u64 = 24 * 3600 * 1_000_000;

#[derive(Default)]
pub struct Stats {
    by_status: [u64; 6],
    paused: u64,
    /// By source, then by name.
    hooks: BTreeMap<String, BTreeMap<String, Tally>>,
}

struct Tally {
    runs: u64,
    failures: u64,
    blocks: u64,
    warnings: u64,
    micros: Histogram<u64>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    source: &'a str,
    runs: u64,
    failures: u64,
    blocks: u64,
    warnings: u64,
    p50_ms: Option<f64>,
    p95_ms: Option<f64>,
}

impl Default for Tally {
    fn default() -> Self {
        let micros = Histogram::new_with_max(LONGEST_MICROS, 2).expect("the bounds and the precision are valid");
        Self { runs: 0, failures: 0, blocks: 0, warnings: 0, micros }
    }
}

impl Stats {
    pub fn add(&mut self, record: Record) {
        if record.is_call
            && let Some(status) = record.status
        {
            self.by_status[status as usize] += 1;
            self.paused += u64::from(record.is_paused);
        }
        for hook in record.hooks {
            if hook.outcome != Some(Outcome::Skipped) {
                self.add_run(hook);
            }
        }
    }

    fn add_run(&mut self, run: HookRun) {
        let tally = self.hooks.entry(run.source).or_default().entry(run.name).or_default();
        tally.runs += 1;
        tally.failures += u64::from(run.outcome == Some(Outcome::Failed));
        tally.blocks += u64::from(run.blocks);
        tally.warnings += u64::from(run.warned);
        // Of a hook in the background, only the time to start it is known.
        if run.outcome != Some(Outcome::Background) {
            tally.micros.saturating_record((run.duration_ms * 1000.0).round() as u64);
        }
    }

    /// Few setups can have the status `unknown`, so it is listed only where there is one.
    fn statuses(&self) -> impl Iterator<Item = (Status, u64)> {
        let all = Status::value_variants().iter().map(|status| (*status, self.by_status[*status as usize]));
        all.filter(|(status, count)| *status != Status::Unknown || *count > 0)
    }

    /// The failing hooks first, then the slow ones.
    fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        for (source, hooks) in &self.hooks {
            for (name, tally) in hooks {
                let Tally { runs, failures, blocks, warnings, ref micros } = *tally;
                let at = |quantile| micros.median_equivalent(micros.value_at_quantile(quantile)) as f64 / 1000.0;
                let [p50_ms, p95_ms] = [0.5, 0.95].map(|quantile| (!micros.is_empty()).then(|| at(quantile)));
                rows.push(Row { name, source, runs, failures, blocks, warnings, p50_ms, p95_ms });
            }
        }
        let rank = |row: &Row| (row.failures as f64 / row.runs as f64, row.p95_ms);
        rows.sort_by(|one, other| rank(other).partial_cmp(&rank(one)).unwrap_or(std::cmp::Ordering::Equal));
        rows
    }

    pub fn to_json(&self, unreadable_lines: u64) -> Value {
        let statuses: Value = self.statuses().map(|(status, count)| (status.to_string(), count)).collect();
        json!({
            "calls": self.by_status.iter().sum::<u64>(),
            "statuses": statuses,
            "paused": self.paused,
            "hooks": self.rows(),
            "unreadable_lines": unreadable_lines,
        })
    }

    pub fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        let calls: u64 = self.by_status.iter().sum();
        let each = self.statuses().map(|(status, count)| format!("{count} {status}")).collect::<Vec<_>>().join(", ");
        writeln!(out, "{STRONG}{calls} call{}{STRONG:#}: {each}", if calls == 1 { "" } else { "s" })?;
        if self.paused > 0 {
            writeln!(out, "{CAUTION}{} while hooks were paused{CAUTION:#}", self.paused)?;
        }
        let rows = self.rows();
        let Some(width) = rows.iter().map(|row| clip(row.name, 48).chars().count().max(4)).max() else {
            return writeln!(out, "\nNo hook ran.");
        };
        writeln!(
            out,
            "\n{STRONG}{:<width$}      RUNS  FAILURES    BLOCKS       P50       P95  SOURCE{STRONG:#}",
            "HOOK"
        )?;
        for row in rows {
            let is_slow = row.p95_ms >= Some(SLOW_MS);
            let failing = if row.failures > 0 { BAD } else { Style::new() };
            let slow = if is_slow { CAUTION } else { Style::new() };
            let [p50, p95] = [row.p50_ms, row.p95_ms].map(|ms| ms.map_or_else(|| "-".to_owned(), duration));
            let Row { runs, failures, blocks, .. } = row;
            write!(out, "{:<width$}  {runs:>8}  {failing}{failures:>8}{failing:#}  {blocks:>8}", clip(row.name, 48))?;
            write!(out, "  {p50:>8}  {slow}{p95:>8}{slow:#}  {FAINT}{}{FAINT:#}", visible(row.source))?;
            match failures {
                0 => {}
                _ if failures == runs => write!(out, "  {BAD}always fails{BAD:#}")?,
                _ => write!(out, "  {BAD}fails in {:.1}% of runs{BAD:#}", failures as f64 * 100.0 / runs as f64)?,
            }
            if row.warnings > 0 {
                write!(out, "  {CAUTION}warned in {} of {runs} runs{CAUTION:#}", row.warnings)?;
            }
            writeln!(out, "{slow}{}{slow:#}", if is_slow { "  slow" } else { "" })?;
        }
        Ok(())
    }
}
