//! Why an instruction waits, what a nop pays for and what a flag covers, in words.

use regscope_schedule::{Entry, Flag, Hazard, Id, Kind};

use super::Run;
use super::state::{Status, Wait};
use crate::words::count;

/// Names an instruction: as a mention in a sentence, or plainly in a picture.
pub type Naming<'a> = &'a dyn Fn(Id) -> String;

impl Run {
    pub(super) fn plain(&self) -> impl Fn(Id) -> String {
        |id| self.name(id).into()
    }

    pub(super) fn marked(&self) -> impl Fn(Id) -> String {
        |id| self.mention(id)
    }

    /// Follows the instruction's name.
    pub(super) fn status_words(&self, status: Status, name: Naming) -> String {
        match status {
            Status::Issued => "has issued".into(),
            Status::Needs { producer, delay: 0 } => format!("needs {} first", name(producer)),
            Status::Needs { producer, delay } => format!("needs {}, then {}", name(producer), count(delay, "slot")),
            Status::Waits(wait) => format!("waits {} for {}", count(wait.left, "slot"), name(wait.producer)),
            Status::Held { owner, readers_left } => {
                format!("is blocked: {} holds a0.x ({} left)", name(owner), count(readers_left, "read"))
            }
            Status::WouldDeadlock => "is held back: another address must go first".into(),
            Status::Unreleased => "could go, but classic has not freed a0.x yet".into(),
            Status::OutOfTurn { next } => format!("could go, but tuned gives a0.x to {} first", name(next)),
            Status::AfterSfu => "cannot directly follow an SFU instruction".into(),
            Status::Ready => "is ready".into(),
        }
    }

    /// The row of the delay table that applies.
    fn delay_rule(&self, waiter: Id, wait: Wait) -> String {
        let rule = match self.kind(waiter) {
            _ if self.kind(wait.producer) == Kind::AddressWrite => "a0.x can be used",
            Kind::Sfu => "the SFU can read a result",
            Kind::Texture => "a texture instruction can read a result",
            Kind::Flow => "flow control can read a result",
            _ if wait.delay == 1 => "a mad can read its third source",
            _ => "an arithmetic result can be read",
        };
        format!("{rule} only {} after it is written", count(wait.delay, "slot"))
    }

    /// What the nop at `place` pays for.
    pub(super) fn nop_words(&self, place: u32, name: Naming) -> String {
        let Some((waiter, wait)) = self.paid_by(place) else {
            let (Entry::Spacer(id) | Entry::Delay(id) | Entry::Instr(id)) = self.solution.entries[place as usize];
            return format!("{} is an SFU instruction, and may not directly follow another.", name(id));
        };
        let (rule, left) = (self.delay_rule(waiter, wait), count(wait.left, "more slot"));
        format!("{} must wait {left} for {}: {rule}.", name(waiter), name(wait.producer))
    }

    pub(super) fn hazard_words(&self, flag: Flag, hazard: Hazard, name: Naming) -> String {
        let moved = |id| {
            if flag == Flag::Ss && self.kind(id) == Kind::Texture {
                " A texture instruction cannot carry (ss), so a nop does."
            } else {
                ""
            }
        };
        match hazard {
            Hazard::Start => {
                "Work from before the shader may still be in flight, so the first line waits for all of it.".into()
            }
            Hazard::Result { producer, reader, register } => {
                let unit = if flag == Flag::Sy { "texture unit" } else { "SFU" };
                format!(
                    "{} reads {register}, and the {unit} may not have delivered {} there yet.{}",
                    name(reader),
                    name(producer),
                    moved(reader)
                )
            }
            Hazard::LateRead { reader, writer, register } => {
                format!(
                    "{} overwrites {register}, which {} reads late and may not have read yet.{}",
                    name(writer),
                    name(reader),
                    moved(writer)
                )
            }
            Hazard::LastRelativeRead { next: Some(next) } => {
                format!("This is the last read through a0.x before {} overwrites it.", name(next))
            }
            Hazard::LastRelativeRead { next: None } => "This is the shader's last read through a0.x.".into(),
            Hazard::LastVarying => "This is the last read of a varying, so their storage can be let go.".into(),
        }
    }
}
