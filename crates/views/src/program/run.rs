//! A checked compilation, indexed once so that any step of it can be shown.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use regscope_analysis::LiveRanges;
use regscope_classic::{Compiled, Drafts, Event, NodeId, NodeKind, Spill, TUNED};
use regscope_ir::{Code, Flow, Instr, InstrId, Mask, Place, Program, RegClass, SpillId, ValueId, bytes_mask};
use regscope_pipeline::Settings;
use regscope_scene::{Look, Subject, mention};
use rustc_hash::FxHashMap;

use super::flow::Layout;
use super::liveness::Visits;
use super::machine::{self, Machine, Walk};
use super::round::Round;
use super::sheet::Ledger;
use super::solver::{Extent, Scope, Solver};
use super::spills;
use super::steps::{Step, Steps};
use super::why::Explanation;
use crate::words::{count, list};

/// Up to this much effort over all rounds, a sentence or a note may build its round's whole problem.
const AFFORDABLE: u64 = 6_000_000;
/// What a selected store or reload is called.
const SPILL: &str = "spill";
/// What a selected instruction is called when it is no line of the input.
const INSTRUCTION: &str = "instruction";

pub struct Run {
    pub program: Program,
    pub settings: Settings,
    pub compiled: Compiled,
    pub(super) steps: Steps,
    pub(super) visits: Visits,
    pub(super) walk: Option<Walk>,
    /// For each line of the final code, the instruction that it is or serves.
    pub(super) owners: Vec<Option<InstrId>>,
    /// For each spill, how many stores, reloads, moves and recomputations it is the cause of.
    pub(super) added: Vec<[u32; 4]>,
    /// The most that is live at once before any spill.
    pub(super) peak_bytes: u32,
    pub(super) effort: u64,
    pub(super) has_source_lines: bool,
    /// The highest of the lines that the user knows.
    pub(super) last_line: u32,
    pub(super) flow: Flow,
    pub(super) layout: OnceCell<Layout>,
    pub(super) drafts: Rc<Drafts>,
    pub(super) ledger: Rc<Ledger>,
    pub(super) extents: OnceCell<Vec<Extent>>,
    /// These three keep what was used last, the latest first.
    pub(super) rounds: RefCell<Vec<Rc<Round>>>,
    pub(super) solvers: RefCell<Vec<Rc<Solver>>>,
    pub(super) too_large: Cell<Option<(u32, Scope)>>,
    pub(super) explanations: RefCell<Vec<Rc<Explanation>>>,
    machine: OnceCell<Machine>,
    names: Vec<String>,
    ids: FxHashMap<String, u32>,
    /// The instructions, in the order of their lines.
    lines: Vec<(u32, InstrId)>,
}

impl Run {
    pub fn new(program: Program, settings: Settings, compiled: Compiled, events: Vec<Event>) -> Self {
        let named = |(name, node): (String, NodeId)| match compiled.nodes[node].kind {
            NodeKind::Clobber => name,
            _ => format!("%{name}"),
        };
        let names: Vec<String> =
            compiled.node_names(&program).into_iter().zip(compiled.nodes.ids()).map(named).collect();
        let mut lines: Vec<_> = program.instrs.iter().zip(0..).map(|(instr, id)| (instr.line, InstrId(id))).collect();
        lines.sort_unstable();
        let code = compiled.result.as_ref().ok();
        let (flow, drafts) = (Flow::new(&program), Drafts::new(&program, &compiled));
        let mut visits = Visits::new(program.blocks.len(), names.len());
        let is_first = |node: ValueId| compiled.nodes[NodeId(node.0)].rounds.contains(&0);
        let mut liveness = drafts.touches.liveness_of(&flow, &is_first, &mut |visit| visits.add(visit));
        if compiled.rounds > 1 {
            liveness = drafts.touches.liveness(&flow);
        }
        let ledger = Ledger::new(LiveRanges::new(&drafts.touches, &flow, liveness.as_ref()), &compiled.nodes);
        let mut run = Self {
            steps: Steps::default(),
            visits,
            flow,
            layout: OnceCell::new(),
            drafts: Rc::new(drafts),
            ledger: Rc::new(ledger),
            extents: OnceCell::new(),
            solvers: RefCell::default(),
            too_large: Cell::default(),
            walk: code.map(Walk::new),
            owners: code.map(machine::owners).unwrap_or_default(),
            added: spills::added_lines(&compiled),
            peak_bytes: 0,
            last_line: 0,
            effort: compiled.effort(),
            has_source_lines: program.has_source_lines(),
            rounds: RefCell::default(),
            explanations: RefCell::default(),
            machine: OnceCell::new(),
            ids: names.iter().cloned().zip(0..names.len() as u32).rev().collect(),
            names,
            lines,
            program,
            settings,
            compiled,
        };
        let first = run.round(0);
        run.steps.add_schedule(&run.program, &run.compiled);
        run.steps.add_liveness(&run.visits, &first.peaks);
        run.steps.add_rounds(&run.compiled, events);
        run.steps.add_ending(run.walk.as_ref());
        let last_line = (0..run.program.instrs.len()).filter_map(|id| run.line(InstrId::new(id))).max().unwrap_or(0);
        Self { peak_bytes: first.most_pressure(), last_line, ..run }
    }

