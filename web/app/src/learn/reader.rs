//! One lesson: a part of its text at a time, beside the figure that the text drives.

use std::rc::Rc;

use gloo::utils::history;
use regscope_course::{Lesson, Part, Spot};
use regscope_ui::is_typing;
use wasm_bindgen::JsValue;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::clicker::{Click, KEYS, fill_screen, use_presenting};
use super::exhibit::{Exhibit, Showing, is_narrow, use_exhibit};
use super::prose::Typesetter;
use super::{CONTENTS, ExercisePanel, go_to, library, loading, lost, only_if, progress, use_heading, use_loaded};
use crate::desk::Desk;
use crate::examples::Example;

#[derive(Properties, PartialEq)]
pub struct PageProps {
    pub desk: Desk,
    pub name: String,
    /// The text, if it came from the reader's own file.
    pub own: Option<Rc<str>>,
    pub part: Option<usize>,
}

#[component]
pub fn LessonPage(PageProps { desk, name, own, part }: &PageProps) -> Html {
    match use_loaded((name.clone(), own.clone()), |(name, own)| library::load(name, own)).as_deref() {
        None => loading(),
        Some(Err(why)) => lost(why),
        Some(Ok((lesson, next))) => {
            html! { <Reader desk={desk.clone()} name={name.clone()} lesson={lesson.clone()} next={next.clone()} part={part.unwrap_or(0)} /> }
        }
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    desk: Desk,
    name: String,
    lesson: Rc<Lesson>,
    next: Option<Example>,
    part: usize,
}

#[component]
fn Reader(Props { desk, name, lesson, next, part }: &Props) -> Html {
    let title = if lesson.title.is_empty() { "Your lesson" } else { &lesson.title };
    let (heading, current) = (use_heading(title), use_node_ref());
    let (state, presents) = (use_state(|| (lesson.opening(*part), 0)), use_state(|| false));
    let ((spot, visit), is_presenting) = (*state, *presents);
    let (part, cue) = (&lesson.parts[spot.part], lesson.cue(spot));
    let go = Callback::from(move |spot| state.set((spot, visit + 1)));
    let (after, before, exercise) = (lesson.after(spot), lesson.before(spot), cue.and_then(|cue| cue.exercise));
    let embed = (*use_memo(spot, |&spot| lesson.figure(spot).map(Rc::new))).clone();
    let (stage, draft) =
        use_exhibit(desk, title, embed.clone().map(|embed| Showing { embed, afresh: exercise.is_some(), visit }));

    let turn = {
        let (go, presents) = (go.clone(), presents.setter());
        Callback::from(move |click| match click {
            Click::Forward => after.into_iter().for_each(|spot| go.emit(spot)),
            Click::Back => before.into_iter().for_each(|spot| go.emit(spot)),
            Click::Leave => presents.set(false),
        })
    };
    let scale = use_presenting(is_presenting, turn.clone());
    let onkeydown = only_if(&turn, |event: KeyboardEvent| match event.key().as_str() {
        _ if is_typing(&event) || event.alt_key() || event.meta_key() || event.shift_key() => None,
        "ArrowRight" => Some(Click::Forward),
        "ArrowLeft" => Some(Click::Back),
        _ => None,
    });
    let is_last_part = spot.part + 1 == lesson.parts.len();
    use_effect_with((name.clone(), spot.part), move |(name, part)| remember(name, *part, is_last_part));
    let in_sight = current.clone();
    use_effect_with(visit, move |&visit| {
        in_sight.cast::<Element>().filter(|_| visit > 0).inspect(bring_into_sight);
    });

    // On a narrow screen the blocks and the figure share one column, in this order.
    let order = |block: usize, place: usize| format!("order: {}", 2 * block + place);
    let lit = cue.map(|cue| cue.block);
    let on_cue = go.reform(move |cue| Spot { cue: Some(cue), ..spot });
    let typesetter = Typesetter { figures: &lesson.figures, current_cue: spot.cue, on_cue };
    let is_opening = spot == lesson.opening(spot.part);
    let block = |(index, node)| {
        let is_lit = lit == Some(index);
        html! {
            <div class={classes!("block", is_lit.then_some("lit"))} style={order(index, 0)}>
                if is_lit && !is_opening { <span ref={current.clone()} class="bookmark" /> }
                { typesetter.one(node) }
                if let Some(exercise) = exercise.filter(|_| is_lit) { <ExercisePanel stage={stage.clone()} {exercise} /> }
            </div>
        }
    };
    let part_button = |(index, part): (usize, &Part)| {
        let (label, opening) = (format!("Part {}: {}", index + 1, part.title), lesson.opening(index));
        html! {
            <li><button aria-label={label.clone()} title={label} aria-current={(index == spot.part).then_some("step")} onclick={go.reform(move |_| opening)}>{ index + 1 }</button></li>
        }
    };
    let (onward, destination) = match (after, next) {
        (Some(after), _) => (if after.part == spot.part { "Next" } else { "Next part" }, None),
        (None, Some(next)) => ("Next lesson", Some(library::address(library::name_of(next)))),
        (None, None) => ("All lessons", Some(CONTENTS.into())),
    };
    let forward = turn.clone();
    let go_on = move |_| destination.as_deref().map_or_else(|| forward.emit(Click::Forward), go_to);
    html! {
        <main class={classes!("lesson", is_presenting.then_some("lecture"))} tabindex="-1" {onkeydown}>
            <div class="course-bar">
                <a href={CONTENTS}>{ "← All lessons" }</a>
                <h2 ref={heading} tabindex="-1">{ title }</h2>
                <ol class="phases" aria-label="Parts">{ for lesson.parts.iter().enumerate().map(part_button) }</ol>
                <div class="actions">
                    if is_presenting { <button onclick={|_| fill_screen()}>{ "Full screen" }</button> }
                    <button title={KEYS} onclick={move |_| presents.set(!is_presenting)}>{ if is_presenting { "Leave the lecture" } else { "Present" } }</button>
                </div>
            </div>
            <div class="spread">
                <article class="prose" tabindex="0" aria-label="Text">
                    if is_opening { <span ref={current.clone()} class="bookmark" /> }
                    <h3 aria-live="polite" hidden={part.title.is_empty()}>{ &part.title }</h3>
                    if spot.part == 0 && !part.cues.is_empty() { <p class="hint">{ "Press a ▸ link, or Next, to move the figure." }</p> }
                    <div key={spot.part} class="blocks">{ for part.blocks.iter().enumerate().map(block) }</div>
                </article>
                <div class="pager">
                    <button aria-disabled={before.is_none().to_string()} onclick={turn.reform(|_| Click::Back)}>{ "Back" }</button>
                    <span>{ format!("Part {} of {}", spot.part + 1, lesson.parts.len()) }</span>
                    <button class="primary" onclick={go_on}>{ onward }</button>
                </div>
                if let Some(embed) = embed {
                    <div class="exhibit" style={order(lit.or(part.fence).unwrap_or(part.blocks.len()), 1)}>
                        <Exhibit desk={desk.clone()} stage={stage.clone()} {embed} {draft} title={title.to_owned()} scale={is_presenting.then(|| scale.powf(0.75))} />
                    </div>
                }
            </div>
        </main>
    }
}

/// Keeps the part in the address, for a link or a reload, and in the reader's progress.
fn remember(lesson: &str, part: usize, is_last: bool) {
    let address = format!("{}/{}", library::address(lesson), part + 1);
    history().replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok();
    progress::reach(lesson, part);
    if is_last {
        progress::finish(lesson);
    }
}

/// A paragraph with the figure under it goes to the top.
fn bring_into_sight(bookmark: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(if is_narrow() { ScrollLogicalPosition::Start } else { ScrollLogicalPosition::Nearest });
    bookmark.scroll_into_view_with_scroll_into_view_options(&options);
}
