//! Finding each what-if's subjects in the text at hand, and rewriting its words for that text.

use regscope_diagnose::Position;
use regscope_import::{Diagnostic, Document};
use regscope_scene::{Effect, Lab, OptionStatus, Options};

use super::referents::{Referent, Referents};
use crate::Host;
use crate::allocators::Recorder;

const NO_WHAT_IFS: &str = "only programs, shaders and LCRA problems have what-ifs";

/// A what-if given with `document` on the command line or to the API, as links and options hold it.
///
/// There a shader's line is `@77`, since a bare number has always been a line of the lowered program. Whoever types one
/// means the shader's.
pub fn typed_what_if(document: &Document, typed: &str) -> String {
    if document.shader.is_some() { in_source_lines(typed, None) } else { typed.into() }
}

/// A log's options, for the program recovered from it. There the log's lines are source lines.
pub(crate) fn for_recovered_program(options: &Options) -> Options {
    options.what_ifs().fold(options.clone().with(Options::WHAT_IF, ""), |recovered, words| {
        recovered.with(Options::WHAT_IF, &in_source_lines(words, Some(1)))
    })
}

/// Takes the bare numbers of a `move` for source lines, and of each line all instructions or the `nth`.
fn in_source_lines(text: &str, nth: Option<usize>) -> String {
    let mut words = Words::new(text);
    if !words.is_move() {
        return text.into();
    }
    for index in words.subjects() {
        if let Some(Position::Line(line)) = Position::parse(&words.list[index]) {
            words.list[index] = Position::Source { line, nth }.to_string();
        }
    }
    words.text()
}

/// Refuses the what-ifs that no lab would read as they were meant.
pub(crate) fn refuse_unusable(document: &Document, options: &Options) -> Result<(), Diagnostic> {
    options.what_ifs().try_for_each(|what_if| {
        let (words, anchor) = Options::split_anchor(what_if);
        let why = match document.lab {
            Lab::Program | Lab::Lcra if anchor.is_none() => return Ok(()),
            Lab::Program | Lab::Lcra => "it was made for an earlier text; remove it in the page",
            _ => NO_WHAT_IFS,
        };
        Err(Diagnostic::new(format!("the what-if `{words}` is refused: {why}")))
    })
}

/// Brings each what-if up to date, or marks it as lapsed. `subjects` is `None` in a lab that has no what-ifs.
pub(super) fn follow(subjects: Option<Result<Subjects, Diagnostic>>, statuses: &mut [OptionStatus]) {
    let mut subjects = subjects.unwrap_or_else(|| Err(Diagnostic::new(NO_WHAT_IFS)));
    for status in statuses.iter_mut().filter(|status| super::is_what_if(status)) {
        let outcome = subjects.as_mut().map_err(|why| why.message.clone()).and_then(|subjects| subjects.take(status));
        status.effect = outcome.unwrap_or_else(Effect::Lapsed);
    }
}

/// A what-if of either lab, in words. Each has its verb first, and its subjects in places that the verb decides.
struct Words {
    list: Vec<String>,
}

impl Words {
    fn new(text: &str) -> Self {
        Self { list: text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).map(String::from).collect() }
    }

    fn verb(&self) -> String {
        self.list.first().map(|verb| verb.to_ascii_lowercase()).unwrap_or_default()
    }

    fn is_move(&self) -> bool {
        self.verb() == "move"
    }

    fn takes_a_list(&self) -> bool {
        ["unpin", "keep", "spill", "recompute", "narrow"].contains(&self.verb().as_str())
    }

    fn subjects(&self) -> impl Iterator<Item = usize> + use<> {
        let (end, stride) = match self.verb().as_str() {
            _ if self.takes_a_list() => (self.list.len(), 1),
            "pin" | "cost" => (2, 1),
            "move" | "place" => (4, 2),
            _ => (0, 1),
        };
        (1..end.min(self.list.len())).step_by(stride)
    }

    fn text(&self) -> String {
        match &self.list[..] {
            [verb, names @ ..] if self.takes_a_list() => format!("{verb} {}", names.join(", ")),
            words => words.join(" "),
        }
    }
}

/// A lab's reading of an input, with the what-ifs so far applied.
pub(super) trait Model {
    /// The usual word for what `word` names.
    fn spelling(&self, word: &str, is_line: bool) -> Option<String>;

    /// Makes a change, or says why it is refused and stays as it was.
    fn apply(&mut self, words: &str) -> Result<(), String>;
}

/// An input as its what-ifs see it.
pub(crate) struct Subjects {
    pub(super) model: Box<dyn Model>,
    pub(super) referents: Referents,
}

pub(crate) type ReadSubjects = fn(&Document, &Options, &[Recorder], &mut Host) -> Result<Subjects, Diagnostic>;

impl Subjects {
    /// Rewrites a what-if for this text, and applies it. One whose subject is not found keeps its words and its anchor.
    fn take(&mut self, status: &mut OptionStatus) -> Result<Effect, String> {
        let (text, anchor) = Options::split_anchor(&status.value);
        let (mut words, mut found) = (Words::new(text), Vec::new());
        let mut anchors = anchor.map(|anchor| anchor.split('/'));
        let mut is_respelled = false;
        for index in words.subjects() {
            let word = &words.list[index];
            let spelled = || self.referents.spelled(&self.model.spelling(word, words.is_move())?);
            let gone = || match word.trim_start_matches('@') {
                line if words.is_move() => format!("what was line {line} is gone, or can no longer be told apart"),
                _ => format!("what was {word} is gone, or can no longer be told apart"),
            };
            let referent = match anchors.as_mut().map(|anchors| anchors.next().unwrap_or("")) {
                None => spelled(),
                Some("") => Some(spelled().filter(|&index| self.referents.get(index).is_chosen).ok_or_else(gone)?),
                Some(anchor) => Some(self.referents.anchored(anchor).ok_or_else(gone)?),
            };
            if let Some(Referent { spelling, .. }) = referent.map(|index| self.referents.get(index)) {
                is_respelled |= spelling != word;
                words.list[index] = spelling.clone();
            }
            found.push(referent);
        }
        status.value = if is_respelled { words.text() } else { text.into() };
        let anchor = |referent: &Option<usize>| referent.map(|index| self.referents.anchor(index)).unwrap_or_default();
        status.anchor = Some(found.iter().map(anchor).collect::<Vec<_>>().join("/"));
        self.model.apply(&status.value)?;
        let line = if let [Some(only)] = found[..] { self.referents.get(only).line } else { None };
        Ok(Effect::Applies { line })
    }
}
