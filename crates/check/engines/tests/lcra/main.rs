//! LCRA's engine on seeded random problems, against plain searches over sets of bytes and against the checker.

mod classic;
mod faults;
mod plain;
mod search;
