//! Turns adapter source into components.

mod component;

pub use crate::component::componentize;
