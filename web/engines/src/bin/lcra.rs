//! The engine for figures of LCRA problems.

regscope_engines::module!(&[regscope_session::labs::LCRA]);
