//! What is known of a run beyond its steps: its finding, the fixes and the sweep. All is checked.

use regscope_check::lcra::check;
use regscope_import::Diagnostic;
use regscope_import::lcra::print;
use regscope_ir::Target;
use regscope_lcra::{ClassId, Edit, Fix, Fixes, Outcome, Proof, Reach, Recipe, Sweep, shrink};
use regscope_scene::{Action, Options, Sentence};

use super::Allocation;
use super::finding::{Finding, Usage, threads, threads_target};
use crate::words::count;

pub struct Debugger {
    pub run: Allocation,
    pub recipe: Recipe,
    pub outcome: Outcome,
    pub finding: Finding,
    /// Best first.
    pub fixes: Vec<Fix>,
    /// Set if the run of a fix failed its check.
    pub fault: Option<Diagnostic>,
    pub(super) untried: Fixes,
    pub(super) sweep: Sweep,
}

impl Debugger {
    pub fn new(mut run: Allocation, recipe: Recipe, outcome: Outcome, finding: Finding) -> Result<Self, Diagnostic> {
        run.spilled.clone_from(&recipe.spilled);
        let problem = run.problem();
        finding.check(problem, &outcome)?;
        let untried = Fixes::new(problem, &recipe, &outcome, finding.diagnosis());
        let sweep =
            Sweep::new(problem, outcome.failure.map_or(ClassId(0), |failure| problem.node(failure.node()).class));
        Ok(Self { run, recipe, outcome, finding, fixes: Vec::new(), fault: None, untried, sweep })
    }

    /// Does a short piece of the search for fixes, and says whether more remains.
    pub fn try_fix(&mut self) -> bool {
        if let Some((fix, edited)) = self.untried.step(self.run.problem(), &self.recipe) {
            match check(&edited, &fix.outcome) {
                Err(fault) => self.fault = Some(Diagnostic::internal(fault)),
                Ok(()) if self.fixes.contains(&fix) => {}
                Ok(()) => {
                    let index = self.fixes.partition_point(|other| self.rank(other) <= self.rank(&fix));
                    self.fixes.insert(index, fix);
                }
            }
        }
        !self.untried.is_finished()
    }

    /// Does a short piece of the fixes, and then of the sweep. Says whether more remains.
    pub(super) fn work(&mut self) -> bool {
        if self.untried.is_finished() {
            self.sweep.step(self.run.problem(), &self.recipe);
        }
        self.try_fix() || !self.sweep.is_finished()
    }

    /// Lower is better: what can be had, what solves everything, what costs least, and then the fewest registers.
    fn rank(&self, fix: &Fix) -> (bool, bool, usize, u32) {
        let price = match &fix.edit {
            Edit::Unpin(_) => 1,
            Edit::Size(..) => 2,
            Edit::Spill(nodes) => 2 + nodes.len(),
            _ => 0,
        };
        (self.outgrows_the_gpu(&fix.edit), fix.outcome.failure.is_some(), price, fix.registers)
    }

    /// Classes after the first stand for special registers, of which there are no more.
    fn outgrows_the_gpu(&self, edit: &Edit) -> bool {
        let most = threads_target(self.run.problem()).map_or(u32::MAX, Target::max_registers);
        matches!(*edit, Edit::Size(class, registers) if class != ClassId(0) || registers > most)
    }

