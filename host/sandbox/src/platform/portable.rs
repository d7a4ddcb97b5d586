//! Any other system, such as Windows: pipes and replay, with no confinement by the kernel.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

pub(crate) use std::process::exit;

use longarc_runtime::{Confinement, Probe};
use parking_lot::Mutex;

use crate::limits::NATIVE_STACK_BYTES;
use crate::role::Role;

pub(crate) const CAN_FORK: bool = false;
const CHUNK_BYTES: usize = 64 << 10;

pub(crate) type SystemError = io::Error;

/// A pipe cannot time out, so a thread reads it and the wait is for that thread.
pub(crate) struct Transport {
    incoming: Mutex<(Receiver<Vec<u8>>, VecDeque<u8>)>,
    outgoing: Mutex<Box<dyn Write + Send>>,
    timeout: Duration,
}

impl Transport {
    fn new(
        mut source: impl Read + Send + 'static,
        sink: impl Write + Send + 'static,
        timeout: Duration,
        on_hang_up: fn(),
    ) -> Self {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            while let Ok(length @ 1..) = source.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
            on_hang_up();
        });
        Self {
            incoming: Mutex::new((chunks, VecDeque::new())),
            outgoing: Mutex::new(Box::new(sink)),
            timeout,
        }
    }
}

impl Read for &Transport {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let (chunks, unread) = &mut *self.incoming.lock();
        if unread.is_empty() {
            match chunks.recv_timeout(self.timeout) {
                Ok(chunk) => *unread = chunk.into(),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        unread.read(bytes)
    }
}

impl Write for &Transport {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut sink = self.outgoing.lock();
        sink.write_all(bytes).and_then(|()| sink.flush()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn connect(command: &mut Command, timeout: Duration) -> io::Result<Transport> {
    let ((their_input, sink), (source, their_output)) = (io::pipe()?, io::pipe()?);
    command.stdin(their_input).stdout(their_output);
    Ok(Transport::new(source, sink, timeout, || ()))
}

pub(crate) fn kill_with_forks(child: &mut Child) -> io::Result<()> {
    // This fails only if it has ended already.
    let _ = child.kill();
    child.wait().map(drop)
}

/// The main thread's stack may be too small for Wasm. The child ends when its input does, which is
/// how it dies with its coordinator.
pub(crate) fn live_as_child(life: impl FnOnce(Transport) -> i32 + Send) -> ! {
    let transport =
        Transport::new(io::stdin(), io::stdout(), Duration::MAX, || std::process::exit(0));
    let code = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(NATIVE_STACK_BYTES);
        builder.spawn_scoped(scope, || life(transport)).ok()?.join().ok()
    });
    std::process::exit(code.unwrap_or(1))
}

pub(crate) fn fork() -> io::Result<bool> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn write_with_transport(_: &Transport, _: &[u8], _: Duration) -> io::Result<Transport> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn read_with_transport(
    mut transport: &Transport,
    bytes: &mut [u8],
) -> io::Result<(usize, Option<Transport>)> {
    Ok((transport.read(bytes)?, None))
}

pub(crate) fn detach() -> anyhow::Result<()> {
    Ok(())
}

pub(crate) fn confine(_: Role, _: u64) -> anyhow::Result<Confinement> {
    Ok(Confinement::default())
}

pub(crate) fn is_refused(_: Probe) -> bool {
    false
}
