//! The end of what a process writes to standard error.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use parking_lot::{Condvar, Mutex};

use crate::child::Message;

/// As much as the sandbox keeps.
const TAIL_BYTES: usize = 8 << 10;
pub(crate) const MAX_BYTES_A_CALL: usize = 64 << 20;
/// The host writes it into the same pipe, to learn when all that came before has been read.
const MARK: u8 = 0;

pub(crate) struct Log {
    pipe: PipeWriter,
    shared: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
struct State {
    tail: Vec<u8>,
    bytes_in_call: usize,
    has_reached_mark: bool,
}

impl Log {
    /// Also returns the end of the pipe that the process writes to. `echo` gets the text as it comes.
    pub fn start(
        messages: Sender<Message>,
        echo: Option<fn(&str)>,
    ) -> io::Result<(Self, PipeWriter)> {
        let (reader, pipe) = io::pipe()?;
        let shared = Arc::<(Mutex<State>, Condvar)>::default();
        let filled = shared.clone();
        std::thread::Builder::new().spawn(move || fill(reader, &filled, &messages, echo))?;
        Ok((Self { pipe: pipe.try_clone()?, shared }, pipe))
    }

    pub fn begin_call(&self) {
        self.shared.0.lock().bytes_in_call = 0;
    }

    /// The end of what has come since the last time.
    pub fn take(&mut self) -> String {
        let (state, changed) = &*self.shared;
        state.lock().has_reached_mark = false;
        let is_marked = self.pipe.write_all(&[MARK]).is_ok();
        let mut state = state.lock();
        changed.wait_while(&mut state, |state| is_marked && !state.has_reached_mark);
        String::from_utf8_lossy(&std::mem::take(&mut state.tail)).into_owned()
    }
}

fn fill(
    mut pipe: PipeReader,
    (state, changed): &(Mutex<State>, Condvar),
    messages: &Sender<Message>,
    echo: Option<fn(&str)>,
) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        let text = buffer[..length].split(|&byte| byte == MARK).collect::<Vec<_>>().concat();
        if let Some(echo) = echo {
            echo(&String::from_utf8_lossy(&text));
        }
        let mut state = state.lock();
        state.tail.extend(&text);
        let excess = state.tail.len().saturating_sub(TAIL_BYTES);
        state.tail.drain(..excess);
        let was_within_limit = state.bytes_in_call <= MAX_BYTES_A_CALL;
        state.bytes_in_call = state.bytes_in_call.saturating_add(length);
        if was_within_limit && state.bytes_in_call > MAX_BYTES_A_CALL {
            let _ = messages.send(Message::Flood);
        }
        state.has_reached_mark |= text.len() < length;
        changed.notify_all();
    }
}
