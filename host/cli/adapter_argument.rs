use std::path::Path;

use anyhow::Result;
use longarc_runs::Adapter;
use longarc_sandbox::ComponentFile;
use longarc_toolchain::Project;

use crate::terminal;

/// The adapter that an `ADAPTER` argument names. A project is built first if it has changed.
pub fn resolve(argument: &Path) -> Result<Adapter> {
    if !argument.is_dir() {
        return Adapter::find(argument);
    }
    // A built-in name means the same in every folder. `lww/` and `./lww` name the project.
    let is_bare_name = !argument.to_string_lossy().contains('/');
    if is_bare_name && let Ok(built_in) = Adapter::find(argument) {
        if Project::open(argument).is_ok() {
            let name = built_in.name();
            terminal::warn(format_args!(
                "`{name}` is the built-in adapter; the project is ./{name}"
            ));
        }
        return Ok(built_in);
    }
    let project = Project::open(argument)?;
    let name = project.name();
    let announce = || terminal::note(format_args!("building {}", terminal::printable(&name)));
    let file = ComponentFile::from_bytes(project.build_if_changed(announce)?)?;
    Ok(Adapter::Component { name, file, path: Some(project.component_path()) })
}
