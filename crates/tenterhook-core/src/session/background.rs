//! The hooks that go on after their verdict, and what they have to say.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::config::hook::Handler;
use crate::dialect::Dialect;
use crate::engine::Leftover;
use crate::os::runtime;
use crate::verdict::Verdict;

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

#[derive(Default)]
struct Texts {
    for_model: Vec<String>,
    for_user: Vec<String>,
    wakings: VecDeque<String>,
    exports: String,
    is_closed: bool,
}

/// No update here can be left half done by a panic, so a poisoned lock is as good as any.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Background {
    pub fn adopt(&self, Leftover { hook, judgement }: Leftover) {
        let mail = Arc::clone(&self.mail);
        let task = runtime::spawn(async move {
            let judgement = judgement.await;
            // OpenHands never reads what a background hook prints.
            if hook.dialect() == Dialect::OpenHands {
                return;
            }
            let mut texts = lock(&mail.texts);
            let wakes = matches!(&hook.handler, Handler::Command(command) if command.async_rewake);
            if wakes && judgement.report.exit_code == Some(2) {
                let said = [&judgement.report.stderr, &judgement.report.stdout].map(|text| text.trim());
                let said = said.into_iter().find(|text| !text.is_empty()).unwrap_or("no reason");
                texts.wakings.push_back(format!("The background hook `{}` reports: {said}", hook.name));
            }
            texts.exports.extend(
                judgement.reply.extras.get("envExports").and_then(|it| it.as_str()).map(|it| format!("{it}\n")),
            );
            texts.for_model.extend(judgement.reply.context);
            texts.for_user.extend(judgement.reply.message);
            texts.for_user.extend(judgement.notice);
            mail.arrived.notify_waiters();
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

    pub async fn rewake(&self) -> Option<String> {
        loop {
            let arrived = self.mail.arrived.notified();
            {
                let mut texts = lock(&self.mail.texts);
                if texts.is_closed || !texts.wakings.is_empty() {
                    return texts.wakings.pop_front();
                }
            }
            arrived.await;
        }
    }

    /// Ends every hook that still runs, and waits until their processes are gone.
    pub async fn close(&self) {
        let tasks = std::mem::take(&mut *lock(&self.tasks));
        tasks.iter().for_each(JoinHandle::abort);
        futures_util::future::join_all(tasks).await;
        *lock(&self.mail.texts) = Texts { is_closed: true, ..Texts::default() };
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
