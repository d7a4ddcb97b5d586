//! Starting and ending child processes.

use std::io;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use crate::channel::Channel;
use crate::platform;
use crate::role::Role;

/// A child and its forks, which all end when this is dropped.
pub(crate) struct Process(Child);

impl Process {
    /// Starts this executable afresh, so that the child holds nothing from the coordinator's
    /// memory or environment.
    pub fn start(role: Role, timeout: Duration) -> io::Result<(Self, Channel)> {
        let mut command = Command::new(platform::own_executable()?);
        command.arg(role.argument()).env_clear().stderr(Stdio::null());
        let channel = Channel(platform::connect(&mut command, timeout)?);
        Ok((Self(spawn_from_lasting_thread(command)?), channel))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It fails only if the child has gone already.
        let _ = platform::kill_with_forks(&mut self.0);
    }
}

/// A child asks to die with its parent, which to Linux means the thread that started it.
fn spawn_from_lasting_thread(command: Command) -> io::Result<Child> {
    type Request = (Command, mpsc::Sender<io::Result<Child>>);
    static SPAWNER: LazyLock<mpsc::Sender<Request>> = LazyLock::new(|| {
        let (sender, requests) = mpsc::channel::<Request>();
        thread::spawn(move || {
            for (mut command, reply) in requests {
                // The caller is blocked on this reply, so it is there to receive it.
                let _ = reply.send(command.spawn());
            }
        });
        sender
    });
    let (reply, child) = mpsc::channel();
    SPAWNER.send((command, reply)).map_err(|_| io::Error::other("the spawning thread is gone"))?;
    child.recv().map_err(io::Error::other)?
}
