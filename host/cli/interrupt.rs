//! Signals. The run folder is safe at every moment, so there is nothing to clean up.

/// From here on, Ctrl-C or a polite kill says how to carry on and exits as incomplete.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot handle signals")]
pub fn exit_as_incomplete() {
    extern "C" fn on_signal(_: libc::c_int) {
        let message = b"\nerror: interrupted; repeat the command with --resume to carry on\n";
        // SAFETY: both calls may be made in a signal handler, and the length is the message's.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(crate::INCOMPLETE.into());
        }
    }
    // SAFETY: the handler touches no shared state.
    unsafe {
        for signal in [libc::SIGINT, libc::SIGTERM] {
            libc::signal(signal, on_signal as *const () as libc::sighandler_t);
        }
    }
}

#[cfg(not(unix))]
pub fn exit_as_incomplete() {}

/// A write past a limit on file size then fails as on a full disk, and does not kill the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    #[allow(unsafe_code, reason = "the standard library cannot handle signals")]
    // SAFETY: ignoring a signal has no preconditions.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}
