//! Looks, as one pass.
