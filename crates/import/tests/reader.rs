use std::io::{BufReader, Read, repeat};

use regscope_import::{Reader, limits};

const GOOD: &[u8] = b"{\"format\": \"copies\", \"id\": \"good\"}\n";

fn outcomes(source: impl Read) -> Vec<String> {
    let describe = |input: Result<regscope_import::Document, regscope_import::Refused>| match input {
        Ok(document) => format!("line {}: {}", document.first_line, document.lab.keyword()),
        Err(refused) => refused.why.to_string(),
    };
    Reader::of_file(BufReader::new(source)).map(describe).collect()
}

#[test]
fn a_bad_line_of_a_batch_spoils_only_itself() {
    let too_long = repeat(b' ').take(limits::INPUT_BYTES.most as u64 + 9);
    let batch = GOOD
        .chain(&b"\xff\n{\"format\": \"lcra\", \"nodes\": [1,\n"[..])
        .chain(GOOD)
        .chain(too_long)
        .chain(&b"\n"[..])
        .chain(GOOD);
    let expected = [
        "line 1: copies",
        "line 2: expected a JSON object",
        "the JSON is cut short",
        "line 4: copies",
        "past the limit of 128 MiB",
        "line 6: copies",
    ];
    let found = outcomes(batch);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, part)| found.contains(part)),
        "{found:?}"
    );
}

#[test]
fn endless_blank_lines_are_refused() {
    assert_eq!(outcomes(repeat(b'\n')), ["this is past the limit of 128 MiB of input"]);
}

#[test]
fn a_title_or_a_fence_does_not_hide_the_input() {
    assert_eq!(outcomes(&b"LCRA or banks?\r\n\r\nBanks\r\nallocate a\r\n"[..]), ["line 3: banks"]);
    assert_eq!(outcomes(b"```json\n".chain(GOOD).chain(&b"```\n"[..])), ["line 2: copies"]);
}
