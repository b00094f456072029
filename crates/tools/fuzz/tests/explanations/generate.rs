//! Programs small enough to try every placement of, and shaders.

use std::fmt::Write;

use fastrand::Rng;

const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

/// A few vectors of 32-bit lanes in up to four blocks. Values may be written again, and one may be `fixed` to a place.
pub fn small_program(random: &mut Rng, target: &str, fixed: Option<&str>) -> String {
    let (mut text, mut widths) = (format!("program\ntarget {target}\n"), Vec::<usize>::new());
    let blocks = [1, 1, 2, 3, 4][random.usize(..5)];
    let operand = |random: &mut Rng, widths: &[usize]| {
        let value = random.usize(..widths.len());
        let part = widths[value] > 1 && random.u32(..4) == 0;
        if part { format!("%v{value}.{}", LANES[random.usize(..widths[value])]) } else { format!("%v{value}") }
    };
    for block in 0..blocks {
        _ = writeln!(text, "b{block}:");
        for _ in 0..random.usize(2..=10 / blocks + 1) {
            let operands: Vec<String> =
                (0..random.usize(..3).min(widths.len())).map(|_| operand(random, &widths)).collect();
            let (op, operands) = if operands.is_empty() { ("input", "0".into()) } else { ("add", operands.join(", ")) };
            if widths.len() == 7 || widths.len() > 2 && random.u32(..6) == 0 {
                _ = writeln!(text, "%v{} = {op} {operands}", random.usize(..widths.len()));
                continue;
            }
            let width = [1, 1, 1, 2, 2, 3, 3, 4][random.usize(..8)];
            let attribute = match fixed {
                Some(place) if width == 1 && !text.contains("fixed") => format!(" fixed({place})"),
                _ => String::new(),
            };
            let ty = if width == 1 { String::new() } else { format!(":vec{width}") };
            _ = writeln!(text, "%v{}{ty}{attribute} = {op} {operands}", widths.len());
            widths.push(width);
        }
        if block + 1 < blocks {
            let (value, other) = (random.usize(..widths.len()), random.usize(1..blocks));
            _ = writeln!(text, "branch %v{value}.x, b{}, b{other}", block + 1);
        }
    }
    (0..random.usize(1..4)).for_each(|_| _ = writeln!(text, "output {}", operand(random, &widths)));
    text
}

/// A fragment shader with loops, branches and textures, one statement to a line.
pub fn shader(random: &mut Rng) -> String {
    let mut text = String::from("#version 300 es\nprecision highp float;\n");
    text += "uniform int n; uniform vec4 k[8]; uniform sampler2D t;\nin vec4 a; out vec4 o;\nvoid main() {\n";
    let count = random.usize(3..7);
    (0..count).for_each(|value| _ = writeln!(text, "vec4 v{value} = a * k[{value}];"));
    let mut depth = 0;
    for statement in 0..random.usize(4..12) {
        let [to, one, other] = [(); 3].map(|()| format!("v{}", random.usize(..count)));
        let lanes = ["xyzw", "xyzw", "xyz", "zw", "y"][random.usize(..5)];
        _ = match random.u32(..8) {
            choice @ 0..2 if depth < 2 => {
                depth += 1;
                let head = format!("for (int i{statement} = 0; i{statement} < n; i{statement}++)");
                writeln!(text, "{} {{", if choice == 0 { head } else { format!("if ({one}.x > {other}.y)") })
            }
            2 if depth > 0 => {
                depth -= 1;
                writeln!(text, "{to} += {one};\n}}")
            }
            3 => writeln!(text, "{to} += texture(t, {one}.xy);"),
            4 => writeln!(text, "{to}.{lanes} = sin({one}.{lanes});"),
            _ => writeln!(text, "{to}.{lanes} = {one}.{lanes} * {other}.{lanes} + {to}.{lanes};"),
        };
    }
    let sum: Vec<String> = (0..count).map(|value| format!("v{value}")).collect();
    text + &"}\n".repeat(depth) + &format!("o = {};\n}}\n", sum.join(" + "))
}
