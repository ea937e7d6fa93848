//! Tests of lesson files and exercises, on small lessons written for each.

mod exercises;
mod files;
