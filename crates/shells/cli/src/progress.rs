//! A line on the terminal that says how far a long batch has come.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::terminal::printable;

const QUIET_AT_FIRST: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
/// A line that wraps cannot be erased.
const MOST_LETTERS: usize = 60;

pub struct Progress {
    started: Instant,
    /// When the line is next drawn. Never, unless standard error is a terminal.
    due: Option<Duration>,
    shares_terminal: bool,
    input: u64,
    width: usize,
}

impl Progress {
    pub fn on_terminal() -> Self {
        let due = io::stderr().is_terminal().then_some(QUIET_AT_FIRST);
        Self { started: Instant::now(), due, shares_terminal: io::stdout().is_terminal(), input: 0, width: 0 }
    }

    pub fn begin_input(&mut self) {
        self.input += 1;
        self.show("");
    }

    /// `news` is what the current input's run says of itself.
    pub fn show(&mut self, news: &str) {
        let Some(elapsed) = self.due.and_then(|due| Some(self.started.elapsed()).filter(|&now| now >= due)) else {
            return;
        };
        let line = printable(&format!("input {}, {} s  {news}", self.input, elapsed.as_secs()));
        let line: String = line.chars().take(MOST_LETTERS).collect();
        self.width = self.width.max(line.chars().count());
        self.due = Some(elapsed + INTERVAL);
        eprint!("\r{line:0$}", self.width);
    }

    pub fn make_room_for_result(&mut self) {
        if self.shares_terminal {
            self.erase();
        }
    }

    pub fn erase(&mut self) {
        if self.width > 0 {
            eprint!("\r{}\r", " ".repeat(std::mem::take(&mut self.width)));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.erase();
    }
}
