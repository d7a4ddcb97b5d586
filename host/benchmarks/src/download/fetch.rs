//! Downloads a public benchmark.
//!
//! Files gather in a hidden folder and get their final name together, because part of a BEAM tier
//! would run as if it were all of it. A second attempt keeps the files that the first one finished.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
pub use longarc_common::download::Progress;
use longarc_common::download::{save, sha256_of};
use ureq::Agent;

use super::{Download, Pin, PinnedFile};
use crate::input::{self, MAX_RECORD_BYTES};

/// How long a server may take to accept a connection, and then how long it may be silent.
const TIMEOUT: Duration = Duration::from_secs(if cfg!(test) { 2 } else { 60 });

#[derive(Debug)]
pub struct Fetched {
    pub path: PathBuf,
    pub was_present: bool,
    /// Files that equal their pinned hash.
    pub verified: usize,
    /// Files for which no hash is known. They were only checked to be complete JSON.
    pub unverified: usize,
}

impl Download {
    /// Where the files come from: the official home, or a mirror laid out like an output folder.
    pub fn source(&self, mirror: Option<&str>) -> Result<String> {
        let Some(mirror) = mirror else { return Ok(self.url.into()) };
        ensure!(
            mirror.starts_with("http://") || mirror.starts_with("https://"),
            "the mirror {mirror:?} is not a URL; start it with https:// or http://"
        );
        Ok(format!("{}/{}", mirror.trim_end_matches('/'), self.path))
    }

    /// Downloads from `source` into `folder`. It never replaces what is there.
    pub fn fetch(
        &self,
        source: &str,
        folder: &Path,
        progress: &mut dyn Progress,
    ) -> Result<Fetched> {
        let path = folder.join(self.path);
        let files = self.files();
        let was_present = path.exists();
        if was_present {
            for file in &files {
                let present = file.below(&path);
                if !file.optional || present.exists() {
                    file.check(&present).with_context(|| {
                        format!(
                            "{} is in the way; move it, or choose another --out",
                            path.display()
                        )
                    })?;
                }
            }
        } else {
            let staging = folder.join(format!(".{}.partial", self.name));
            let outcome = gather(&files, source, &staging, progress).and_then(|gathered| {
                create_parent(&path)?;
                fs::rename(gathered, &path)
                    .with_context(|| format!("cannot write {}", path.display()))
            });
            // This fails, as it should, while the folder holds files for the next attempt.
            let _ = fs::remove_dir(&staging);
            outcome?;
        }
        let present = files.iter().filter(|file| file.below(&path).exists());
        let (verified, unverified): (Vec<_>, Vec<_>) = present.partition(|file| file.pin.is_some());
        Ok(Fetched { path, was_present, verified: verified.len(), unverified: unverified.len() })
    }
}

fn gather(
    files: &[PinnedFile],
    source: &str,
    staging: &Path,
    progress: &mut dyn Progress,
) -> Result<PathBuf> {
    let (gathered, incoming) = (staging.join("complete"), staging.join("incoming"));
    let agent = agent(source)?;
    for (file, number) in files.iter().zip(1..) {
        let target = file.below(&gathered);
        if target.exists() && file.check(&target).is_ok() {
            continue;
        }
        let url = format!("{source}{}", file.suffix);
        let failed = || format!("cannot download {url}");
        let mut response = match agent.get(&url).call() {
            Ok(response) => response,
            Err(ureq::Error::StatusCode(404)) if file.optional => continue,
            Err(error) => bail!("{}: {error}; try again, or give another --mirror", failed()),
        };
        let size = file.pin.map(|pin| pin.bytes).or(response.body().content_length());
        progress.start(number, files.len(), size);

        create_parent(&incoming)?;
        let limit = file.pin.map_or(MAX_RECORD_BYTES as u64, |pin| pin.bytes);
        let saved = save(response.body_mut().as_reader().take(limit + 1), &incoming, progress)
            .and_then(|()| file.check(&incoming))
            .and_then(|()| create_parent(&target))
            .and_then(|()| Ok(fs::rename(&incoming, &target)?));
        if saved.is_err() {
            let _ = fs::remove_file(&incoming);
        }
        saved.with_context(failed)?;
    }
    Ok(gathered)
}

fn agent(source: &str) -> Result<Agent> {
    let config = longarc_common::http::client(source)?;
    Ok(config.timeout_connect(Some(TIMEOUT)).timeout_per_read(Some(TIMEOUT)).build().into())
}

fn create_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

impl PinnedFile {
    fn below(&self, root: &Path) -> PathBuf {
        self.suffix.strip_prefix('/').map_or_else(|| root.to_owned(), |inner| root.join(inner))
    }

    fn check(&self, path: &Path) -> Result<()> {
        let Some(Pin { sha256, .. }) = self.pin else {
            return input::records(path)?
                .sharing_one_limit()
                .try_for_each(|record| record?.keys().map(drop));
        };
        let found = sha256_of(path)?;
        ensure!(found == sha256, "not the official file: its SHA-256 is {found}, not {sha256}");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_download_that_stalls_times_out() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n[").unwrap();
            stream
        });
        let request = agent(&url).unwrap().get(&url).config().proxy(None).build();
        let error = request.call().unwrap().body_mut().read_to_vec().unwrap_err();
        assert!(matches!(error, ureq::Error::Timeout(_)), "{error}");
        drop(server.join());
    }
}
