//! Holds the engine to real Redis.
