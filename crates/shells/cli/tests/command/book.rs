//! The preprocessor's side of mdBook's protocol. e2e/book.spec.ts builds real books.

use serde_json::{Value, json};

use crate::{Ending, FITS, regscope};

fn book(top: &str, content: &str) -> Value {
    let inner = json!({ "Chapter": { "name": "Inner", "content": content, "source_path": "a/b.md", "sub_items": [] } });
    let draft = json!({ "Chapter": { "name": "Draft", "content": "", "source_path": null, "sub_items": [inner] } });
    json!({ top: ["Separator", { "PartTitle": "Part" }, draft], "__non_exhaustive": null })
}

fn preprocess(book: &Value) -> Ending {
    let config = json!({ "book": { "src": "text" }, "preprocessor": { "regscope": { "site": "/regscope/" } } });
    regscope("mdbook", json!([{ "root": ".", "config": config }, book]).to_string())
}

#[test]
fn only_html_is_supported() {
    assert_eq!(["html", "epub"].map(|renderer| regscope(&format!("mdbook supports {renderer}"), "").status), [0, 1]);
}

#[test]
fn books_of_both_releases_keep_all_but_their_fences() {
    for top in ["sections", "items"] {
        let quoted = book(top, &format!("````markdown\n```regscope\n{FITS}```\n````\n```regscopes\n```"));
        assert_eq!(preprocess(&quoted).results(), [quoted]);
        let converted = &preprocess(&book(top, &format!("before\n~~~regscope\n{FITS}~~~\nafter"))).results()[0];
        let content = converted[top][2]["Chapter"]["sub_items"][0]["Chapter"]["content"].as_str().unwrap();
        assert!(content.contains("\"/regscope/embed/regscope.js\"") && content.contains("\nbefore\n<div"));
        assert!(content.ends_with("</figcaption></figure></regscope-view></div>\n\nafter"), "{content}");
    }
}

#[test]
fn a_bad_fence_is_refused_at_its_line() {
    let faults = [
        ("", "lcra\nregisters many\n", "text/a/b.md:5:11: expected a number"),
        ("", "", "text/a/b.md:3: the input is empty"),
        ("veiws=map", FITS, "text/a/b.md:3: a figure has no attribute `veiws`"),
        ("views=map,plan", FITS, "text/a/b.md:3: there is no view `plan`"),
        ("step=99", FITS, "text/a/b.md:3: there is no step `99`"),
        ("to='place c'", FITS, "text/a/b.md:3: there is no step `place c`"),
        ("from=2 to=1", FITS, "text/a/b.md:3: `from` is step 2"),
        ("step=0 from=1", FITS, "text/a/b.md:3: step 0 is outside"),
        ("select=zebra", FITS, "text/a/b.md:3: nothing is named `zebra`"),
        ("strategy=best", FITS, "text/a/b.md:3: strategy must be one of"),
    ];
    for (attributes, source, message) in faults {
        preprocess(&book("items", &format!("# Title\n\n```regscope {attributes}\n{source}```\n"))).refused(message);
    }
}

#[test]
fn a_definition_may_hold_a_figure_in_the_release_that_has_them() {
    let fence = format!("```regscope\n{FITS}```").replace('\n', "\n    ");
    let has_figure = |top| {
        let converted = preprocess(&book(top, &format!("Term\n:   Meaning\n\n    {fence}\n"))).results();
        converted[0].to_string().contains("<regscope-view")
    };
    assert_eq!(["sections", "items"].map(has_figure), [false, true]);
}
