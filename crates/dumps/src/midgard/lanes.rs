//! The lanes that an operation reads but does not print. Mesa prints a swizzle only for the lanes of the destination.

use regscope_ir::{Mask, Swizzle};

use super::instruction::Operand;

/// The `count` consecutive lanes that a reduction into `dest` most likely reads, given the one lane that is printed.
pub(super) fn of_reduction(source: &Operand, dest: &Operand, count: u32) -> Swizzle {
    let (printed, position) = (source.first_lane(), dest.first_lane() % 4);
    let start = if position < count { (printed % 4).saturating_sub(position).min(4 - count) } else { 0 };
    let first = printed - printed % 4 + start;
    (first..first + count).filter(|lane| lane * source.lane_bytes < 16).collect()
}

/// Those of `lanes` that hold something, unless none does.
pub(super) fn written_of(source: &Operand, lanes: Swizzle, written: Mask) -> Swizzle {
    match (Operand { lanes, ..*source }).mask() & written {
        0 => lanes,
        mask => source.lanes_in(mask),
    }
}

/// A texture's coordinate is a pair of lanes, unless it is a whole three-lane value or the texel is fetched by index.
pub(super) fn of_coordinate(source: &Operand, written: Mask) -> Swizzle {
    const THREE_LANES: Mask = 0x0fff;
    let printed = source.mask();
    let pairs = [0x00ff, 0xff00].into_iter().filter(|pair| printed & pair != 0).fold(0, |mask, pair| mask | pair);
    source.lanes_in(match () {
        _ if source.lanes.len() == 4 => printed,
        _ if source.family != b'f' || written == THREE_LANES => printed | written,
        _ => printed | pairs & written,
    })
}
