use regscope_ir::Flow;

/// For each block, how many loops span it: a loop runs, in reverse postorder, from its head to its last back edge.
///
/// That takes linear time, and needs no dominators, so it has an answer for irreducible flow too.
pub fn loop_depths(flow: &Flow) -> Vec<u32> {
    let blocks = flow.postorder();
    let mut changes = vec![0i32; blocks.len() + 1];
    for &head in blocks {
        let latches = flow.predecessors(head).iter().filter(|&&from| flow.is_back_edge(from, head));
        if let Some(last) = latches.map(|&from| flow.rank(from)).min() {
            changes[last as usize] += 1;
            changes[flow.rank(head) as usize + 1] -= 1;
        }
    }
    let (mut depths, mut depth) = (vec![0; blocks.len()], 0);
    for (block, change) in blocks.iter().zip(changes) {
        depth += change;
        depths[block.index()] = depth as u32;
    }
    depths
}
