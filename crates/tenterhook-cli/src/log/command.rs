//! `tenterhook log`: the audit log, in each of its forms.

use std::collections::VecDeque;
use std::io::{BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use tenterhook::AuditLog;

use crate::log::detail::Detail;
use crate::log::filter::Filter;
use crate::log::reader::{OpenCalls, Reader};
use crate::log::record::Record;
use crate::log::replay::Replay;
use crate::log::stats::Stats;
use crate::log::{self, html, otlp, table};
use crate::ui::terminal::{self, FAINT, visible};

const ROWS_ON_A_TERMINAL: usize = 50;
const ROWS_BEFORE_FOLLOWING: usize = 10;
const ROWS_ON_A_PAGE: usize = 5000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook log --status blocked --since 2h
  tenterhook log --follow
  tenterhook log 9f3a61c2
  tenterhook log 9f3a61c2 --case >> .tenterhook/tests/recorded.yaml
  tenterhook log --stats --since 7d
  tenterhook log --replay --since 7d
  tenterhook log --html calls.html
  tenterhook log --otlp http://localhost:4318")]
pub struct Args {
    /// Show this one call in full; the short id in the table will do
    #[arg(conflicts_with_all = ["follow", "stats", "html", "otlp", "last", "all"])]
    id: Option<String>,
    /// Print one line of JSON for each call
    #[arg(long, conflicts_with_all = ["html", "otlp"])]
    json: bool,
    /// Print that call as a case for `tenterhook test`
    #[arg(long, requires = "id", conflicts_with = "json")]
    case: bool,
    /// Keep going, and show or export each call as it ends
    #[arg(long, short, conflicts_with_all = ["stats", "html"])]
    follow: bool,
    /// Only the newest N [default: 50 on a terminal, 10 before following, 5000 on a page, else all]
    #[arg(long, short = 'n', value_name = "N", conflicts_with_all = ["stats", "otlp"])]
    last: Option<usize>,
    /// Include every event that is about no call, such as prompts and stops
    #[arg(long, short)]
    all: bool,
    /// Sum up the calls, and each hook's runs, failures, blocks and times
    #[arg(long, conflicts_with_all = ["html", "otlp"])]
    stats: bool,
    /// List the calls that this project's rules would now decide otherwise than the rules did then
    #[arg(long, conflicts_with_all = ["id", "follow", "stats", "html", "otlp", "all"])]
    replay: bool,
    /// Write a page with a timeline of each session
    #[arg(long, value_name = "FILE", conflicts_with = "otlp")]
    html: Option<PathBuf>,
    /// Export what is new as OpenTelemetry spans, to URL or else to OTEL_EXPORTER_OTLP_ENDPOINT
    #[arg(long, value_name = "URL", conflicts_with = "Filter")]
    otlp: Option<Option<String>>,
    /// Read the log in this folder, not the user's own
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = &args.folder()?;
    if let Some(id) = &args.id {
        let call = log::find_call(folder, id, &args.filter)?;
        if args.json {
            terminal::print_json(&call)?;
        } else if args.case {
            let case = crate::log::case::case(&call, crate::project::environment()?.project())?;
            write!(std::io::stdout(), "{case}")?;
        } else {
            table::in_full(&mut anstream::stdout().lock(), &call)?;
        }
    } else if let Some(url) = &args.otlp {
        let sent = otlp::Export { folder, url: url.as_deref(), follow: args.follow, all: args.all }.run()?;
        writeln!(std::io::stdout(), "Exported {}.", records(sent))?;
    } else if let Some(page) = &args.html {
        args.write_page(folder, page)?;
    } else if args.replay {
        Replay::of_project()?.list(folder, &args.filter, args.last, args.json)?;
    } else if args.stats {
        args.print_stats(folder)?;
    } else {
        args.list(folder)?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn folder(&self) -> anyhow::Result<PathBuf> {
        if let Some(folder) = &self.dir {
            ensure!(folder.is_dir(), "{} is no folder", folder.display());
            return Ok(folder.clone());
        }
        let log = AuditLog::new(&crate::project::environment()?);
        if let Some(flaw) = log.flaw() {
            note(&flaw.message);
        }
        if !log.is_enabled() {
            note("The audit log is switched off in your log.json, so nothing is added to it.");
        }
        Ok(log.folder().context("there is no home folder, and so no log; name one with --dir")?.to_owned())
    }

    fn open_calls(&self) -> OpenCalls {
        if self.follow { OpenCalls::Keep } else { OpenCalls::GiveUp }
    }

    fn wants(&self, record: &Record) -> bool {
        (self.all || if self.json { record.is_call } else { record.is_notable() }) && self.filter.admits(record)
    }

    /// The newest `count` records, and how many came before them.
    fn newest(&self, reader: &mut Reader, count: usize) -> anyhow::Result<(VecDeque<Box<Record>>, u64)> {
        let (mut newest, mut older) = (VecDeque::new(), 0);
        let keep = |record| {
            newest.push_back(record);
            if newest.len() > count {
                newest.pop_front();
                older += 1;
            }
            Ok(())
        };
        reader.each_in_order(self.open_calls(), |record| self.wants(record), keep)?;
        Ok((newest, older))
    }

    fn list(&self, folder: &Path) -> anyhow::Result<()> {
        let mut reader = Reader::open(folder, self.filter.since)?;
        let mut listing = Listing { out: BufWriter::new(anstream::stdout()), folder, json: self.json, shown: 0 };
        let by_default = if self.follow {
            self.filter.since.is_none().then_some(ROWS_BEFORE_FOLLOWING)
        } else {
            (!self.json && std::io::stdout().is_terminal()).then_some(ROWS_ON_A_TERMINAL)
        };
        let mut older = 0;
        if let Some(count) = self.last.or(by_default) {
            let newest;
            (newest, older) = self.newest(&mut reader, count)?;
            for record in &newest {
                listing.show(record)?;
            }
        } else {
            reader.each_in_order(self.open_calls(), |record| self.wants(record), |record| listing.show(&record))?;
        }
        listing.out.flush()?;
        if self.follow {
            return self.follow(reader, listing);
        }
        match (listing.shown, older) {
            (0, 0) if !self.json => note(&format!("No such calls are logged in {}.", folder.display())),
            (_, 1..) if self.last.is_none() => note(&format!("{} before these; --last N shows more.", records(older))),
            _ => {}
        }
        Ok(())
    }

    fn follow(&self, mut reader: Reader, mut listing: Listing) -> anyhow::Result<()> {
        loop {
            std::thread::sleep(log::POLL);
            reader.refresh()?;
            while let Some(record) = reader.next_or_stale()? {
                if self.wants(&record) {
                    listing.show(&record)?;
                }
            }
            listing.out.flush()?;
        }
    }

    fn print_stats(&self, folder: &Path) -> anyhow::Result<()> {
        let (mut reader, mut stats) = (Reader::open(folder, self.filter.since)?, Stats::default());
        reader.skim(|record| {
            if self.filter.admits(&record) {
                stats.add(*record);
            }
        })?;
        if self.json {
            terminal::print_json(&stats.to_json(reader.unreadable()))
        } else {
            Ok(stats.write(&mut anstream::stdout().lock())?)
        }
    }

    fn write_page(&self, folder: &Path, page: &Path) -> anyhow::Result<()> {
        let mut reader = Reader::open(folder, self.filter.since)?;
        let (newest, older) = self.newest(&mut reader, self.last.unwrap_or(ROWS_ON_A_PAGE))?;
        let details = newest.iter().map(|record| Detail::load(folder, record)).collect::<Result<Vec<_>, _>>()?;
        html::write(page, &details, older)?;
        let rest = if older > 0 { format!(", without {} before them", records(older)) } else { String::new() };
        note(&format!("Wrote {} to {}{rest}.", records(details.len() as u64), page.display()));
        Ok(())
    }
}

struct Listing<'a> {
    out: BufWriter<anstream::Stdout>,
    folder: &'a Path,
    json: bool,
    shown: u64,
}

impl Listing<'_> {
    fn show(&mut self, record: &Record) -> anyhow::Result<()> {
        self.shown += 1;
        if self.json {
            return Ok(writeln!(self.out, "{}", serde_json::to_string(&Detail::load(self.folder, record)?)?)?);
        }
        if self.shown == 1 {
            table::heading(&mut self.out)?;
        }
        table::row(&mut self.out, self.folder, record)
    }
}

fn records(count: u64) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}

pub(super) fn note(text: &str) {
    anstream::eprintln!("{FAINT}{}{FAINT:#}", visible(text));
}
