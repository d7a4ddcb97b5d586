//! Wheels of native packages for the component's Python, which no index has. They are built from
//! the recipes in host/toolchain/wasi-wheels/, and kept in the user's cache.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::pip::Pip;
use crate::tool::{self, Run};

pub(super) const PLATFORM: &str = "wasi_0_0_0_wasm32";

/// Each file's path under wasi-wheels/, and its content.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/wasi_wheels.rs"));

const RATTLER: &str = "py-rattler==0.30.0";
const INSTALL_TOOLS: &str = include_str!("install_tools.py");

/// Packages of conda-forge.
struct Compilers {
    name: &'static str,
    packages: [&'static str; 5],
}

const FOR_C: Compilers = Compilers {
    name: "wasi-c-compilers",
    packages: ["python=3.14", "wheel", "zig=0.15.2", "cython=3.3.0", "ninja"],
};
const FOR_RUST: Compilers = Compilers {
    name: "wasi-rust-compilers",
    packages: ["python=3.14", "wheel", "rust=1.96.0", "rust-src=1.96.0", "c-compiler"],
};

/// The part of a recipe that matters outside the builder.
#[derive(Deserialize)]
pub(super) struct Recipe {
    #[serde(skip)]
    pub name: &'static str,
    pub version: String,
    /// Of the source distribution.
    pub sha256: String,
    cargo: Option<IgnoredAny>,
}

impl Recipe {
    pub fn all() -> Vec<Self> {
        let parse = |(path, content): &(&'static str, &[u8])| {
            let name = path.strip_prefix("recipes/")?.strip_suffix(".toml")?;
            Some(Self { name, ..toml::from_slice(content).expect("recipes are tested") })
        };
        FILES.iter().filter_map(parse).collect()
    }

    pub fn find(name: &str, version: &str) -> Option<Self> {
        Self::all().into_iter().find(|recipe| recipe.name == name && recipe.version == version)
    }

    pub fn pinned(&self) -> String {
        format!("{}=={}", self.name, self.version)
    }

    fn file_name(&self) -> String {
        format!("{}-{}-{}.whl", self.name.replace('-', "_"), self.version, tag())
    }

    fn compilers(&self) -> &'static Compilers {
        if self.cargo.is_some() { &FOR_RUST } else { &FOR_C }
    }

    /// The wheel in the cache, after `fill` has put it in the given folder if it was not there.
    fn cached(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let own = format!("recipes/{}.", self.name);
        let inputs =
            FILES.iter().filter(|(path, _)| path.starts_with("builder/") || path.starts_with(&own));
        let mut identity = self.compilers().packages.join(" ");
        identity.extend(inputs.map(|(_, content)| String::from_utf8_lossy(content)));
        let name = format!("{}-{}-for-wasi", self.name, self.version);
        Ok(tool::install_once(&name, &identity, fill)?.join(self.file_name()))
    }

    fn ready_in(&self, folder: Option<&Path>) -> Option<PathBuf> {
        Some(folder?.join(self.file_name())).filter(|wheel| wheel.is_file())
    }

    fn build(&self, pip: &Pip, scratch: &Path, output: &Path) -> Result<()> {
        let programs = self.compilers().install(pip)?.join("bin");
        eprintln!(
            "compiling {} for WebAssembly, which can take some minutes; `build --wheels` takes \
             ready wheels instead",
            self.pinned()
        );
        for (path, content) in FILES {
            tool::write(&scratch.join(path), content)?;
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = [programs.clone()].into_iter().chain(std::env::split_paths(&path));
        let mut builder = Command::new(programs.join("python"));
        builder.current_dir(scratch).env("PATH", std::env::join_paths(path)?);
        // Flags for this machine's own compiler would reach the one for WebAssembly.
        for name in ["CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "PYTHONHOME", "PYTHONPATH"] {
            builder.env_remove(name);
        }
        builder.args(["-s", "-m", "builder", self.name, &tag()]).arg(scratch).arg(output).run()
    }
}

fn tag() -> String {
    format!("cp314-cp314-{PLATFORM}")
}

impl Compilers {
    fn install(&self, pip: &Pip) -> Result<PathBuf> {
        tool::install_once(self.name, &self.packages.join(" "), |prefix| {
            let rattler = tempfile::tempdir()?;
            pip.install_for_host(rattler.path()).arg(RATTLER).run()?;
            let mut installer = Command::new(&pip.python);
            installer.args(["-I", "-c", INSTALL_TOOLS]).arg(rattler.path()).arg(prefix);
            let installed = installer.args(self.packages).run();
            installed.context("cannot install from conda-forge; give ready wheels with `--wheels`")
        })
    }
}

/// The wheel of each recipe: from the folder `ready`, from the cache, or newly built.
pub(super) fn provide(recipes: &[Recipe], ready: Option<&Path>, pip: &Pip) -> Result<Vec<PathBuf>> {
    let scratch = tempfile::tempdir()?;
    let provide_one = |recipe: &Recipe| match recipe.ready_in(ready) {
        Some(wheel) => Ok(wheel),
        None => recipe.cached(|output| recipe.build(pip, scratch.path(), output)),
    };
    recipes.iter().map(provide_one).collect()
}

/// Copies wheels that have proved to work into the cache, where builds without `ready` find them.
pub(super) fn keep(recipes: &[Recipe], ready: Option<&Path>) -> Result<()> {
    for recipe in recipes {
        if let Some(wheel) = recipe.ready_in(ready) {
            recipe.cached(|cache| {
                tool::write(&cache.join(recipe.file_name()), tool::read(&wheel)?)
            })?;
        }
    }
    Ok(())
}

/// Writes the wheel of every recipe into `folder`, as `build --wheels` takes them. `python` has pip.
pub fn write_wasi_wheels(python: &Path, folder: &Path) -> Result<()> {
    let recipes = Recipe::all();
    let pip = Pip::find(python, Path::new("."))?;
    for (recipe, wheel) in recipes.iter().zip(provide(&recipes, None, &pip)?) {
        tool::write(&folder.join(recipe.file_name()), tool::read(&wheel)?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::pyproject::package_name;

    #[test]
    fn each_recipe_has_the_name_by_which_a_dependency_finds_it() {
        let recipes = Recipe::all();
        assert!(recipes.iter().any(|recipe| recipe.name == "pydantic-core"));
        for Recipe { name, sha256, .. } in recipes {
            assert_eq!((package_name(name).as_str(), sha256.len()), (name, 64));
        }
    }
}
