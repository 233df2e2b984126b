//! Shadowed local lights.
