//! Builds a WASI module with the standard Go toolchain, and wraps it as a component.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use crate::language::{Built, Folders, Language};
use crate::tool::{self, Run, Tool};

pub(crate) const LANGUAGE: Language = Language {
    name: "go",
    test_command: "go test",
    main_file: "adapter.go",
    templates: &[],
    markers: &["go.mod"],
    build,
};

const GO: Tool = Tool {
    program: "go",
    install: "(1.24 or later) with `brew install go` or `sudo snap install go --classic`",
};

/// For `go list`: each source file of the modules that come from a folder, one on a line.
const LOCAL_FILES: &str = r#"{{with .Module}}{{if or .Main .Replace}}{{println .GoMod}}
    {{- range $.GoFiles}}{{$.Dir}}/{{println .}}{{end}}
    {{- range $.EmbedFiles}}{{$.Dir}}/{{println .}}{{end}}{{end}}{{end}}"#;

fn build(folders: &Folders) -> Result<Built> {
    let go = || -> Result<Command> {
        let mut command = GO.command()?;
        command.current_dir(folders.project).env("PWD", folders.project);
        command.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]);
        Ok(command)
    };
    let module = folders.work.join("module.wasm");
    go()?
        .args(["build", "-buildmode=c-shared", "-buildvcs=false", "-trimpath"])
        // The SDK takes its arena from the runtime's own `sbrk`.
        .arg("-ldflags=-checklinkname=0")
        .arg("-o")
        .arg(&module)
        .run()?;

    let sdk = go()?.args(["list", "-m", "-f", "{{.Dir}}", "longarc"]).read();
    let sdk = sdk.context("the project does not use the SDK; start from `longarc-host new`")?;
    let files = go()?.args(["list", "-buildvcs=false", "-deps", "-f", LOCAL_FILES]).read()?;
    Ok(Built {
        component: wrap(tool::read(&module)?, &Path::new(sdk.trim_end_matches('\n')).join("wit"))?,
        other_inputs: files.lines().filter(|line| !line.is_empty()).map(PathBuf::from).collect(),
    })
}

fn wrap(mut module: Vec<u8>, wit: &Path) -> Result<Vec<u8>> {
    let mut resolve = Resolve::default();
    let (package, _) =
        resolve.push_path(wit).with_context(|| format!("cannot read {}", wit.display()))?;
    // A project has its own copy of the SDK, and that of 0.1.0 has no `full`.
    let select = |name| resolve.select_world(&[package], Some(name));
    let world = select("full").or_else(|_| select("adapter"))?;
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    ComponentEncoder::default()
        .validate(true)
        .module(&module)
        .context("the module lacks the SDK's exports; call `longarc.Export` in an init function")?
        .adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER)?
        .encode()
        .context("cannot turn the WebAssembly module into a component")
}
