//! The sheets that the user has edited.

use regscope_scene::Options;
use regscope_ui::use_stage;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::gallery::Props;
use crate::desk::{Desk, preview};
use crate::storage::sheets::{self, Record};

async fn with_previews(mut records: Vec<Record>) -> Vec<Record> {
    for record in records.iter_mut().filter(|record| record.preview.is_empty()) {
        record.preview = sheets::read(&record.id).await.map(|stored| preview("", &stored.text)).unwrap_or_default();
    }
    records
}

#[component]
pub fn OwnWork(Props { desk, on_close }: &Props) -> Html {
    let records = use_state(Vec::new);
    let listed = records.setter();
    let list = desk.callback(move |desk, ()| {
        let (desk, listed) = (desk.clone(), listed.clone());
        spawn_local(async move { listed.set(with_previews(desk.own_work().await).await) });
    });
    let first_list = list.clone();
    use_effect_with((), move |()| first_list.emit(()));
    let card = |record: &Record| {
        html! { <Card key={record.id.clone()} desk={desk.clone()} record={record.clone()} on_open={on_close.clone()} on_change={list.clone()} /> }
    };
    html! {
        if !records.is_empty() {
            <section aria-label="Your work"><h3>{ "Your work" }</h3><ul class="cards own-work">{ for records.iter().map(card) }</ul></section>
        }
    }
}

#[derive(Properties, PartialEq)]
struct CardProps {
    desk: Desk,
    record: Record,
    on_open: Callback<()>,
    on_change: Callback<()>,
}

#[component]
fn Card(CardProps { desk, record, on_open, on_change }: &CardProps) -> Html {
    use_stage(&desk.stage);
    let (is_renaming, refusal, field, rename_button) =
        (use_state(|| None::<bool>), use_state(|| None), use_node_ref(), use_node_ref());
    let (title, to_field, to_button) = (record.title.clone(), field.clone(), rename_button.clone());
    // `None` until the first renaming, so that opening the list does not move the keyboard.
    use_effect_with(*is_renaming, move |is_renaming| {
        if let Some(field) = to_field.cast::<HtmlInputElement>().filter(|_| *is_renaming == Some(true)) {
            field.set_value(&title);
            field.focus().ok();
            field.select();
        } else if is_renaming.is_some() {
            to_button.cast::<web_sys::HtmlElement>().map(|button| button.focus());
        }
    });
    let (id, opened) = (record.id.clone(), on_open.clone());
    let open = desk.callback(move |desk, _| {
        desk.reopen(id.clone());
        opened.emit(());
    });
    let (doomed, changed) = (record.clone(), on_change.clone());
    let delete = desk.callback(move |desk, _| {
        if gloo::utils::window().confirm_with_message(&format!("Delete “{}” for good?", doomed.title)).unwrap_or(false)
        {
            let (desk, id, changed) = (desk.clone(), doomed.id.clone(), changed.clone());
            spawn_local(async move {
                desk.forget(&id).await;
                changed.emit(());
            });
        }
    });
    let renaming = is_renaming.setter();
    let set_renaming = Callback::from(move |is_on| renaming.set(Some(is_on)));
    let rename = {
        let (id, field, changed) = (record.id.clone(), field.clone(), on_change.clone());
        let (set_renaming, refused) = (set_renaming.clone(), refusal.setter());
        desk.callback(move |desk, event: SubmitEvent| {
            event.prevent_default();
            let title = field.cast::<HtmlInputElement>().map(|field| field.value()).unwrap_or_default();
            let (desk, id, changed, refused) = (desk.clone(), id.clone(), changed.clone(), refused.clone());
            spawn_local(async move {
                refused.set(desk.rename(&id, title.trim()).await.err());
                changed.emit(());
            });
            set_renaming.emit(false);
        })
    };
    // Escape would otherwise close the whole dialog.
    let stop_renaming = set_renaming.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            event.prevent_default();
            stop_renaming.emit(false);
        }
    };

    let when = js_sys::Date::new(&(record.touched as f64).into())
        .to_locale_string("default", &wasm_bindgen::JsValue::UNDEFINED);
    let options = record
        .workspace
        .options
        .iter()
        .filter(|(key, _)| !Options::is_anchor_key(key))
        .map(|(key, value)| format!("{key} {}", Options::split_anchor(value).0));
    let facts: Vec<_> = record.lab.map(|lab| lab.title().to_owned()).into_iter().chain(options).collect();
    let failure = desk.state().sheets().find(|sheet| sheet.record.id == record.id).and_then(|sheet| sheet.failure);
    html! {
        <li>
            <button class="card" onclick={open}>
                <strong>{ &record.title }</strong>
                <code>{ &record.preview }</code>
                <span>{ facts.join(" · ") }</span>
                <span>{ format!("Edited; last open {when}") }</span>
                if let Some(why) = failure { <em class="bad">{ format!("Not stored. {why}.") }</em> }
            </button>
            if *is_renaming == Some(true) {
                <form onsubmit={rename} {onkeydown}>
                    <input ref={field} aria-label="Name" required=true pattern=".*\\S.*" autocomplete="off" />
                    <button class="small" type="submit">{ "Save" }</button>
                    <button class="small" type="button" onclick={set_renaming.reform(|_| false)}>{ "Cancel" }</button>
                </form>
            } else {
                <div>
                    <button ref={rename_button} class="small" aria-label={format!("Rename {}", record.title)} onclick={set_renaming.reform(|_| true)}>{ "Rename" }</button>
                    <button class="small" aria-label={format!("Delete {}", record.title)} onclick={delete}>{ "Delete" }</button>
                </div>
            }
            if let Some(why) = *refusal { <p role="alert">{ format!("{why}, so the name was not changed.") }</p> }
        </li>
    }
}
