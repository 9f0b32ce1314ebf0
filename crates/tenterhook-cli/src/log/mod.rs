//! Reads the audit log. Lines are paired into records as they stream by, so memory does not grow with the log.

mod case;
pub mod command;
pub mod detail;
mod files;
pub mod filter;
pub mod html;
pub mod otlp;
mod pairing;
mod parse;
pub mod reader;
pub mod record;
mod replay;
pub mod stats;
pub mod table;

use std::path::Path;
use std::time::Duration;

use anyhow::bail;

use self::detail::Detail;
use self::filter::{Filter, names};
use self::reader::Reader;
use crate::ui::terminal::{CAUTION, visible};

/// How often `--follow` looks for more.
pub const POLL: Duration = Duration::from_millis(250);

/// The one call that `id` names, in full. The id may be shortened as the table shows it.
pub fn find_call(folder: &Path, id: &str, filter: &Filter) -> anyhow::Result<Detail> {
    const LISTED: usize = 5;
    let (mut exact, mut partial): (Vec<_>, Vec<_>) = Default::default();
    Reader::open(folder, filter.since)?.each(|record| {
        if record.is_call && names(id, &record.id) && filter.admits(&record) {
            let found = if record.id == id { &mut exact } else { &mut partial };
            found.push(record);
            found.truncate(LISTED);
        }
        Ok(())
    })?;
    match if exact.is_empty() { &partial[..] } else { &exact[..] } {
        [] => bail!("no call in {} has the id `{id}`", folder.display()),
        [record] => Detail::load(folder, record),
        several => {
            let each = several.iter().map(|it| format!("{} in session {} at {}", it.id, it.session_id, it.time));
            let each = each.collect::<Vec<_>>().join(", ");
            bail!("`{id}` names several calls, such as {each}; narrow it down with --session or --since")
        }
    }
}

fn warn(message: &str) {
    anstream::eprintln!("{CAUTION}warning:{CAUTION:#} {}", visible(message));
}
