//! Tests of lesson files and exercises, on small lessons written for each.

mod cases;
mod exercises;
mod files;
