//! A deterministic, Redis-compatible engine.
