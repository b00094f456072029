use regscope_import::program::parse;
use regscope_ir::{Operand, Place, Program, RegClass};

const EVERYTHING: &str = "program Fog
target midgard
registers 4
value %unset shape(4, 16, 0)
entry:
  %uv:vec2 fixed(r1.z) = input 0
  %base:vec4 nospill, %spare:f16vec3 cost(3) = tex.lod %uv, albedo, vec2(0, 1) @12
  [vmul] %v:vec3.xz class(ldst) = mul %base.zyx, lights[%uv.x - 1]
  + [sadd] %v.y = add -0.5, undef, %unset
  jump loop
loop:
  %i = phi [entry: 0], [loop: %next]
  %next = add %i, ubo.m[2]
  %more:bool = lt %next, 8
  branch %more, loop, done
done:
  store %v, %next
  -> end
end:
";

const JSON: &str = r#"{"format":"midgard-program","shader":"s","classes":[{"start":0,"size":128},{"start":416,"size":32}],
"nodes":{"class":[1,0,0,0],"align":[2,4,4,0],"bound":[8,16,16,0],"len":[6,0,4,0],"spill_cost":[0,0,-1,0],"forced":[null,null,28,0]},
"blocks":[{"name":4,"succ":[4],"bundles":[[["vmul","MOV",-1,0,[]],["lut","MOV",0,60,[]],["br","writeout",2,0,[[0,1,15]]]]]}]}"#;

fn without_lines(mut program: Program) -> Program {
    program.instrs.iter_mut().for_each(|instr| instr.line = 0);
    program
}

#[test]
fn the_printer_gives_back_what_was_read() {
    let program = parse(EVERYTHING).unwrap();
    assert_eq!(program.to_string(), EVERYTHING);
    assert_eq!(program.values[1].fixed, Some(Place { class: RegClass::GENERAL, byte: 24 }));
    assert_eq!(program.instrs[2].results[0].mask, 0xf0f);
    assert!(matches!(program.instrs[2].operands[1], Operand::Indexed { offset: -1, .. }));
}

#[test]
fn json_round_trips_through_text() {
    let program = parse(JSON).unwrap();
    assert_eq!((program.values.len(), program.uniform_registers), (3, 16));
    assert_eq!(without_lines(parse(&program.to_string()).unwrap()), program);
}

#[test]
fn ordinary_variants_read_the_same() {
    let clean = without_lines(parse(EVERYTHING).unwrap());
    let variants = [
        EVERYTHING.replace('\n', "\r\n"),
        format!("\u{feff}{EVERYTHING}"),
        format!("My notes\n\n{EVERYTHING}"),
        EVERYTHING.replace("  ", "\t").replace('\n', " # why\n\n"),
        EVERYTHING.replace("target midgard", "TARGET Midgard").replace(":vec3.xz", ".XZ : VEC3"),
    ];
    for text in variants {
        assert_eq!(without_lines(parse(&text).unwrap()), clean, "{text}");
    }
}

#[test]
fn errors_point_at_their_cause() {
    let cases = [
        ("output %ghost", "line 2, column 8: %ghost is never assigned"),
        ("%a:vec2 = input\noutput %a.z", "line 3, column 11: %a has type vec2, so it has no lane `z`"),
        ("%a:vec2 = input\n%a:vec3 = input", "line 3, column 4: %a was given the type vec2 on line 2"),
        ("%a:f64x17 = input", "line 2, column 4: a value holds at most 128 bytes"),
        ("%a = input\noutput %a %a", "line 3, column 11: expected the end of the line"),
        ("%a = input\noutput -%a", "line 3, column 9: a value must be a whole operand"),
        ("a = input", "line 2, column 1: a value's name starts with `%`"),
        ("jump nowhere", "line 2, column 6: there is no block called `nowhere`"),
        ("a:\njump a\noutput 1", "line 4, column 1: block `a` has already ended"),
        ("a:\nbranch 1, b, c\nb:\njump c\nc:\n%p = phi [a: 1]", "line 7: the phi needs exactly one operand from `b`"),
        ("target vax\noutput 1", "line 2, column 8: there is no target `vax`"),
        ("%a fixed(r40) = input", "line 2, column 10: expected a register of `midgard`"),
        ("", "line 1: the program has no instructions"),
    ];
    for (body, expected) in cases {
        let message = parse(&format!("program\n{body}")).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let message = parse(&JSON.replace("[0,1,15]", "[0,9,15]")).unwrap_err().to_string();
    assert!(message.contains("at blocks[0].bundles[0][2]: there is no node 9"), "{message}");
}

#[test]
fn limits_are_named() {
    let bundle = |joined| parse(&format!("program\nnop\n{}", "+ nop\n".repeat(joined)));
    assert!(bundle(15).is_ok() && bundle(16).unwrap_err().message.contains("16 instructions in a bundle"));
    let text = format!("program\n{}", "nop\n".repeat(250_001));
    assert!(parse(&text).unwrap_err().message.contains("250,000 instructions"));
}

#[test]
fn a_write_past_a_declared_length_is_refused() {
    let text = |lanes| parse(&format!("program\nvalue %v:vec4 shape(4, 16, 8)\n%v.{lanes} = input 0\noutput %v"));
    assert!(text("xy").is_ok());
    assert!(text("xz").unwrap_err().to_string().starts_with("line 3, column 9: this writes past the 8 bytes"));
    let message = parse(&JSON.replace("[6,0,4,0]", "[4,0,4,0]")).unwrap_err().to_string();
    assert!(message.contains("at blocks[0].bundles[0][1]: this writes past the 4 bytes"), "{message}");
}