    /// The cause of the failure, or the reason for the register count.
    pub fn sentence(&self) -> Sentence {
        let (run, problem) = (&self.run, self.run.problem());
        let Usage { registers, peak, goal } = match &self.finding {
            Finding::Failure(diagnosis) => return run.cause(diagnosis),
            Finding::Usage(usage) => usage,
        };
        let used = count(*registers, "register");
        let lead = match run.spilled[..] {
            [] => format!("Nothing spills, in {used}."),
            _ => format!("With {} spilled, the rest fit in {used}.", run.mentions(&run.spilled)),
        };
        if peak.members.is_empty() {
            return Sentence::new(lead, "");
        }
        let allocated = count(registers * problem.register_bytes(), "byte");
        let mut reason = format!("That is {allocated} allocated. At the peak, {}", run.crowded(peak));
        if let Some((goal, reach)) = goal {
            let gain = threads(problem, *goal).filter(|&more| Some(more) != threads(problem, *registers));
            let gain = gain.map_or(String::new(), |more| format!(", for {} on Midgard", count(more, "thread")));
            let answer = match reach {
                Reach::Possible(_) => "Yes: only the order of placement stands in the way.".into(),
                Reach::Impossible(Proof::Crowd(crowd)) if crowd.live_together => {
                    format!("No: that is only {}.", count(crowd.room, "byte"))
                }
                Reach::Impossible(proof) => format!("No. {}", run.proof(proof)),
                Reach::Forced(node) => {
                    format!("No: {} is forced to {}.", run.mention(*node), run.place_of(*node, u32::MAX))
                }
                Reach::Unknown => "The search could not tell.".into(),
            };
            reason += &format!(" Would {goal} do{gain}? {answer}");
        }
        Sentence::new(lead, reason)
    }

    /// What a fix changes, and what came of running it.
    pub fn fix_sentence(&self, fix: &Fix) -> Sentence {
        let (run, problem) = (&self.run, self.run.problem());
        let lead = match fix.edit {
            Edit::Pin(node, position) => format!("Pin {} to {}.", run.mention(node), run.position_name(position)),
            Edit::Unpin(node) => format!("Free {} from its fixed register.", run.mention(node)),
            Edit::Spill(ref nodes) => format!("Spill {}.", run.mentions(nodes)),
            Edit::Before(node, Some(next)) => format!("Place {} before {}.", run.mention(node), run.mention(next)),
            Edit::LargestFirst => "Place the largest nodes first.".into(),
            Edit::Size(class, registers) => {
                format!("Give class {} {}.", problem.classes()[class.index()].name, count(registers, "register"))
            }
            Edit::Tune => "Use the tuned strategy.".into(),
            ref edit => run.input.write_edit(edit).unwrap_or_default(),
        };
        let mut reason = match fix.outcome.failure {
            None => {
                let threads =
                    threads(problem, fix.registers).map(|threads| format!(", {} on Midgard", count(threads, "thread")));
                format!("Solved in {}{}.", count(fix.registers, "register"), threads.unwrap_or_default())
            }
            Some(failure) => format!(
                "This class then fits, but class {} has no place for {}.",
                problem.class_of(failure.node()).name,
                run.mention(failure.node())
            ),
        };
        match fix.edit {
            Edit::Spill(_) => reason += " Reloads are not counted.",
            Edit::Size(ClassId(0), _) if self.outgrows_the_gpu(&fix.edit) => reason += " Midgard has fewer.",
            _ => {}
        }
        Sentence::new(lead, reason)
    }

    /// The option that makes an edit, and its value.
    pub fn option(&self, edit: &Edit) -> (&'static str, String) {
        match (self.run.input.write_edit(edit), edit) {
            (Some(words), _) => (Options::WHAT_IF, words),
            (None, Edit::Size(_, registers)) => (Options::REGISTERS, registers.to_string()),
            (None, _) => (Options::STRATEGY, "tuned".into()),
        }
    }

    pub(super) fn action(&self, edit: &Edit) -> Action {
        let (key, value) = self.option(edit);
        Action::set(key, value)
    }

    /// A small problem that fails for the same cause, in the text form.
    pub fn shrunk(&self) -> Result<String, String> {
        let (run, problem) = (&self.run, self.run.problem());
        let (failed, diagnosis) =
            run.failed_node().zip(self.finding.diagnosis()).ok_or("Nothing fails, so there is nothing to shrink.")?;
        let (small, nodes) = shrink(problem, &self.recipe.order, failed, diagnosis)
            .ok_or("Only a failure whose cause is known, and which classic repeats, can be shrunk.")?;
        let names: Vec<_> = nodes.iter().map(|&node| run.name(node).to_owned()).collect();
        let about = format!(
            "\n# Shrunk from {}. The cause is still {}.\n",
            count(problem.nodes().len(), "node"),
            diagnosis.name()
        );
        Ok(print(&small, &names).replacen('\n', &about, 1))
    }
}
