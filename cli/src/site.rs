//! `redstep site`, which only the npm package has, since only that carries the site.

use wasm_bindgen::prelude::*;

use crate::system::{ExitCode, NodeError, complain};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy it into a folder, for any static host
    Copy {
        /// A new or empty folder, or one that holds an earlier copy
        folder: String,
    },
    /// Serve it on 127.0.0.1
    Serve {
        /// 0 takes a free one
        #[arg(long, default_value_t = 8080, value_name = "N")]
        port: u16,
    },
}

#[wasm_bindgen(raw_module = "redstep:site")]
extern "C" {
    #[wasm_bindgen(catch, js_name = copySite)]
    fn copy_site(folder: &str) -> Result<(), NodeError>;
    /// Goes on after `main` has returned.
    #[wasm_bindgen(js_name = serveSite)]
    fn serve_site(port: u16);
}

pub fn run(command: &Command) -> ExitCode {
    match command {
        Command::Copy { folder } => {
            if let Err(error) = copy_site(folder) {
                complain(format!("{folder}: {}", std::io::Error::from(error)));
                return ExitCode::from(crate::BAD_USAGE);
            }
        }
        Command::Serve { port } => serve_site(*port),
    }
    ExitCode::SUCCESS
}
