//! Proxies, private certificates and the limit on open files. Every socket is on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::time::Duration;

use super::providers::sane;
use super::*;
use crate::support::{Outcome, Scratch};

/// Tells `seen` its name at each connection, and hangs up.
fn listen(name: &'static str, seen: &mpsc::Sender<&'static str>) -> u16 {
    let (listener, seen) = (TcpListener::bind("127.0.0.1:0").unwrap(), seen.clone());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || listener.incoming().try_for_each(|_| seen.send(name)));
    port
}

fn only_with(scratch: &Scratch, args: &[&str], variables: &[(&str, &str)]) -> Outcome {
    let mut command = scratch.command(args);
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    Outcome::of(command.envs(variables.iter().copied()))
}

#[test]
fn each_request_goes_where_other_tools_send_it() {
    let (seen, connections) = mpsc::channel();
    let port = listen("server", &seen);
    let proxy = &*format!("http://127.0.0.1:{}", listen("proxy", &seen));
    let socks = &*format!("socks5://127.0.0.1:{}", listen("socks", &seen));
    // A model on loopback never goes through a proxy, but this spelling does not count as loopback.
    let (model, mirror) =
        (format!("http://[::ffff:127.0.0.1]:{port}/v1#m"), format!("http://127.0.0.1:{port}"));
    let ask = ["run", "full-context", "--limit=1", "--model-retries=0", "--model", &model];
    let fetch = ["dataset", "fetch", "locomo", "--mirror", &mirror];
    for (variables, commands, expected) in [
        (vec![("http_proxy", proxy)], 2, "proxy"),
        (vec![("all_proxy", socks), ("HTTP_PROXY", proxy), ("https_proxy", proxy)], 2, "proxy"),
        (vec![("all_proxy", socks)], 2, "socks"),
        (vec![("https_proxy", proxy)], 1, "server"),
        (vec![("http_proxy", proxy), ("no_proxy", "localhost, 127.0.0.1")], 1, "server"),
    ] {
        for args in &[&fetch[..], &ask][..commands] {
            let outcome = only_with(&Scratch::new(), args, &variables);
            assert_eq!(
                Vec::from_iter(connections.try_iter()),
                [expected],
                "{variables:?}: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_private_certificate_is_trusted_through_ssl_cert_file() {
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
    #[allow(deprecated, reason = "the host uses this provider too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config =
        config.with_no_client_auth().with_single_cert(vec![issued.cert.der().clone()], key.into());
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let origin = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let connection = rustls::ServerConnection::new(config.clone()).unwrap();
            let mut stream = BufReader::new(rustls::StreamOwned::new(connection, stream));
            if stream.read_line(&mut String::new()).is_ok() {
                let _ = stream.get_mut().write_all(b"HTTP/1.1 401 -\r\ncontent-length: 0\r\n\r\n");
                let _ = std::io::copy(&mut stream, &mut std::io::sink());
            }
        }
    });

    let model = format!("{origin}/v1#m");
    let ask = ["run", "full-context", "--limit=1", "--model", &model];
    for args in [&ask[..], &["dataset", "fetch", "locomo", "--mirror", &origin]] {
        let scratch = Scratch::new();
        scratch.write("own.pem", issued.cert.pem());
        only_with(&scratch, args, &[]).ends_with_error(&["certificate"]);
        only_with(&scratch, args, &[("SSL_CERT_FILE", "own.pem")]).ends_with_error(&["401"]);
        only_with(&scratch, args, &[("SSL_CERT_FILE", "absent.pem")])
            .is_bad_input(&["SSL_CERT_FILE names absent.pem"]);
    }
}

#[cfg(unix)]
#[test]
fn the_most_requests_in_flight_fit_the_usual_limit_on_open_files() {
    // At its first query, each holds three instances: the history's, the cutoff's and the query's.
    let scenario = |number: usize| {
        let event = |day| json!({ "known_at": day, "text": format!("Note {number}") });
        let query = |day| json!({ "known_at": day, "text": "?", "gold": { "abstained": true } });
        let [first, last] = ["2024-01-01", "2024-01-02"];
        let both = json!({ "events": ([first, last].map(event)), "queries": ([first, first, last].map(query)) });
        format!("{both}\n")
    };
    // The soft limit can be raised. Under the hard one, fewer instances wait at once.
    for (limit, least_peak) in [("-Sn 1024", 512), ("-n 1024", 80)] {
        let crowd = (Mutex::new(0), Condvar::new());
        let endpoint = Scripted::start(move |request| {
            let mut arrived = crowd.0.lock().unwrap();
            *arrived += 1;
            crowd.1.notify_all();
            drop(
                crowd.1.wait_timeout_while(arrived, Duration::from_secs(30), |it| *it < least_peak),
            );
            sane(request)
        });
        let model = endpoint.model("m");
        let args =
            ["run", "full-context", "--data", "d.jsonl", "--in-flight=512", "--model", &model];
        let scratch = Scratch::new();
        scratch.write("d.jsonl", String::from_iter((0..520).map(scenario)));
        Outcome::of(&mut scratch.in_shell(&format!(r#"ulimit {limit} && exec "$@""#), &args))
            .succeeds();
        assert!(endpoint.peak() >= least_peak, "{}", endpoint.peak());
    }
}
