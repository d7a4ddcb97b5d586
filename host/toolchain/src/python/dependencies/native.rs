//! Native packages that need no WASI build.

/// They fall back on Python when their extensions are missing, but publish no pure wheel.
const SPEED_UPS: [&str; 4] = ["aiohttp", "frozenlist", "markupsafe", "pyyaml"];

/// A package, and one that imports it but works without it.
const IMPORTED_BUT_UNUSED: [(&str, &str); 3] = [
    // For its async API.
    ("greenlet", "sqlalchemy"),
    // For a Qdrant server.
    ("grpcio", "qdrant-client"),
    // For images.
    ("pillow", "llama-index-core"),
];

pub(super) fn has_only_speed_ups(package: &str) -> bool {
    SPEED_UPS.contains(&package)
}

pub(super) fn is_unused_by(package: &str, dependent: &str) -> bool {
    IMPORTED_BUT_UNUSED.contains(&(package, dependent))
}
