//! The user's own sheets, then the examples, grouped by what they show.

use regscope_scene::Lab;
use yew::prelude::*;

use super::own_work::OwnWork;
use crate::desk::Desk;
use crate::examples::{self, Example};

const SHADERS: (&str, &str) = ("shader", "Shaders");

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub on_close: Callback<()>,
}

#[component]
pub fn Gallery(Props { desk, on_close }: &Props) -> Html {
    let mut folders = Lab::ALL.map(|lab| (lab.keyword(), lab.title())).to_vec();
    folders.insert(1, SHADERS);
    let current = desk.state().sheet.record.lab.map(Lab::keyword);
    folders.sort_by_key(|&(folder, _)| Some(folder) != current);
    html! {
        <>
            <OwnWork desk={desk.clone()} on_close={on_close.clone()} />
            { for folders.into_iter().map(|(folder, title)| html! { <Folder {folder} {title} desk={desk.clone()} on_close={on_close.clone()} /> }) }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct FolderProps {
    desk: Desk,
    on_close: Callback<()>,
    folder: &'static str,
    title: &'static str,
}

#[component]
fn Folder(FolderProps { desk, on_close, folder, title }: &FolderProps) -> Html {
    let index = use_state(|| Ok(Vec::new()));
    let setter = index.setter();
    use_effect_with(*folder, |&folder| {
        wasm_bindgen_futures::spawn_local(async move { setter.set(examples::index(folder).await) })
    });
    let card = |example: &Example| {
        let (path, close) = (format!("{folder}/{}", example.file), on_close.clone());
        let open = desk.callback(move |desk, _| {
            desk.open_when(true, examples::named(path.clone()));
            close.emit(());
        });
        html! { <li><button class="card" onclick={open}><strong>{ &example.title }</strong><span>{ &example.shows }</span></button></li> }
    };
    let groups = match &*index {
        Err(why) => html! { <p role="alert">{ why }</p> },
        Ok(examples) => {
            let opens_group = |&(at, example): &(usize, &Example)| {
                examples[..at].iter().all(|earlier| earlier.group != example.group)
            };
            let group = |(_, first): (usize, &Example)| {
                let cards = examples.iter().filter(|example| example.group == first.group).map(card);
                html! { <div class="shelf"><h4>{ &first.group }</h4><ul class="cards">{ for cards }</ul></div> }
            };
            examples.iter().enumerate().filter(opens_group).map(group).collect()
        }
    };
    html! { <section aria-label={*title}><h3>{ title }</h3>{ groups }</section> }
}
