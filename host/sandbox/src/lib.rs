//! Runs adapters deterministically in confined worker processes.
