macro_rules! baselines {
    ($($name:literal),+) => {
        [$(($name, include_bytes!(concat!("../../../guest-adapters/baselines/built/", $name, ".wasm")))),+]
    };
}

/// The built-in components, by name.
pub static BASELINES: [(&str, &[u8]); 7] =
    baselines!("sqlite", "bm25", "hybrid", "recency", "lww", "full-context", "rag");
