//! The engine for figures of programs, shaders and logs.

regscope_engines::module!(&[regscope_session::labs::PROGRAM, regscope_session::labs::COMPILED]);
