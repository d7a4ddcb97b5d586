use std::fs;

use longarc_models::recording::{Outcome, Reader, digest, first_difference, merge};
use longarc_models::{EndpointConfig, ModelSettings};
use rusqlite::Connection;

use super::*;

fn files(setup: &Setup) -> Vec<String> {
    let entries = fs::read_dir(setup.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn replay(setup: &Setup, from: &str, run: &str) -> Gateway {
    let settings = setup.config.resolve().unwrap().settings;
    Gateway::open(&settings, &EndpointConfig::offline(vec![setup.path(from)]), &setup.path(run))
        .unwrap()
}

#[test]
fn a_runs_recording_is_one_file_with_just_what_it_used() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    for text in ["used", "unused"] {
        ask(&setup.caller("earlier"), text);
    }
    let caller = setup.caller("run");
    ask(&caller, "used");
    let keys = caller.exchanges(Phase::Predict);
    drop(caller);
    let bytes = fs::read(setup.path("run")).unwrap();

    let reader = Reader::open(&setup.path("run")).unwrap();
    let exchange = reader.exchange(&keys[0]).unwrap().unwrap();
    assert_eq!(files(&setup), ["earlier", "run", "user"]);
    assert_eq!(exchange.request["messages"][0]["content"], "used");
    assert!(
        matches!(exchange.reply.outcome, Outcome::Chat(r) if r.text.as_deref() == Some("reply 0"))
    );

    let caller = replay(&setup, "run", "again").caller("s");
    assert_eq!(ask(&caller, "used"), "reply 0");
    assert!(send(&caller, request("unused")).is_err());
    assert_eq!(first_difference(&setup.path("run"), &setup.path("again")).unwrap(), None);

    let path = setup.path("run");
    let setup = setup.with(|config| config.recordings.insert(0, path));
    ask(&setup.caller("with a run as --recording"), "new");
    assert_eq!(fs::read(setup.path("run")).unwrap(), bytes);
}

#[test]
fn a_reply_is_on_disk_before_it_is_returned() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    ask(&caller, "hi");
    // The files as `kill -9` would leave them.
    for name in ["run", "run-wal", "user", "user-wal"] {
        fs::copy(setup.path(name), setup.path(&format!("killed-{name}"))).unwrap();
    }
    for from in ["killed-run", "killed-user"] {
        assert_eq!(
            ask(&replay(&setup, from, &format!("from-{from}")).caller("s"), "hi"),
            "reply 0"
        );
    }
}

#[test]
fn the_digest_follows_the_content_alone() {
    let endpoint = Scripted::start(|request| Response::text(request.prompt()));
    let setup = Setup::new(&endpoint);
    for (run, texts) in [("ab", &["a", "b"][..]), ("ba", &["b", "a"]), ("a", &["a"]), ("no", &[])] {
        let caller = setup.caller(run);
        texts.iter().for_each(|text| drop(ask(&caller, text)));
    }
    let digest = |run| digest(&setup.path(run)).unwrap();
    let difference = |a, b| first_difference(&setup.path(a), &setup.path(b)).unwrap().unwrap();
    assert_eq!((digest("ab"), digest("no")), (digest("ba"), digest("missing")));
    assert_ne!(digest("ab"), digest("a"));
    let lacking = format!("in scenario s is missing from {}", setup.path("a").display());
    assert!(difference("ab", "a").ends_with(&lacking) && difference("a", "ab").ends_with(&lacking));

    let edit = "UPDATE replies SET reply = replace(reply, '\"a\"', '\"z\"')";
    Connection::open(setup.path("ba")).unwrap().execute(edit, []).unwrap();
    assert_ne!(digest("ab"), digest("ba"));
    assert!(difference("ab", "ba").ends_with("in scenario s differs"));
}

/// If this fails, recordings that people have paid for no longer match.
#[test]
fn keys_and_digests_never_change() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    let caller = setup.caller("run");
    ask(&caller, "hi");
    ask(&caller, "hi");
    embed(&caller, &["hi"]).unwrap().unwrap();
    let released = "b1deb7a63fe8009ed84d4a8857fea032c563b950c1dfae6e121ee35ace792dfa";
    assert_eq!(digest(&setup.path("run")).unwrap(), released);
}

#[test]
fn merged_shards_keep_their_own_replies_to_one_request() {
    let endpoint = counting();
    let (here, there) = (Setup::new(&endpoint), Setup::new(&endpoint));
    ask(&here.gateway("shard").caller("a"), "hi");
    ask(&there.gateway("shard").caller("b"), "hi");
    ask(&there.gateway("clash").caller("a"), "hi");
    let merged = here.path("merged");
    for shard in [here.path("shard"), there.path("shard"), there.path("missing")] {
        merge(&merged, &shard).unwrap();
    }
    let error = merge(&merged, &there.path("clash")).unwrap_err();
    assert!(format!("{error:#}").contains("different replies for scenario a"), "{error:#}");

    let gateway = replay(&here, "merged", "again");
    assert_eq!(["b", "a"].map(|id| ask(&gateway.caller(id), "hi")), ["reply 1", "reply 0"]);
    assert_eq!(digest(&merged).unwrap(), digest(&here.path("again")).unwrap());
}

#[test]
fn other_files_are_refused_and_left_alone() {
    let endpoint = counting();
    let setup = Setup::new(&endpoint);
    ask(&setup.caller("newer"), "hi");
    Connection::open(setup.path("newer")).unwrap().pragma_update(None, "user_version", 2).unwrap();
    Connection::open(setup.path("other")).unwrap().execute("CREATE TABLE t (c)", []).unwrap();
    fs::write(setup.path("text"), "Notes that someone would hate to lose.\n").unwrap();
    let resolved = setup.config.resolve().unwrap();
    for (name, phrase) in [("newer", "upgrade"), ("other", "other"), ("text", "not a database")] {
        let (path, bytes) = (setup.path(name), fs::read(setup.path(name)).unwrap());
        let writing = Gateway::open(&resolved.settings, &resolved.endpoints, &path).err().unwrap();
        for error in [writing, digest(&path).unwrap_err()] {
            assert!(format!("{error:#}").contains(phrase), "{error:#}");
        }
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn a_run_without_models_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let (settings, path) = (ModelSettings::default(), folder.path().join("run"));
    let caller =
        Gateway::open(&settings, &EndpointConfig::offline(Vec::new()), &path).unwrap().caller("s");
    assert_eq!(send(&caller, request("hi")).unwrap(), Err(ModelError::NotGranted));
    assert_eq!(embed(&caller, &["hi"]).unwrap(), Err(ModelError::NotGranted));
    assert!(!path.exists());
}
