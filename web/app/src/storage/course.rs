//! The course's entries: own lessons, drafts and progress. Each fact has its own key, so that two tabs add up.
//!
//! Components read a copy in memory, which also stands in when storage is full or blocked.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Promise;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use yew::Callback;

use super::{StoreError, from_json, outcome, to_json};

#[wasm_bindgen(raw_module = "regscope-storage")]
extern "C" {
    #[wasm_bindgen(js_namespace = course, js_name = readCourse)]
    fn read_course() -> Promise;
    #[wasm_bindgen(js_namespace = course, js_name = writeEntry)]
    fn write_entry(json: &str) -> Promise;
}

#[derive(Default)]
struct Course {
    entries: BTreeMap<String, Rc<str>>,
    /// The keys whose latest write failed.
    failures: BTreeMap<String, StoreError>,
    on_failures: Callback<()>,
}

thread_local! {
    static COURSE: RefCell<Course> = RefCell::default();
}

/// Takes in what other tabs have stored.
pub async fn refresh() {
    let read = outcome(read_course()).await.ok().and_then(|json| from_json::<BTreeMap<String, String>>(&json));
    if let Some(entries) = read {
        COURSE.with_borrow_mut(|course| {
            course.entries = entries.into_iter().map(|(key, value)| (key, value.into())).collect()
        });
    }
}

pub fn get(key: &str) -> Option<Rc<str>> {
    COURSE.with_borrow(|course| course.entries.get(key).cloned())
}

/// The entries whose keys begin with `prefix`, by the rest of their key.
pub fn under(prefix: &str) -> Vec<(String, Rc<str>)> {
    COURSE.with_borrow(|course| {
        let onward = course.entries.range(prefix.to_owned()..);
        onward.map_while(|(key, value)| Some((key.strip_prefix(prefix)?.to_owned(), value.clone()))).collect()
    })
}

/// Why an entry whose key begins with `prefix` is not stored, if one is not.
pub fn failure(prefix: &str) -> Option<StoreError> {
    COURSE.with_borrow(|Course { entries, failures, .. }| {
        failures.iter().find(|(key, _)| key.starts_with(prefix) && entries.contains_key(*key)).map(|(_, &why)| why)
    })
}

/// Hears whenever [`failure`] may give another answer.
pub fn watch_failures(on_failures: Callback<()>) {
    COURSE.with_borrow_mut(|course| course.on_failures = on_failures);
}

pub fn set(key: &str, value: &str) {
    Write { key, value: Some(value), ..Write::default() }.send();
}

pub fn remove(key: &str) {
    Write { key, ..Write::default() }.send();
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Write<'a> {
    pub key: &'a str,
    /// `None` deletes the entry.
    pub value: Option<&'a str>,
    /// Whether losing the write would lose what the user typed.
    pub is_typed: bool,
    /// Another entry, which is deleted if it still has this value.
    pub supersedes: Option<(&'a str, &'a str)>,
}

impl Write<'_> {
    pub fn send(self) {
        COURSE.with_borrow_mut(|Course { entries, .. }| {
            if let Some((old, _)) =
                self.supersedes.filter(|&(old, read)| entries.get(old).is_some_and(|now| **now == *read))
            {
                entries.remove(old);
            }
            match self.value {
                Some(value) => entries.insert(self.key.into(), value.into()),
                None => entries.remove(self.key),
            }
        });
        let (key, has_value, written) = (self.key.to_owned(), self.value.is_some(), write_entry(&to_json(&self)));
        wasm_bindgen_futures::spawn_local(async move {
            let error = outcome(written).await.err().filter(|_| has_value);
            let (before, on_failures) = COURSE.with_borrow_mut(|course| {
                let before = match error {
                    Some(error) => course.failures.insert(key, error),
                    None => course.failures.remove(&key),
                };
                (before, course.on_failures.clone())
            });
            if before != error {
                on_failures.emit(());
            }
        });
    }
}
