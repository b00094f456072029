//! The engine for figures of programs and shaders under `classic` and `tuned`.

use regscope_session::allocators::{CLASSIC, TUNED};
use regscope_session::labs::{self, Runner};

const PROGRAM: Runner = labs::program(&[CLASSIC.recorder, TUNED.recorder]);

regscope_engines::module!(&[PROGRAM]);
