//! Tells an observer when hooks start and end.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

use crate::judge::Judgement;
use crate::select::Job;
use crate::verdict::{HookReport, Outcome};

pub type Observer = Arc<dyn Fn(&Progress) + Send + Sync>;

/// A hook has started or ended. Every start is followed by one end, also when the run is dropped.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Progress {
    /// The same at the start and the end of one hook's run.
    pub id: u64,
    /// The event's name.
    pub event: String,
    /// The call that the event is about.
    pub tool_use_id: Option<String>,
    /// The hook's name.
    pub name: String,
    /// What the hook wants shown while it runs.
    pub status_message: Option<String>,
    /// None at the start; at the end, what became of the hook.
    pub report: Option<HookReport>,
}

/// One hook's run, whose end is told when this is dropped.
pub struct Watch {
    observer: Observer,
    progress: Progress,
}

impl Watch {
    pub fn start(observer: &Observer, job: Job) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let mut progress = Progress {
            id: NEXT.fetch_add(1, Ordering::Relaxed),
            event: job.subject.event.name().to_owned(),
            tool_use_id: job.subject.event.tool_use_id().map(str::to_owned),
            name: job.hook.name.clone(),
            status_message: job.hook.status_message.clone(),
            report: None,
        };
        tell(observer, &progress);
        progress.report = Some(Judgement::unheard(job.hook, Outcome::Skipped, Some("it was cancelled")).report);
        Self { observer: Arc::clone(observer), progress }
    }

    pub fn end(mut self, report: &HookReport) {
        self.progress.report = Some(report.clone());
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        tell(&self.observer, &self.progress);
    }
}

/// A spinner's fault must not cost a verdict.
fn tell(observer: &Observer, progress: &Progress) {
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| observer(progress)));
}
