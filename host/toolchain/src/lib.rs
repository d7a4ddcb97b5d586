//! Turns adapter source into components.
//!
//! [`create`] writes a project in a [`Language`], and a [`Project`] builds it. Each language is one
//! module, which describes itself in a `LANGUAGE` constant.

mod component;
mod go;
mod javascript;
mod language;
mod project;
mod python;
mod receipt;
mod rust;
mod sources;
mod template;
mod toml_file;
mod tool;

pub use crate::component::componentize;
pub use crate::language::Language;
pub use crate::project::{Project, write_atomically};
pub use crate::python::{NativeCommand, write_wasi_wheels};
pub use crate::template::create;
