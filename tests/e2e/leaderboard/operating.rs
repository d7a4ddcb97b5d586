//! What a server leaves on its machine, and what clients can take from it.

use std::io::Write;
use std::net::TcpStream;

use super::site::{SMALL, Site, files_under, wait_for};
use crate::support::guest;

#[test]
fn a_withdrawn_entrys_files_go_at_once_unless_another_needs_them() {
    let site = Site::start(SMALL);
    let token = site.token("ada");
    let [first, second] =
        ["structured", "text"].map(|track| site.enqueue(&token, &["bm25", "--track", track]));
    [first, second].into_iter().for_each(|id| drop(site.scored(id)));
    let has_runs = |id: u64| site.scratch.path(&format!("board/seasons/1/entries/{id}")).exists();
    let components = || files_under(&site.scratch.path("board/components")).len();

    site.call("DELETE", &format!("api/v1/entries/{first}"), Some(&token), None).json(200);
    assert_eq!((has_runs(first), has_runs(second), components()), (false, true, 1));
    site.admin(&["withdraw", &second.to_string()]).succeeds();
    assert_eq!((has_runs(second), components()), (false, 0));

    let running = site.enqueue(&token, &[&guest("telltale"), "--option", "spin-on=e"]);
    wait_for("its run", || (site.entry(running)["progress"]["queries"].is_number()).then_some(()));
    site.admin(&["withdraw", &running.to_string()]).succeeds();
    site.scored(site.enqueue(&token, &["lww"]));
    wait_for("its files to go", || (!has_runs(running) && components() == 1).then_some(()));
}

#[test]
fn clients_that_never_read_do_not_keep_others_out() {
    let site = Site::start(SMALL);
    // The replies to these are more than a connection's buffers hold.
    let requests = "GET /style.css HTTP/1.1\r\nHost: test\r\n\r\n".repeat(600);
    let deaf = |_| {
        let mut stream = TcpStream::connect(site.url.strip_prefix("http://").unwrap()).unwrap();
        stream.write_all(requests.as_bytes()).map(|()| stream).unwrap()
    };
    let _clients = Vec::from_iter((0..270).map(deaf));
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .timeout_global(Some(std::time::Duration::from_secs(50)));
    assert_eq!(ureq::Agent::from(config.build()).get(&site.url).call().unwrap().status(), 200);
}

/// A process that adopts orphans and never waits for them is what process 1 would be.
#[test]
#[cfg(target_os = "linux")]
fn a_server_that_adopts_orphans_has_no_zombies() {
    let mut site = Site::start(SMALL);
    let adopt = "import ctypes, os, sys; assert ctypes.CDLL(None).prctl(36, 1, 0, 0, 0) == 0; os.execv(sys.argv[1], sys.argv[1:])";
    let server = site.serve_through(Some(&format!("python3 -c '{adopt}'")), "board");
    site.scored(site.enqueue(&site.token("ada"), &["sqlite"]));
    let is_its_zombie = |status: &String| {
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        field("PPid:") == Some(&server.to_string())
            && field("State:").is_some_and(|it| it.starts_with('Z'))
    };
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let statuses =
        processes.filter_map(|it| std::fs::read_to_string(it.path().join("status")).ok());
    assert_eq!(statuses.filter(is_its_zombie).count(), 0);
}
