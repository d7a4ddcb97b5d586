//! Messages between processes: a 32-bit length, then that many bytes of postcard.

use std::io::{self, Read, Write};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::platform::{self, Transport};

const HEADER_BYTES: usize = 4;

pub(crate) struct Channel(pub Transport);

impl Channel {
    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        (&self.0).write_all(&frame(message)?)
    }

    /// Sends a short message with one end of a new channel, and returns the other. It goes in one
    /// piece, so threads may share this channel.
    pub fn send_with_channel(
        &self,
        message: &impl Serialize,
        timeout: Duration,
    ) -> io::Result<Self> {
        platform::write_with_transport(&self.0, &frame(message)?, timeout).map(Self)
    }

    pub fn receive<T: DeserializeOwned>(&self, max_bytes: usize) -> io::Result<T> {
        read_frame(&self.0, max_bytes)
    }

    /// For children, which trust what they are sent.
    pub fn receive_with_channel<T: DeserializeOwned>(&self) -> io::Result<(T, Option<Self>)> {
        let mut header = [0; HEADER_BYTES];
        let (length, transport) = platform::read_with_transport(&self.0, &mut header)?;
        let message = read_frame(header[..length].chain(&self.0), usize::MAX)?;
        Ok((message, transport.map(Self)))
    }
}

fn frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = Vec::with_capacity(1024);
    frame.extend([0; HEADER_BYTES]);
    postcard::to_io(message, &mut frame).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - HEADER_BYTES).map_err(io::Error::other)?;
    frame[..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    Ok(frame)
}

fn read_frame<T: DeserializeOwned>(mut source: impl Read, max_bytes: usize) -> io::Result<T> {
    let invalid = |reason: String| io::Error::new(io::ErrorKind::InvalidData, reason);
    let mut header = [0; HEADER_BYTES];
    source.read_exact(&mut header)?;
    let length = u32::from_le_bytes(header) as usize;
    if length > max_bytes {
        return Err(invalid(format!("a message of {length} bytes, over the limit of {max_bytes}")));
    }
    let mut body = vec![0; length];
    source.read_exact(&mut body)?;
    match postcard::take_from_bytes(&body) {
        Ok((message, [])) => Ok(message),
        Ok(_) => Err(invalid("bytes after the end of a message".into())),
        Err(error) => Err(invalid(format!("a malformed message ({error})"))),
    }
}

#[cfg(test)]
mod tests;
