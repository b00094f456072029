//! The engine for figures of parallel copies.

regscope_engines::module!(&[regscope_session::labs::COPIES]);
