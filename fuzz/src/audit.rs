//! A file of the audit log with any content, and then a line that the writer adds to it.

use std::io::sink;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::json;
use tenterhook::{AuditLog, Event, Verdict};
use tenterhook_core::audit::{Judged, store};
use tenterhook_core::event::IdOrigin;

use crate::log::detail::Detail;
use crate::log::folders::Folders;
use crate::log::reader::{OpenCalls, Reader};
use crate::log::stats::Stats;
use crate::log::table::{self, Columns};
use crate::scene::ENVIRONMENT;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());

pub fn fuzz(input: &[u8]) {
    let folder = &*FOLDER;
    let file = folder.join(format!("{}.000.jsonl", store::day_of(jiff::Timestamp::now())));
    std::fs::write(&file, input).unwrap();
    let event = Event::pre_tool_use("Bash", json!({"command": String::from_utf8_lossy(input)}));
    let (event, verdict) = (&event, &Verdict::proceed(&event));
    let judged = Judged { host: "the last line", event, verdict, origin: IdOrigin::Given, result_is_unclear: false };
    AuditLog::new(&ENVIRONMENT).with_folder(folder).record(judged).unwrap();

    let mut has_last_line = false;
    let show = |record: Box<_>| {
        // An error is a fair answer to a damaged line; a panic is not.
        let _ = table::row(&mut sink(), &record, Columns::OfSeveralLogs);
        if let Ok(detail) = Detail::load(&record) {
            has_last_line |= detail.host == judged.host;
            table::in_full(&mut sink(), &detail)?;
            serde_json::to_writer(sink(), &detail)?;
        }
        Ok(())
    };
    Folders::one(folder).open(None).unwrap().each_in_order(OpenCalls::GiveUp, |_| true, show).unwrap();
    assert!(has_last_line, "damage took a sound line along");

    let mut stats = Stats::default();
    Reader::open(folder, None).unwrap().skim(|record| stats.add(*record)).unwrap();
    stats.to_json(0);
    stats.write(&mut sink()).unwrap();
    std::fs::remove_file(file).unwrap();
}
