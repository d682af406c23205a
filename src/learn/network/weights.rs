//! A network's weights as a file: a line that names the format, a line of JSON, and the floats. A checkpoint is
//! the same, with more in its JSON. docs/formats.md has the details.

use serde_json::{Value, json};

use super::net::Net;
use crate::compile::NetworkModel;
use crate::learn::checksum;
use crate::source::{Diagnostic, Error, ErrorKind, Result};

const HEADING: &str = "gatta weights, version ";
const VERSION: &str = "1";

/// All that decides what each weight means, short of the queries' own text.
fn shape(model: &NetworkModel) -> Value {
    let sizes = |types: &[crate::value::Type]| types.iter().map(|ty| ty.size()).collect::<Vec<_>>();
    let features =
        model.features.iter().map(|feature| json!({ "name": feature.name, "sizes": sizes(&feature.types) }));
    json!({ "features": features.collect::<Vec<_>>(), "hidden": model.hidden, "outputs": model.outputs() })
}

/// `training` is null, except in a checkpoint.
pub(super) fn write(model: &NetworkModel, net: &Net, training: Value) -> Vec<u8> {
    let floats: Vec<u8> =
        net.first.iter().chain(&net.second).flat_map(|weight| weight.to_le_bytes()).collect();
    let header = json!({ "shape": shape(model), "checksum": format!("{:016x}", checksum(&floats)), "training": training });
    [format!("{HEADING}{VERSION}\n{header}\n").into_bytes(), floats].concat()
}

/// The JSON, and the floats.
pub(super) fn split(bytes: &[u8]) -> Result<(Value, &[u8])> {
    let mut parts = bytes.splitn(3, |&byte| byte == b'\n');
    match parts.next().and_then(|line| line.strip_prefix(HEADING.as_bytes())) {
        Some(version) if version == VERSION.as_bytes() => {}
        Some(version) if version.iter().all(u8::is_ascii_digit) => {
            return Err(Error::load(format!(
                "it is of version {}, and needs a newer gatta",
                String::from_utf8_lossy(version)
            )));
        }
        Some(_) => return Err(damaged()),
        None => return Err(Error::load("it is not a file of weights")),
    }
    let header: Value =
        parts.next().and_then(|line| serde_json::from_slice(line).ok()).ok_or_else(damaged)?;
    let floats = parts
        .next()
        .filter(|floats| header["checksum"] == format!("{:016x}", checksum(floats)))
        .ok_or_else(damaged)?;
    Ok((header, floats))
}

pub(super) fn read(model: &NetworkModel, bytes: &[u8]) -> Result<(Net, Value)> {
    let (mut header, floats) = split(bytes)?;
    let mut net = Net::for_model(model);
    if header["shape"] != shape(model) {
        return Err(Diagnostic::error("it is for a network of another shape")
            .note(format!("the file has {}", header["shape"]))
            .note(format!("the rules have {}", shape(model)))
            .with_help("after a change to the features, train it again")
            .into_error(ErrorKind::Load));
    }
    let read: Vec<f32> = floats.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    if floats.len() != 4 * (net.first.len() + net.second.len())
        || !read.iter().all(|weight| weight.is_finite())
    {
        return Err(damaged());
    }
    net.first.iter_mut().chain(&mut net.second).zip(read).for_each(|(weight, read)| *weight = read);
    Ok((net, header["training"].take()))
}

pub(super) fn damaged() -> Error {
    Error::load("it is damaged or cut short")
}
