//! Cutaways and silhouettes.
