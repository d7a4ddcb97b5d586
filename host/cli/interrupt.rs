//! Signals. The run folder is safe at every moment, so there is nothing to clean up.

use std::io;
#[cfg(unix)]
use std::sync::{Arc, atomic::AtomicBool};

#[cfg(unix)]
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

/// From here on, Ctrl-C or a polite kill says how to carry on and exits as incomplete.
pub fn exit_as_incomplete() -> io::Result<()> {
    #[cfg(unix)]
    {
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        std::thread::Builder::new().spawn(move || {
            signals.forever().next();
            crate::terminal::note(
                "\nerror: interrupted; repeat the command with --resume to carry on",
            );
            signal_hook::low_level::exit(crate::INCOMPLETE.into())
        })?;
    }
    Ok(())
}

/// A write past a limit on file size then fails as on a full disk, and does not kill the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    Ok(())
}
