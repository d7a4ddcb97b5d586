//! A small process between the host and an adapter, which ends the adapter when the host has gone.
//!
//! It learns of that from the end of its standard input, which comes however the host ended. It
//! passes each line on to the adapter, but takes an empty one as the order to close the adapter's input.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// The scratch folder and the adapter's command follow it.
pub(crate) const FLAG: &str = "--supervise-adapter";
const POLL: Duration = Duration::from_millis(5);
/// As shells report these.
const CANNOT_START: i32 = 127;
const BY_SIGNAL: i32 = 128;

/// Call it first in `main`. It returns unless this process was started as a supervisor.
pub fn become_supervisor_if_asked() {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [flag, scratch, program, arguments @ ..] = arguments.as_slice() else { return };
    if flag != FLAG {
        return;
    }
    let code = supervise(Command::new(program).args(arguments)).unwrap_or_else(|error| {
        eprintln!("cannot start {}: {error}", program.display());
        CANNOT_START
    });
    // The host does this too, if it still can.
    let _ = std::fs::remove_dir_all(scratch);
    std::process::exit(code)
}

fn supervise(command: &mut Command) -> io::Result<i32> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    for signal in
        [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM, signal_hook::consts::SIGHUP]
    {
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    descendants::adopt()?;
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    let input = child.stdin.take().expect("it is piped");

    // Two threads, so that an adapter which does not read cannot hide the end of the input.
    let (lines, queued) = mpsc::channel();
    thread::spawn(move || forward(&queued, input));
    let host = thread::spawn(move || {
        io::stdin()
            .lock()
            .split(b'\n')
            .map_while(Result::ok)
            .for_each(|line| drop(lines.send(line)));
    });
    // After Ctrl-C, the adapter's end must not reach the host as a crash that counts.
    while !host.is_finished()
        && (child.try_wait()?.is_none() || is_interrupted.load(Ordering::Relaxed))
    {
        thread::sleep(POLL);
    }
    let status = end(&mut child)?;
    descendants::end_all();
    Ok(code(status))
}

fn forward(lines: &Receiver<Vec<u8>>, mut input: ChildStdin) -> io::Result<()> {
    for mut line in lines.iter().take_while(|line| !line.is_empty()) {
        line.push(b'\n');
        input.write_all(&line)?;
    }
    Ok(())
}

fn end(child: &mut Child) -> io::Result<ExitStatus> {
    child.kill()?;
    child.wait()
}

fn code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return BY_SIGNAL + signal;
    }
    status.code().unwrap_or(BY_SIGNAL)
}

/// A process group would not do. A daemon leaves its group, and a debugger outside the terminal's
/// group cannot read from it.
#[cfg(target_os = "linux")]
mod descendants {
    use rustix::process::{self, Pid, Signal, WaitOptions};

    /// Makes this process the parent of each descendant whose own parent ends.
    pub fn adopt() -> std::io::Result<()> {
        Ok(process::set_child_subreaper(Some(process::getpid()))?)
    }

    /// Each round makes children of the next generation.
    pub fn end_all() {
        while !matches!(process::wait(WaitOptions::NOHANG), Err(rustix::io::Errno::CHILD)) {
            let killed = children().filter(|&pid| process::kill_process(pid, Signal::KILL).is_ok());
            if killed.count() == 0 {
                return;
            }
            let _ = process::wait(WaitOptions::empty());
        }
    }

    fn children() -> impl Iterator<Item = Pid> {
        let own_line = format!("PPid:\t{}\n", std::process::id());
        std::fs::read_dir("/proc").into_iter().flatten().filter_map(move |entry| {
            let folder = entry.ok()?.path();
            let pid = Pid::from_raw(folder.file_name()?.to_str()?.parse().ok()?)?;
            let status = std::fs::read(folder.join("status")).ok()?;
            String::from_utf8_lossy(&status).contains(&own_line).then_some(pid)
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod descendants {
    pub fn adopt() -> std::io::Result<()> {
        Ok(())
    }

    pub fn end_all() {}
}
