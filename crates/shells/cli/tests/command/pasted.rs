//! Input as people paste and save it gives the clean text's result, or a message that names the cause.

use crate::{FIRST_FIT, FITS, gzip, regscope};

const PROGRAM: &str = "program Sum\ntarget toy\n\n%a = input 0\n%b = input 1\n%c = add %a, %b\noutput %c\n";
const GLSL: &str =
    "precision mediump float;\nvarying vec2 uv;\nvoid main() {\n  gl_FragColor = vec4(uv, uv - 1.0);\n}\n";
const WGSL: &str = "struct Light { power: f32 }\n@fragment\nfn main(@location(0) x: f32) -> @location(0) vec4f {\n  \
                    return vec4f(x - 1.0);\n}\n";
const JSON: &str = "{\n  \"format\": \"copies\",\n  \"copies\": [[\"r0\", \"r1\"], [\"r1\", \"r0\"]]\n}\n";
const INPUTS: [&str; 9] = [
    PROGRAM,
    GLSL,
    WGSL,
    JSON,
    FITS,
    "banks XeHP\nallocate a: 4 registers\nallocate b: ud\n",
    "schedule\ninput %x\n%a = mul.f %x, 2\noutput %a\n",
    "copies\nr0 <- r1\nr1 <- r0\n",
    "p edge 3 2\ne 1 2\ne 2 3\n",
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

fn numbered(text: &str, gutter: fn(usize) -> String) -> String {
    text.lines().zip(9..).map(|(line, number)| format!("{}{line}\n", gutter(number))).collect()
}

/// The result, without the listing of a shader, which may give lines.
fn result(input: impl AsRef<[u8]>) -> serde_json::Value {
    let ending = regscope("run - --json", &input);
    assert_eq!(ending.status, 0, "{}\n{ending:?}", String::from_utf8_lossy(input.as_ref()));
    let mut results = ending.results();
    assert_eq!(results.len(), 1, "{ending:?}");
    if results[0].get("language").is_some() {
        results[0]["listing"].take();
    }
    results.remove(0)
}

#[test]
fn every_format_reads_the_same_however_it_was_pasted_or_saved() {
    for clean in INPUTS {
        let expected = result(clean);
        let texts = [
            format!("```text\n{clean}```\n"),
            format!("Here it is:\n\n~~~\n{clean}~~~\n\nDoes that help?\n"),
            format!("{clean}```\n"),
            format!("Program that spills (v2)\n========\n\n{clean}"),
            format!("## my notes\nfirst try\n{clean}"),
            numbered(clean, |number| format!("{number:>6}\t")),
            numbered(clean, |number| format!("{number} | ")),
            clean.replace(' ', "\u{a0}"),
            clean.replace('\n', "\u{200b}\n\u{2060}"),
        ];
        let saved = [utf16(clean, u16::to_le_bytes), gzip(&utf16(clean, u16::to_be_bytes))];
        for variant in texts.map(String::into_bytes).into_iter().chain(saved) {
            assert_eq!(result(&variant), expected, "{}", String::from_utf8_lossy(&variant));
        }
    }
}

#[test]
fn a_comment_may_be_in_another_encoding() {
    assert_eq!(result([GLSL.as_bytes(), b"// \xa9 Jos\xe9\n"].concat()), result(GLSL));
    assert_eq!(result([PROGRAM.as_bytes(), b"# \xa9 Jos\xe9\n"].concat()), result(PROGRAM));
}

#[test]
fn a_workspace_may_be_redirected_by_powershell() {
    let file = regscope("link - --registers 5 --workspace", FIRST_FIT).processed();
    assert!(regscope("run -", utf16(&file, u16::to_le_bytes)).processed().starts_with("Solved in 5 registers."));
}

#[test]
fn an_id_keeps_its_odd_characters() {
    let id = "a\u{a0}\"\u{200b}“b”";
    assert_eq!(result(JSON.replacen('{', &format!("{{\"id\": {},", serde_json::json!(id)), 1))["id"], id);
}

#[test]
fn a_character_that_only_looks_right_is_named() {
    let cases = [
        (
            JSON.replace("\"format\"", "“format”"),
            "line 2, column 3: key must be a string: `“` (U+201C) is a curly quote",
        ),
        (JSON.replace("\"r1\"]", "\"r1”]"), "is a curly quote"),
        (JSON.replacen("copies", "copies\u{200b}", 1), "the invisible character U+200B"),
        (WGSL.replace("x - 1", "x – 1"), "`–` (U+2013) is a typographer's dash; type `-`"),
        (GLSL.replace("uv - 1", "uv − 1"), "`−` (U+2212) is a typographer's dash; type `-`"),
        (PROGRAM.replace(", %b", "，%b"), "is a full-width character; type `,`"),
        (format!("[\n{JSON},\n{JSON}]"), "line 1: this is a JSON array"),
        (numbered(PROGRAM, |number| format!("{number} ")) + "output %a\n", "this looks like a line number"),
    ];
    for (text, cause) in cases {
        regscope("run -", text).refused(cause);
    }
    regscope("run -", b"program\n%caf\xe9 = input\n").refused("line 2, column 5: expected `=`, found `\u{fffd}`: ");
    regscope("run -", &utf16(PROGRAM, u16::to_le_bytes)[2..]).refused("UTF-16 with no byte-order mark");
}

#[test]
fn what_is_set_aside_keeps_its_lines_and_is_never_code() {
    let broken = PROGRAM.replace("output %c", "output %d");
    regscope("run -", format!("Program that fails\n```\n{broken}```\n")).refused("line 9, column 8: %d is never");
    regscope("run -", numbered(&broken, |number| format!("{number:>2}: "))).refused("line 7, column 12: %d is never");
    assert_eq!(result(format!("```\n{PROGRAM}```\noutput %a\n"))["instructions"], 5);
    regscope("run -", format!("{PROGRAM}{PROGRAM}")).refused("line 8, column 1: a text holds one program");
    assert_eq!(result(format!("/* Use:\n```\nblur(x)\n```\nThanks.\n*/\n{GLSL}")), result(GLSL));
}

#[test]
fn operations_typed_under_a_log_run() {
    let log = include_str!("../../../../../static/examples/banks/dumps.log");
    let typed = log.replace("allocate update: 32", "release build finished\ngemm: done\nallocate update: 4");
    assert_eq!(result(&typed)["results"][3], serde_json::json!([69, 4]));
    regscope("run -", typed + "alocate more: 2\n").refused("found `alocate`");
}

#[test]
fn a_workspace_file_escapes_control_characters() {
    let file = regscope("link - --workspace", PROGRAM.replace("Sum", "a\u{9b}2J\u{7f}")).processed();
    assert!(file.contains("a\\u009b2J\\u007f") && !file.contains(['\u{9b}', '\u{7f}']), "{file}");
    assert_eq!(result(file)["title"], "a\u{9b}2J\u{7f}");
}
