macro_rules! baselines {
    ($($name:literal),+) => {
        [$(($name, include_bytes!(concat!("../../../guest-adapters/baselines/built/", $name, ".wasm")))),+]
    };
}

/// The built-in components, by name.
pub static BASELINES: [(&str, &[u8]); 6] =
    baselines!("sqlite", "bm25", "recency", "lww", "full-context", "rag");
