/// How much a search may still do. It counts simple operations rather than time, so results repeat on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub u64);

impl Budget {
    /// For a caller that asks again in every round.
    pub const QUICK: Self = Self(1_000_000);
    /// For one question from a user.
    pub const FULL: Self = Self(60_000_000);

    /// Charges for work, and says whether there was any budget left to start it.
    #[inline]
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        let allowed = self.0 > 0;
        self.0 = self.0.saturating_sub(work as u64);
        allowed
    }

    pub(crate) fn is_spent(self) -> bool {
        self.0 == 0
    }

    /// Lends at most `share` to a job, and takes back what it leaves.
    pub(crate) fn lend<Answer>(&mut self, share: u64, job: impl FnOnce(&mut Self) -> Answer) -> Answer {
        let mut lent = Self(share.min(self.0));
        self.0 -= lent.0;
        let answer = job(&mut lent);
        self.0 += lent.0;
        answer
    }
}
