//! The JavaScript API's types follow the list of allocators.

use regscope_pipeline::{Scheduler, Unwritten};
use regscope_session::allocators;

/// A stale file is written anew, so that the second run passes.
#[test]
fn the_apis_types_name_every_allocator_and_setting() {
    let union = |name: &str, values: &[&str]| format!("export type {name} = \"{}\";\n", values.join("\" | \""));
    let expected = [
        "// Written by `cargo test -p regscope-session --test api_types`.\n".into(),
        union("Strategy", &allocators::NAMES),
        union("Scheduler", &Scheduler::ALL.map(Scheduler::name)),
        union("Unwritten", &Unwritten::ALL.map(Unwritten::name)),
    ]
    .concat();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/api/choices.ts");
    if std::fs::read_to_string(path).ok().as_ref() != Some(&expected) {
        std::fs::write(path, expected).unwrap();
        panic!("web/api/choices.ts was out of date, and has been written again");
    }
}
