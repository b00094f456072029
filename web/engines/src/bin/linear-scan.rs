//! The engine for figures of programs and shaders under `linear-scan`.

use regscope_session::allocators::LINEAR_SCAN;
use regscope_session::labs::{self, Runner};

const PROGRAM: Runner = labs::program(&[LINEAR_SCAN.recorder]);

regscope_engines::module!(&[PROGRAM]);
