//! What the views say that each spill costs, held against the figures of the result.

use regscope_fuzz::{compile_checked, constrained_program, enough_registers, random_program};
use regscope_import::program::parse;
use regscope_ir::TARGETS;
use regscope_pipeline::Settings;
use regscope_scene::{Look, Options, Pen, Position, Size, Viewport};
use regscope_session::allocators::strategies;
use regscope_session::{Host, Player};

/// The sum of the numbers in "That adds 1 store and 2 reloads" that come before `noun`.
fn total(description: &str, noun: &str) -> u32 {
    let words: Vec<&str> = description.split(' ').collect();
    let counts = words.windows(2).filter(|pair| pair[1].trim_end_matches(['s', ',', '.']) == noun);
    counts.filter_map(|pair| pair[0].parse::<u32>().ok()).sum()
}

#[test]
fn the_stores_and_reloads_of_the_spills_add_up_to_those_of_the_result() {
    let mut spilled_with_phis = 0;
    for seed in 0..std::env::var("REGSCOPE_SEEDS").map_or(60, |count| count.parse().unwrap()) {
        let target = TARGETS[seed as usize % 5];
        let text = [random_program, constrained_program][seed as usize % 2](seed, target.name);
        let program = parse(&text).unwrap();
        let budget = enough_registers(&program).min(target.max_registers());
        for strategy in strategies() {
            let settings = Settings { registers: Some(budget), ..Settings::new(strategy) };
            let Ok(summary) = compile_checked(&program, &settings) else { continue };
            let options =
                Options::default().with(Options::REGISTERS, &budget.to_string()).with(Options::STRATEGY, strategy.name);
            let player = Player::open(&text, &options, &mut Host::default()).unwrap();
            // Tall enough for a row for every spill.
            let mut pen = Pen::new(Viewport::of(Size::new(640.0, 20_000.0)));
            player.recording().draw("rounds", &Look::at(Position::at(player.outline().step_count - 1)), &mut pen);
            let told = pen.finish().description;
            assert_eq!(
                [total(&told, "store"), total(&told, "reload")],
                [summary.spills, summary.fills],
                "seed {seed}, {strategy:?} in {budget}\n{told}\n{text}"
            );
            spilled_with_phis += u32::from(summary.spills > 0 && text.contains("= phi"));
        }
    }
    assert!(spilled_with_phis >= 20, "{spilled_with_phis}");
}
