use anyhow::{Context, Result};
use wit_component::ComponentEncoder;

/// Wraps a core module, in which wit-bindgen has described its world, as a component.
pub fn componentize(module: &[u8]) -> Result<Vec<u8>> {
    ComponentEncoder::default()
        .validate(true)
        .module(module)
        .and_then(|mut encoder| encoder.encode())
        .context("cannot turn the WebAssembly module into a component")
}
