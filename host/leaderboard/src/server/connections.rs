//! Accepts connections. Unlike `axum::serve`, it gives each of them deadlines.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::stalls::WriteDeadline;

/// Leaves file descriptors for the workers under the usual limit of 1,024.
const MAX_CONNECTIONS: usize = 256;
const BUFFER_BYTES: usize = 64 << 10;
/// Also how long an idle connection is kept.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// After this a connection takes no more requests, and has as long again to finish its last.
const LIFETIME: Duration = Duration::from_secs(600);
const LINGER: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub(super) async fn serve(listener: TcpListener, router: Router, upload_seconds: u64) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let grace = LIFETIME + Duration::from_secs(upload_seconds);
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            continue;
        };
        let (router, places) = (router.clone(), places.clone());
        tokio::spawn(async move {
            converse(stream, router, grace, &places).await;
            drop(place);
        });
    }
}

/// Whatever goes wrong here is the client's affair, so errors are dropped.
async fn converse(mut stream: TcpStream, router: Router, grace: Duration, places: &Semaphore) {
    let _ = stream.set_nodelay(true);
    {
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
        builder.max_buf_size(BUFFER_BYTES);
        let service = TowerToHyperService::new(router);
        let mut connection = pin!(
            builder
                .serve_connection(TokioIo::new(WriteDeadline::new(&mut stream, places)), service)
        );
        match timeout(LIFETIME, &mut connection).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => return,
            Err(_) => {
                connection.as_mut().graceful_shutdown();
                let _ = timeout(grace, connection).await;
            }
        }
    }
    // Closing on unread bytes resets the connection, and a client that is still sending a refused
    // upload would never see the reason.
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

#[cfg(unix)]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