    pub fn code(&self) -> Option<&Code> {
        self.compiled.result.as_ref().ok()
    }

    pub(super) fn is_tuned(&self) -> bool {
        self.settings.strategy == &TUNED
    }

    pub(super) fn is_affordable(&self) -> bool {
        self.effort * u64::from(self.compiled.rounds) <= AFFORDABLE
    }

    pub(super) fn machine(&self) -> Option<&Machine> {
        let (code, walk) = self.code().zip(self.walk.as_ref())?;
        Some(self.machine.get_or_init(|| Machine::new(&self.program, code, walk, &self.steps.edges)))
    }

    pub(super) fn name(&self, node: NodeId) -> &str {
        &self.names[node.index()]
    }

    /// The first nodes are the values themselves.
    pub(super) fn value_name(&self, value: ValueId) -> &str {
        self.name(NodeId(value.0))
    }

    pub(super) fn mention(&self, node: NodeId) -> String {
        mention(self.name(node)).to_string()
    }

    pub(super) fn mention_value(&self, value: ValueId) -> String {
        self.mention(NodeId(value.0))
    }

    pub(super) fn mentions(&self, nodes: &[NodeId]) -> String {
        list(nodes.iter().map(|&node| self.mention(node)), 4)
    }

    pub(super) fn subject(&self, node: NodeId) -> Subject {
        Subject::Value(self.name(node).into())
    }

    /// A temporary has the colour of its value.
    pub(super) fn colour(&self, node: NodeId) -> usize {
        self.compiled.nodes[node].value.index()
    }

    pub(super) fn node_named(&self, name: &str) -> Option<NodeId> {
        self.ids.get(name).map(|&node| NodeId(node)).filter(|&node| self.compiled.nodes[node].kind != NodeKind::Clobber)
    }

    /// The values that a subject stands for.
    pub(super) fn values_of(&self, subject: &Subject) -> Vec<ValueId> {
        let value = |name: &String| self.node_named(name).map(|node| self.compiled.nodes[node].value);
        match subject {
            Subject::Value(name) => value(name).into_iter().collect(),
            Subject::Pair(one, other) => [one, other].into_iter().filter_map(value).collect(),
            _ => self.spill_of(subject).map(|spill| spill.value).into_iter().collect(),
        }
    }

    /// A value is lit with all its pieces and temporaries.
    pub(super) fn lit_values(&self, look: &Look) -> Vec<ValueId> {
        look.subjects().flat_map(|subject| self.values_of(subject)).collect()
    }

    pub(super) fn spill_subject(spill: SpillId) -> Subject {
        Subject::Item(SPILL.into(), spill.0 + 1)
    }

    pub(super) fn spill_index(&self, subject: &Subject) -> Option<usize> {
        let Subject::Item(kind, number) = subject else { return None };
        (*number as usize).checked_sub(1).filter(|&index| kind == SPILL && index < self.steps.spills.len())
    }

    fn spill_of(&self, subject: &Subject) -> Option<&Spill> {
        Some(&self.compiled.spills[self.spill_index(subject)?])
    }

