//! Parts of a literal. A phi's literal is copied a register at a time, and each copy must name only its own share.

use crate::{Mask, Swizzle, Type};

/// The text for the bytes `mask` of a literal of type `ty`: `1` for lane y of `vec2(0, 1)`, `tint.zw` for the upper half of
/// `tint`, and `hi(0.5)` for the upper 32 bits of a 64-bit lane.
pub fn literal_part(literal: &str, ty: Type, mask: Mask) -> String {
    let lanes = ty.lanes_of(mask);
    let text = if lanes.len() == u32::from(ty.lanes) { literal.into() } else { some_lanes(literal, ty, lanes) };
    let is_zero = text.parse::<f64>().is_ok_and(|number| number.to_bits() == 0);
    if ty.lane_bytes() == 8 && mask.count_ones() <= 4 && !is_zero {
        return format!("{}({text})", if mask.trailing_zeros() % 8 >= 4 { "hi" } else { "lo" });
    }
    text
}

fn some_lanes(literal: &str, ty: Type, lanes: Swizzle) -> String {
    let is_name = literal.starts_with(|first: char| first.is_alphabetic() || first == '_');
    // A number stands for itself in every lane.
    if !is_name || literal.parse::<f64>().is_ok() || literal.parse::<bool>().is_ok() {
        return literal.into();
    }
    if let Some((constructor, arguments)) = constructor(literal) {
        let picked: Vec<&str> = lanes.iter().filter_map(|lane| arguments.get(lane as usize).copied()).collect();
        match (&arguments[..], &picked[..]) {
            ([every], _) if every.parse::<f64>().is_ok() => return (*every).into(),
            _ if arguments.len() != usize::from(ty.lanes) => {}
            (_, [only]) => return (*only).into(),
            _ => return format!("{constructor}{}({})", picked.len(), picked.join(", ")),
        }
    }
    match literal.rsplit_once('.').filter(|(_, swizzle)| swizzle.bytes().all(|letter| b"xyzw".contains(&letter))) {
        Some((_, swizzle)) if swizzle.len() == 1 => literal.into(),
        Some((name, swizzle)) if swizzle.len() == usize::from(ty.lanes) => {
            let letters: String = lanes.iter().map(|lane| char::from(swizzle.as_bytes()[lane as usize])).collect();
            format!("{name}.{letters}")
        }
        _ => format!("{literal}{}", ty.lanes_suffix(lanes)),
    }
}

/// From `ivec2(0, 1)`, the name without its length and the arguments, provided that none of those has brackets.
fn constructor(literal: &str) -> Option<(&str, Vec<&str>)> {
    let (name, arguments) = literal.strip_suffix(')')?.split_once('(')?;
    let stem =
        name.strip_suffix(|last: char| last.is_ascii_digit())?.trim_end_matches(|last: char| last.is_ascii_digit());
    (!arguments.contains(['(', '['])).then(|| (stem, arguments.split(',').map(str::trim).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scalar;

    #[test]
    fn each_form_of_literal_gives_up_its_lanes() {
        let vec4 = Type { scalar: Scalar::B32, lanes: 4 };
        for (literal, mask, part) in [
            ("vec4(0, 1, -2.5, 3)", 0x0f00, "-2.5"),
            ("ivec4(0, 1, 2, 3)", 0xf0f0, "ivec2(1, 3)"),
            ("vec4(0, 1, 2, 3)", 0xffff, "vec4(0, 1, 2, 3)"),
            ("vec4(0.5)", 0x00f0, "0.5"),
            ("vec4(vec2(0, 1), 2, 3)", 0x00f0, "vec4(vec2(0, 1), 2, 3).y"),
            ("-1.5", 0x00f0, "-1.5"),
            ("ubo.mvp[2]", 0xff00, "ubo.mvp[2].zw"),
            ("c3.wzyx", 0x00f0, "c3.z"),
            ("c3.x", 0x00f0, "c3.x"),
        ] {
            assert_eq!(literal_part(literal, vec4, mask), part);
        }
        let doubles = Type { scalar: Scalar::B64, lanes: 2 };
        let parts = [0x000f, 0x0f00, 0xf000, 0xff00].map(|mask| literal_part("dvec2(0, 0.5)", doubles, mask));
        assert_eq!(parts, ["0", "lo(0.5)", "hi(0.5)", "0.5"]);
    }
}
