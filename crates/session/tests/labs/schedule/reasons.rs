//! What the pending list says of each instruction is held against a plain model of the machine, at every step.

use std::collections::BTreeSet;

use fastrand::Rng;
use regscope_scene::{Look, Position, Size, Viewport};
use regscope_session::Player;

use crate::support::{at, open, run, scene, sentence};

const INPUTS: [&str; 3] = ["%x", "%y", "%z"];
const OPERATIONS: [&str; 7] = ["mova", "mova", "rsq", "mul.f", "mul.f", "mul.f", "add.f"];

struct Instr {
    name: String,
    op: &'static str,
    sources: Vec<String>,
    /// The address write that it reads through.
    address: Option<String>,
}

fn random_block(random: &mut Rng) -> (String, Vec<Instr>) {
    let (mut instrs, mut addresses) = (Vec::new(), Vec::<String>::new());
    let mut values = INPUTS.map(String::from).to_vec();
    for number in 0..random.usize(5..16) {
        let op = if number == 0 { "mul.f" } else { OPERATIONS[random.usize(..OPERATIONS.len())] };
        let mut pick = |names: &[String]| names[random.usize(..names.len())].clone();
        let sources = (0..1 + usize::from(op == "add.f")).map(|_| pick(&values)).collect();
        let address = (op == "mul.f" && !addresses.is_empty()).then(|| pick(&addresses));
        let name = format!("%v{number}");
        if op == "mova" { &mut addresses } else { &mut values }.push(name.clone());
        instrs.push(Instr { name, op, sources, address });
    }
    // Nothing may be dead, since the scheduler would drop it.
    let used: Vec<_> = instrs.iter().filter_map(|instr| instr.address.clone()).collect();
    instrs.retain(|instr| instr.op != "mova" || used.contains(&instr.name));
    let is_read = |name: &&String| instrs.iter().any(|instr| instr.sources.contains(name));
    let outputs: Vec<_> = values[INPUTS.len()..].iter().filter(|name| !is_read(name)).cloned().collect();
    let line = |Instr { name, op, sources, address }: &Instr| {
        let constant = address.as_ref().map_or(", 2".into(), |write| format!(", c[{write} + 1]"));
        format!("{name} = {op} {}{}\n", sources.join(", "), if *op == "mul.f" { &constant } else { "" })
    };
    let body: String = instrs.iter().map(line).collect();
    (format!("schedule\ninput {}\n{body}output {}\n", INPUTS.join(", "), outputs.join(", ")), instrs)
}

/// The machine after some slots, by the rules in the manual. A nop's slot has no name.
struct Machine<'a> {
    instrs: &'a [Instr],
    slots: Vec<Option<&'a Instr>>,
}

impl Machine<'_> {
    fn instr(&self, name: &str) -> Option<&Instr> {
        self.instrs.iter().find(|instr| instr.name == name)
    }

    fn slot_of(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.is_some_and(|instr| instr.name == name))
    }

    fn producers<'a>(&'a self, instr: &'a Instr) -> impl Iterator<Item = &'a Instr> {
        instr.sources.iter().chain(&instr.address).filter_map(|name| self.instr(name))
    }

    fn delay(producer: &Instr, reader: &Instr) -> usize {
        match (producer.op, reader.op) {
            ("rsq", _) => 0,
            ("mova", _) | (_, "rsq") => 6,
            _ => 3,
        }
    }

    /// `None` until the producer has issued.
    fn wait(&self, producer: &Instr, reader: &Instr) -> Option<usize> {
        let since = &self.slots[self.slot_of(&producer.name)? + 1..];
        let counted = since.iter().filter(|slot| slot.is_none_or(|instr| instr.op != "rsq")).count();
        Some(Self::delay(producer, reader).saturating_sub(counted))
    }

    fn reads_left(&self, write: &Instr) -> impl Iterator<Item = &Instr> {
        self.instrs
            .iter()
            .filter(|instr| instr.address.as_ref() == Some(&write.name) && self.slot_of(&instr.name).is_none())
    }

    fn holder(&self) -> Option<(&Instr, usize)> {
        let write = self.slots.iter().flatten().rfind(|instr| instr.op == "mova")?;
        Some((*write, self.reads_left(write).count())).filter(|&(_, reads)| reads > 0)
    }

    fn needs_other_write(&self, instr: &Instr, write: &Instr) -> bool {
        let mut pending = self.producers(instr).filter(|producer| self.slot_of(&producer.name).is_none());
        pending.any(|producer| {
            producer.op == "mova" && producer.name != write.name || self.needs_other_write(producer, write)
        })
    }

    /// Every true reason why it cannot issue, in the pending list's words.
    fn obstacles(&self, instr: &Instr) -> Vec<String> {
        let plural = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let mut obstacles = Vec::new();
        for producer in self.producers(instr) {
            obstacles.extend(match (self.wait(producer, instr), Self::delay(producer, instr)) {
                (None, 0) => Some(format!("needs {} first", producer.name)),
                (None, delay) => Some(format!("needs {}, then {}", producer.name, plural(delay, "slot"))),
                (Some(0), _) => None,
                (Some(left), _) => Some(format!("waits {} for {}", plural(left, "slot"), producer.name)),
            });
        }
        if let Some((holder, reads)) = self.holder().filter(|_| instr.op == "mova") {
            obstacles.push(format!("is blocked: {} holds a0.x ({} left)", holder.name, plural(reads, "read")));
        }
        if self.reads_left(instr).any(|reader| self.needs_other_write(reader, instr)) {
            obstacles.push("is held back: another address must go first".into());
        }
        if instr.op == "rsq" && self.slots.last().is_some_and(|slot| slot.is_some_and(|last| last.op == "rsq")) {
            obstacles.push("cannot directly follow an SFU instruction".into());
        }
        obstacles
    }
}

