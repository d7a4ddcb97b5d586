use anyhow::Result;

use crate::process::{Run, cargo};
use crate::{guests, repository, tools};

#[derive(clap::Args)]
pub struct Args {
    /// Measure only these, such as `inspect` or `ingest`; see benches/performance/main.rs
    names: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    guests::build(&guests::Args::default())?;
    let mut bench = cargo(repository());
    bench.args(["bench", "--locked", "--bench", "performance", "--"]).args(&args.names);
    bench.envs(tools::python::provide()?).envs(tools::peers::provide()?);
    bench.envs(tools::native_libraries::provide()?);
    if let Some(data) = std::env::var_os("LONGARC_DATA") {
        bench.env("LONGARC_DATA", std::path::absolute(data)?);
    }
    bench.run()
}
