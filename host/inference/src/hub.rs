//! Hugging Face's hub, through the cache that its own tools use.
//!
//! The `hf-hub` crate would not do. Its version 1 needs some 200 crates and AWS-LC, and the earlier
//! ones ignore `SSL_CERT_FILE`, `HF_HUB_CACHE` and `HF_HUB_OFFLINE`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use longarc_common::download::{Progress, save, sha256_of};
use tempfile::NamedTempFile;
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Method, Request, Response};
use url::Url;

const TIMEOUT_SECONDS: u64 = 60;
const MAX_RENAMINGS: usize = 4;

/// One commit of one model.
pub(crate) struct Snapshot {
    /// The model's folder in the cache.
    folder: PathBuf,
    commit: String,
    /// None if only the cache may be used.
    remote: Option<Remote>,
}

struct Remote {
    agent: Agent,
    /// Ends in `resolve/`.
    root: Url,
    token: Option<String>,
}

struct Metadata {
    commit: String,
    etag: String,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> Result<PathBuf> {
    let caches = variable("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches?.join("huggingface")));
    home.context("there is no home folder for the hub's cache; set HF_HOME")
}

fn is_hash(text: &str) -> bool {
    text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Snapshot {
    /// `repository` is `OWNER/NAME[@REVISION]`. If the hub cannot be reached, the cache may do.
    pub fn find(repository: &str, is_offline: bool) -> Result<Self> {
        let repository = repository.trim_end_matches('/');
        let (id, revision) = repository.split_once('@').unwrap_or((repository, "main"));
        let is_name = |it: &str| {
            it.starts_with(|c: char| c.is_ascii_alphanumeric())
                && it.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        ensure!(
            id.splitn(2, '/').chain([revision]).all(is_name),
            "write it like hf://sentence-transformers/all-MiniLM-L6-v2"
        );
        let cache = variable("HF_HUB_CACHE")
            .map_or_else(|| Ok(home()?.join("hub")), |it| anyhow::Ok(it.into()))?;
        let folder = cache.join(format!("models--{}", id.replace('/', "--")));
        let reference = folder.join("refs").join(revision);
        let cached = fs::read_to_string(&reference).unwrap_or_else(|_| revision.to_owned());
        let cached =
            Some(cached.trim().to_owned()).filter(|it| folder.join("snapshots").join(it).is_dir());

        let is_on = |it: String| ["1", "ON", "YES", "TRUE"].contains(&it.to_uppercase().as_str());
        if is_offline || variable("HF_HUB_OFFLINE").is_some_and(is_on) {
            let commit = cached.context(
                "it is not in the hub's cache; run once without HF_HUB_OFFLINE or --offline",
            )?;
            return Ok(Self { folder, commit, remote: None });
        }
        let remote = Remote::new(id)?;
        let commit = match (remote.metadata(revision, "config.json"), cached) {
            (Ok(Some(Metadata { commit, .. })), _) => commit,
            (Ok(None), _) => {
                bail!("the hub has no such model, or it has no config.json; check the name")
            }
            (Err(_), Some(commit)) => return Ok(Self { folder, commit, remote: None }),
            (Err(error), None) => return Err(error),
        };
        if commit != revision && !fs::read_to_string(&reference).is_ok_and(|it| it == commit) {
            publish(&reference, |file| Ok(file.write_all(commit.as_bytes())?))?;
        }
        Ok(Self { folder, commit, remote: Some(remote) })
    }

    /// None if the model has no such file.
    pub fn file(&self, name: &str, progress: &mut dyn Progress) -> Result<Option<PathBuf>> {
        let [path, absence] =
            ["snapshots", ".no_exist"].map(|it| self.folder.join(it).join(&self.commit).join(name));
        let Some(remote) = self.remote.as_ref().filter(|_| !path.exists() && !absence.exists())
        else {
            return Ok(path.exists().then_some(path));
        };
        let Some(Metadata { etag, .. }) = remote.metadata(&self.commit, name)? else {
            return publish(&absence, |_| Ok(())).map(|()| None);
        };
        let blob = self.folder.join("blobs").join(&etag);
        if !blob.exists() {
            let url = remote.root.join(&format!("{}/{name}", self.commit))?;
            publish(&blob, |file| remote.download(&url, &etag, file.path(), progress))
                .with_context(|| format!("cannot download {name}"))?;
        }
        let relative = format!("{}blobs/{etag}", "../".repeat(2 + name.matches('/').count()));
        link(&blob, &relative, &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Some(path))
    }
}

/// Other processes see the whole file or none of it.
fn publish(path: &Path, write: impl FnOnce(&mut NamedTempFile) -> Result<()>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let unwritable =
        || format!("cannot write in {}; choose another HF_HUB_CACHE", folder.display());
    fs::create_dir_all(folder).with_context(unwritable)?;
    // Unlike a temporary file's, these permissions let others share the cache.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new()
        .suffix(".incomplete")
        .make_in(folder, create)
        .with_context(unwritable)?;
    write(&mut file)?;
    file.persist(path).map(drop).with_context(unwritable)
}

fn link(blob: &Path, relative: &str, path: &Path) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(relative, path);
    #[cfg(not(unix))]
    let linked = fs::hard_link(blob, path);
    let _ = (blob, relative);
    // Another process may have been quicker.
    linked.or_else(|error| if path.exists() { Ok(()) } else { Err(error) })
}

impl Remote {
    fn new(id: &str) -> Result<Self> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let root = format!("{}/{id}/resolve/", endpoint.trim_end_matches('/'));
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|it| it.parse::<u32>().ok());
        let timeout = Some(Duration::from_secs(seconds.map_or(TIMEOUT_SECONDS, u64::from)));
        let config = longarc_common::http::client(&root)?
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(timeout)
            .timeout_per_read(timeout);
        let token_file = variable("HF_TOKEN_PATH")
            .map(PathBuf::from)
            .or_else(|| Some(home().ok()?.join("token")));
        let token = variable("HF_TOKEN").or_else(|| fs::read_to_string(token_file?).ok());
        let root = Url::parse(&root).context("HF_ENDPOINT is not a URL")?;
        Ok(Self { agent: config.build().into(), root, token })
    }

    fn send(&self, method: Method, url: &Url, redirects: u32) -> Result<Response<ureq::Body>> {
        // With compression, the ETag would not be the content's hash.
        let mut request = Request::builder()
            .method(method)
            .uri(url.as_str())
            .header("accept-encoding", "identity");
        if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.root.origin()) {
            request = request.header("authorization", format!("Bearer {}", token.trim()));
        }
        let request =
            self.agent.configure_request(request.body(())?).max_redirects(redirects).build();
        let response = self
            .agent
            .run(request)
            .context("cannot reach the hub; try again, or use file:///FOLDER")?;
        match response.status().as_u16() {
            status @ (401 | 403) => bail!(
                "the hub gives HTTP {status}; check the name, and for a private model HF_TOKEN"
            ),
            ..=399 | 404 => Ok(response),
            status => bail!("the hub gives HTTP {status}; try again"),
        }
    }

