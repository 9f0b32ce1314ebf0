//! The hooks that go on after their verdict, and what they have to say.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::config::hook::Handler;
use crate::dialect::Dialect;
use crate::engine::Leftover;
use crate::os::runtime;
use crate::verdict::{Decision, Verdict, Warning};

#[derive(Default)]
pub struct Background {
    tasks: Mutex<Vec<JoinHandle<()>>>,
    mail: Arc<Mail>,
}

#[derive(Default)]
struct Mail {
    texts: Mutex<Texts>,
    arrived: Notify,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Texts {
    for_model: Vec<String>,
    for_user: Vec<String>,
    wakings: VecDeque<String>,
    exports: String,
    #[serde(skip)]
    is_closed: bool,
    /// How many hooks have yet to end.
    #[serde(skip)]
    running: usize,
}

/// Counts a hook as running, until it has ended or is dropped.
struct Running(Arc<Mail>);

impl Running {
    fn new(mail: &Arc<Mail>) -> Self {
        lock(&mail.texts).running += 1;
        Self(Arc::clone(mail))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        lock(&self.0.texts).running -= 1;
        self.0.arrived.notify_waiters();
    }
}

/// No update here can be left half done by a panic, so a poisoned lock is as good as any.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Background {
    pub fn adopt(&self, Leftover { hook, judgement }: Leftover) {
        let running = Running::new(&self.mail);
        let task = runtime::spawn(async move {
            let mail = &running.0;
            let judgement = judgement.await;
            // OpenHands never reads what a background hook prints.
            if hook.dialect() == Dialect::OpenHands {
                return;
            }
            let mut texts = lock(&mail.texts);
            if let Handler::Command(command) = &hook.handler
                && command.async_rewake
                && judgement.report.exit_code == Some(2)
            {
                let said = [&judgement.report.stderr, &judgement.report.stdout].map(|text| text.trim());
                let said = said.into_iter().find(|text| !text.is_empty()).unwrap_or("no reason");
                texts.wakings.push_back(match &command.rewake_message {
                    Some(lead) => format!("{lead} {said}"),
                    None => format!("The background hook `{}` reports: {said}", hook.name),
                });
                texts.for_user.extend(command.rewake_summary.clone());
            }
            texts.exports.extend(
                judgement.reply.extras.get("envExports").and_then(|it| it.as_str()).map(|it| format!("{it}\n")),
            );
            texts.for_model.extend(judgement.reply.context);
            texts.for_user.extend(judgement.reply.message);
            texts.for_user.extend(judgement.notice);
        });
        let mut tasks = lock(&self.tasks);
        tasks.retain(|task| !task.is_finished());
        tasks.push(task);
    }

    /// Adds what has arrived to a verdict that reaches the model.
    pub fn deliver(&self, verdict: &mut Verdict) {
        let mut texts = lock(&self.mail.texts);
        verdict.for_model.extend(texts.wakings.drain(..));
        verdict.for_model.append(&mut texts.for_model);
        verdict.for_user.append(&mut texts.for_user);
    }

    pub fn exports(&self) -> String {
        lock(&self.mail.texts).exports.clone()
    }

    pub fn mail(&self) -> Texts {
        lock(&self.mail.texts).clone()
    }

    pub fn restore(&self, texts: Texts) {
        *lock(&self.mail.texts) = texts;
    }

    /// Waits until `look` finds something in the mail.
    async fn until<T>(&self, look: impl Fn(&mut Texts) -> Option<T>) -> T {
        loop {
            let arrived = self.mail.arrived.notified();
            if let Some(found) = look(&mut lock(&self.mail.texts)) {
                return found;
            }
            arrived.await;
        }
    }

    pub async fn rewake(&self) -> Option<String> {
        self.until(|texts| (texts.is_closed || !texts.wakings.is_empty()).then(|| texts.wakings.pop_front())).await
    }

    /// Whether every hook has ended within the limit.
    pub async fn wait(&self, limit: Duration) -> bool {
        tokio::time::timeout(limit, self.until(|texts| (texts.running == 0).then_some(()))).await.is_ok()
    }

    /// Holds back a stop until the hooks have ended. One that wakes the agent blocks it.
    pub async fn hold(&self, stop: &mut Verdict, limit: Duration) {
        let is_over = |texts: &mut Texts| (texts.running == 0 || !texts.wakings.is_empty()).then_some(());
        if tokio::time::timeout(limit, self.until(is_over)).await.is_err() {
            let message = format!("background hooks still ran after {limit:?}, so the agent stops without their word");
            stop.warnings.push(Warning::new("background-timeout", message));
        }
        let mut texts = lock(&self.mail.texts);
        stop.for_user.append(&mut texts.for_user);
        if !texts.wakings.is_empty() {
            let wakings = Vec::from(std::mem::take(&mut texts.wakings));
            (stop.decision, stop.reason) = (Decision::Block, Some(wakings.join("\n")));
            stop.for_model.extend(wakings);
            stop.for_model.append(&mut texts.for_model);
        }
    }

    /// Ends every hook that still runs, and waits until their processes are gone.
    pub async fn close(&self) {
        let tasks = std::mem::take(&mut *lock(&self.tasks));
        tasks.iter().for_each(JoinHandle::abort);
        futures_util::future::join_all(tasks).await;
        let mut texts = lock(&self.mail.texts);
        *texts = Texts { is_closed: true, running: texts.running, ..Texts::default() };
        self.mail.arrived.notify_waiters();
    }

    /// A session may start again after its end, as it does when the user clears it.
    pub fn open(&self) {
        lock(&self.mail.texts).is_closed = false;
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        lock(&self.tasks).iter().for_each(JoinHandle::abort);
    }
}
