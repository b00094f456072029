//! The side panel's account of a selected node.

use regscope_lcra::NodeId;
use regscope_scene::{Block, Look, Note, Sentence, Subject};

use super::Allocation;
use crate::words::count;

impl Allocation {
    pub fn selected_node(&self, look: &Look) -> Option<NodeId> {
        let Some(Subject::Value(name)) = &look.selected else { return None };
        self.node_named(name)
    }

    pub fn selection_note(&self, look: &Look) -> Option<Note> {
        let (node, problem) = (self.selected_node(look)?, self.problem());
        let (shape, class) = (problem.node(node), &problem.class_of(node).name);
        let form = match shape.align {
            0 if shape.forced.is_some() => "stands for a fixed register".into(),
            0 => {
                let why = if self.spilled.contains(&node) { "was spilled by a what-if" } else { "is not in use" };
                let text = format!("{} {why}, so it takes no register.", self.mention(node));
                return Some(Note::new("Selected", vec![Block::Text(Sentence::plain(text))]));
            }
            align => format!(
                "is {} of class {class}, aligned to {align} and within a bound of {}",
                count(shape.len, "byte"),
                shape.bound
            ),
        };
        let place = match self.placements[node.index()] {
            Some((_, position)) if shape.forced.is_some() => {
                format!("It is forced to {}.", self.position_name(position))
            }
            Some((step, position)) if step <= look.position.step => {
                format!("It stands at {} since step {step}.", self.position_name(position))
            }
            _ => "It has no position yet.".into(),
        };
        let neighbours = self.neighbours(node, 0..u32::MAX);
        let cost = if shape.spill_cost < 0 {
            "It may not be spilled.".into()
        } else {
            format!("Its spill cost is {}.", shape.spill_cost)
        };
        let text =
            format!("{} {form}. {place} It interferes with {}. {cost}", self.mention(node), self.mentions(&neighbours));
        Some(Note::new("Selected", vec![Block::Text(Sentence::plain(text))]))
    }
}
