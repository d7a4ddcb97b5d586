//! Workers, seen from outside through /proc. `audit` has them try things from inside.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::scratch_with_cue;
use crate::support::{Outcome, Scratch, guest};

pub fn status_field(pid: u32, name: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status
        .lines()
        .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim().to_owned()))
}

fn children(pid: u32) -> Vec<u32> {
    let pids = fs::read_dir("/proc").unwrap().flatten();
    let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|&child| status_field(child, "PPid") == Some(pid.to_string())).collect()
}

fn is_alive(pid: u32) -> bool {
    status_field(pid, "State").is_some_and(|state| !state.starts_with(['Z', 'X']))
}

fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A run whose query loops in a fork of a fork of a worker.
struct Stuck {
    coordinator: Child,
    family: [u32; 3],
}

impl Stuck {
    fn start(scratch: &Scratch) -> Self {
        let adapter = guest("endless-loop");
        let flags =
            ["--data", "cue.json", "--fuel", "1e15", "--isolation", "fork", "-j", "1", "-o", "out"];
        let args = [&["run", &adapter], &flags[..]].concat();
        // The shell leaves the coordinator a descriptor that no worker may inherit.
        let mut command = scratch.in_shell(r#"exec "$@" 7<cue.json"#, &args);
        command.env("SOME_API_KEY", "secret").process_group(0);
        let coordinator = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let family = eventually("the query is running", || {
            let worker = *children(coordinator.id()).first()?;
            let branch = *children(worker).iter().find(|&&pid| !children(pid).is_empty())?;
            let copy = *children(branch).first()?;
            (status_field(copy, "State")?.starts_with('R') && open_descriptors(copy).len() <= 4)
                .then_some([worker, branch, copy])
        });
        Self { coordinator, family }
    }

    fn assert_workers_die(&self) {
        eventually("the workers are gone", || {
            (!self.family.into_iter().any(is_alive)).then_some(())
        });
    }

    fn exit(&mut self) -> Outcome {
        let stderr = std::io::read_to_string(self.coordinator.stderr.take().unwrap()).unwrap();
        Outcome { code: self.coordinator.wait().unwrap().code(), stdout: String::new(), stderr }
    }
}

impl Drop for Stuck {
    fn drop(&mut self) {
        let _ = self.coordinator.kill();
        let _ = self.coordinator.wait();
    }
}

fn open_descriptors(pid: u32) -> Vec<String> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Some(fs::read_link(entry.path()).ok()?.display().to_string()))
        .collect()
}

fn signal(name: &str, pid: u32) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success()
    );
}

#[test]
fn workers_inherit_nothing_and_die_with_their_coordinator() {
    let scratch = scratch_with_cue();
    let mut stuck = Stuck::start(&scratch);
    assert!(open_descriptors(stuck.coordinator.id()).iter().any(|path| path.ends_with("cue.json")));

    let mut channels = Vec::new();
    for pid in stuck.family {
        assert_eq!(fs::read(format!("/proc/{pid}/environ")).unwrap(), b"");
        let fields =
            ["Seccomp", "NoNewPrivs", "Threads"].map(|name| status_field(pid, name).unwrap());
        assert_eq!(fields, ["2", "1", "1"]);
        let limits = fs::read_to_string(format!("/proc/{pid}/limits")).unwrap();
        for name in ["Max file size", "Max core file size", "Max data size"] {
            assert!(
                !limits.lines().find(|line| line.starts_with(name)).unwrap().contains("unlimited")
            );
        }
        let mut descriptors = open_descriptors(pid);
        descriptors.retain(|path| path != "/dev/null" && !path.contains(".cwasm"));
        assert!(
            matches!(&descriptors[..], [only] if only.starts_with("socket:")),
            "{descriptors:?}"
        );
        channels.extend(descriptors);
    }
    channels.dedup();
    assert_eq!(channels.len(), 3, "each fork has closed its parent's channel");

    stuck.coordinator.kill().unwrap();
    stuck.assert_workers_die();
}

#[test]
fn ctrl_c_ends_the_run_as_incomplete() {
    let scratch = scratch_with_cue();
    let mut stuck = Stuck::start(&scratch);
    signal("INT", stuck.coordinator.id());
    stuck.exit().exits(3).ends_with_error(&["interrupted", "--resume"]);
    stuck.assert_workers_die();
}

#[test]
fn a_worker_that_the_system_kills_is_not_a_score() {
    let scratch = scratch_with_cue();
    let mut stuck = Stuck::start(&scratch);
    signal("KILL", stuck.family[2]);
    stuck.exit().exits(3).ends_with_error(&["at query cue-q", "a worker died"]);
    stuck.assert_workers_die();
    assert!(!scratch.path("out/run.json").exists());
}

#[test]
fn two_runs_cannot_write_one_folder() {
    let scratch = scratch_with_cue();
    let _stuck = Stuck::start(&scratch);
    for resume in [&[][..], &["--resume"]] {
        let second = scratch.host([&["run", "lww", "--out", "out"], resume].concat());
        second.is_bad_input(&["another run is writing out"]);
    }
}

#[test]
fn the_watchdog_is_not_a_score() {
    let scratch = scratch_with_cue();
    let adapter = guest("endless-loop");
    let flags = ["--data", "cue.json", "--fuel", "1e15", "--watchdog", "1", "--out", "out"];
    let outcome = scratch.host([&["run", &adapter], &flags[..]].concat());
    outcome.exits(3).ends_with_error(&["the watchdog ended a call", "--watchdog"]);
    assert!(!scratch.path("out/run.json").exists());
}

#[test]
fn a_run_that_needs_no_worker_leaves_none_to_reap() {
    // With PR_SET_CHILD_SUBREAPER, orphans become this script's children.
    let name_an_orphan = "import ctypes, os, subprocess, sys
assert ctypes.CDLL(None).prctl(36, 1, 0, 0, 0) == 0
subprocess.run(sys.argv[1:], capture_output=True)
try: print(os.wait())
except ChildProcessError: print('none')";
    let scratch = Scratch::new();
    for argument in ["--help", "--no-such-flag", "missing.wasm", "oracle"] {
        let mut command = Command::new("python3");
        command.args(["-c", name_an_orphan, env!("CARGO_BIN_EXE_longarc-host"), "run", argument]);
        command.current_dir(scratch.path("")).env("LONGARC_STATE_DIR", scratch.path(".state"));
        assert_eq!(Outcome::of(&mut command).succeeds().stdout, "none\n", "run {argument}");
    }
}
