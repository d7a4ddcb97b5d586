//! Links the binary with fork-path.ld, where the linker understands it. Gold and mold do not.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

const SCRIPT: &str = "host/cli/build/fork-path.ld";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let argument = format!("-T{}/{SCRIPT}", env::var("CARGO_MANIFEST_DIR").unwrap_or_default());
    let is_linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    if is_linux && links_with(&argument) == Some(true) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

fn links_with(argument: &str) -> Option<bool> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    let source = folder.join("probe.rs");
    fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(source).arg("--out-dir").arg(folder).arg("--target").arg(env::var_os("TARGET")?);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}")).stderr(Stdio::null());
    Some(rustc.status().ok()?.success())
}
