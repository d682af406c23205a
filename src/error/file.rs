//! Reads a user's text file, or says why it cannot be read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Diagnostic, Error, ErrorKind, Location, Result, Source};

/// Spans count bytes in 32 bits, and a device such as `/dev/zero` never ends.
const LARGEST_FILE: u64 = 1 << 30;

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let name = path.display();
    let bytes = read_capped(path)
        .map_err(|cause| Error::load(format!("cannot read `{name}`: {}", reason(&cause))))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Diagnostic::error(format!("`{name}` is larger than {} MB", LARGEST_FILE >> 20))
            .into_error(ErrorKind::Limit));
    }
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let name = path.display();
    String::from_utf8(read_bytes(path)?).map_err(|invalid| {
        let good = Source::new(
            name.to_string(),
            String::from_utf8_lossy(&invalid.as_bytes()[..invalid.utf8_error().valid_up_to()]),
        );
        let end = good.text.len();
        Diagnostic::error("this is not UTF-8 text")
            .at(Location::new(&good, end..end))
            .with_help("save the file as UTF-8")
            .into_error(ErrorKind::Load)
    })
}

fn read_capped(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(LARGEST_FILE) as usize + 1);
    file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What the system said, less its error number.
pub(crate) fn reason(cause: &io::Error) -> String {
    let text = cause.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
