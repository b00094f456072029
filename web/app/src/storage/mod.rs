//! The user's work in the browser's IndexedDB. `web/glue/storage` runs the transactions.
//!
//! A write is handed over when its function is called, not when its future is polled, so that a page which is closing can
//! still have it journaled.

pub mod course;
pub mod sheets;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::DomException;

#[wasm_bindgen(raw_module = "regscope-storage")]
extern "C" {
    /// Has new writes wait a moment, so that none is under way when the page is frozen.
    #[wasm_bindgen(js_namespace = pending, js_name = holdWrites)]
    pub fn hold_writes();
    /// Puts the writes that have not finished where the next page finds them. Says whether all that was typed is safe.
    #[wasm_bindgen(js_namespace = pending, js_name = journalUnfinished)]
    pub fn journal_unfinished() -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreError {
    Full,
    Blocked,
}

impl std::fmt::Display for StoreError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "This browser's storage is {}", if *self == Self::Full { "full" } else { "blocked" })
    }
}

async fn outcome(promise: Promise) -> Result<JsValue, StoreError> {
    JsFuture::from(promise).await.map_err(|error| {
        let is_full = error.dyn_ref::<DomException>().is_some_and(|error| error.name() == "QuotaExceededError");
        if is_full { StoreError::Full } else { StoreError::Blocked }
    })
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("what is stored is plain data")
}

fn from_json<Value: serde::de::DeserializeOwned>(json: &JsValue) -> Option<Value> {
    serde_json::from_str(&json.as_string()?).ok()
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

pub fn fresh_id() -> String {
    format!("{:x}-{:x}", now(), (js_sys::Math::random() * f64::from(u32::MAX)) as u32)
}
