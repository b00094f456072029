use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use regscope_link::Embed;

/// A `regscope` code fence in a chapter.
pub struct Fence {
    pub embed: Result<Embed, String>,
    /// From the opening fence to the end of the closing one.
    pub range: Range<usize>,
    /// Of the opening fence, from 1.
    pub line: usize,
    /// What keeps a line inside the lists, definitions and quotations around the fence.
    pub margin: String,
}

/// What counts as a fence depends on the blocks around it, so these are read as mdBook reads them.
pub fn fences(markdown: &str, has_definition_lists: bool) -> Vec<Fence> {
    let mut options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    options.set(Options::ENABLE_DEFINITION_LIST, has_definition_lists);
    let mut events = Parser::new_ext(markdown, options).into_offset_iter();
    let (mut found, mut line, mut counted) = (Vec::new(), 1, 0);
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let texts =
            events.by_ref().map_while(|(event, _)| if let Event::Text(text) = event { Some(text) } else { None });
        let source = texts.fold(String::new(), |source, text| source + &text);
        let Some(embed) = Embed::from_fence(&info, &source) else { continue };
        line += markdown[counted..range.start].matches('\n').count();
        counted = range.start;
        let before = markdown[..range.start].rsplit('\n').next().unwrap_or("");
        let margin = before.replace(|letter| letter != '>' && letter != '\t', " ");
        let end = range.start + markdown[range.clone()].trim_end().len();
        found.push(Fence { embed, range: range.start..end, line, margin });
    }
    found
}
