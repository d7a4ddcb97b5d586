//! Signals. The run folder is safe at every moment, so only replies that are under way need time.

use std::io;
#[cfg(unix)]
use std::sync::{Arc, atomic::AtomicBool};

use longarc_models::Shutdown;
#[cfg(unix)]
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

/// From here on, Ctrl-C or a polite kill waits for the replies that are under way, and then exits as
/// incomplete. A second one exits at once.
#[cfg(unix)]
pub fn exit_as_incomplete(shutdown: &Shutdown) -> io::Result<()> {
    fn exit() {
        crate::terminal::note(
            "\nerror: interrupted; repeat the command to carry on, with --resume if it is `run`",
        );
        signal_hook::low_level::exit(crate::INCOMPLETE.into())
    }

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let shutdown = shutdown.clone();
    std::thread::Builder::new().spawn(move || {
        signals.forever().next();
        if shutdown.begin() {
            crate::terminal::note(
                "\nWaiting for the replies that are under way. Ctrl-C leaves without them.",
            );
            // Without this thread, a second signal has to wait too.
            let _ =
                std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| exit()));
            shutdown.wait();
        }
        exit();
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn exit_as_incomplete(_: &Shutdown) -> io::Result<()> {
    Ok(())
}

/// A write past a limit on file size then fails as on a full disk, and does not kill the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(())
}
