//! Damage that leaves a text close to readable.

use fastrand::Rng;

const NUMBERS: [&str; 12] = ["0", "1", "2", "3", "5", "16", "17", "255", "256", "65536", "4294967295", "-1"];

/// Swaps, repeats or drops a few lines, or changes a word or a number in them.
pub fn mangle(random: &mut Rng, source: &str) -> String {
    let is_word = |letter: &char| letter.is_alphanumeric() || *letter == '%';
    let words = |line: &str| -> Vec<String> {
        line.chars()
            .collect::<Vec<_>>()
            .chunk_by(|one, next| is_word(one) && is_word(next))
            .map(String::from_iter)
            .collect()
    };
    let mut lines: Vec<_> =
        source.lines().map(words).filter(|line| line.first().is_some_and(|word| word != "#")).collect();
    if lines.is_empty() {
        return source.into();
    }
    // The first line names the format.
    let open = usize::from(lines.len() > 1)..lines.len();
    for _ in 0..random.usize(1..4) {
        let (here, there) = (random.usize(open.clone()), random.usize(open.clone()));
        let solid = |line: &[String]| {
            (0..line.len()).filter(|&index| line[index].starts_with(|letter| is_word(&letter))).collect::<Vec<_>>()
        };
        let (Some(word), Some(other)) = (random.choice(solid(&lines[here])), random.choice(solid(&lines[there])))
        else {
            continue;
        };
        match random.u8(..7) {
            0 => lines.swap(here, there),
            1 => lines.insert(here, lines[there].clone()),
            2 => lines[here].clear(),
            3 => lines[here][word] = lines[there][other].clone(),
            4 => lines[here][word].push('é'),
            _ => {
                let stem = lines[here][word].trim_end_matches(|letter: char| letter.is_ascii_digit());
                lines[here][word] = format!("{stem}{}", NUMBERS[random.usize(..NUMBERS.len())]);
            }
        }
    }
    lines.iter().map(|line| line.concat() + "\n").collect()
}
