//! Redstep's page. It draws what the worker sends and turns clicks into requests; it links no Lua and knows
//! no lesson by name. All state belongs to a [`mount`], so one document can hold many.

#[macro_use]
mod i18n;

mod app;
mod dock;
mod editor;
mod engine;
mod frame;
mod host;
mod keys;
mod mount;
mod progress;
mod report;
mod route;
mod session;
mod storage;
mod ui;
mod workspace;

pub use engine::Engine;
pub use mount::{Mounted, mount};
