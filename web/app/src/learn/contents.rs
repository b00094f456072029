//! The Lessons tab: the course, fresh exercises, and the reader's own lessons.

use gloo::file::{Blob, ObjectUrl};
use gloo::utils::window;
use regscope_scene::{Difficulty, Lab};
use regscope_ui::use_stage;
use yew::prelude::*;

use super::practice::Drill;
use super::{glossary, go_to, library, progress, use_heading, use_loaded};
use crate::desk::DeskProps;
use crate::examples::Example;
use crate::files::OpenButton;

/// A browser does not ask the service worker for a download, so the template is part of the app, to be saved offline.
const TEMPLATE: &str = include_str!("../../../../static/lessons/template.md");

#[component]
pub fn Contents(DeskProps { desk }: &DeskProps) -> Html {
    // The desk says when another tab's progress has been read.
    use_stage(&desk.stage);
    let (heading, redraw) = (use_heading("Lessons"), use_force_update());
    let template = use_memo((), |()| ObjectUrl::from(Blob::new_with_options(TEMPLATE, Some("text/markdown"))));
    let index = use_loaded((), |()| library::index());
    let lessons = index.as_deref().and_then(|index| index.as_deref().ok()).unwrap_or_default();
    let is_finished = |entry: &Example| progress::is_finished(library::name_of(entry));
    let numbered: Vec<_> = (1..).zip(lessons).collect();
    let shelf = |group: &[(u32, &Example)]| {
        let cards = group.iter().map(|(number, entry)| html! { <li>{ card(entry, &format!("{number}. ")) }</li> });
        html! { <><h3>{ &group[0].1.group }</h3><ul class="cards">{ for cards }</ul></> }
    };
    let onward = numbered.iter().find(|(_, entry)| !is_finished(entry)).map(|(number, entry)| {
        let verb = if progress::has_begun() { "Go on with" } else { "Start with" };
        html! { <a class="primary" href={resume(entry)}>{ format!("{verb} lesson {number}") }</a> }
    });
    let own = |entry: &Example| {
        let (name, redraw) = (entry.file.clone(), redraw.clone());
        let question = format!("Remove “{}” from this browser?", entry.title);
        let remove = move |_| {
            if window().confirm_with_message(&question).unwrap_or(false) {
                library::remove_own(&name);
                redraw.force_update();
            }
        };
        html! { <li>{ card(entry, "") }<button class="small" aria-label={format!("Remove {}", entry.title)} onclick={remove}>{ "Remove" }</button></li> }
    };
    let own: Html = library::own_lessons().iter().map(own).collect();
    let forget = move |_| {
        if window()
            .confirm_with_message("Forget which lessons and exercises you have done, and your answers?")
            .unwrap_or(false)
        {
            progress::forget();
            redraw.force_update();
        }
    };
    html! {
        <main class="leaf contents">
            <h2 ref={heading} tabindex="-1">{ "Learn register allocation" }</h2>
            <p>{ "A shader has hundreds of values, and a GPU has a few registers to keep them in. These lessons show how a compiler \
                  decides what goes where, by running the real algorithms in front of you. Each takes five to ten minutes. You need \
                  to know only what a register is." }</p>
            <p class="buttons">
                { onward }
                <span>{ format!("{} of {} finished", lessons.iter().filter(|entry| is_finished(entry)).count(), lessons.len()) }</span>
                <a href={glossary::ADDRESS}>{ "Glossary" }</a>
            </p>
            if let Some(Err(why)) = index.as_deref() { <div class="banner refused"><p role="alert">{ why }</p></div> }
            { for numbered.chunk_by(|one, next| one.1.group == next.1.group).map(shelf) }

            <h3>{ "Practice" }</h3>
            <p>{ "A new problem every time, judged by the engines. Share one by its link, or print it as a worksheet." }</p>
            <ul class="cards drills">{ for Lab::ALL.map(drills) }</ul>

            <h3>{ "Your own lessons" }</h3>
            <p>{ "A lesson is a Markdown file whose " }<code>{ "regscope" }</code>{ " code fences become figures. " }
                <a href={template.to_string()} download="my-lesson.md">{ "Save a template" }</a>{ ", edit it and open it here. It stays in your browser." }</p>
            <ul class="cards">{ own }</ul>
            <p><OpenButton desk={desk.clone()} label="Open a lesson file" accept=".md,.markdown" /></p>

            <h3>{ "Your progress" }</h3>
            <p>
                if progress::predictions().asked > 0 { { format!("Predictions: {}. ", progress::predictions().words()) } }
                { if progress::is_stored() { "Progress is kept in this browser and sent nowhere." } else { "This browser's storage is full or blocked, so progress lasts only until the page is closed." } }
            </p>
            <p><button onclick={forget}>{ "Forget my progress" }</button></p>
        </main>
    }
}

/// Where the reader left off, or the start of a lesson that is new or finished.
fn resume(entry: &Example) -> String {
    let name = library::name_of(entry);
    let part = progress::part_of(name).filter(|_| !progress::is_finished(name));
    format!("{}/{}", library::address(name), part.unwrap_or(0).saturating_add(1))
}

fn card(entry: &Example, number: &str) -> Html {
    let name = library::name_of(entry);
    html! {
        <a class="card" href={resume(entry)}>
            <strong>{ number }{ &entry.title }</strong>
            <span>{ &entry.shows }</span>
            if progress::is_finished(name) {
                <em class="good">{ "✓ Finished" }</em>
            } else if let Some(part) = progress::part_of(name) {
                <em>{ format!("At part {}", part.saturating_add(1)) }</em>
            }
        </a>
    }
}

fn drills(lab: Lab) -> Html {
    let job = match lab {
        Lab::Program => "Give a program's values their registers.",
        Lab::Lcra => "Pack vectors into as few registers as you can.",
        Lab::Banks => "Place ranges of registers in banks and bundles.",
        Lab::Schedule => "Order instructions to fill their delay slots.",
        Lab::Copies => "Order a parallel copy so that no value is lost.",
    };
    let button = |difficulty: Difficulty| {
        let kind = format!("{}/{}/", lab.keyword(), difficulty.name());
        let text = match progress::solved_count(&kind) {
            0 => difficulty.name().into(),
            solved => format!("{} · {solved} solved", difficulty.name()),
        };
        let onclick = move |_| go_to(&Drill::fresh(lab, difficulty).address());
        html! { <button aria-label={format!("{}: {text}", lab.title())} {onclick}>{ text }</button> }
    };
    html! { <li><div class="card"><strong>{ lab.title() }</strong><span>{ job }</span><div class="buttons">{ for Difficulty::ALL.map(button) }</div></div></li> }
}
