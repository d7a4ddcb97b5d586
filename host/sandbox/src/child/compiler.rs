use anyhow::Result;

use crate::channel::Channel;
use crate::engine::engine;
use crate::limits::COMPILER_MEMORY_BYTES;
use crate::platform;
use crate::protocol::Compiled;
use crate::role::Role;

pub(super) fn serve(channel: &Channel) -> Result<()> {
    platform::detach()?;
    let engine = engine()?;
    platform::confine(Role::Compiler, COMPILER_MEMORY_BYTES)?;

    let component: Vec<u8> = channel.receive(usize::MAX)?;
    let compiled: Compiled = engine
        .precompile_component(&component)
        .map_err(|error| error.root_cause().to_string().lines().next().unwrap_or("").to_owned());
    Ok(channel.send(&compiled)?)
}
