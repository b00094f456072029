//! The engine for figures of compilers' output, with every allocator.

use regscope_session::labs::{COMPILED, PROGRAM};

regscope_engines::module!(&[COMPILED, PROGRAM]);
