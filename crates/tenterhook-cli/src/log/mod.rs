//! Reads the audit log. Lines are paired into records as they stream by, so memory does not grow with the log.

mod case;
pub mod command;
pub mod detail;
mod files;
pub mod filter;
mod folders;
pub mod html;
pub mod otlp;
mod pairing;
mod parse;
mod project;
pub mod reader;
pub mod record;
mod replay;
pub mod stats;
pub mod table;

use std::time::Duration;

use anyhow::bail;

use self::detail::Detail;
use self::filter::{Filter, names};
use self::folders::Folders;

/// How often `--follow` looks for more.
pub const POLL: Duration = Duration::from_millis(250);

/// The one call that `id` names, in full. The id may be shortened as the table shows it.
fn find_call(folders: &Folders, id: &str, filter: &Filter) -> anyhow::Result<Detail> {
    const LISTED: usize = 5;
    let (mut exact, mut partial): (Vec<_>, Vec<_>) = Default::default();
    for mut reader in folders.open(filter.since)?.0 {
        reader.each(|record| {
            if record.is_call && names(id, &record.id) && filter.admits(&record) {
                let found = if record.id == id { &mut exact } else { &mut partial };
                found.push(record);
                found.truncate(LISTED);
            }
            Ok(())
        })?;
    }
    match if exact.is_empty() { &partial[..] } else { &exact[..] } {
        [] => bail!("no call in {folders} has the id `{id}`"),
        [record] => Detail::load(record),
        several => {
            let each = several.iter().map(|it| format!("{} in session {} at {}", it.id, it.session_id, it.time));
            let each = each.collect::<Vec<_>>().join(", ");
            bail!("`{id}` names several calls, such as {each}; narrow it down with --session or --since")
        }
    }
}
