//! What this process holds, and what its hooks have left running.

#![expect(unsafe_code, reason = "std can neither ask the allocator nor signal a grandchild")]

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

pub struct Held {
    pub processes: Vec<i32>,
    pub descriptors: usize,
    /// Bytes in use. Unlike the resident size, it does not count what the allocator keeps for later.
    pub heap: usize,
}

impl Held {
    /// Measures once the processes have had time to end, which is far less than they would sleep.
    pub fn when_settled(project: &Path) -> Self {
        let started = Instant::now();
        while !processes(project).is_empty() && started.elapsed() < Duration::from_secs(20) {
            std::thread::sleep(Duration::from_millis(50));
        }
        // A background hook's task closes its pipes just after it has reaped its process.
        std::thread::sleep(Duration::from_millis(250));
        // SAFETY: takes no pointers.
        let heap = unsafe { libc::mallinfo2() };
        let descriptors = fs::read_dir("/proc/self/fd").expect("/proc is mounted").count();
        Self { processes: processes(project), descriptors, heap: heap.uordblks + heap.hblkhd }
    }

    /// Ends the processes, so that a failed run leaves none behind either.
    pub fn end_processes(&self) {
        for pid in &self.processes {
            // SAFETY: takes no pointers.
            unsafe { libc::kill(*pid, libc::SIGKILL) };
        }
    }
}

/// Our children, zombies included, and whatever else runs in the scratch project.
fn processes(project: &Path) -> Vec<i32> {
    let own_id = std::process::id().to_string();
    let is_ours = |pid: &i32| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        let parent = stat.rsplit_once(')').and_then(|(_, fields)| fields.split_whitespace().nth(1));
        parent == Some(&own_id) || fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|folder| folder == project)
    };
    let entries = fs::read_dir("/proc").expect("/proc is mounted").flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_ours).collect()
}
