//! Starting and ending child processes.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use crate::channel::Channel;
use crate::child::Role;
use crate::platform;

/// A child and its forks, which all end when this is dropped.
pub(crate) struct Process {
    child: Child,
    /// Those that it was last tied to.
    cpus: Vec<usize>,
}

impl Process {
    /// Starts this executable afresh, so that the child holds nothing from the coordinator's
    /// memory or environment.
    pub fn start(role: Role, timeout: Duration) -> io::Result<(Self, Channel)> {
        let mut command = Command::new(own_executable()?);
        command.arg(role.argument()).env_clear().stderr(Stdio::null());
        let channel = Channel(platform::connect(&mut command, timeout)?);
        Ok((Self { child: spawn_from_lasting_thread(command)?, cpus: Vec::new() }, channel))
    }

    pub fn is_kept_to(&self, cpus: &[usize]) -> bool {
        self.cpus == cpus
    }

    pub fn keep_to(&mut self, cpus: Vec<usize>) {
        if !self.is_kept_to(&cpus) {
            platform::keep_to(Some(&self.child), &cpus);
            self.cpus = cpus;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the child has gone already.
        let _ = platform::kill_with_forks(&mut self.child);
        let _ = self.child.wait();
    }
}

pub(crate) fn own_executable() -> io::Result<PathBuf> {
    // The link still leads to this very program after an upgrade has replaced its file.
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

/// A child asks to die with its parent, which to Linux means the thread that started it.
fn spawn_from_lasting_thread(mut command: Command) -> io::Result<Child> {
    if thread::current().name() == Some("main") {
        return command.spawn();
    }
    type Request = (Command, mpsc::Sender<io::Result<Child>>);
    static SPAWNER: LazyLock<mpsc::Sender<Request>> = LazyLock::new(|| {
        let (sender, requests) = mpsc::channel::<Request>();
        thread::spawn(move || {
            for (mut command, reply) in requests {
                // The asker is blocked on this reply, so it is there to receive it.
                let _ = reply.send(command.spawn());
            }
        });
        sender
    });
    let (reply, child) = mpsc::channel();
    SPAWNER.send((command, reply)).map_err(|_| io::Error::other("the spawning thread is gone"))?;
    child.recv().map_err(io::Error::other)?
}
