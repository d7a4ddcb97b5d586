use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// A scratch folder to run whole processes in.
pub struct Bench {
    folder: TempDir,
}

/// Of one process, from its start to its exit.
#[derive(Clone, Copy)]
pub struct Reading {
    pub seconds: f64,
    /// With that of its workers and their forks.
    pub cpu_seconds: f64,
    /// Its own peak, without that of its workers.
    pub memory_mib: f64,
}

impl Bench {
    pub fn new() -> Result<Self> {
        Ok(Self { folder: TempDir::new()? })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn source(&self, name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/performance").join(name)
    }

    pub fn public_data(&self, name: &str) -> Result<String> {
        let folder =
            std::env::var("LONGARC_DATA").context("set LONGARC_DATA; see CONTRIBUTING.md")?;
        Ok(format!("{folder}/{name}"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("LONGARC_STATE_DIR", self.path("state"));
        command
    }

    pub fn host(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_longarc-host"));
        command.args(args);
        command
    }

    /// `longarc-host run ARGS`, into a folder that the comparison clears each time.
    pub fn run(&self, args: &[&str]) -> Command {
        self.host(&[&["run"], args, &["--out", "out"]].concat())
    }

    /// The best of `rounds` for each command. They take turns, so that a busy moment hits both,
    /// after a round that warms the caches.
    pub fn side_by_side(&self, mut commands: [Command; 2], rounds: usize) -> Result<[Reading; 2]> {
        let (seconds, cpu_seconds) = (f64::INFINITY, f64::INFINITY);
        let mut best = [Reading { seconds, cpu_seconds, memory_mib: 0.0 }; 2];
        for round in 0..=rounds {
            for (command, best) in commands.iter_mut().zip(&mut best) {
                let reading = self.time(command)?;
                if round > 0 {
                    best.seconds = best.seconds.min(reading.seconds);
                    best.cpu_seconds = best.cpu_seconds.min(reading.cpu_seconds);
                    best.memory_mib = best.memory_mib.max(reading.memory_mib);
                }
            }
        }
        Ok(best)
    }

    /// The folders `out` and `fresh` are removed first.
    pub fn time(&self, command: &mut Command) -> Result<Reading> {
        for folder in ["out", "fresh"].map(|name| self.path(name)) {
            if folder.exists() {
                fs::remove_dir_all(folder)?;
            }
        }
        let (cpu_before, start) = (cpu_seconds_of_others()?, Instant::now());
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let pid = child.id();
        std::thread::scope(|scope| {
            let watcher = scope.spawn(move || watch_memory(pid));
            let mut messages = String::new();
            child.stderr.take().context("no stderr")?.read_to_string(&mut messages)?;
            let status = child.wait()?;
            let seconds = start.elapsed().as_secs_f64();
            ensure!(status.success(), "{command:?} failed:\n{messages}");
            let cpu_seconds = cpu_seconds_of_others()? - cpu_before;
            Ok(Reading { seconds, cpu_seconds, memory_mib: watcher.join().unwrap_or(f64::NAN) })
        })
    }
}

/// Of the whole machine but this process, since nobody waits for a fork and so learns its time.
fn cpu_seconds_of_others() -> Result<f64> {
    const TICKS_A_SECOND: f64 = 100.0;
    let sum = |line: &str, columns: &[usize]| -> Result<f64> {
        let fields: Vec<_> = line.split_whitespace().collect();
        columns.iter().map(|&column| Ok(fields[column].parse::<f64>()?)).sum()
    };
    // In user mode, niced and in the kernel.
    let machine = sum(&fs::read_to_string("/proc/stat")?, &[1, 2, 3])?;
    let own = sum(&fs::read_to_string("/proc/self/stat")?, &[13, 14])?;
    Ok((machine - own) / TICKS_A_SECOND)
}

/// The kernel's own high-water mark, read until the process is gone.
fn watch_memory(pid: u32) -> f64 {
    let read = || {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        kib.trim().trim_end_matches(" kB").parse::<f64>().ok()
    };
    let mut peak_kib = f64::NAN;
    while let Some(kib) = read() {
        peak_kib = kib;
        std::thread::sleep(Duration::from_millis(5));
    }
    peak_kib / 1024.0
}
