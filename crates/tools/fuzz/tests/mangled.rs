//! Every example, mangled from a seed, is either refused or can be run and drawn. Nothing panics or fails its check.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use regscope_fuzz::{mangle, random_options, tour};

const ROUNDS: u64 = 6;

#[test]
fn a_mangled_example_is_refused_or_runs() {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../static/examples")).unwrap();
    let files =
        folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap()).map(|file| file.unwrap().path());
    let (mut accepted, mut failures) = (0, Vec::new());
    for file in files.filter(|file| !file.ends_with("index.json")) {
        let original = fs::read_to_string(&file).unwrap();
        for seed in 0..ROUNDS {
            let random = &mut Rng::with_seed(seed * 100_003 + original.len() as u64);
            let (source, options) = (mangle(random, &original), random_options(random));
            match catch_unwind(AssertUnwindSafe(|| tour(random, &source, &options, 4))) {
                Ok(ran) => accepted += u64::from(ran),
                Err(_) => failures.push(format!("{} with {options:?}\n{source}", file.display())),
            }
        }
    }
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
    assert!(accepted > ROUNDS, "the manglings are too rough to reach the engines");
}
