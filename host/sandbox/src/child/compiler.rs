use anyhow::Result;

use crate::channel::Channel;
use crate::child::Role;
use crate::compile::Compiled;
use crate::confine;
use crate::engine::engine;
use crate::limits::COMPILER_MEMORY_BYTES;

pub(super) fn serve(channel: &Channel) -> Result<()> {
    confine::detach()?;
    let engine = engine()?;
    confine::confine(Role::Compiler, COMPILER_MEMORY_BYTES)?;

    let component: Vec<u8> = channel.receive(usize::MAX)?;
    let compiled: Compiled = engine
        .precompile_component(&component)
        .map_err(|error| error.root_cause().to_string().lines().next().unwrap_or("").to_owned());
    Ok(channel.send(&compiled)?)
}
