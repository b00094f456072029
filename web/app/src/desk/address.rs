//! The address bar and the browser's history. An entry holds a sheet's id; the address holds a link or a page.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, history, window};
use regscope_link::Workspace;

use super::{Desk, Sheet};
use crate::examples;
use crate::storage::{self, course, sheets};

/// The app's address, without a query or a fragment.
pub fn base_url() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}

impl Desk {
    pub(super) fn watch_window(&self) {
        let on = |name: &'static str, act: fn(&Self, &web_sys::Event)| {
            let (desk, options) = (self.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(&window(), name, options, move |event| act(&desk, event)).forget();
        };
        on("popstate", |desk, _| desk.follow_address());
        on("focus", |desk, _| desk.refresh_course());
        // A phone may end a hidden page with no other event.
        on("visibilitychange", |desk, _| {
            if document().hidden() {
                desk.prepare_to_close();
            }
        });
        on("pagehide", |desk, _| {
            desk.prepare_to_close();
            sheets::release();
        });
        // A page from the back/forward cache has missed whatever was typed since it was left.
        on("pageshow", |desk, event| {
            if js_sys::Reflect::get(event, &"persisted".into()).is_ok_and(|persisted| persisted.is_truthy()) {
                desk.take_up();
                desk.refresh_course();
            }
        });
        on("beforeunload", |desk, event| {
            if !desk.prepare_to_close() || desk.state().sheets().any(Sheet::is_at_risk) {
                event.prevent_default();
            }
        });
    }

    /// Says whether all that was typed will outlast the page.
    fn prepare_to_close(&self) -> bool {
        if self.state().save_timer.is_some() {
            storage::hold_writes();
            self.save();
        }
        storage::journal_unfinished()
    }

    fn refresh_course(&self) {
        let desk = self.clone();
        wasm_bindgen_futures::spawn_local(async move {
            course::refresh().await;
            desk.update(|_| ());
        });
    }

    /// Has the history's entry follow the sheet on show, which had `old_id` until now.
    pub(super) fn readdress(&self, old_id: &str) {
        if entry().is_some_and(|id| id == old_id) {
            self.set_address(&self.state().sheet.record.id, false);
        }
    }

    /// Safari refuses more than 100 of these in ten seconds, so the address does not follow the step.
    pub(super) fn set_address(&self, id: &str, is_new_entry: bool) {
        let set =
            if is_new_entry { web_sys::History::push_state_with_url } else { web_sys::History::replace_state_with_url };
        set(&history(), &id.into(), "", Some(&base_url())).ok();
    }

    pub(super) fn follow_address(&self) {
        let fragment = window().location().hash().unwrap_or_default();
        self.update(|state| state.complaint = None);
        if let Some(file) = fragment.strip_prefix("#/example/") {
            return self.open_when(false, examples::named(file.into()));
        }
        if let Some(page) = fragment.strip_prefix("#/") {
            self.stage.pause();
            self.refresh_course();
            return self.update(|state| (state.page, state.turn) = (Some(page.into()), state.turn + 1));
        }
        match Workspace::from_fragment(&fragment) {
            Some(Ok(workspace)) => return self.show(Sheet::new("Shared link", workspace), false),
            Some(Err(error)) => {
                self.update(|state| state.complaint = Some(format!("The link could not be opened: {error}.")))
            }
            None => {}
        }
        let current = Some(self.state().sheet.record.id.clone()).filter(|id| !id.is_empty());
        let (desk, candidates) = (self.clone(), entry().into_iter().chain(current));
        self.show_when(false, async move {
            for id in candidates {
                if let Some(found) = desk.find(&id).await {
                    return Ok(found);
                }
            }
            desk.latest_work(None).await
        });
    }
}

/// The id of the sheet that the history's current entry is of.
fn entry() -> Option<String> {
    history().state().ok()?.as_string()
}
