//! Makes a figure's link. It is a module of its own, fetched on a click, so that no first picture waits for a compressor.

use regscope_link::Workspace;
use wasm_bindgen::prelude::*;

/// The link's fragment for a workspace in postcard bytes.
#[wasm_bindgen]
pub fn fragment(workspace: &[u8]) -> Result<String, String> {
    let workspace: Workspace = postcard::from_bytes(workspace).map_err(|error| error.to_string())?;
    workspace.to_fragment().map_err(|error| error.to_string())
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