/// What the pending list says of each instruction that was written.
fn statuses<'a>(player: &Player, step: u32, instrs: &'a [Instr]) -> Vec<(&'a Instr, String)> {
    let views = [("pending".into(), Viewport::of(Size::new(600.0, 2000.0)))];
    let told = player.frame(Look::at(Position::at(step)), &views, false).scenes.remove(0).1.description;
    let status = |sentence: &str| {
        let (name, words) = sentence.trim_end_matches('.').split_once(' ')?;
        Some((instrs.iter().find(|instr| instr.name == name)?, words.to_owned()))
    };
    told.split(". ").filter_map(status).collect()
}

#[test]
fn every_reason_for_waiting_is_true() {
    let mut kinds = BTreeSet::new();
    for (seed, strategy) in (0..150).flat_map(|seed| [(seed, "classic"), (seed, "tuned")]) {
        let (text, instrs) = random_block(&mut Rng::with_seed(seed));
        // The model has no names for repeated address writes.
        let result = run(&text, &[]).unwrap();
        if result["names"].as_array().unwrap().iter().any(|name| name.as_str().unwrap().ends_with('\'')) {
            continue;
        }
        let player = open(&text, &[("strategy", strategy)]);
        let mut machine = Machine { instrs: &instrs, slots: Vec::new() };
        for step in player.find("inputs").unwrap()..player.outline().step_count {
            let said = player.recording().sentence(Position::at(step)).to_string();
            let anchor = player.recording().anchor(step);
            if let Some(name) = anchor.strip_prefix("issue ") {
                machine.slots.push(Some(instrs.iter().find(|instr| instr.name == name).unwrap()));
            } else if let Some(rest) = said.strip_prefix("Insert ") {
                for _ in 0..rest.split(' ').next().unwrap().parse().unwrap() {
                    let mut pending = instrs.iter().filter(|instr| machine.slot_of(&instr.name).is_none());
                    let is_stalled = pending.all(|instr| !machine.obstacles(instr).is_empty());
                    assert!(is_stalled || !said.contains("Nothing else is ready."), "{said}\n{text}");
                    machine.slots.push(None);
                }
            } else if anchor.starts_with("assign") {
                break;
            }
            for (instr, words) in statuses(&player, step, &instrs) {
                let obstacles = machine.obstacles(instr);
                let could_go = words == "is ready" || words.starts_with("could go");
                let is_true = if could_go { obstacles.is_empty() } else { obstacles.contains(&words) };
                assert!(is_true, "{strategy}, {anchor}: {} {words}, but {obstacles:?}\n{text}", instr.name);
                kinds.insert(words.split(['%', '1', '2', '3', '4', '5', '6']).next().unwrap().to_owned());
            }
        }
    }
    assert_eq!(kinds.len(), 8, "{kinds:?}");
}

#[test]
fn a_hold_that_has_ended_is_not_the_reason() {
    let text = "schedule\ninput %x, %y, %i, %j\n%a = mul.f %x, c[%i]\n%b = mul.f %y, c[%j + 4]\n\
                %c = add.f %a, c[%i + 1]\n%d = mul.f %c, %c\n%e = mul.f %d, %d\noutput %b, %e\n";
    let player = open(text, &[]);
    let told = scene(&player, "pending", at(&player, "wait %d")).description;
    assert!(told.contains("%j.mova could go, but classic has not freed a0.x yet."), "{told}");
    let why = "%j.mova could go, but classic frees a0.x only when the head of the list is waiting for it.";
    assert!(sentence(&player, "wait %d").ends_with(why));
}
