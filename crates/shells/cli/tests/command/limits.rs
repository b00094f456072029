//! `--max-memory` shows that an input is refused before the work that it asks for is begun.

use crate::{gzip, regscope};

fn problem(nodes: u64, interference: &str) -> String {
    let columns = r#""class":[0,0],"align":[4,4],"bound":[16,16],"len":[4,4]"#;
    let classes = r#"[{"name":"work","start":0,"size":64}]"#;
    format!(
        r#"{{"format":"lcra","node_count":{nodes},"classes":{classes},"nodes":{{{columns}}},"interference":[{interference}]}}"#
    )
}

#[test]
fn a_decompression_bomb_is_refused() {
    for filler in [" ".to_owned(), "#".repeat(1023) + "\n"] {
        let bomb = gzip(filler.repeat((1 << 20) / filler.len()).as_bytes()).repeat(2048);
        regscope("run - --max-memory 600", bomb).refused("limit of 128 MiB");
    }
}

#[test]
fn deep_nesting_is_refused_on_its_own_line() {
    let deep = format!(r#"{{"format":"lcra","unknown":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let results = regscope("run - --json", format!("{deep}\n{}", problem(2, ""))).results();
    assert!(results[0]["error"].as_str().unwrap().contains("nesting 256 deep"));
    assert_eq!(results[1]["success"], true);
    let shader = format!("void main() {{ gl_FragColor = vec4({}1.0{}); }}", "(".repeat(100_000), ")".repeat(100_000));
    regscope("run -", shader).refused("256");
}

#[test]
fn too_many_instructions_are_refused() {
    let program = format!("program\n%a = input 0\n{}", "output %a\n".repeat(250_000));
    regscope("run - --max-memory 200", program).refused("250,000 instructions");
}

#[test]
fn too_many_nodes_are_refused() {
    for input in [problem(100_001, ""), problem(4_000_000_000, ""), "p edge 100001 0\n".into()] {
        regscope("run - --max-memory 16", input).refused("100,000 nodes");
    }
}

#[test]
fn too_many_entries_are_refused() {
    let names = (0..7000).map(|index| format!("n{index}")).collect::<Vec<_>>().join(", ");
    let crowd = format!("lcra\nregisters 4\nnode {names}: scalar\nlive together {names}\n");
    for input in [crowd, "p edge 10000 20000001\n".into()] {
        regscope("run - --max-memory 16", input).refused("20 million interference entries");
    }
}

#[test]
fn outgrowing_memory_is_an_error_and_keeps_earlier_results() {
    let batch = format!("{}\n{}", problem(2, ""), problem(2, &" ".repeat(20 << 20)));
    let ending = regscope("run - --json --max-memory 16", batch);
    assert_eq!((ending.status, ending.results().len()), (2, 1));
    assert!(ending.error.starts_with("regscope: out of memory"));
}
