//! Ends a connection whose client has stopped reading.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::{Instant, Sleep, sleep};

const LONGEST_STALL: Duration = Duration::from_secs(60);
/// While every connection is taken, so that others are kept waiting.
const LONGEST_STALL_WHEN_FULL: Duration = Duration::from_secs(2);

pub(super) struct WriteDeadline<'a> {
    stream: &'a mut TcpStream,
    free_places: &'a Semaphore,
    /// Since when nothing could be written, and the next time to look at that.
    stall: Option<(Instant, Pin<Box<Sleep>>)>,
}

impl<'a> WriteDeadline<'a> {
    pub fn new(stream: &'a mut TcpStream, free_places: &'a Semaphore) -> Self {
        Self { stream, free_places, stall: None }
    }
}

impl AsyncWrite for WriteDeadline<'_> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, free_places, stall } = self.get_mut();
        if let Poll::Ready(written) = Pin::new(stream).poll_write(context, bytes) {
            *stall = None;
            return Poll::Ready(written);
        }
        let (since, timer) =
            stall.get_or_insert_with(|| (Instant::now(), Box::pin(sleep(LONGEST_STALL_WHEN_FULL))));
        while timer.as_mut().poll(context).is_ready() {
            if free_places.available_permits() == 0 || since.elapsed() >= LONGEST_STALL {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            }
            timer.as_mut().reset(Instant::now() + LONGEST_STALL_WHEN_FULL);
        }
        Poll::Pending
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.get_mut().stream).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.get_mut().stream).poll_shutdown(context)
    }
}

impl AsyncRead for WriteDeadline<'_> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.get_mut().stream).poll_read(context, buffer)
    }
}
