use regscope_scene::SourcePlace;

use crate::Diagnostic;
use crate::pasted::odd_character;

/// Reads one line of a text form from left to right. Space between tokens is skipped, `#` starts a comment, and keywords
/// match in any letter case.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    line: &'a str,
    /// Always at a token or at the end.
    offset: usize,
    number: u32,
}

/// A piece of a line, which remembers where it stood.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    before: &'a str,
    pub line: u32,
}

impl Token<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn place(&self) -> SourcePlace {
        let (column, length) = (self.before.chars().count() + 1, self.text.chars().count().max(1));
        SourcePlace { line: self.line, column: column as u32, length: length as u32 }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).because(odd_character(self.text)).at(self.place())
    }

    /// "expected …, found …", pointing here.
    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        match self.text.char_indices().nth(40) {
            _ if self.text.is_empty() => self.error(format!("expected {expected}, but the line ends")),
            Some((cut, _)) => self.error(format!("expected {expected}, found `{}…`", &self.text[..cut])),
            None => self.error(format!("expected {expected}, found `{}`", self.text)),
        }
    }

    /// In decimal, or in hexadecimal after `0x`.
    pub fn number(&self) -> Option<u32> {
        match self.text.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => u32::from_str_radix(digits, 16).ok(),
            _ => self.text.parse().ok(),
        }
    }
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, number: u32) -> Self {
        let line = line.split_once('#').map_or(line, |(code, _)| code).trim_end();
        Self { line, offset: line.len() - line.trim_start().len(), number }
    }

    /// A cursor for each line of `text` that holds more than a comment.
    pub fn lines(text: &'a str, first_line: u32) -> impl Iterator<Item = Self> {
        text.lines().zip(first_line..).map(|(line, number)| Self::new(line, number)).filter(|line| !line.is_at_end())
    }

    pub fn line_number(&self) -> u32 {
        self.number
    }

    /// What has not been read.
    pub fn rest(&self) -> &'a str {
        &self.line[self.offset..]
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.line.len()
    }

    /// Takes the next `length` bytes.
    pub fn take(&mut self, length: usize) -> Token<'a> {
        let (text, rest) = self.rest().split_at(length);
        let token = Token { text, before: &self.line[..self.offset], line: self.number };
        self.offset = self.line.len() - rest.trim_start().len();
        token
    }

    /// Takes the characters for which `belongs` holds; there may be none.
    pub fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> Token<'a> {
        self.take(self.rest().find(|letter| !belongs(letter)).unwrap_or(self.rest().len()))
    }

    /// Takes letters, digits and `_`, with a `%` in front if there is one. Any character beyond ASCII is a letter.
    pub fn take_word(&mut self) -> Option<Token<'a>> {
        let sigil = usize::from(self.rest().starts_with('%'));
        let name = &self.rest()[sigil..];
        let length = name.find(|letter| !is_word_letter(letter)).unwrap_or(name.len());
        (length > 0).then(|| self.take(sigil + length))
    }

    /// The next word, or else the next character, without taking it. Its text is empty at the end of the line.
    pub fn peek(&self) -> Token<'a> {
        let mut ahead = *self;
        ahead.take_word().unwrap_or_else(|| ahead.take(self.rest().chars().next().map_or(0, char::len_utf8)))
    }

    /// Takes a keyword or a piece of punctuation if it comes next. A keyword must be a whole word.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().split_at_checked(text.len()).is_some_and(|(head, tail)| {
            head.eq_ignore_ascii_case(text) && !(text.ends_with(is_word_letter) && tail.starts_with(is_word_letter))
        });
        if found {
            self.take(text.len());
        }
        found
    }

    /// Takes the first of `texts` that comes next.
    pub fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
    }

    /// Reads one item or more, with commas between them.
    pub fn each_listed(&mut self, item: &mut dyn FnMut(&mut Self) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// A word that must be there. `what` completes "expected …".
    pub fn word(&mut self, what: &str) -> Result<Token<'a>, Diagnostic> {
        self.take_word().ok_or_else(|| self.unexpected(what))
    }

    pub fn number(&mut self, what: &str) -> Result<u32, Diagnostic> {
        let word = self.word(what)?;
        word.number().ok_or_else(|| {
            let overflows = word.text.bytes().all(|byte| byte.is_ascii_digit());
            if overflows { word.error("this number is too large") } else { word.unexpected(what) }
        })
    }

    /// Fails unless the line has been read to its end.
    pub fn finish(&self) -> Result<(), Diagnostic> {
        if self.is_at_end() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    /// "expected …, found …", pointing at what comes next.
    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        self.peek().unexpected(expected)
    }
}

/// The number in a word such as `r12`, in either letter case.
pub(crate) fn numbered(word: &str, letter: char) -> Option<u32> {
    let digits = word.strip_prefix([letter, letter.to_ascii_uppercase()])?;
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii() && !letter.is_whitespace()
}
