//! Scripts and dumps as people type and paste them.

use regscope_banks::{Allocator, Bundles, DataType, Flag, Hardware, Op, Place, Reg, Request};
use regscope_import::banks::{Listing, read};
use regscope_import::{Diagnostic, Document};

fn listing(source: &str, target: Option<&str>) -> Result<Listing, Diagnostic> {
    read(&Document::first(source)?, target, None)
}

fn refusal(source: &str) -> String {
    listing(source, None).unwrap_err().to_string()
}

fn state(hardware: Hardware, registers: u32) -> Allocator {
    let mut state = Allocator::with_registers(hardware, registers);
    state.claim(Place::Range { first: Reg(0), len: 35 });
    state.claim(Place::Sub { reg: Reg(100), offset: 1, ty: DataType::named("uq").unwrap() });
    state.claim(Place::Flag(Flag(2)));
    state
}

fn loaded(listing: &Listing) -> Vec<Allocator> {
    listing
        .script
        .ops
        .iter()
        .filter_map(|op| if let Op::Load(dump) = op { Some((**dump).clone()) } else { None })
        .collect()
}

#[test]
fn constraints_bind_the_first_register_or_all_of_them() {
    let source =
        "BANKS xe_hpg\r\n\tAllocate a: 4 Registers starting in bank 1, all in bundles 0-1 or bank 0 bundle 5 # why\r\n";
    let script = listing(source, None).unwrap().script;
    let group = Bundles::bundle(0) | Bundles::bundle(1) | Bundles::new(Some(0), Some(5));
    assert_eq!(script.hardware, Hardware::XeHPG);
    assert_eq!(script.ops[0].request(), Some(Request::Range { len: 4, base: Bundles::bank(1), group }));
}

#[test]
fn mistakes_are_pointed_at() {
    let cases = [
        ("release acc", "line 2, column 9: nothing before this is named `acc`"),
        ("allocate a in bundle 8", "line 2, column 22: Gen12LP has bundles 0 to 7, but no bundle 8"),
        ("allocate a: 2 in bank 2", "line 2, column 18: there are banks 0 and 1"),
        ("claim r250-r260", "line 2, column 7: r250-r260 is past r255"),
        ("claim r1.8:ud", "line 2, column 7: r1.8:ud is past the end of its register"),
        ("claim f2.0", "line 2, column 7: there is no f2.0"),
        ("claim r7-r4", "line 2, column 10: this range ends before it starts"),
        ("allocate r4", "line 2, column 10: `r4` is a register"),
        ("registers 300", "line 2, column 11: the allocator has room for 256"),
        ("hardware Gen13", "line 2, column 10: expected Gen9,"),
        ("hardware Gen9\nhardware XeHP", "line 3, column 1: a line above names other hardware"),
        ("allocate a: 2\nmad a[2], r0, r1", "line 3, column 5: this source reaches past"),
        ("mad r0, r1, r2, r3", "line 2, column 17: name the three sources only"),
    ];
    for (body, expected) in cases {
        let message = refusal(&format!("banks\n{body}"));
        assert!(message.starts_with(expected), "{message}");
    }
    let json =
        |op: &str| refusal(&format!(r#"{{"format":"banks","hw":"Gen9","ops":[{{"op":"count_alloced"}},{op}]}}"#));
    assert_eq!(json(r#"{"op":"claim"}"#), "line 1: at ops[1].reg: `claim` needs `reg`");
    assert!(json(r#"{"op":"try_claim","reg":0}"#).contains("ops[1].op"));
    assert!(json(r#"{"op":"try_alloc","bundle":[0,2]}"#).contains("ops[1].bundle: Gen9 has bundles 0 to 1"));
}

#[test]
fn dumps_are_read_through_whatever_a_log_does_to_them() {
    let (first, second) = (state(Hardware::XeHPC, 128), state(Hardware::XeHPC, 201));
    let log = format!("release build\n{first}count of kernels: 2\n{second}done\n");
    let prefixed: String = log.lines().map(|line| format!("12:00:01 #3 [gpu] {line}\r\nother thread\r\n")).collect();
    for log in [
        log.replace("// ", "").replace("//", ""),
        log.to_uppercase(),
        log.replace(" - ", " – "),
        log.replace("  ", "\t"),
        prefixed,
        log,
    ] {
        assert_eq!(loaded(&listing(&log, None).unwrap()), [first.clone(), second.clone()], "{log}");
    }
}

#[test]
fn a_dump_that_fits_several_generations_asks_which() {
    let buttons = |registers| {
        let asked = listing(&state(Hardware::XeHP, registers).to_string(), None).unwrap_err();
        asked.remedies.into_iter().map(|(label, _)| label).collect::<Vec<_>>()
    };
    assert_eq!(buttons(128), ["Gen9", "Gen10", "Gen11", "Gen12LP", "XeHP", "XeHPG"]);
    assert_eq!(buttons(256), ["XeHP", "XeHPG"]);

    let dump = state(Hardware::Gen11, 128);
    assert_eq!(loaded(&listing(&dump.to_string(), Some("intel-gen11")).unwrap()), std::slice::from_ref(&dump));
    assert!(listing(&dump.to_string(), Some("XeHPC")).unwrap_err().message.contains("has 4 flags"));
}

#[test]
fn operations_may_follow_a_dump_but_log_lines_are_not_taken_for_them() {
    let dump = state(Hardware::XeHPC, 256).to_string();
    assert_eq!(listing(&format!("{dump}allocate a: 4\nrelease a"), None).unwrap().script.ops.len(), 3);
    let log = listing(&format!("{dump}allocate a: 4\nout of registers"), None).unwrap();
    assert_eq!((log.script.ops.len(), log.remarks.len()), (1, 1));
    let typed = listing(&format!("{dump}release failed: no room\ndone\nallocate a: 4\n\nrelease a\n"), None).unwrap();
    assert_eq!((typed.script.ops.len(), typed.remarks.len()), (3, 1));
    assert!(refusal(&format!("{dump}done\nallocate a: 4\nrelese a")).contains("found `relese`"));
}

#[test]
fn a_damaged_dump_is_refused() {
    let dump = state(Hardware::XeHPC, 128).to_string();
    let without = |part: &str| dump.lines().filter(|line| !line.contains(part)).collect::<Vec<_>>().join("\n");
    assert!(refusal(&without("r100")).contains("r100 is partly used, but its dwords are not listed"));
    assert!(refusal(&without("r32")).contains("starts at r64, but the rows above it lead up to r32"));
    assert!(refusal(&dump.replace(".... /...", ".... ?...")).contains("holds something other than"));
    assert!(refusal(&without("Flag")).contains("no `Flag registers:` line"));
}
