//! One running process, with its streams as messages.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

use serde::Serialize;
use tempfile::TempDir;

use crate::endpoint::{Access, Endpoint, Exchange};
use crate::log::Log;
use crate::protocol::MAX_LINE_BYTES;
use crate::{ProcessProgram, supervisor};

/// For a process to clean up once its input has ended.
const TIME_TO_EXIT: Duration = Duration::from_secs(5);

pub(crate) enum Message {
    /// No further line is read until the second field is dropped, so that a flood of lines waits in
    /// the pipe.
    Line(Vec<u8>, SyncSender<()>),
    /// A line, or standard error, has passed its limit.
    Flood,
    /// The process has exited.
    End,
    Api(Exchange),
}

pub(crate) struct Child<'a> {
    supervisor: process::Child,
    input: Option<ChildStdin>,
    pub messages: Receiver<Message>,
    pub log: Log,
    _access: Access<'a>,
    _scratch: TempDir,
}

impl<'a> Child<'a> {
    pub fn start(program: &ProcessProgram, endpoint: &'a Endpoint) -> io::Result<Self> {
        let (sender, messages) = mpsc::channel();
        let scratch = tempfile::Builder::new().prefix("longarc-").tempdir()?;
        let access = endpoint.grant(sender.clone())?;
        let (log, errors) = Log::start(sender.clone(), program.echo)?;

        let mut command = Command::new(std::env::current_exe()?);
        command.arg(supervisor::FLAG).arg(scratch.path()).args(&program.command);
        command.current_dir(&program.folder);
        program.environment.apply(&mut command, &access, scratch.path())?;
        let mut supervisor =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn()?;
        let (input, output) = (supervisor.stdin.take(), supervisor.stdout.take());
        let output = output.expect("it is piped");
        std::thread::Builder::new().spawn(move || read_lines(output, &sender))?;
        Ok(Self { supervisor, input, messages, log, _access: access, _scratch: scratch })
    }

    /// A process that has gone shows as [`Message::End`], so a failure here needs no report.
    pub fn send(&mut self, message: &impl Serialize) {
        let mut line = serde_json::to_vec(message).expect("the protocol's types are JSON");
        line.push(b'\n');
        let _ = self.input.as_mut().map(|input| input.write_all(&line));
    }

    /// Ends the process and its descendants, and returns its exit code.
    pub fn kill(&mut self) -> Option<i32> {
        self.input = None;
        self.supervisor.wait().ok()?.code()
    }
}

impl Drop for Child<'_> {
    fn drop(&mut self) {
        if self.input.as_mut().is_some_and(|input| input.write_all(b"\n").is_ok()) {
            let deadline = Instant::now() + TIME_TO_EXIT;
            let next = || {
                self.messages.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
            };
            std::iter::from_fn(next).find(|message| matches!(message, Message::End));
        }
        self.kill();
    }
}

fn read_lines(output: ChildStdout, messages: &Sender<Message>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let length = output.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line);
        let (in_use, done) = mpsc::sync_channel(0);
        let message = match length {
            Ok(1..=MAX_LINE_BYTES) => Message::Line(line, in_use),
            Ok(0) | Err(_) => return drop(messages.send(Message::End)),
            Ok(_) => return drop(messages.send(Message::Flood)),
        };
        if messages.send(message).is_err() {
            return;
        }
        let _ = done.recv();
    }
}
