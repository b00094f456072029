//! Doing the engine's whole job, and having it judged.

use std::rc::Rc;

use regscope_scene::{Reply, Request, Sentence, Task, Verdict};
use regscope_ui::{SentenceText, Stage};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::drafts::{ANSWER, Draft, OtherVersions};
use super::exercise::{ExerciseProps, verdict};
use super::{only_if, use_loaded};
use crate::storage::course;

#[component]
pub fn ByHand(ExerciseProps { stage, on_solved }: &ExerciseProps) -> Html {
    let task = use_loaded(stage.clone(), |stage| async move {
        // Another tab may have gone on with the answer.
        course::refresh().await;
        if let Some(Reply::Task(task)) = stage.ask(Request::Task).await { task.map(Rc::new) } else { None }
    });
    match task.as_deref() {
        None => Html::default(),
        Some(None) => {
            html! { <p>{ "This input cannot be done by hand: it is too large, or leaves nothing to decide." }</p> }
        }
        Some(Some(task)) => {
            html! { <Answer stage={stage.clone()} task={task.clone()} on_solved={on_solved.clone()} /> }
        }
    }
}

#[derive(Properties, PartialEq)]
struct AnswerProps {
    stage: Stage,
    task: Rc<Task>,
    on_solved: Callback<()>,
}

#[component]
fn Answer(AnswerProps { stage, task, on_solved }: &AnswerProps) -> Html {
    let draft = use_memo((), |()| Draft::open(ANSWER, &stage.state().input));
    let answer = use_state(|| draft.text().unwrap_or(&task.template).to_owned());
    let judged = use_state(|| None::<Verdict>);
    let write = {
        let (draft, answer, judged) = (draft.clone(), answer.setter(), judged.setter());
        Callback::from(move |text: String| {
            draft.keep(&text);
            answer.set(text);
            judged.set(None);
        })
    };
    let check = {
        let (answer, judged, on_solved) = (answer.clone(), judged.setter(), on_solved.clone());
        stage.callback(move |stage| {
            let (request, judged, on_solved) = (Request::Grade((*answer).clone()), judged.clone(), on_solved.clone());
            stage.spawn(|stage| async move {
                let verdict = match stage.ask(request).await {
                    Some(Reply::Verdict(verdict)) => verdict,
                    Some(Reply::Refused(refusal)) => Verdict { right: false, why: Sentence::plain(refusal.message) },
                    _ => return,
                };
                if verdict.right {
                    on_solved.emit(());
                }
                judged.set(Some(verdict));
            });
        })
    };
    let onkeydown = only_if(&check, |event: KeyboardEvent| {
        (event.key() == "Enter" && (event.ctrl_key() || event.meta_key())).then_some(())
    });
    let oninput = write.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    let (template, rows) = (task.template.clone(), (answer.lines().count() + 1).clamp(4, 14));
    html! {
        <>
            <p class="prompt"><SentenceText stage={stage.clone()} sentence={task.prompt.clone()} /></p>
            if answer.contains('#') { <p class="hint">{ "What follows a # is a comment, so write before it." }</p> }
            <textarea aria-label="Your answer" rows={rows.to_string()} wrap="off" spellcheck="false" autocapitalize="off" value={(*answer).clone()} {oninput} {onkeydown} />
            <div class="buttons">
                <button class="primary" title="Ctrl + Enter" onclick={check.reform(drop)}>{ "Check" }</button>
                <button disabled={*answer == task.template} onclick={write.reform(move |_| template.clone())}>{ "Start again" }</button>
            </div>
            { verdict(stage, judged.as_ref()) }
            <OtherVersions {draft} />
            <details class="input"><summary>{ "The best answer known" }</summary><pre tabindex="0">{ &task.solution }</pre></details>
        </>
    }
}
