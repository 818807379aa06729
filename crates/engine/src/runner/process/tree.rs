//! Starts a process, and kills it with all of its descendants when its [`Tree`] is dropped.
//!
//! A process group does not hold a descendant that starts its own, and parentage is lost when a parent
//! exits. So each tree also has a mark in its environment, which descendants inherit.

use std::ffi::OsString;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

/// How long a runner gets to clean up after it is asked to end.
const GRACE: Duration = Duration::from_millis(500);
/// How many times to list and kill, since a process can start another between being listed and being killed.
const SWEEPS: usize = 5;

/// Kills what is left of the tree when it is dropped.
pub struct Tree {
    root: Child,
    mark: OsString,
    is_spared: bool,
    #[cfg(unix)]
    group: group::Group,
}

impl Tree {
    /// Starts `command`, and drops it so that our ends of its pipes close.
    pub fn spawn(mut command: Command) -> std::io::Result<Self> {
        static SPAWNED: AtomicU64 = AtomicU64::new(0);
        // The name is unique, so that a run inside a run carries both marks.
        let name =
            format!("PROBITY_IMPACT_TREE_{}_{}", std::process::id(), SPAWNED.fetch_add(1, Ordering::Relaxed));
        let moment = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string();
        command.env(&name, &moment);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let root = command.spawn()?;
        Ok(Self {
            #[cfg(unix)]
            group: group::Group::led_by(&root),
            root,
            mark: format!("{name}={moment}").into(),
            is_spared: false,
        })
    }

    /// How the first process exited, once it has.
    pub fn status(&mut self) -> std::io::Result<Option<ExitStatus>> {
        self.root.try_wait()
    }

    /// Leaves the remaining processes running when the tree is dropped.
    pub fn spare(&mut self) {
        self.is_spared = true;
    }

    fn is_running(&mut self) -> bool {
        matches!(self.status(), Ok(None))
    }

    /// Signals every live process that has the mark, is in `known`, or descends from such a one. It
    /// returns them, since they cannot be found by their parents once those are gone.
    fn signal(&self, signal: Signal, known: &[Pid]) -> Vec<Pid> {
        let mut system = System::new();
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let is_ours =
            |process: &Process| known.contains(&process.pid()) || process.environ().contains(&self.mark);
        // Windows reuses the id of a dead parent, so a "parent" may be younger, or lead in a circle.
        let parent = |child: &&Process| {
            system.process(child.parent()?).filter(|parent| parent.start_time() <= child.start_time())
        };
        let members = system.processes().values().filter(|&process| {
            process.status() != ProcessStatus::Zombie
                && std::iter::successors(Some(process), parent).take(system.processes().len()).any(is_ours)
        });
        members.inspect(|process| _ = process.kill_with(signal)).map(Process::pid).collect()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.is_spared {
            return;
        }
        let mut known = Vec::new();
        if self.is_running() {
            known = self.signal(Signal::Term, &[Pid::from_u32(self.root.id())]);
            let asked = Instant::now();
            while cfg!(unix) && self.is_running() && asked.elapsed() < GRACE {
                std::thread::sleep(GRACE / 100);
            }
        }
        for _ in 0..SWEEPS {
            known = self.signal(Signal::Kill, &known);
            if known.is_empty() {
                break;
            }
        }
        #[cfg(unix)]
        self.group.kill();
        let _ = self.root.kill();
        let _ = self.root.wait();
    }
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// A process group that does not survive us, even if we are killed outright.
    pub struct Group {
        /// A shell that kills the group when its input closes.
        keeper: Option<Child>,
    }

    impl Group {
        pub fn led_by(leader: &Child) -> Self {
            let mut keeper = Command::new("/bin/sh");
            keeper.args(["-c", &format!("read -r _; kill -s KILL -- -{}", leader.id())]).process_group(0);
            Self {
                keeper: keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok(),
            }
        }

        pub fn kill(&mut self) {
            // Waiting closes its input first.
            let _ = self.keeper.take().map(|mut keeper| keeper.wait());
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            let _ = self.keeper.as_mut().map(|keeper| keeper.kill().and_then(|()| keeper.wait()));
        }
    }
}
