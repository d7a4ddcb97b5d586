//! The process that `serve` runs: the workers on threads of their own, and HTTP beside them.

mod api;
mod call;
mod connections;
mod openapi;
mod reply;
mod site;
mod stalls;
mod upload;

use std::fs::File;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::middleware::map_response;
use parking_lot::Mutex;

use crate::board_set::BoardSet;
use crate::folder::Folder;
use crate::public_view::{Cache, Ranking};
use crate::store::Store;
use crate::worker::{Activity, Worker};
use crate::{Log, State};

const ASYNC_THREADS: usize = 2;
/// Also the most connections to the database.
const BLOCKING_THREADS: usize = 32;

/// A leaderboard that has its folder and its port, and is ready to run.
pub struct Server {
    app: Arc<App>,
    /// At least one.
    workers: Vec<Worker>,
    listener: TcpListener,
    _lock: File,
}

/// What requests share.
struct App {
    folder: Folder,
    board_set: Arc<BoardSet>,
    activity: Arc<Activity>,
    idle_stores: Mutex<Vec<Store>>,
    rankings: Cache<Arc<Ranking>>,
    ranking_pages: Cache<Bytes>,
    uploads: upload::Uploads,
    log: Log,
}

impl Server {
    /// Makes the leaderboard if the folder has none, and picks up after a crash.
    pub fn open(path: &Path, listen: &str, log: Log) -> Result<Self> {
        let board_set = Arc::new(BoardSet::load(&Folder(path.to_owned()))?);
        let listener = TcpListener::bind(listen).with_context(|| {
            format!("cannot listen on {listen}; give --listen a free HOST:PORT, or port 0 for any")
        })?;
        let folder = Folder::create(path)?;
        let _lock = folder.lock()?;
        let store = Store::open(&folder)?;
        let boards: Vec<_> =
            board_set.open_boards.iter().map(|open_board| &open_board.board).collect();
        store.offer(&folder, &board_set.settings, &boards)?;
        store.recover()?;

        let entries = store.entries_not_withdrawn()?;
        let runs = entries.iter().map(|entry| folder.entry(entry.season, entry.id));
        let in_use = entries.iter().filter(|entry| entry.state != State::Failed);
        let components = in_use.map(|entry| folder.component(&entry.component_hash));
        folder.sweep(&runs.chain(components).collect());

        let activity = Arc::new(Activity::default());
        let app = Arc::new(App {
            folder: folder.clone(),
            board_set: board_set.clone(),
            activity: activity.clone(),
            idle_stores: Mutex::default(),
            rankings: Cache::default(),
            ranking_pages: Cache::default(),
            uploads: upload::Uploads::default(),
            log,
        });
        let worker = |_| {
            let (folder, board_set, activity) =
                (folder.clone(), board_set.clone(), activity.clone());
            Ok(Worker { store: Store::open(&folder)?, folder, board_set, activity, log })
        };
        let workers: Vec<_> = (0..board_set.jobs().get()).map(worker).collect::<Result<_>>()?;
        workers[0].enter_baselines()?;
        Ok(Self { app, workers, listener, _lock })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    pub fn has_submitters(&self) -> Result<bool> {
        Ok(self.workers[0].store.tokens()?.iter().any(|token| token.revoked_at.is_none()))
    }

    /// Calls `on_ready`, and returns on SIGINT or SIGTERM. The process must then end, which ends
    /// the workers: their entries are back in the queue.
    pub fn run(self, on_ready: impl FnOnce() -> Result<()>) -> Result<()> {
        let Self { app, workers, listener, _lock: lock } = self;
        let log = app.log;
        // A panic's message may quote the text that it was about, and that may be hidden data.
        std::panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            log(&format!("warning: a thread panicked at {place}; please report this"));
        }));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(ASYNC_THREADS)
            .max_blocking_threads(BLOCKING_THREADS)
            .enable_all()
            .build()?;
        let router = site::add_routes(api::add_routes(Router::new()))
            .fallback(call::not_found)
            .method_not_allowed_fallback(call::wrong_method)
            // Every handler that reads a body has a limit of its own.
            .layer(DefaultBodyLimit::disable())
            .layer(map_response(reply::with_safeguards))
            .with_state(app.clone());

        runtime.block_on(async {
            let stop = connections::stop_signal()?;
            listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(listener)?;
            on_ready()?;
            let lock = Arc::new(lock);
            for worker in workers {
                let (shown, lock) = (app.clone(), lock.clone());
                thread::Builder::new().name("worker".into()).spawn(move || {
                    let _lock = lock;
                    worker.run(|store, entry| shown.prepare_pages(store, entry))
                })?;
            }
            tokio::spawn(connections::serve(
                listener,
                router,
                app.board_set.settings.upload_seconds,
            ));
            stop.await;
            anyhow::Ok(())
        })?;
        runtime.shutdown_background();
        Store::open(&app.folder)?.release()
    }
}

impl App {
    /// Runs `work` where it may block.
    async fn with_store<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let app = self.clone();
        let borrow = move || {
            let idle = app.idle_stores.lock().pop();
            let store = idle.map_or_else(|| Store::open(&app.folder), Ok)?;
            let result = work(&app, &store);
            app.idle_stores.lock().push(store);
            result
        };
        tokio::task::spawn_blocking(borrow).await?
    }
}
