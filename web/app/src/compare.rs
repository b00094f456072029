//! Two runs side by side. The left is the workbench's own; the right is a copy with its own options.

use regscope_scene::{Figure, Place, Position, Reply, Request};
use regscope_ui::{Panel, Player, Stage, StageProps, Start, StatusLine, StepSentence, handle_key, use_stage};
use yew::prelude::*;

use crate::desk::Desk;
use crate::theme::use_theme;
use crate::toolbar::{RunOptions, Summary};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub other: Stage,
}

#[component]
pub fn Compare(Props { desk, other }: &Props) -> Html {
    let (left, right) = (&desk.stage, other);
    use_stage(left);
    use_stage(right);
    use_theme(right);
    let front =
        desk.state().comparing.as_ref().and_then(|other| other.opened.views.first().cloned().map(AttrValue::from));
    let on_front = use_callback(desk.clone(), |name: AttrValue, desk| {
        desk.update(|state| state.comparing.as_mut().map(|other| other.opened.views = vec![name.to_string()]));
        desk.save_soon();
    });
    let part = {
        let right = right.clone();
        left.callback(move |left| {
            let right = right.clone();
            left.spawn(|left| go_to_parting(left, right));
        })
    };
    let before = desk.state().sheet.undo.previous().cloned();
    let against_before = {
        let (right, before) = (right.clone(), before.clone());
        move |_| before.iter().for_each(|before| right.open(before.clone(), Start::Suggested))
    };
    let side = |stage: &Stage, name: &'static str| {
        let mut views = stage.state().outline().map(|outline| outline.views.clone()).unwrap_or_default();
        views.sort_by_key(|view| view.place != Place::Main);
        let keys = stage.clone();
        html! {
            <section class="run" aria-label={name} tabindex="-1" onkeydown={move |event| handle_key(&keys, &event)}>
                <div class="toolbar"><h2>{ name }</h2><RunOptions stage={stage.clone()} /><Summary stage={stage.clone()} /></div>
                <Panel stage={stage.clone()} {views} front={front.clone()} on_front={on_front.clone()} />
                <Story stage={stage.clone()} />
            </section>
        }
    };
    let figures = |stage: &Stage| stage.state().outline().map(|outline| outline.figures.clone()).unwrap_or_default();
    let is_settled = left.state().is_settled() && right.state().is_settled();
    html! {
        <main class="compare" data-settled={is_settled.to_string()}>
            <div class="differences">
                { table(&figures(left), &figures(right)) }
                <div class="buttons">
                    <button class="primary" disabled={left.state().is_running() || right.state().is_running()} onclick={part}>{ "Go to where they part" }</button>
                    <button disabled={before.is_none()} onclick={against_before}>{ "Make B the input before the last change" }</button>
                    <button onclick={desk.callback(|desk, _| desk.set_comparison(None))}>{ "Close" }</button>
                </div>
            </div>
            { side(left, "A") }
            { side(right, "B") }
        </main>
    }
}

#[component]
fn Story(StageProps { stage }: &StageProps) -> Html {
    html! {
        <div class="panel">
            <div class="scroller" tabindex="0"><StatusLine stage={stage.clone()} /><StepSentence stage={stage.clone()} /></div>
            <Player stage={stage.clone()} />
        </div>
    }
}

fn table(left: &[Figure], right: &[Figure]) -> Html {
    let other = |figure: &Figure| right.iter().find(|other| other.name == figure.name).map(|other| other.value);
    let row = |name: &'static str, cell: &dyn Fn(&Figure) -> Option<String>| {
        html! { <tr><th scope="row">{ name }</th>{ for left.iter().map(|figure| html! { <td>{ cell(figure) }</td> }) }</tr> }
    };
    let change = |figure: &Figure| match i64::from(other(figure)?) - i64::from(figure.value) {
        0 => Some("same".into()),
        change => Some(format!("{change:+}")),
    };
    html! {
        <div class="scroller" tabindex="0">
            <table>
                <thead><tr><th scope="col">{ "run" }</th>{ for left.iter().map(|figure| html! { <th scope="col">{ &figure.name }</th> }) }</tr></thead>
                <tbody>
                    { row("A", &|figure| Some(figure.value.to_string())) }
                    { row("B", &|figure| Some(other(figure)?.to_string())) }
                    { row("B − A", &change) }
                </tbody>
            </table>
        </div>
    }
}

/// Step 0 only describes the input, so it is not a decision.
async fn go_to_parting(left: Stage, right: Stage) {
    let (Some(Reply::Steps(ours)), Some(Reply::Steps(theirs))) =
        (left.ask(Request::Digest).await, right.ask(Request::Digest).await)
    else {
        return;
    };
    match (1..ours.len().max(theirs.len())).find(|&step| ours.get(step) != theirs.get(step)) {
        Some(step) => [left, right].iter().for_each(|stage| stage.seek(Position::at(step as u32))),
        None => left.tell("The two runs make the same decisions."),
    }
}
