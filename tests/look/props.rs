//! Furniture and debris.
