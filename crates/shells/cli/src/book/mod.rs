//! The mdBook preprocessor. It is given `[context, book]` as JSON, and prints the book with its fences made figures.
//!
//! The book is edited as plain JSON, so whatever a release of mdBook adds to it is passed on.

mod fences;
mod figure;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regscope_import::Diagnostic;
use serde_json::Value;

use self::fences::{Fence, fences};
use crate::terminal::complain;
use crate::{Status, Stop};

const ENTRY: &str = "embed/regscope.js";

pub fn preprocess(out: &mut dyn Write) -> Result<Status, Stop> {
    let (context, mut book): (Value, Value) = serde_json::from_reader(io::stdin().lock())
        .map_err(|error| Diagnostic::new(format!("expected a book from mdBook on standard input: {error}")))?;
    // mdBook 0.4 has `sections`, and 0.5 has `items`.
    let is_old = book.get("items").is_none();
    let mut converter = Converter::new(&context, is_old);
    converter.convert_all(book.get_mut(if is_old { "sections" } else { "items" }));
    if converter.has_faults {
        return Ok(Status::Refused);
    }
    let entry = converter.sources.join(&converter.site).join(ENTRY);
    if converter.has_figures && converter.is_site_in_book() && !converter.root.join(&entry).exists() {
        complain(&format!("figures will stand still, since {} is missing; copy the built site there", entry.display()));
    }
    write!(out, "{book}")?;
    Ok(Status::Processed)
}

struct Converter {
    root: PathBuf,
    /// The folder of chapters, from the root.
    sources: PathBuf,
    /// Where the built site is: an address, or a folder among the chapters.
    site: String,
    /// They came with mdBook 0.5, and are on unless the book turns them off.
    has_definition_lists: bool,
    has_figures: bool,
    has_faults: bool,
}

impl Converter {
    fn new(context: &Value, is_old: bool) -> Self {
        let text = |pointer, usual| context.pointer(pointer).and_then(Value::as_str).unwrap_or(usual);
        Self {
            root: text("/root", ".").into(),
            sources: text("/config/book/src", "src").into(),
            site: text("/config/preprocessor/regscope/site", "regscope").trim_end_matches('/').into(),
            has_definition_lists: !is_old && context["config"]["output"]["html"]["definition-lists"] != false,
            has_figures: false,
            has_faults: false,
        }
    }

    fn is_site_in_book(&self) -> bool {
        !(self.site.is_empty() || self.site.starts_with('/') || self.site.contains("://"))
    }

    /// The JSON reader has bounded the depth.
    fn convert_all(&mut self, items: Option<&mut Value>) {
        let items = items.and_then(Value::as_array_mut).into_iter().flatten();
        for chapter in items.filter_map(|item| item.get_mut("Chapter")?.as_object_mut()) {
            let text = |key| chapter.get(key).and_then(Value::as_str);
            let file = self.sources.join(text("source_path").or(text("name")).unwrap_or(""));
            if let Some(content) = text("content").and_then(|content| self.convert(content, &file)) {
                chapter.insert("content".into(), content.into());
            }
            self.convert_all(chapter.get_mut("sub_items"));
        }
    }

    /// `None` for a chapter with no figure.
    fn convert(&mut self, markdown: &str, file: &Path) -> Option<String> {
        let (found, mut converted, mut copied) = (fences(markdown, self.has_definition_lists), String::new(), 0);
        for (index, fence) in found.iter().enumerate() {
            match fence.embed.clone().map_err(Diagnostic::new).and_then(|embed| figure::html(&embed)) {
                Ok(html) => {
                    // HTML within Markdown runs on to the next blank line.
                    converted += &format!("{}{html}\n{}", &markdown[copied..fence.range.start], fence.margin);
                    copied = fence.range.end;
                }
                Err(why) => self.report(file, &found, index, why),
            }
        }
        self.has_figures |= !found.is_empty();
        (!found.is_empty()).then(|| format!("{}\n\n{converted}{}", self.loader(), &markdown[copied..]))
    }

    /// A chapter is also copied into `print.html` and `index.html`, so only the page knows its way to the book's root.
    fn loader(&self) -> String {
        let entry = Value::from(format!("{}/{ENTRY}", self.site)).to_string().replace('<', "\\u003c");
        let root = if self.is_site_in_book() { "path_to_root + " } else { "" };
        format!("<script type=\"module\">import(new URL({root}{entry}, location.href))</script>")
    }

    /// Includes have been expanded by now and have moved the lines, so the fence is looked up again in its file.
    fn report(&mut self, file: &Path, found: &[Fence], index: usize, mut why: Diagnostic) {
        let written = fences(&fs::read_to_string(self.root.join(file)).unwrap_or_default(), self.has_definition_lists);
        let fence = if written.len() == found.len() { &written[index] } else { &found[index] };
        let place = match why.place.take_if(|_| fence.embed == found[index].embed) {
            Some(place) => {
                format!("{}:{}", fence.line + place.line as usize, fence.margin.len() + place.column as usize)
            }
            None => fence.line.to_string(),
        };
        complain(&format!("{}:{place}: {why}", file.display()));
        self.has_faults = true;
    }
}
