//! Has hooks wait their turn, so that many calls at once do not run this process out of descriptors.

use std::sync::LazyLock;

use tokio::sync::{Semaphore, SemaphorePermit};

/// What a command holds while it starts.
pub const FOR_A_PROCESS: u32 = 6;
pub const FOR_A_CONNECTION: u32 = 2;

/// Hooks in the background may never end, so they must not hold what a guard waits for.
#[derive(Clone, Copy)]
pub enum Queue {
    Foreground,
    Background,
}

/// Descriptors that a hook may use, until this is dropped.
pub type Turn = SemaphorePermit<'static>;

/// Hooks get half of this process's descriptors, and those in the background a quarter. The rest is the agent's.
static FOREGROUND: LazyLock<Semaphore> = LazyLock::new(|| share(2));
static BACKGROUND: LazyLock<Semaphore> = LazyLock::new(|| share(4));

fn share(parts: usize) -> Semaphore {
    Semaphore::new((super::platform::most_descriptors() / parts).clamp(FOR_A_PROCESS as usize, 1 << 20))
}

pub async fn wait(queue: Queue, descriptors: u32) -> Turn {
    let share: &Semaphore = match queue {
        Queue::Foreground => &FOREGROUND,
        Queue::Background => &BACKGROUND,
    };
    share.acquire_many(descriptors).await.expect("nothing closes the queue")
}
