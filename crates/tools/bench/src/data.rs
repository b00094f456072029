//! Reading the folder of real data.

use std::error::Error;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use regscope_import::{Document, Reader};

pub fn documents(path: &Path) -> Result<Vec<Document>, Box<dyn Error>> {
    let file = File::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(Reader::of_file(BufReader::new(file)).collect::<Result<_, _>>().map_err(|refused| refused.why)?)
}
