//! The engine of the workbench and of the JavaScript API: every lab, compiled for speed.

use regscope_api as _;

regscope_engines::module!(&regscope_session::labs::ALL);
