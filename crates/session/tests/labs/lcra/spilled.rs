//! A node that a fix has spilled is called so wherever it is spoken of.

use regscope_scene::{Look, Subject};

use crate::support::{at, open, run, sentence};

const CROWDED: &str = "lcra\nregisters 1\nnode a, b, c: vec2\nlive together a, b, c\n";
const SPILL: [(&str, &str); 1] = [("what-if", "spill b")];

#[test]
fn a_spilled_node_is_not_said_to_have_a_place() {
    let player = open(CROWDED, &SPILL);
    assert!(sentence(&player, "start").starts_with("2 nodes to place. b was spilled by a what-if."));
    assert!(sentence(&player, "end").contains("b was spilled by a what-if. Every other node has a place"));

    let look = Look { selected: Some(Subject::Value("b".into())), ..at(&player, "end") };
    let notes = format!("{:?}", player.recording().notes(&look));
    assert!(notes.contains("was spilled by a what-if, so it takes no register."), "{notes}");
    assert!(notes.contains("spilled, the rest fit in 1 register."), "{notes}");
    assert!(!notes.contains("may not be spilled") && !notes.contains("Nothing spills"), "{notes}");
    assert_eq!(run(CROWDED, &SPILL).unwrap()["spilled"], serde_json::json!([1]));
}
