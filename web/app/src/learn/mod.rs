//! The course: lessons, the glossary, exercises and the lecture mode.

mod by_hand;
mod clicker;
mod contents;
mod drafts;
mod exercise;
mod exhibit;
mod glossary;
mod lecture;
mod library;
mod practice;
mod predict;
mod progress;
mod prose;
mod reader;
mod welcome;
mod worksheet;

use std::cell::Cell;
use std::rc::Rc;

pub use exercise::{ExercisePanel, ExerciseSwitch};
use gloo::utils::{document, window};
pub use glossary::Glossed;
pub use lecture::Lecture;
pub use library::{is_lesson, open_own};
use practice::Drill;
pub use regscope_course::Exercise;
use regscope_ui::use_stage;
use web_sys::HtmlElement;
pub use welcome::{Welcome, note_arrival};
use yew::prelude::*;

use crate::desk::Desk;
use crate::storage::{StoreError, course};

pub const CONTENTS: &str = "#/lessons";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    /// What follows `#/` in the address.
    pub page: String,
}

#[component]
pub fn Page(Props { desk, page }: &Props) -> Html {
    // A teacher's file may be opened again while its page is shown.
    use_stage(&desk.stage);
    let (desk, words) = (desk.clone(), page.trim_end_matches('/').split('/').collect::<Vec<_>>());
    match words[..] {
        ["lessons"] => html! { <contents::Contents {desk} /> },
        ["lessons", name] | ["lessons", name, _] => {
            let part = words.get(2).and_then(|part| part.parse::<usize>().ok()?.checked_sub(1));
            html! { <reader::LessonPage key={page.clone()} {desk} name={name.to_owned()} own={library::own_text(name)} {part} /> }
        }
        ["glossary"] | ["glossary", _] => {
            html! { <glossary::GlossaryPage slug={words.get(1).map(|&slug| slug.to_owned())} /> }
        }
        ["practice", ..] if let Some(drill) = Drill::read(&words[1..]) => {
            html! { <practice::Practice {desk} {drill} /> }
        }
        ["worksheet", ..] if let Some(drill) = Drill::read(&words[1..]) => html! { <worksheet::Worksheet {drill} /> },
        _ => lost("There is no such page."),
    }
}

/// What the reader has brought or typed that storage has refused, and why.
pub fn unstored_work() -> Option<(StoreError, &'static str)> {
    let kinds = [
        (drafts::FIGURE, "your changes to a lesson's figure"),
        (drafts::ANSWER, "your answer"),
        (library::LESSON, "the lesson file that you opened"),
    ];
    kinds.into_iter().find_map(|(kind, what)| Some((course::failure(kind)?, what)))
}

fn lost(why: &str) -> Html {
    html! { <main class="leaf"><div class="banner refused"><p role="alert">{ why }</p><a href={CONTENTS}>{ "All lessons" }</a></div></main> }
}

fn loading() -> Html {
    html! { <main class="leaf"><p role="status">{ "Loading…" }</p></main> }
}

fn go_to(fragment: &str) {
    window().location().set_hash(fragment).ok();
}

fn focus(node: &NodeRef) {
    node.cast::<HtmlElement>().map(|element| element.focus());
}

/// A handler for those events that mean something.
fn only_if<Event, Meaning: 'static>(
    act: &Callback<Meaning>,
    meaning: impl Fn(Event) -> Option<Meaning> + 'static,
) -> Callback<Event> {
    let act = act.clone();
    Callback::from(move |event| meaning(event).into_iter().for_each(|meaning| act.emit(meaning)))
}

/// Names the page, and puts the keyboard at the element that is given the reference.
#[hook]
fn use_heading(title: &str) -> NodeRef {
    let node = use_node_ref();
    let heading = node.clone();
    use_effect_with(title.to_owned(), move |title| {
        document().set_title(&format!("{title} · Regscope"));
        window().scroll_to_with_x_and_y(0.0, 0.0);
        focus(&heading);
    });
    node
}

/// What a task gives for `key`, once it has.
#[hook]
fn use_loaded<Key, Value, Task, Start>(key: Key, start: Start) -> Option<Rc<Value>>
where
    Key: Clone + PartialEq + 'static,
    Value: 'static,
    Task: Future<Output = Value> + 'static,
    Start: FnOnce(Key) -> Task + 'static,
{
    let loaded = use_state(|| None::<(Key, Rc<Value>)>);
    let setter = loaded.setter();
    use_effect_with(key.clone(), move |key| {
        let is_wanted = Rc::new(Cell::new(true));
        let (key, task, is_still_wanted) = (key.clone(), start(key.clone()), is_wanted.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let value = Rc::new(task.await);
            if is_still_wanted.get() {
                setter.set(Some((key, value)));
            }
        });
        move || is_wanted.set(false)
    });
    loaded.as_ref().filter(|(own, _)| *own == key).map(|(_, value)| value.clone())
}
