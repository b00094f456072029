//! The sheets that open over the workbench.

mod embed;
mod gallery;
mod help;
mod own_work;
mod share;

use regscope_ui::copy_text;
use web_sys::{HtmlDialogElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::desk::Desk;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialog {
    Gallery,
    Share,
    Embed,
    Help,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub open: Option<Dialog>,
    pub on_close: Callback<()>,
}

#[component]
pub fn Dialogs(Props { desk, open, on_close }: &Props) -> Html {
    let node = use_node_ref();
    let element = node.clone();
    use_effect_with(open.is_some(), move |&is_open| {
        element
            .cast::<HtmlDialogElement>()
            .map(|dialog| if is_open { drop(dialog.show_modal()) } else { dialog.close() })
            .unwrap_or(())
    });
    let desk = desk.clone();
    let (title, content) = match open {
        None => ("", Html::default()),
        Some(Dialog::Gallery) => ("Examples", html! { <gallery::Gallery {desk} on_close={on_close.clone()} /> }),
        Some(Dialog::Share) => ("Share", html! { <share::Share {desk} /> }),
        Some(Dialog::Embed) => ("Embed", html! { <embed::EmbedDialog {desk} /> }),
        Some(Dialog::Help) => ("Help", html! { <help::Help /> }),
    };
    html! {
        <dialog ref={node} class={title.to_lowercase()} aria-label={title} closedby="any" onclose={on_close.reform(drop)}>
            if open.is_some() {
                <header><h2>{ title }</h2><button onclick={on_close.reform(drop)}>{ "Close" }</button></header>
                { content }
            }
        </dialog>
    }
}

#[derive(Properties, PartialEq)]
struct CopyProps {
    label: AttrValue,
    text: AttrValue,
}

/// Text to take away, with a button that copies it.
#[component]
fn CopyBox(CopyProps { label, text }: &CopyProps) -> Html {
    let outcome = use_state(|| (AttrValue::default(), ""));
    let copy = {
        let (outcome, text) = (outcome.setter(), text.clone());
        move |_| {
            let (outcome, text) = (outcome.clone(), text.clone());
            wasm_bindgen_futures::spawn_local(async move { outcome.set((text.clone(), copy_text(&text).await)) });
        }
    };
    let select_all = |event: FocusEvent| event.target_unchecked_into::<HtmlTextAreaElement>().select();
    html! {
        <div class="copy-box">
            <textarea readonly=true spellcheck="false" aria-label={label} value={text} onfocus={select_all} />
            <div class="buttons">
                <button class="primary" onclick={copy}>{ "Copy" }</button>
                <span role="status">{ if outcome.0 == *text { outcome.1 } else { "" } }</span>
            </div>
        </div>
    }
}
