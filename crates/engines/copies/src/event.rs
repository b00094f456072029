regscope_trace::index_type!(
    /// A copy's position in the input. Flag copies are numbered after register copies.
    pub CopyId
);

/// One decision of either lowering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The copy changes nothing and needs no instruction.
    Dropped(CopyId),
    /// Only cycles are left, and this one is next. `last` is the copy that will close it.
    Cycle { last: CopyId, length: u32, opening: Opening },
    /// The next instruction of the result was emitted on behalf of `copy`.
    Emitted { copy: CopyId, role: Role },
}

/// How a cycle is taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Swaps,
    /// One value is first saved in a scratch register, a spare or a fresh temporary.
    Save,
    /// This finished copy already took one value out of the cycle, so nothing has to be saved.
    FanOut(CopyId),
}

/// What an instruction does for its copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Performs the copy, whose destination nobody still reads.
    Ready,
    /// Loads a scratch register, because the hardware has no direct move for the next instruction.
    Relay,
    /// Puts the copy's source aside, which opens its cycle.
    Save,
    /// Performs a cycle's last copy from the place where its source survived.
    Close,
    /// Performs the copy by an exchange, which passes the value that the cycle's last copy needs along.
    Swap,
    /// An exchange that performs the cycle's last copy too.
    LastSwap,
    /// Zeroes the register that will hold a flag.
    FlagClear,
    /// Writes one in the lanes where the flag holds.
    FlagSet,
    /// Performs a flag copy by comparing with zero.
    FlagRebuild,
}
