//! Progress, refusals and notices.

use yew::prelude::*;

use crate::notes::button;
use crate::run_options::Lapsed;
use crate::{Stage, StageProps, Status, use_stage};

#[component]
pub fn StatusLine(StageProps { stage }: &StageProps) -> Html {
    use_stage(stage);
    let state = stage.state();
    html! {
        <>
            { match &state.status {
                Status::Running(progress) => html! {
                    <div class="banner running">
                        <p role="status">{ if progress.is_empty() { "Running…" } else { progress } }</p>
                        <button onclick={stage.callback(Stage::cancel)}>{ "Cancel" }</button>
                    </div>
                },
                Status::Refused(refusal) => html! {
                    <div class="banner refused">
                        <p role="alert">{ capitalized(&refusal.message) }</p>
                        if state.stale { <p class="aside">{ "The pictures are stale: they show the last input that ran." }</p> }
                        { for refusal.remedies.iter().map(|(label, action)| button(stage, label, action)) }
                        if refusal.place.is_none() && refusal.remedies.is_empty() {
                            <button onclick={stage.callback(Stage::run_again)}>{ "Run again" }</button>
                        }
                    </div>
                },
                Status::Empty | Status::Ready => Html::default(),
            } }
            <Lapsed stage={stage.clone()} />
            <p class="notice" role="status">{ state.notice.clone() }</p>
        </>
    }
}

fn capitalized(message: &str) -> String {
    let mut message = message.to_owned();
    message.get_mut(..1).map(str::make_ascii_uppercase);
    message
}
