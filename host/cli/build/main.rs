//! Links the binary so that a worker's forks cost less, as far as the linker can.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

/// Gold and mold do not understand it.
const SCRIPT: &str = "host/cli/build/fork-path.ld";
/// It takes the place of libgcc_s, whose five mappings each fork would copy.
const UNWINDER: &str = "static:+whole-archive,-bundle=gcc_eh";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let target_is =
        |key, value| env::var(format!("CARGO_CFG_TARGET_{key}")).as_deref() == Ok(value);
    if !target_is("OS", "linux") {
        return;
    }
    let script = format!("-T{}/{SCRIPT}", env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
    if links_with(&format!("-Clink-arg={script}")) == Some(true) {
        println!("cargo::rustc-link-arg-bins={script}");
    }
    if target_is("ENV", "gnu") && links_with(&format!("-l{UNWINDER}")) == Some(true) {
        println!("cargo::rustc-link-lib={UNWINDER}");
    }
}

fn links_with(flag: &str) -> Option<bool> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    let source = folder.join("probe.rs");
    fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).arg("--out-dir").arg(folder).arg("--target").arg(env::var_os("TARGET")?);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(flag).stderr(Stdio::null());
    Some(rustc.status().ok()?.success())
}