    pub(super) fn instr_subject(&self, instr: InstrId) -> Subject {
        match self.program.instr(instr).line {
            line @ 1.. if !self.has_source_lines => Subject::Line(line),
            _ => Subject::Item(INSTRUCTION.into(), instr.0 + 1),
        }
    }

    pub(super) fn instr_of(&self, subject: &Subject) -> Option<InstrId> {
        match subject {
            Subject::Line(line @ 1..) => {
                let &(found, instr) = self.lines.get(self.lines.partition_point(|(own, _)| own < line))?;
                (found == *line).then_some(instr)
            }
            Subject::Item(kind, number) if kind == INSTRUCTION => {
                number.checked_sub(1).filter(|&index| (index as usize) < self.lines.len()).map(InstrId)
            }
            _ => None,
        }
    }

    /// The line that the user knows an instruction by. One that came from no line of its source has none.
    pub(super) fn line(&self, instr: InstrId) -> Option<u32> {
        (!self.has_source_lines || self.program.instr(instr).source_line.is_some()).then(|| self.number(instr))
    }

    /// "line 7", or "`jump` in b3" for an instruction that has no line.
    pub(super) fn locate(&self, instr: InstrId) -> String {
        self.line(instr).map_or_else(|| self.program.mention(instr), |line| format!("line {line}"))
    }

    /// A number for any instruction. It is a line that the user can find only if [`Run::line`] gives it too.
    pub(super) fn number(&self, instr: InstrId) -> u32 {
        let Instr { line, source_line, .. } = *self.program.instr(instr);
        source_line.or(Some(line).filter(|&line| line != 0)).unwrap_or(instr.0 + 1)
    }

    /// The instruction at which a node is first used.
    pub(super) fn first_instr(&self, node: NodeId) -> Option<InstrId> {
        self.compiled.timeline.order.get(self.compiled.nodes[node].start.row() as usize).copied()
    }

    /// Where a node's value is once `step` has happened, and which of the value's bytes are allocated.
    pub(super) fn place(&self, node: NodeId, step: u32) -> Option<(Place, Mask)> {
        let facts = &self.compiled.nodes[node];
        let byte = (*self.steps.bytes.at(node.index(), step)?)?;
        let exists = facts.rounds.contains(&self.steps.round_at(step)) && facts.kind != NodeKind::Clobber;
        exists.then(|| (self.compiled.place_of(node, byte), bytes_mask(facts.shape.len) << facts.offset))
    }

    /// "r3.xyz".
    pub(super) fn place_name(&self, node: NodeId, byte: u32) -> String {
        let facts = &self.compiled.nodes[node];
        let place = Place { class: facts.class, byte: byte as i32 };
        let len = if facts.shape.len == 0 { facts.shape.align.max(1) } else { facts.shape.len };
        self.program.target.name_bytes(place, bytes_mask(len))
    }

    /// The bytes of the general file that are open in a round.
    pub(super) fn room(&self, round: u32) -> u32 {
        self.program.class_bytes(RegClass::GENERAL, self.compiled.registers_in(round))
    }

    /// What 32 bits of the general file are called.
    pub(super) fn unit(&self) -> &'static str {
        if self.program.target.general().register_bytes > 4 { "lane" } else { "register" }
    }

    /// "3 lanes", or "6 bytes" where whole lanes do not say it.
    pub(super) fn amount(&self, bytes: u32) -> String {
        if bytes.is_multiple_of(4) { count(bytes / 4, self.unit()) } else { count(bytes, "byte") }
    }

    /// The node that a step is about.
    pub(super) fn focus(&self, step: u32) -> Option<NodeId> {
        match self.steps.at(step) {
            Step::Place(placements) => Some(self.steps.placed(placements).last()?.node),
            Step::Fail(node) => Some(*node),
            Step::Spill(spills) | Step::Rewrite(spills) => Some(self.compiled.spills[spills.start as usize].node),
            Step::Grow(_) | Step::Lift(_) => Some(self.steps.failure(self.steps.round_at(step))?.1),
            _ => None,
        }
    }
}
