//! How requirements are resolved, locked and refused, with made-up packages.

use std::fs;

use super::{IDLE_ADAPTER, offline, with_wheels};
use crate::support::Scratch;

fn project(scratch: &Scratch, dependencies: &str, top_level: &str) {
    scratch.write("mine/pyproject.toml", format!("[project]\ndependencies = {dependencies}"));
    scratch.write("mine/adapter.py", format!("{top_level}\n{IDLE_ADAPTER}"));
}

#[test]
fn a_dependency_that_cannot_be_bundled_is_named() {
    let scratch = with_wheels();
    for (dependencies, message) in [
        // Its older, pure release must not be taken in its place.
        ("['outer']", "`crunch==2.0`, needed by `middle`, needed by `outer`, has native code"),
        ("['outer', 'gpu-kit']", "(and so has each of `crunch`)"),
        ("['mislabelled']", "`mislabelled==1.0` has native code"),
        ("['numpy<2']", "numpy==2.5.5"),
        ("['absent']", "cannot install the dependencies in pyproject.toml"),
    ] {
        project(&scratch, dependencies, "");
        offline(&scratch, &["build", "mine"]).is_bad_input(&[message]);
        assert!(!scratch.path("mine/longarc.lock").exists());
    }
}

/// Each build stops at the adapter's top level, which is sooner than its end.
#[test]
fn the_lock_file_holds_versions_and_hashes() {
    let scratch = with_wheels();
    let (older, newer) = ("drifting-1.0-py3-none-any.whl", "drifting-2.0-py3-none-any.whl");
    let bundles = |dependencies: &str| {
        project(&scratch, dependencies, "raise SystemExit('far enough')");
        let outcome = offline(&scratch, &["build", "mine"]);
        outcome.is_bad_input(&["far enough"]);
        outcome.stderr
    };
    fs::rename(scratch.path("wheels").join(newer), scratch.path(newer)).unwrap();
    let first = bundles("['portable']");
    assert!(first.contains("drifting==1.0") && !first.contains("crunch"), "{first}");
    fs::rename(scratch.path(newer), scratch.path("wheels").join(newer)).unwrap();

    let again = bundles("['portable']");
    assert!(again.contains("drifting==1.0"), "{again}");
    assert!(!again.contains("resolving") && !again.contains("bytecode"), "{again}");
    let grown = bundles("['portable', 'dual-speed']");
    assert!(grown.contains("drifting==1.0") && grown.contains("dual-speed==1.0"), "{grown}");

    fs::remove_dir_all(scratch.path("mine/.longarc")).unwrap();
    fs::copy(scratch.path("wheels").join(newer), scratch.path("wheels").join(older)).unwrap();
    let tampered = offline(&scratch, &["build", "mine"]);
    tampered.is_bad_input(&["cannot install the packages in longarc.lock"]);
    assert!(tampered.stderr.contains("DO NOT MATCH THE HASHES"), "{}", tampered.stderr);

    assert!(bundles("['portable', 'drifting>=2']").contains("drifting==2.0"));
}

#[test]
fn a_placeholder_can_be_imported_and_derived_from_but_not_used() {
    let scratch = with_wheels();
    let top_level = "import yaml; assert not yaml.HAS_MMAP
from gpu.memory import Buffer, OutOfMemoryError
class Mine(Buffer):
    size: Buffer[int] | None
try:
    assert not hasattr(Mine(), 'anything')
except OutOfMemoryError:
    pass
Buffer.allocate(1)";
    let settings = "['gpu-kit', 'PyYAML']\n[tool.longarc]\nplaceholders = ['GPU_Kit']";
    project(&scratch, settings, top_level);
    let outcome = offline(&scratch, &["build", "mine"]);
    let used = "`gpu.memory.Buffer.allocate` was used, but `gpu-kit` is only a placeholder";
    outcome.is_bad_input(&["adapter.py:9", used]);
    assert!(outcome.stderr.contains("pyyaml==1.0, without its speed-ups"), "{}", outcome.stderr);
}
