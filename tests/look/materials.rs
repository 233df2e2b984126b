//! Procedural surfaces.
