//! Pausing before a decision, and asking what it will be.

use regscope_scene::{Position, Question, Reply, Request, Sentence, Span, Subject, Verdict};
use regscope_ui::{SentenceText, Stage, use_stage};
use yew::prelude::*;

use super::exercise::{ExerciseProps, verdict};
use super::focus;
use super::progress::{self, Score};

#[derive(Clone, Default)]
struct Quiz {
    turn: Turn,
    /// The choices made at this question, in order.
    tried: Vec<usize>,
    score: Score,
    has_skipped: bool,
}

#[derive(Clone, Default)]
enum Turn {
    #[default]
    Loading,
    /// With the step that it is about.
    Asking(u32, Question),
    Over,
    NothingToAsk,
}

/// The value that a question is about.
pub fn subject(question: &Question) -> Option<Subject> {
    Sentence::spans(&question.prompt.lead).find_map(|span| match span {
        Span::Value(name) => Some(Subject::Value(name.into())),
        Span::Text(_) => None,
    })
}

/// Finds the first question after a step, and shows the moment before it.
async fn pose(stage: &Stage, after: u32) -> Option<Turn> {
    let Some(Reply::Question(Some((step, question)))) = stage.ask(Request::Question(after)).await else { return None };
    stage.state().steps().contains(&step).then_some(())?;
    stage.seek(Position::at(step - 1));
    stage.select(subject(&question));
    Some(Turn::Asking(step, question))
}

#[component]
pub fn Predict(ExerciseProps { stage, on_solved }: &ExerciseProps) -> Html {
    use_stage(stage);
    let (quiz, prompt, onward) = (use_state(Quiz::default), use_node_ref(), use_node_ref());
    let first_step = *stage.state().steps().start();
    let begin = {
        let (stage, quiz) = (stage.clone(), quiz.setter());
        Callback::from(move |after: u32| {
            let quiz = quiz.clone();
            stage.spawn(|stage| async move {
                let turn = match pose(&stage, after).await {
                    None => pose(&stage, first_step).await,
                    found => found,
                };
                quiz.set(Quiz { turn: turn.unwrap_or(Turn::NothingToAsk), ..Quiz::default() });
            });
        })
    };
    let (start, now) = (begin.clone(), stage.state().look.position.step);
    use_effect_with(stage.clone(), move |stage| {
        let stage = stage.clone();
        stage.begin_quiz();
        start.emit(now);
        move || stage.end_quiz()
    });

    let (step, question) = match &quiz.turn {
        Turn::Loading => return Html::default(),
        Turn::NothingToAsk => {
            return html! { <p>{ "This run has no decision to predict: each has only one sensible answer." }</p> };
        }
        Turn::Over => (0, None),
        Turn::Asking(step, question) => (*step, Some(question)),
    };
    let choices = question.map_or(&[][..], |question| &question.choices);
    let latest = quiz.tried.last().map(|&index| &choices[index].1);
    let is_answered = quiz.tried.iter().any(|&index| choices[index].1.right);
    let choice = |(index, (label, judged)): (usize, &(String, Verdict))| {
        let (is_right, is_tried, quiz, onward) =
            (judged.right, quiz.tried.contains(&index), quiz.clone(), onward.clone());
        let onclick = stage.callback(move |stage| {
            let mut next = (*quiz).clone();
            if next.tried.is_empty() {
                next.score.add(is_right);
                progress::add_prediction(is_right);
            }
            next.tried.push(index);
            quiz.set(next);
            stage.seek(Position::at(if is_right { step } else { step - 1 }));
            if is_right {
                focus(&onward);
            }
        });
        let (class, mark) = if is_right { ("right", "✓ ") } else { ("wrong", "✗ ") };
        html! { <button class={is_tried.then_some(class)} {onclick}>{ is_tried.then_some(mark) }{ label }</button> }
    };
    let go_on = {
        let (quiz, prompt, on_solved, is_over) = (quiz.clone(), prompt.clone(), on_solved.clone(), question.is_none());
        stage.callback(move |stage| {
            focus(&prompt);
            if is_over {
                return begin.emit(first_step);
            }
            let (quiz, on_solved, has_skipped) = (quiz.clone(), on_solved.clone(), quiz.has_skipped || !is_answered);
            stage.spawn(|stage| async move {
                let turn = pose(&stage, step).await;
                let is_solved = turn.is_none() && !has_skipped;
                quiz.set(Quiz { turn: turn.unwrap_or(Turn::Over), tried: Vec::new(), score: quiz.score, has_skipped });
                if is_solved {
                    on_solved.emit(());
                }
            });
        })
    };
    let asked =
        question.map_or_else(|| Sentence::new("That was the last decision.", ""), |question| question.prompt.clone());
    html! {
        <>
            <p ref={prompt} class="prompt" tabindex="-1" aria-live="polite" aria-atomic="true"><SentenceText stage={stage.clone()} sentence={asked} /></p>
            <div class="buttons choices" role="group" aria-label="Choices">{ for choices.iter().enumerate().map(choice) }</div>
            { verdict(stage, latest) }
            <div class="buttons">
                <button ref={onward} class={is_answered.then_some("primary")} onclick={go_on}>
                    { if question.is_none() { "Start again" } else if is_answered { "Next question" } else { "Skip" } }
                </button>
                if question.is_some() && !is_answered && now != step - 1 {
                    <button onclick={stage.callback(move |stage| stage.seek(Position::at(step - 1)))}>{ "Back to the question" }</button>
                }
                if quiz.score.asked > 0 { <span class="score">{ quiz.score.words() }</span> }
            </div>
        </>
    }
}
