//! A fresh exercise. Its address holds all that makes it, so a link gives everyone the same one.

use std::rc::Rc;

use regscope_link::Embed;
use regscope_scene::{Difficulty, Lab, Reply, Request};
use regscope_ui::{Channel, Choice, Sharing, copy_text};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::exhibit::{Exhibit, Showing, use_exhibit};
use super::{CONTENTS, Exercise, ExercisePanel, ExerciseSwitch, go_to, only_if, progress, use_heading, use_loaded};
use crate::desk::{Desk, base_url};

/// New seeds are short enough to write on a board.
const FRESH_SEEDS: f64 = 100_000.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Drill {
    pub lab: Lab,
    pub difficulty: Difficulty,
    pub seed: u32,
}

fn difficulty_named(name: &str) -> Option<Difficulty> {
    Difficulty::ALL.into_iter().find(|difficulty| difficulty.name().eq_ignore_ascii_case(name))
}

impl Drill {
    pub fn fresh(lab: Lab, difficulty: Difficulty) -> Self {
        Self { lab, difficulty, seed: (js_sys::Math::random() * FRESH_SEEDS) as u32 }
    }

    pub fn read(words: &[&str]) -> Option<Self> {
        let [lab, difficulty, seed] = words else { return None };
        Some(Self { lab: Lab::from_keyword(lab)?, difficulty: difficulty_named(difficulty)?, seed: seed.parse().ok()? })
    }

    pub fn path(self) -> String {
        format!("{}/{}/{}", self.lab.keyword(), self.difficulty.name(), self.seed)
    }

    pub fn address(self) -> String {
        format!("#/practice/{}", self.path())
    }

    pub fn title(self) -> String {
        format!("{}, {}, seed {}", self.lab.title(), self.difficulty.name(), self.seed)
    }

    pub async fn source(self, channel: &Channel) -> Result<String, String> {
        match channel.ask(Request::Exercise { lab: self.lab, seed: self.seed, difficulty: self.difficulty }).await {
            Reply::Text(source) => Ok(source),
            Reply::Refused(refusal) => Err(format!("The exercise could not be made: {}.", refusal.message)),
            _ => Err("The exercise could not be made.".into()),
        }
    }

    /// The views that a question about this lab is answered from.
    pub fn views(self) -> &'static [&'static str] {
        match self.lab {
            Lab::Program => &["code", "map"],
            Lab::Lcra => &["map", "matrix"],
            Lab::Banks => &["map"],
            Lab::Schedule => &["graph", "timeline"],
            Lab::Copies => &["graph", "registers"],
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub drill: Drill,
}

#[component]
pub fn Practice(Props { desk, drill }: &Props) -> Html {
    let (drill, heading, redraw) = (*drill, use_heading("Practice"), use_force_update());
    let made = use_loaded(drill, |drill| async move {
        let source = drill.source(&Channel::new(Sharing::Shared, Callback::noop())).await?;
        let views = drill.views().iter().map(|&view| view.into()).collect();
        Ok::<_, String>(Rc::new(Embed { source, views, step: Some("start".into()), ..Embed::default() }))
    });
    let (chosen, copied) = (use_state(|| Exercise::Predict), use_state(|| None));
    let (exercise, embed) = (*chosen, made.as_deref().and_then(|made| made.clone().ok()));
    let (stage, _) = use_exhibit(
        desk,
        "Exercise",
        embed.clone().map(|embed| Showing { embed, afresh: true, visit: exercise as u32 }),
    );

    let open = Callback::from(|drill: Drill| go_to(&drill.address()));
    let labs = Lab::ALL.map(|lab| (lab.keyword().into(), lab.title().into())).to_vec();
    let difficulties = Difficulty::ALL.map(|difficulty| (difficulty.name().into(), difficulty.name().into())).to_vec();
    let on_lab = only_if(&open, move |name: String| Some(Drill { lab: Lab::from_keyword(&name)?, ..drill }));
    let on_difficulty =
        only_if(&open, move |name: String| Some(Drill { difficulty: difficulty_named(&name)?, ..drill }));
    let on_seed = only_if(&open, move |event: Event| {
        let field: HtmlInputElement = event.target_unchecked_into();
        field.report_validity();
        Some(Drill { seed: field.value().parse().ok()?, ..drill })
    });
    let outcome = copied.setter();
    let copy = move |_| {
        let (outcome, link) = (outcome.clone(), base_url() + &drill.address());
        wasm_bindgen_futures::spawn_local(async move { outcome.set(Some((drill, copy_text(&link).await))) });
    };
    let on_solved = move |()| {
        progress::solve(&drill.path());
        redraw.force_update();
    };
    html! {
        <main class="practice">
            <div class="course-bar">
                <a href={CONTENTS}>{ "← All lessons" }</a>
                <h2 ref={heading} tabindex="-1">{ "Practice" }</h2>
                <label class="control"><span>{ "lab" }</span><Choice choices={labs} value={drill.lab.keyword()} on_change={on_lab} /></label>
                <label class="control"><span>{ "difficulty" }</span><Choice choices={difficulties} value={drill.difficulty.name()} on_change={on_difficulty} /></label>
                <label class="control"><span>{ "seed" }</span><input class="seed" type="number" required=true min="0" max={u32::MAX.to_string()} value={drill.seed.to_string()} onchange={on_seed} /></label>
                <button onclick={open.reform(move |_| Drill::fresh(drill.lab, drill.difficulty))}>{ "New exercise" }</button>
                <strong class="good" role="status">{ progress::is_solved(&drill.path()).then_some("✓ Solved") }</strong>
                <div class="actions">
                    <span role="status">{ copied.filter(|(own, _)| *own == drill).map(|(_, outcome)| outcome) }</span>
                    <button onclick={copy}>{ "Copy link" }</button>
                    <a href={format!("#/worksheet/{}", drill.path())}>{ "Worksheet" }</a>
                </div>
            </div>
            if let Some(Err(why)) = made.as_deref() { <div class="banner refused"><p role="alert">{ why }</p></div> }
            if let Some(embed) = embed {
                <div class="spread">
                    <article class="prose" tabindex="0" aria-label="Exercise">
                        <ExerciseSwitch chosen={exercise} on_choose={move |next: Option<_>| chosen.set(next.unwrap_or(exercise))} />
                        <ExercisePanel stage={stage.clone()} {exercise} {on_solved} />
                        <pre tabindex="0">{ embed.source.trim_end() }</pre>
                    </article>
                    <div class="exhibit"><Exhibit desk={desk.clone()} {stage} {embed} title={drill.title()} /></div>
                </div>
            }
        </main>
    }
}
