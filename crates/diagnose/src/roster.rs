use regscope_pipeline::Strategy;

/// The strategies that a run may be set beside.
#[derive(Clone, Debug)]
pub struct Roster {
    /// The name of every strategy and a word on whose it is, the default first.
    pub names: &'static [(&'static str, &'static str)],
    /// The name of the one that spills least as a rule.
    pub best: &'static str,
    /// Those whose code this build holds, in the order of `names`.
    pub linked: Vec<&'static Strategy>,
}

impl Roster {
    /// What a strategy is first compared with.
    pub fn rival(&self, strategy: &Strategy) -> &'static str {
        if strategy.name == self.best { self.names[0].0 } else { self.best }
    }
}
