//! The engine for figures of banks scripts.

regscope_engines::module!(&[regscope_session::labs::BANKS]);