    fn metadata(&self, revision: &str, name: &str) -> Result<Option<Metadata>> {
        let mut url = self.root.join(&format!("{revision}/{name}"))?;
        for _ in 0..MAX_RENAMINGS {
            let response = self.send(Method::HEAD, &url, 0)?;
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            let etag =
                header("x-linked-etag").or(header("etag").filter(|_| response.status() == 200));
            let etag = etag.map(|etag| etag.trim_start_matches("W/").trim_matches('"'));
            match (header("x-repo-commit"), etag, header("location")) {
                _ if response.status() == 404 => return Ok(None),
                // Both become the names of files.
                (Some(commit), Some(etag), _) if is_hash(commit) && is_hash(etag) => {
                    return Ok(Some(Metadata { commit: commit.to_owned(), etag: etag.to_owned() }));
                }
                (_, _, Some(location)) => url = url.join(location)?,
                _ => break,
            }
        }
        bail!("the server does not answer as the hub does; check HF_ENDPOINT")
    }

    fn download(
        &self,
        url: &Url,
        etag: &str,
        path: &Path,
        progress: &mut dyn Progress,
    ) -> Result<()> {
        let mut response = self.send(Method::GET, url, 10)?;
        ensure!(response.status() == 200, "the hub gives HTTP {}", response.status());
        progress.start(1, 1, response.body().content_length());
        save(response.body_mut().as_reader(), path, progress)?;
        // Only a large file is named by its SHA-256.
        let found = sha256_of(path)?;
        ensure!(
            etag.len() != found.len() || etag == found,
            "it arrived damaged; run the command again"
        );
        Ok(())
    }
}
