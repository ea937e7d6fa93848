//! Plain data that crosses the worker boundary.
