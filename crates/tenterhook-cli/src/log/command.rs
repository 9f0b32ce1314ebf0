//! `tenterhook log`: the audit log, in each of its forms.

use std::collections::VecDeque;
use std::io::{BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use tenterhook::AuditLog;

use crate::log::detail::Detail;
use crate::log::filter::Filter;
use crate::log::folders::{Folders, Readers};
use crate::log::reader::OpenCalls;
use crate::log::record::{Record, Status};
use crate::log::replay::Replay;
use crate::log::stats::Stats;
use crate::log::table::Columns;
use crate::log::{self, html, otlp, table};
use crate::ui::terminal::{self, note};

const ROWS_ON_A_TERMINAL: usize = 50;
const ROWS_BEFORE_FOLLOWING: usize = 10;
const ROWS_ON_A_PAGE: usize = 5000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tenterhook log --status blocked --since 2h
  tenterhook log --follow
  tenterhook log --project . --dir logs/laptop --dir logs/server
  tenterhook log 9f3a61c2
  tenterhook log 9f3a61c2 --case >> .tenterhook/tests/recorded.yaml
  tenterhook log --stats --since 7d
  tenterhook log --replay --since 7d
  tenterhook log --html calls.html
  tenterhook log --otlp http://localhost:4318")]
pub struct Args {
    /// Show this call in full; the short id from the table is enough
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
    /// Only the newest N [default: all; 50 on a terminal, 10 with --follow, 5000 plus older blocks with --html]
    #[arg(long, short = 'n', value_name = "N", conflicts_with_all = ["stats", "otlp"])]
    last: Option<usize>,
    /// Include events that are not tool calls, such as prompts and stops
    #[arg(long, short)]
    all: bool,
    /// Summarize the calls, and each hook's runs, failures, blocks and times
    #[arg(long, conflicts_with_all = ["html", "otlp"])]
    stats: bool,
    /// List the calls that this project's rules would now decide differently
    #[arg(long, conflicts_with_all = ["id", "follow", "stats", "html", "otlp", "all"])]
    replay: bool,
    /// Write an HTML report, with a timeline of each session
    #[arg(long, value_name = "FILE", conflicts_with = "otlp")]
    html: Option<PathBuf>,
    /// Export what is new as OpenTelemetry spans, to URL or else to OTEL_EXPORTER_OTLP_ENDPOINT
    #[arg(long, value_name = "URL", conflicts_with = "Filter")]
    otlp: Option<Option<String>>,
    /// Read the log in this directory, or the logs below it, instead of your own; repeatable
    #[arg(long, value_name = "DIR")]
    dir: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folders = &args.folders()?;
    if let Some(id) = &args.id {
        let call = log::find_call(folders, id, &args.filter)?;
        if args.json {
            terminal::print_json(&call)?;
        } else if args.case {
            let case = crate::log::case::case(&call, crate::project::environment()?.project())?;
            write!(std::io::stdout(), "{case}")?;
        } else {
            table::in_full(&mut anstream::stdout().lock(), &call)?;
        }
    } else if let Some(url) = &args.otlp {
        let export = otlp::Export { folders: folders.all(), url: url.as_deref(), follow: args.follow, all: args.all };
        let tally = export.run()?;
        writeln!(std::io::stdout(), "Exported {}.", records(tally.sent))?;
        if tally.refused > 0 {
            anyhow::bail!("the receiver refused {}, which it will not be sent again", records(tally.refused));
        }
    } else if let Some(page) = &args.html {
        args.write_page(folders, page)?;
    } else if args.replay {
        Replay::of_project()?.list(folders, &args.filter, args.last, args.json)?;
    } else if args.stats {
        args.print_stats(folders)?;
    } else {
        args.list(folders)?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn folders(&self) -> anyhow::Result<Folders> {
        if !self.dir.is_empty() {
            return Folders::named(&self.dir);
        }
        let log = AuditLog::new(&crate::project::environment()?);
        if let Some(flaw) = log.flaw() {
            note(&flaw.message);
        }
        if !log.is_enabled() {
            note("The audit log is switched off in your log.json, so nothing is added to it.");
        }
        Ok(Folders::one(log.folder().context("there is no home directory, and so no log; name one with --dir")?))
    }

    fn open_calls(&self) -> OpenCalls {
        if self.follow { OpenCalls::Keep } else { OpenCalls::GiveUp }
    }

    fn wants(&self, record: &Record) -> bool {
        (self.all || if self.json { record.is_call } else { record.is_notable() }) && self.filter.admits(record)
    }

    /// The newest `count` records, and how many came before them.
    fn newest(&self, readers: &mut Readers, count: usize) -> anyhow::Result<(VecDeque<Box<Record>>, u64)> {
        let (mut newest, mut older) = (VecDeque::new(), 0);
        let keep = |record| {
            newest.push_back(record);
            older += u64::from(pop_beyond(&mut newest, count).is_some());
            Ok(())
        };
        readers.each_in_order(self.open_calls(), |record| self.wants(record), keep)?;
        Ok((newest, older))
    }

    fn list(&self, folders: &Folders) -> anyhow::Result<()> {
        let mut readers = folders.open(self.filter.since)?;
        let columns = Columns::for_logs(folders.all().len());
        let mut listing = Listing { out: BufWriter::new(anstream::stdout()), columns, json: self.json, shown: 0 };
        let by_default = if self.follow {
            self.filter.since.is_none().then_some(ROWS_BEFORE_FOLLOWING)
        } else {
            (!self.json && std::io::stdout().is_terminal()).then_some(ROWS_ON_A_TERMINAL)
        };
        let mut older = 0;
        if let Some(count) = self.last.or(by_default) {
            let newest;
            (newest, older) = self.newest(&mut readers, count)?;
            for record in &newest {
                listing.show(record)?;
            }
        } else {
            readers.each_in_order(self.open_calls(), |record| self.wants(record), |record| listing.show(&record))?;
        }
        listing.out.flush()?;
        if self.follow {
            return self.follow(readers, listing);
        }
        match (listing.shown, older) {
            (0, 0) if !self.json => note(&format!("Found no calls in {folders}.")),
            (_, 1..) if self.last.is_none() => note(&format!("{} before these; --last N shows more.", records(older))),
            _ => {}
        }
        Ok(())
    }

    fn follow(&self, mut readers: Readers, mut listing: Listing) -> anyhow::Result<()> {
        loop {
            std::thread::sleep(log::POLL);
            for reader in &mut readers.0 {
                reader.refresh()?;
                while let Some(record) = reader.next_or_stale()? {
                    if self.wants(&record) {
                        listing.show(&record)?;
                    }
                }
            }
            listing.out.flush()?;
        }
    }

    fn print_stats(&self, folders: &Folders) -> anyhow::Result<()> {
        let (mut stats, mut unreadable) = (Stats::default(), 0);
        for mut reader in folders.open(self.filter.since)?.0 {
            reader.skim(|record| {
                if self.filter.admits(&record) {
                    stats.add(*record);
                }
            })?;
            unreadable += reader.unreadable();
        }
        if self.json {
            terminal::print_json(&stats.to_json(unreadable))
        } else {
            Ok(stats.write(&mut anstream::stdout().lock())?)
        }
    }

    fn write_page(&self, folders: &Folders, page: &Path) -> anyhow::Result<()> {
        let mut readers = folders.open(self.filter.since)?;
        let (mut newest, mut older_blocks, mut all) = (VecDeque::new(), VecDeque::new(), 0);
        let keep = |record: Box<Record>| {
            all += 1;
            newest.push_back(record);
            // A fleet fills a page within hours, and its blocks are what people look for.
            let dropped = pop_beyond(&mut newest, self.last.unwrap_or(ROWS_ON_A_PAGE));
            older_blocks.extend(dropped.filter(|it| self.last.is_none() && it.status == Some(Status::Blocked)));
            pop_beyond(&mut older_blocks, ROWS_ON_A_PAGE);
            Ok(())
        };
        readers.each_in_order(OpenCalls::GiveUp, |record| self.wants(record), keep)?;
        let details =
            older_blocks.iter().chain(&newest).map(|record| Detail::load(record)).collect::<Result<Vec<_>, _>>()?;
        let older = all - details.len() as u64;
        html::write(page, &details, older)?;
        let rest = if older > 0 { format!(", without {} before them", records(older)) } else { String::new() };
        note(&format!("Wrote {} to {}{rest}.", records(details.len() as u64), page.display()));
        Ok(())
    }
}

struct Listing {
    out: BufWriter<anstream::Stdout>,
    columns: Columns,
    json: bool,
    shown: u64,
}

impl Listing {
    fn show(&mut self, record: &Record) -> anyhow::Result<()> {
        self.shown += 1;
        if self.json {
            return Ok(writeln!(self.out, "{}", serde_json::to_string(&Detail::load(record)?)?)?);
        }
        if self.shown == 1 {
            table::heading(&mut self.out, self.columns)?;
        }
        table::row(&mut self.out, record, self.columns)
    }
}

/// Takes the oldest out of a queue that has grown longer than `count`.
fn pop_beyond<T>(queue: &mut VecDeque<T>, count: usize) -> Option<T> {
    if queue.len() > count { queue.pop_front() } else { None }
}

fn records(count: u64) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}
