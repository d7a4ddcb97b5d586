//! Reads JSON records from files as people save them.
