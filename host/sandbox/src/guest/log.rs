use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use crate::limits::LOG_TAIL_BYTES;

const WRITE_PERMIT_BYTES: usize = 64 << 10;

/// The adapter's stdout and stderr. It accepts everything, so how full it is can never change what
/// the adapter does.
#[derive(Clone, Default)]
pub(super) struct Log(Arc<Mutex<Tail>>);

#[derive(Default)]
struct Tail {
    kept: VecDeque<u8>,
    written_bytes: u64,
    unbilled_bytes: u64,
    has_news: bool,
}

impl Log {
    /// The tail, if anything was written since this was last asked.
    pub fn news(&self) -> Option<String> {
        let mut tail = self.0.lock();
        if !mem::take(&mut tail.has_news) {
            return None;
        }
        let cut = tail.written_bytes - tail.kept.len() as u64;
        let text = String::from_utf8_lossy(tail.kept.make_contiguous());
        Some(if cut == 0 { text.into_owned() } else { format!("[{cut} bytes cut]\n{text}") })
    }

    pub fn clear(&self) {
        *self.0.lock() = Tail::default();
    }

    pub fn take_unbilled_bytes(&self) -> u64 {
        mem::take(&mut self.0.lock().unbilled_bytes)
    }
}

impl OutputStream for Log {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut tail = self.0.lock();
        tail.written_bytes += bytes.len() as u64;
        tail.unbilled_bytes += bytes.len() as u64;
        tail.has_news = true;
        tail.kept.extend(&bytes[bytes.len().saturating_sub(LOG_TAIL_BYTES)..]);
        let excess = tail.kept.len().saturating_sub(LOG_TAIL_BYTES);
        tail.kept.drain(..excess);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_PERMIT_BYTES)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Log {
    async fn ready(&mut self) {}
}

impl IsTerminal for Log {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Log {
    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}
