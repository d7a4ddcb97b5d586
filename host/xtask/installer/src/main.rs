//! Usage: `conda-forge-installer FOLDER PACKAGE...`
//!
//! Does what `micromamba create --channel conda-forge --prefix FOLDER PACKAGE...` does.

use std::path::Path;

use anyhow::{Context, Result, bail};
use rattler::install::Installer;
use rattler_conda_types::{
    Channel, ChannelConfig, MatchSpec, ParseStrictness, RepoDataRecord, Subdir,
};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, packages @ ..] = arguments.as_slice() else {
        bail!("usage: conda-forge-installer FOLDER PACKAGE...");
    };
    let folder = std::path::absolute(folder)?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly")]
    let cryptography = rustls::crypto::ring::default_provider();
    cryptography.install_default().expect("nothing has used TLS yet");

    let records = solve(packages, &folder).await?;
    let installer = Installer::new().with_execute_link_scripts(true);
    installer.install(&folder, records).await.context("cannot download or unpack a package")?;
    Ok(())
}

/// The builds of `packages` and of all that they need which suit this machine.
async fn solve(packages: &[String], folder: &Path) -> Result<Vec<RepoDataRecord>> {
    let parse = |package: &String| {
        MatchSpec::from_str(package, ParseStrictness::Lenient)
            .with_context(|| format!("`{package}` is no package; write NAME or NAME=VERSION"))
    };
    let specs = packages.iter().map(parse).collect::<Result<Vec<_>>>()?;

    let settings = ChannelConfig::default_with_root_dir(folder.into());
    let channel = Channel::from_str("conda-forge", &settings)?;
    let platform = Subdir::current().context("conda-forge has no packages for this platform")?;
    let available = Gateway::new()
        .query([channel], [platform, Subdir::NoArch], specs.clone())
        .recursive(true)
        .await
        .context("cannot read conda-forge's index; check the network, and HTTPS_PROXY if set")?;

    let machine = VirtualPackages::detect(&VirtualPackageOverrides::from_env(), None)?;
    let task = SolverTask {
        specs,
        virtual_packages: machine.into_generic_virtual_packages().collect(),
        ..SolverTask::from_iter(&available.repodata)
    };
    let solution = resolvo::Solver.solve(task);
    Ok(solution.context("conda-forge has no such packages for this machine")?.records)
}
