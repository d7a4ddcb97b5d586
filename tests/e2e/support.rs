//! Runs the binary in a scratch folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A test adapter that `cargo xtask guests` built.
pub fn guest(name: &str) -> String {
    let path = repository().join(format!("target/guests/{name}.wasm"));
    assert!(path.exists(), "{} is missing; run `cargo xtask guests`", path.display());
    path.display().to_string()
}

/// A tiny dataset, or another synthetic file, in the `samples/` of any suite.
pub fn sample(path: &str) -> String {
    let suites = fs::read_dir(repository().join("host/benchmarks/src/suites")).unwrap();
    let mut paths = suites.map(|suite| suite.unwrap().path().join("samples").join(path));
    paths.find(|path| path.exists()).unwrap().display().to_string()
}

/// A path in the public benchmarks' folder. Tests that use it carry
/// `#[ignore = "needs LONGARC_DATA"]`, and `cargo xtask test` includes them when it is set.
pub fn public_data(path: &str) -> String {
    let folder = std::env::var_os("LONGARC_DATA").expect("LONGARC_DATA is not set");
    repository().join(folder).join(path).display().to_string()
}

/// Copies a file, or a folder with all that is in it.
pub fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for name in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name()) {
            copy(&from.join(&name), &to.join(&name));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
}

/// A working folder outside the checkout, with a per-user recording of its own.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn read_lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_longarc-host"));
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("LONGARC_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env("LONGARC_STATE_DIR", self.path(".state"));
        command
    }

    /// Runs `script` in a shell, where `"$@"` is the binary with `args`.
    pub fn in_shell(&self, script: &str, args: &[&str]) -> Command {
        let host = self.command(args);
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "sh"]).arg(host.get_program()).args(args);
        shell.envs(host.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.current_dir(self.0.path());
        shell
    }

    pub fn host(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// Runs `run ARGS --json --out OUT` to its end and returns run.json.
    pub fn run(&self, out: &str, args: &[&str]) -> Value {
        self.host([&["run"], args, &["--json", "--out", out]].concat()).succeeds().json()
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Asserts exit code 2 and a last line on stderr that is the error and has all of `phrases`.
    #[track_caller]
    pub fn is_bad_input(&self, phrases: &[&str]) {
        assert_eq!(self.code, Some(2), "{self:#?}");
        self.ends_with_error(phrases);
    }

    #[track_caller]
    pub fn ends_with_error(&self, phrases: &[&str]) {
        let line = self.stderr.lines().last().unwrap_or_default();
        assert!(line.starts_with("error: "), "{}", self.stderr);
        for phrase in phrases {
            assert!(line.contains(phrase), "{phrase:?} is not in: {line}");
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
