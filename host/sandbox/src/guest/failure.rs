//! Tells an adapter's failures apart, from each other and from the host's.

use std::fmt::Write;

use anyhow::{Result, bail};
use longarc_runtime::HostFault;
use longarc_timeline::Status;
use wasmtime::component::ResourceTableError;
use wasmtime::{OutOfMemory, Store, Trap, WasmBacktrace, WasmCoreDump};
use wasmtime_wasi::I32Exit;

use super::python_stack::{self, Frame};
use super::store_data::StoreData;
use crate::limits::{MAX_ERROR_BYTES, MAX_HANDLES, MAX_TRANSFER_BYTES, WASM_STACK_BYTES};

/// Wasmtime keeps the types of these errors private.
const TRANSFER_TOO_LARGE: &str = "too much data is being copied";
const TOO_MANY_ITEMS: &str = "resource limit exceeded";

/// Where the Python SDK puts the adapter's project, and its own glue.
const PYTHON_PROJECT: &str = "/adapter/";
const PYTHON_GLUE: [&str; 2] = ["/_longarc_guest/", "/bundled/"];

pub(super) enum Cause {
    Returned(String),
    Trapped(wasmtime::Error),
}

/// The status and message for a call to `place` that had `fuel` and failed.
pub(super) fn explain(
    cause: Cause,
    place: &str,
    fuel: u64,
    store: &Store<StoreData>,
) -> Result<(Status, String)> {
    let (status, reason, backtrace) = match cause {
        Cause::Returned(message) => (Status::Error, message, String::new()),
        Cause::Trapped(error) => {
            let (status, reason) = classify(&error, fuel)?;
            let in_python = (status == Status::OutOfFuel).then(|| python_backtrace(&error, store));
            (status, reason, in_python.flatten().unwrap_or_else(|| backtrace(&error)))
        }
    };
    // Languages report a refused allocation in their own ways, so only the limiter can tell.
    let (status, reason) = match store.data().limiter.refusal() {
        Some(refusal) if matches!(status, Status::Error | Status::Trap) => {
            (Status::OutOfMemory, format!("{refusal}: {reason}"))
        }
        _ => (status, reason),
    };
    Ok((status, shorten(format!("{place}: {reason}{backtrace}"))))
}

fn classify(error: &wasmtime::Error, fuel: u64) -> Result<(Status, String)> {
    if error.is::<HostFault>()
        || error.is::<OutOfMemory>()
        || error.is::<std::io::Error>()
        || error.is::<crate::platform::SystemError>()
    {
        bail!("{}", error.root_cause());
    }
    let root = error.root_cause().to_string();
    Ok(match error.downcast_ref::<Trap>() {
        Some(Trap::OutOfFuel) => {
            (Status::OutOfFuel, format!("used all of its {fuel} fuel (--fuel)"))
        }
        Some(Trap::StackOverflow) => {
            (Status::Trap, format!("overflowed its stack of {} MiB", WASM_STACK_BYTES >> 20))
        }
        _ if root.contains(TRANSFER_TOO_LARGE) => {
            let limit = MAX_TRANSFER_BYTES >> 20;
            (Status::TooLarge, format!("passed the host more than {limit} MiB in one call"))
        }
        _ if root.contains(TOO_MANY_ITEMS) => (Status::OutOfMemory, root),
        _ if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) => {
            (Status::Trap, format!("holds too many handles; the limit is {MAX_HANDLES}"))
        }
        _ => match error.downcast_ref::<I32Exit>() {
            Some(I32Exit(code)) => (Status::Trap, format!("called exit({code})")),
            None => (Status::Trap, root),
        },
    })
}

/// The frames of Python's interpreter would tell its user nothing. This starts on the message's first
/// line, with the innermost line of the adapter's own.
fn python_backtrace(error: &wasmtime::Error, store: &Store<StoreData>) -> Option<String> {
    let memories = error.downcast_ref::<WasmCoreDump>()?.memories().iter();
    let mut stacks = memories.map(|memory| python_stack::read(memory.data(store)));
    let mut stack = stacks.find(|stack| !stack.is_empty())?;
    stack.retain(|frame| !PYTHON_GLUE.iter().any(|glue| frame.file.contains(glue)));
    let place = |Frame { file, line, .. }: &Frame| {
        format!("{}:{line}", file.strip_prefix(PYTHON_PROJECT).unwrap_or(file))
    };
    let own = stack.iter().find(|frame| frame.file.starts_with(PYTHON_PROJECT)).or(stack.first())?;
    let frames = stack.iter().map(|frame| format!("\n  at {} ({})", frame.function, place(frame)));
    Some(format!(" at {}{}", place(own), frames.collect::<String>()))
}

fn backtrace(error: &wasmtime::Error) -> String {
    let mut text = String::new();
    for frame in error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames) {
        // Writing to a String cannot fail.
        let _ = match frame.func_name() {
            Some(name) => write!(text, "\n  at {:#}", rustc_demangle::demangle(name)),
            None => write!(text, "\n  at function {}", frame.func_index()),
        };
    }
    text
}

/// Keeps both ends: some languages put the cause before the stack, and some after it.
fn shorten(message: String) -> String {
    if message.len() <= MAX_ERROR_BYTES {
        return message;
    }
    let head = message.floor_char_boundary(MAX_ERROR_BYTES / 2);
    let tail = message.ceil_char_boundary(message.len() - MAX_ERROR_BYTES / 2);
    format!("{}\n[{} bytes cut]\n{}", &message[..head], tail - head, &message[tail..])
}
