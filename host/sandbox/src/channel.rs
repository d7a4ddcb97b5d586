//! Messages between processes: a 32-bit length, then that many bytes of postcard.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const HEADER_BYTES: usize = 4;

pub(crate) struct Channel(UnixStream);

impl Channel {
    /// A channel that gives up after `timeout`, and the end for a child.
    pub fn pair(timeout: Duration) -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(timeout))?;
        ours.set_write_timeout(Some(timeout))?;
        Ok((Self(ours), theirs.into()))
    }

    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        (&self.0).write_all(&frame(message)?)
    }

    /// Sends a short message and a descriptor in one piece, so threads may share the channel.
    pub fn send_with(&self, message: &impl Serialize, descriptor: OwnedFd) -> io::Result<()> {
        let frame = frame(message)?;
        let descriptors = [descriptor.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        let sent = rustix::io::retry_on_intr(|| {
            rustix::net::sendmsg(&self.0, &[IoSlice::new(&frame)], &mut control, SendFlags::empty())
        })?;
        if sent == frame.len() { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
    }

    pub fn receive<T: DeserializeOwned>(&self, max_bytes: usize) -> io::Result<T> {
        read_frame(&self.0, max_bytes)
    }

    /// For children: also takes the descriptor that came with the message.
    pub fn receive_with<T: DeserializeOwned>(&self) -> io::Result<(T, Option<OwnedFd>)> {
        let mut header = [0; HEADER_BYTES];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = rustix::io::retry_on_intr(|| {
            let buffers = &mut [IoSliceMut::new(&mut header)];
            rustix::net::recvmsg(&self.0, buffers, &mut control, RecvFlags::empty())
        })?;
        let descriptor = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        let message = read_frame(header[..received.bytes].chain(&self.0), usize::MAX)?;
        Ok((message, descriptor))
    }
}

impl From<OwnedFd> for Channel {
    fn from(descriptor: OwnedFd) -> Self {
        Self(descriptor.into())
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
