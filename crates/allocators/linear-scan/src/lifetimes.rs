//! From liveness to intervals.

use std::ops::Range;

use regscope_analysis::{Groups, LiveRanges, Liveness, Touches};
use regscope_ir::{
    Access, ClassKind, Instr, InstrId, Mask, OpKind, Program, RegClass, Shape, Unit, Value, ValueId, byte_span,
    bytes_mask,
};
use regscope_pipeline::{Failure, Job, Unwritten};

use crate::operands::{Operands, Site};
use crate::{Interval, IntervalId, Point, Role};

/// How `nospill` values get their registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoSpill {
    Scanned,
    /// Before the scan, as fixed values do, and for only the points where they are live. They gather at the
    /// bottom of their class, to leave the rest in one piece.
    ReservedLow,
    /// The same at the top, where an odd budget leaves registers that no aligned vector can use.
    ReservedHigh,
}

/// What is known of the values before any has an interval.
pub(crate) struct Facts {
    pub liveness: Liveness,
    /// Its rows are [`Point`]s.
    pub ranges: LiveRanges,
    /// For each value, the bytes that a read can find something in.
    pub defined: Vec<Mask>,
    /// For each value, the class of its whole interval.
    pub homes: Vec<RegClass>,
    /// For each row, the rows of its bundle. An instruction that is in none is a bundle by itself.
    pub bundles: Vec<Range<u32>>,
    /// For each row, the last row whose results are written together with its own.
    pub stage_ends: Vec<u32>,
}

pub(crate) struct Lifetimes {
    pub facts: Facts,
    pub no_spill: NoSpill,
    pub intervals: Vec<Interval>,
    /// How many of them are short. Those come first.
    pub short_count: usize,
    /// For each value, its whole interval, unless it is never live nor written.
    pub wholes: Vec<Option<IntervalId>>,
    /// For each value, its short intervals in order. A tie is listed under both its values.
    pub shorts: Groups<IntervalId>,
    pub sites: Vec<Site>,
    /// For each result and then each read of each row but the phis, the short interval that can serve it.
    pub servers: Vec<Option<IntervalId>>,
    /// For each value that the settings have recomputed, the instruction that does it.
    pub recipes: Vec<Option<InstrId>>,
}

impl Lifetimes {
    pub fn new(job: Job, order: &[InstrId], no_spill: NoSpill) -> Result<Self, Failure> {
        let program = job.program;
        let facts = Facts::new(job, order, no_spill)?;
        let Operands { mut intervals, sites, servers, recipes, .. } = Operands::new(job, order, &facts);
        let owners = intervals.iter().zip((0..).map(IntervalId)).flat_map(|(interval, id)| {
            let tied = interval.tie.map(|tie| tie.value).filter(|&tied| tied != interval.value);
            [Some(interval.value), tied].into_iter().flatten().map(move |value| (value.0, id))
        });
        let (shorts, short_count) = (Groups::new(program.values.len(), owners), intervals.len());
        let mut wholes = vec![None; program.values.len()];
        for value in (0..program.values.len()).map(ValueId::new) {
            // A spill leaves the short intervals behind the scan line in the whole one's place, so it must cover them.
            let uses =
                shorts.of(value.0).iter().map(|id| &intervals[id.index()]).filter(|short| short.role == Role::Spilled);
            let spans =
                facts.segments(program, order, value).map(|(span, _)| span).chain(uses.map(|short| short.span.clone()));
            if let Some(span) = spans.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)) {
                wholes[value.index()] = Some(IntervalId::new(intervals.len()));
                intervals.push(facts.whole(job, value, span));
            }
        }
        Ok(Self { facts, no_spill, intervals, short_count, wholes, shorts, sites, servers, recipes })
    }
}

impl Facts {
    fn new(job: Job, order: &[InstrId], no_spill: NoSpill) -> Result<Self, Failure> {
        let program = job.program;
        let (mut bundles, mut stage_ends) = (Vec::with_capacity(order.len()), Vec::with_capacity(order.len()));
        for block in &program.blocks {
            let own = &order[block.instrs.start as usize..block.instrs.end as usize];
            for bundle in own.chunk_by(|_, &next| program.instr(next).joins_bundle) {
                let rows = bundles.len() as u32..(bundles.len() + bundle.len()) as u32;
                let instrs = || rows.clone().zip(bundle).map(|(row, &id)| (row, program.instr(id)));
                // The results of `vmul` and `sadd` are written together, and then all the others.
                let stage = |instr: &Instr| usize::from(matches!(instr.unit, Some(Unit::Vmul | Unit::Sadd)));
                let mut ends = [0; 2];
                let writes = |instr: &Instr| instr.results.iter().any(|result| result.mask != 0);
                instrs().filter(|(_, instr)| writes(instr)).for_each(|(row, instr)| ends[stage(instr)] = row);
                stage_ends.extend(instrs().map(|(row, instr)| ends[stage(instr)].max(row)));
                bundles.resize(rows.end as usize, rows);
            }
        }
        let mut touches = touches(program, order, &bundles, &stage_ends);
        let is_dead = job.settings.unwritten_in(program) == Unwritten::Dead;
        if is_dead {
            touches.drop_undefined();
        }
        let defined = |value| if is_dead { touches.defined(ValueId::new(value)) } else { Mask::MAX };
        let defined = (0..program.values.len()).map(defined).collect();
        let liveness = touches.liveness(job.flow).ok_or(Failure::TooManyLive)?;
        let ranges = LiveRanges::new(&touches, job.flow, Some(&liveness));
        let homes = program.values.iter().map(|value| home(program, value, no_spill)).collect();
        Ok(Self { liveness, ranges, defined, homes, bundles, stage_ends })
    }

