//! `AuditLog`.

use std::fs;
use std::path::Path;

use tenterhook::{AuditLog, Environment, Session};

use crate::engine::wait;
use crate::project::{Project, ls};

const _: fn(&Environment) -> AuditLog = AuditLog::new;
const _: fn(&AuditLog) -> Option<&Path> = AuditLog::folder;
const _: fn(&AuditLog) -> bool = AuditLog::is_enabled;
const _: fn(&Session, AuditLog, &str) = Session::log_to;

pub fn check() {
    let project = Project::new();
    let folder = project.path("log");
    let log = moved(AuditLog::new(&project.environment()), &folder);
    assert_eq!((log.is_enabled(), log.folder()), (true, Some(&*folder)));

    let session = project.builder().build().session();
    session.log_to(log, "my-agent");
    wait(session.run(ls()));
    let mut texts = fs::read_dir(folder).unwrap().filter_map(|file| fs::read_to_string(file.unwrap().path()).ok());
    assert!(texts.any(|text| text.contains("my-agent") && text.contains("toolu_1")));
}

fn moved(log: AuditLog, folder: impl AsRef<Path>) -> AuditLog {
    log.with_folder(folder)
}
