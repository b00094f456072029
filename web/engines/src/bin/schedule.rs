//! The engine for figures of blocks to schedule.

regscope_engines::module!(&[regscope_session::labs::SCHEDULE]);
