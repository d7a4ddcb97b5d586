//! Creates and builds adapter projects in each guest language.
