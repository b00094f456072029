use regscope_scene::{Action, Look, Options};
use regscope_session::{Host, Player};

use crate::{block, run_with, stages};

fn command(source: &str, options: &Options, command: &str) -> Action {
    let player = Player::open(source, options, &mut Host::default()).unwrap();
    player.recording().command(&Look::default(), command).unwrap()
}

#[test]
fn a_move_stays_with_its_instruction_in_the_recovered_program() {
    let log = block(&[
        "FMOV 0.f32.x, #1",
        "FLOOR 1.f32.x, 0.f32.x",
        "CEIL 2.f32.x, 0.f32.x",
        "FADD 3.f32.x, 1.f32.x, 2.f32.x",
    ]);
    let moved = Options::default().with(Options::WHAT_IF, "move 3 after 4");
    let Action::Open { source, options } = command(&log, &moved, "open-recovered") else { panic!("no program") };
    let listing = run_with(&stages(&source)[0], &options).unwrap()["listing"].to_string().to_ascii_lowercase();
    assert!(listing.find("ceil").unwrap() < listing.find("floor").unwrap(), "{listing}");
}
