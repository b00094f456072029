//! Each stated limit, from both sides: an input at the limit runs and is drawn, and one just past it is refused.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use regscope_import::limits::{ENTRIES, INPUT_BYTES, INSTRUCTIONS, Limit, NESTING, NODES};
use regscope_scene::{Look, Options, Position, Size, Viewport};
use regscope_session::{Host, Player};

use crate::measure::heap;

/// What a browser's worker can be expected to get, and what a refusal may take.
const MOST_BYTES: [usize; 2] = [2 << 30, 600 << 20];

/// An input of about this size, in the limit's own unit.
type Maker = fn(usize) -> String;

const CASES: [(&str, Limit, Maker); 6] = [
    ("bytes", INPUT_BYTES, padded),
    ("nesting", NESTING, nested),
    ("a program", INSTRUCTIONS, program),
    ("a block", INSTRUCTIONS, block),
    ("nodes", NODES, graph),
    ("entries", ENTRIES, crowd),
];

pub fn corpus(_: &Path) -> Result<(), Box<dyn Error>> {
    for (name, limit, make) in CASES {
        for (excess, most_bytes) in MOST_BYTES.into_iter().enumerate() {
            let (source, start, mut outcome) = (make(limit.most + excess), Instant::now(), Ok(()));
            let bytes = heap(|| outcome = draw(&source)).peak_bytes;
            let side = ["at the limit, drawn", "past it, refused"][excess];
            println!("{name:<10} {side:<20} {:>6} ms {:>5} MB", start.elapsed().as_millis(), bytes >> 20);
            match outcome {
                Err(why) if excess == 0 || !why.contains(&limit.refusal().message) => return Err(why.into()),
                Ok(()) if excess == 1 => return Err("an input past the limit was accepted".into()),
                _ if bytes > most_bytes => return Err(format!("that is over {} MB", most_bytes >> 20).into()),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Runs an input, and draws every view at the step where it pauses.
fn draw(source: &str) -> Result<(), String> {
    let player = Player::open(source, &Options::default(), &mut Host::default()).map_err(|why| why.to_string())?;
    let viewport = Viewport::of(Size::new(600.0, 400.0));
    let views: Vec<_> = player.outline().views.iter().map(|view| (view.name.clone(), viewport)).collect();
    player.frame(Look::at(Position::at(player.outline().start)), &views, true);
    Ok(())
}

fn padded(bytes: usize) -> String {
    let mut text = String::from("program\n%a = input 0\noutput %a\n");
    text += &format!("{:#<127}\n", "").repeat(bytes / 128);
    text.truncate(bytes);
    text
}

fn nested(depth: usize) -> String {
    let problem = r#""format":"lcra","node_count":1,"classes":[{"name":"work","start":0,"size":16}],"interference":[],
        "nodes":{"class":[0],"align":[4],"bound":[16],"len":[4]}"#;
    format!("{{{problem},\"unknown\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1))
}

/// Each line reads the last, and the one eight before that.
fn chain(operation: &str, lines: usize) -> String {
    (1..=lines).map(|line| format!("%v{line} = {operation} %v{}, %v{}\n", line - 1, line.saturating_sub(9))).collect()
}

fn program(instructions: usize) -> String {
    format!("program\n%v0 = input 0\n{}output %v{}\n", chain("add", instructions - 2), instructions - 2)
}

fn block(instructions: usize) -> String {
    format!("schedule\ninput %v0\n{}output %v{}\n", chain("add.f", instructions - 1), instructions - 1)
}

fn graph(nodes: usize) -> String {
    format!("p edge {nodes} {}\n", nodes - 1)
        + &(1..nodes).map(|node| format!("e {node} {}\n", node + 1)).collect::<String>()
}

/// The largest group that is live together, and then pairs to make up the count.
fn crowd(entries: usize) -> String {
    let size = (1..).take_while(|size| size * (size - 1) / 2 <= entries).last().unwrap_or(1);
    let names = (0..size).map(|index| format!("n{index}")).collect::<Vec<_>>().join(", ");
    let pairs: String =
        (0..entries - size * (size - 1) / 2).map(|index| format!("live together last, n{index}\n")).collect();
    format!("lcra\nregisters 4\nnode {names}, last: scalar\nlive together {names}\n{pairs}")
}