    /// The points at which some bytes of a value need a place, last first. An `undef` or a phi that nothing reads needs
    /// none.
    pub fn segments<'a>(
        &'a self,
        program: &'a Program,
        order: &'a [InstrId],
        value: ValueId,
    ) -> impl Iterator<Item = (Range<Point>, Mask)> {
        let is_void = move |span: &Range<Point>| {
            let row = span.start.row();
            span.end == span.start.next()
                && match program.instr(order[row as usize]).kind {
                    OpKind::Phi => span.start == Point::read(row),
                    OpKind::Undef => span.start == Point::write(row),
                    _ => false,
                }
        };
        let segments = self.ranges.segments(value).iter();
        segments
            .map(|segment| (Point(segment.start)..Point(segment.end), segment.mask))
            .filter(move |(span, _)| !is_void(span))
    }

    /// For each result and then each read of an instruction, the class that it must be in, if its value's will not do for
    /// certain. An operand that needs no special class can reach one only if the program puts its value there.
    pub fn classes<'a>(&'a self, program: &'a Program, instr: &'a Instr) -> impl Iterator<Item = Option<RegClass>> {
        instr.results.iter().chain(instr.reads()).zip(program.needed_classes(instr)).map(|(access, needed)| {
            let (value, home) = (program.value(access.value), self.homes[access.value.index()]);
            let is_out_of_reach = home.is_special() && value.fixed.is_none() && value.class != Some(home);
            needed.or(is_out_of_reach.then(|| program.target.class_for(value.ty)))
        })
    }

    /// The class of an operand that needs no particular one, and whose value has no register of its own.
    pub fn ordinary_class(&self, program: &Program, value: ValueId) -> RegClass {
        let home = self.homes[value.index()];
        if home.is_special() { program.target.class_for(program.value(value).ty) } else { home }
    }

    /// The bytes of a value that are live once `row` and its stores have run.
    pub fn live_after(&self, value: ValueId, row: u32) -> Mask {
        self.ranges.mask(value, Point::store(row).0)
    }

    fn whole(&self, Job { program, budget, .. }: Job, value: ValueId, span: Range<Point>) -> Interval {
        let (facts, class) = (program.value(value), self.homes[value.index()]);
        let used = self.ranges.segments(value).iter().map(|segment| byte_span(segment.mask).end).max().unwrap_or(0);
        let shape = match facts.shape {
            Some(shape) => {
                Shape { len: shape.len.max(used), bound: shape.bound.max(used.next_power_of_two()), ..shape }
            }
            None => {
                program.target.shape(class, facts.ty.lane_bytes(), facts.ty.bytes(), program.class_bytes(class, budget))
            }
        };
        Interval {
            value,
            role: Role::Whole,
            span,
            class,
            offset: 0,
            mask: bytes_mask(shape.len),
            shape,
            fixed: facts.fixed,
            tie: None,
            loaded: 0,
            stored: 0,
            is_exclusive: false,
        }
    }
}

fn home(program: &Program, value: &Value, no_spill: NoSpill) -> RegClass {
    let target = program.target;
    let predicates = target.class_of(ClassKind::Predicate).filter(|_| target.is_predicate(value.ty));
    let own = value.class.filter(|&class| target.class(class).is_some()).or(predicates);
    // The special classes are too small to set any of their registers aside.
    let own = own.filter(|class| !(class.is_special() && value.no_spill && no_spill != NoSpill::Scanned));
    value.fixed.map(|place| place.class).or(own).unwrap_or(target.class_for(value.ty))
}

/// The program with a row for each [`Point`]. Bytes are live *after* a row, so a read is put one point late.
fn touches(program: &Program, order: &[InstrId], bundles: &[Range<u32>], stage_ends: &[u32]) -> Touches {
    let by_instr = Touches::of_program(program, order);
    let mut touches = Touches::new(program.values.len());
    let instr_at = |row: u32| program.instr(order[row as usize]);
    for block in program.block_ids() {
        for row in by_instr.rows_of(block) {
            let instr = instr_at(row);
            let early = || instr.results.iter().filter(|result| result.is_early_clobber);
            if instr.kind == OpKind::Phi {
                by_instr.of_row(row).iter().for_each(|phi| touches.write(phi.value, phi.mask));
                (0..Point::PER_ROW).for_each(|_| touches.end_row());
                continue;
            }
            for &Access { value, mask, .. } in early() {
                let read = instr.reads().filter(|read| read.value == value).fold(0, |mask, read| mask | read.mask);
                touches.write(value, mask & !read);
            }
            touches.end_row();
            instr.reads().chain(early()).for_each(|read| touches.read(read.value, read.mask));
            touches.end_row();
            let write = if instr.kind == OpKind::Undef { Touches::undefine } else { Touches::write };
            instr.results.iter().for_each(|result| write(&mut touches, result.value, result.mask));
            touches.end_row();
            // Results that are written together are kept apart, dead or not.
            let beside = (bundles[row as usize].start..row).filter(|&earlier| stage_ends[earlier as usize] == row);
            let results =
                beside.map(instr_at).filter(|instr| instr.kind != OpKind::Undef).flat_map(|instr| &instr.results);
            results.for_each(|result| touches.read(result.value, result.mask));
            touches.end_row();
        }
        by_instr.phi_reads(block).iter().for_each(|read| touches.read(read.value, read.mask));
        touches.end_block();
    }
    touches
}
