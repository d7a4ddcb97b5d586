//! Bundles a project with esbuild, and puts it in a JavaScript engine with componentize-js.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::language::{Built, Folders, Language};
use crate::tool::{self, Run, Tool};

pub(crate) const LANGUAGE: Language = Language {
    name: "javascript",
    test_command: "npm test",
    main_file: "adapter.js",
    templates: &[],
    markers: &["package.json"],
    build,
};

const INSTALL: &str = "with `brew install node` or `sudo snap install node --classic`";
const NODE: Tool = Tool { program: "node", install: INSTALL };
const NPM: Tool = Tool { program: "npm", install: INSTALL };
const OLDEST_NODE: u32 = 20;

const PACKAGE: &str = include_str!("javascript/package.json");
const PACKAGE_LOCK: &str = include_str!("javascript/package-lock.json");
const SCRIPT: &str = include_str!("javascript/build.js");

fn build(folders: &Folders) -> Result<Built> {
    check_node()?;
    ensure!(
        folders.project.join("sdk/component.js").is_file(),
        "the project has no SDK in sdk/; copy that folder from one that `longarc-host new` makes"
    );
    if lacks_dependencies(folders.project)? {
        NPM.command()?
            .current_dir(folders.project)
            .args(["install", "--no-audit", "--no-fund"])
            .run()?;
    }
    let script = builder()?;
    NODE.command()?.current_dir(folders.project).arg(script).arg(folders.work).run()?;

    let inputs: Vec<PathBuf> =
        serde_json::from_slice(&tool::read(&folders.work.join("inputs.json"))?)?;
    Ok(Built {
        component: tool::read(&folders.work.join("component.wasm"))?,
        other_inputs: inputs.into_iter().map(|input| folders.project.join(input)).collect(),
    })
}

fn check_node() -> Result<()> {
    let version = NODE.command()?.arg("--version").read()?;
    let major =
        version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok());
    ensure!(
        major.is_none_or(|major: u32| major >= OLDEST_NODE),
        "this build needs Node {OLDEST_NODE} or later, not {}; install it {INSTALL}",
        version.trim()
    );
    Ok(())
}

/// Once there is a node_modules, it is left to the package manager that made it.
fn lacks_dependencies(project: &Path) -> Result<bool> {
    let path = project.join("package.json");
    let json = tool::read(&path)?;
    let package: Value =
        serde_json::from_slice(json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&json))
            .with_context(|| format!("{} is not JSON", path.display()))?;
    let has_any = package["dependencies"].as_object().is_some_and(|all| !all.is_empty());
    Ok(has_any && !project.join("node_modules").exists())
}

/// The build script, beside the packages that it imports.
fn builder() -> Result<PathBuf> {
    let folder = tool::install_once("componentize-js", PACKAGE_LOCK, |folder| {
        tool::write(&folder.join("package.json"), PACKAGE)?;
        tool::write(&folder.join("package-lock.json"), PACKAGE_LOCK)?;
        NPM.command()?
            .current_dir(folder)
            .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"])
            .run()
    })?;
    // Releases that pin the same packages share the folder.
    let script =
        folder.join(format!("build-{}.js", &blake3::hash(SCRIPT.as_bytes()).to_hex()[..12]));
    if !script.exists() {
        crate::write_atomically(&script, SCRIPT.as_bytes())?;
    }
    Ok(script)
}
