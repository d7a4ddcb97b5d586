//! Linux and macOS: socket pairs, process groups and `fork`.

mod confine;
#[cfg(target_os = "linux")]
mod linux;
mod probe;

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::process::{Pid, Signal, WaitOptions};

pub(crate) use confine::{confine, detach};
pub(crate) use probe::is_refused;

pub(crate) const CAN_FORK: bool = true;

pub(crate) type Transport = std::os::unix::net::UnixStream;
/// How Wasmtime reports a failed system call.
pub(crate) type SystemError = rustix::io::Errno;

/// Our end, which gives up after `timeout`, and the end for a child.
fn pair(timeout: Duration) -> io::Result<(Transport, OwnedFd)> {
    let (ours, theirs) = Transport::pair()?;
    ours.set_read_timeout(Some(timeout))?;
    ours.set_write_timeout(Some(timeout))?;
    Ok((ours, theirs.into()))
}

/// Makes the child's standard input a transport. A group of its own keeps Ctrl-C from it.
pub(crate) fn connect(command: &mut Command, timeout: Duration) -> io::Result<Transport> {
    let (ours, theirs) = pair(timeout)?;
    command.arg0("longarc-host").current_dir("/").process_group(0);
    command.stdin(theirs).stdout(Stdio::null());
    Ok(ours)
}

/// Returns when the child has ended.
pub(crate) fn kill_with_forks(child: &mut Child) -> io::Result<()> {
    let group = Pid::from_child(child);
    // This fails only if all have ended already.
    let _ = rustix::process::kill_process_group(group, Signal::KILL);
    child.wait()?;
    // Where this is process 1, the forks have just become its children.
    while let Ok(_) | Err(Errno::INTR) = rustix::process::waitpgid(group, WaitOptions::empty()) {}
    Ok(())
}

/// Runs a child's whole life on its main thread, so that it can fork.
pub(crate) fn live_as_child(life: impl FnOnce(Transport) -> i32 + Send) -> ! {
    #[allow(unsafe_code, reason = "a fork must own its parent's channel in order to close it")]
    // SAFETY: descriptor 0 is open, and nothing else in a child uses standard input.
    exit(life(unsafe { Transport::from_raw_fd(0) }))
}

/// A fork must not run its parent's exit handlers.
#[allow(unsafe_code, reason = "`_exit` has no safe wrapper")]
pub(crate) fn exit(code: i32) -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(code) }
}

/// Returns in both processes, with true in the copy. The caller must be the only thread.
pub(crate) fn fork() -> io::Result<bool> {
    let parent = rustix::process::getpid();
    #[allow(unsafe_code, reason = "there is no safe fork")]
    // SAFETY: a worker has one thread and holds no lock here.
    let pid = unsafe { libc::fork() };
    match pid {
        -1 => Err(io::Error::last_os_error()),
        0 if confine::die_with_parent().is_ok() && Some(parent) == rustix::process::getppid() => {
            Ok(true)
        }
        0 => exit(1),
        _ => Ok(false),
    }
}

pub(crate) fn write_with_transport(
    transport: &Transport,
    bytes: &[u8],
    timeout: Duration,
) -> io::Result<Transport> {
    let (ours, theirs) = pair(timeout)?;
    let descriptors = [theirs.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    let sent = rustix::io::retry_on_intr(|| {
        rustix::net::sendmsg(transport, &[IoSlice::new(bytes)], &mut control, SendFlags::empty())
    })?;
    if sent == bytes.len() { Ok(ours) } else { Err(io::ErrorKind::WriteZero.into()) }
}

pub(crate) fn read_with_transport(
    transport: &Transport,
    bytes: &mut [u8],
) -> io::Result<(usize, Option<Transport>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(
            transport,
            &mut [IoSliceMut::new(bytes)],
            &mut control,
            RecvFlags::empty(),
        )
    })?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok((received.bytes, descriptor.map(Transport::from)))
}
