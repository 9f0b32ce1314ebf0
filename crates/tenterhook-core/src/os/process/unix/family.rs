//! Finds the processes that belong to a hook, in the system's list of all processes.

use std::collections::BTreeSet;

use libc::pid_t;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Listed {
    pid: pid_t,
    parent: pid_t,
    session: pid_t,
}

/// The processes in the leader's session, the `known` ones that are left, and all that descend from these.
/// Where the system gives no list there are none, and only the process group is reached.
pub fn members(leader: pid_t, known: &[pid_t]) -> Vec<pid_t> {
    walk(all_processes(), leader, known)
}

fn walk(mut others: Vec<Listed>, leader: pid_t, known: &[pid_t]) -> Vec<pid_t> {
    let mut found = BTreeSet::new();
    loop {
        let before = found.len();
        others.retain(|it| {
            let belongs = it.session == leader || known.contains(&it.pid) || found.contains(&it.parent);
            if belongs {
                found.insert(it.pid);
            }
            !belongs
        });
        if found.len() == before {
            let mut members = Vec::from_iter(found);
            // A leader that gets its signal first does not go on to its next command when a child ends.
            members.sort_by_key(|pid| *pid != leader);
            return members;
        }
    }
}

#[cfg(not(target_vendor = "apple"))]
fn all_processes() -> Vec<Listed> {
    let describe = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
        Some(Listed { pid, parent: fields.nth(1)?.parse().ok()?, session: fields.nth(1)?.parse().ok()? })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(describe).collect()
}

#[cfg(target_vendor = "apple")]
fn all_processes() -> Vec<Listed> {
    // SAFETY: without a buffer, it only counts.
    let count = unsafe { libc::proc_listallpids(std::ptr::null_mut(), 0) };
    // More may start before the second call.
    let mut pids: Vec<pid_t> = vec![0; 2 * usize::try_from(count).unwrap_or(0)];
    // SAFETY: the size is the buffer's, in bytes.
    unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(pids.as_slice()) as libc::c_int) };
    let describe = |pid| {
        const SIZE: libc::c_int = size_of::<libc::proc_bsdshortinfo>() as _;
        // SAFETY: all zeros is a valid value of this structure, which is the one that the flavor fills in.
        unsafe {
            let mut info: libc::proc_bsdshortinfo = std::mem::zeroed();
            let filled = libc::proc_pidinfo(pid, libc::PROC_PIDT_SHORTBSDINFO, 0, (&raw mut info).cast(), SIZE);
            (filled == SIZE).then(|| Listed { pid, parent: info.pbsi_ppid.cast_signed(), session: libc::getsid(pid) })
        }
    };
    pids.into_iter().filter(|pid| *pid > 0).filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_takes_the_session_and_all_descendants_in_any_order_and_no_stranger() {
        let table = [
            [5, 70, 70],
            [70, 60, 70],
            [60, 50, 50],
            [50, 40, 50],
            [40, 1, 40],
            [55, 1, 50],
            [80, 1, 80],
            [81, 80, 80],
        ];
        let list = || table.map(|[pid, parent, session]| Listed { pid, parent, session }).to_vec();
        assert_eq!(walk(list(), 50, &[]), [50, 5, 55, 60, 70]);
        // Once the leader's session has gone, what was known to belong to it is still followed.
        assert_eq!(walk(list(), 99, &[80, 98]), [80, 81]);
    }

    #[test]
    fn the_systems_list_has_this_process_with_its_parent_and_session() {
        // SAFETY: none of these takes a pointer.
        let this = unsafe { Listed { pid: libc::getpid(), parent: libc::getppid(), session: libc::getsid(0) } };
        assert!(all_processes().contains(&this));
    }
}
