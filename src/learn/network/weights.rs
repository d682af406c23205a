//! A network's weights as a file: a line that names the format, a line of JSON, and the floats. A checkpoint is
//! the same, with more in its JSON. docs/formats.md has the details.

use serde::{Deserialize, Serialize};

use super::net::Net;
use crate::compile::NetworkModel;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::checksum;

const HEADING: &str = "gatta weights, version ";
const VERSION: &str = "1";

/// The line of JSON.
#[derive(Serialize, Deserialize)]
struct Header {
    shape: Shape,
    /// The checksum of the floats' bytes.
    checksum: String,
    /// Only a checkpoint has this.
    training: Option<SavedTraining>,
}

/// All that decides what each weight means, short of the queries' own text.
#[derive(PartialEq, Serialize, Deserialize)]
struct Shape {
    features: Vec<FeatureShape>,
    hidden: usize,
    outputs: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct FeatureShape {
    name: String,
    /// How many values each of the query's parameters can have.
    sizes: Vec<Option<usize>>,
}

/// How far a training has come.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedTraining {
    /// The spec's fingerprint.
    pub rules: String,
    pub seed: u64,
    pub games: u64,
    pub seconds: f64,
    pub curve: Vec<CurvePoint>,
}

/// One point of the learning curve. It is stored as a list of its three figures.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(into = "(u64, f64, f64)", from = "(u64, f64, f64)")]
pub(crate) struct CurvePoint {
    pub games: u64,
    pub seconds: f64,
    /// The mean score in games that training never plays.
    pub unseen: f64,
}

impl From<CurvePoint> for (u64, f64, f64) {
    fn from(point: CurvePoint) -> Self {
        (point.games, point.seconds, point.unseen)
    }
}

impl From<(u64, f64, f64)> for CurvePoint {
    fn from((games, seconds, unseen): (u64, f64, f64)) -> Self {
        Self { games, seconds, unseen }
    }
}

impl Shape {
    fn of(model: &NetworkModel) -> Self {
        let features = model.features.iter().map(|feature| FeatureShape {
            name: feature.name.clone(),
            sizes: feature.types.iter().map(|ty| ty.size()).collect(),
        });
        Self { features: features.collect(), hidden: model.hidden, outputs: model.outputs() }
    }
}

#[cfg(feature = "cli")]
pub(super) fn write(model: &NetworkModel, net: &Net, training: Option<SavedTraining>) -> Vec<u8> {
    let floats: Vec<u8> = net.weights().flat_map(|weight| weight.to_le_bytes()).collect();
    let header = Header { shape: Shape::of(model), checksum: checksum(&floats), training };
    [format!("{HEADING}{VERSION}\n{}\n", to_json(&header)).into_bytes(), floats].concat()
}

/// A file whose version is known and whose checksum is right.
pub(super) struct WeightsFile<'a> {
    header: Header,
    floats: &'a [u8],
}

impl<'a> WeightsFile<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut parts = bytes.splitn(3, |&byte| byte == b'\n');
        let Some(version) = parts.next().and_then(|line| line.strip_prefix(HEADING.as_bytes())) else {
            return Err(Error::load("it is not a file of weights"));
        };
        if !version.iter().all(u8::is_ascii_digit) {
            return Err(damaged());
        }
        if version != VERSION.as_bytes() {
            let version = String::from_utf8_lossy(version);
            return Err(Error::load(format!("it is of version {version}, and needs a newer gatta")));
        }
        let json = parts.next().ok_or_else(damaged)?;
        let header: Header = serde_json::from_slice(json).map_err(|_| damaged())?;
        let floats = parts.next().ok_or_else(damaged)?;
        if header.checksum != checksum(floats) {
            return Err(damaged());
        }
        Ok(Self { header, floats })
    }

    /// The network, which must have the shape that the rules declare.
    pub fn net(&self, model: &NetworkModel) -> Result<Net> {
        let declared = Shape::of(model);
        if self.header.shape != declared {
            return Err(Diagnostic::error("it is for a network of another shape")
                .note(format!("the file has {}", to_json(&self.header.shape)))
                .note(format!("the rules have {}", to_json(&declared)))
                .with_help("after a change to the features, train it again")
                .into_error(ErrorKind::Load));
        }
        let mut net = Net::for_model(model);
        if self.floats.len() != size_of::<f32>() * net.weights().count() {
            return Err(damaged());
        }
        let (floats, _) = self.floats.as_chunks();
        for (weight, &bytes) in net.weights_mut().zip(floats) {
            *weight = f32::from_le_bytes(bytes);
        }
        if !net.weights().all(|weight| weight.is_finite()) {
            return Err(damaged());
        }
        Ok(net)
    }

    /// It is an error if the file is not a checkpoint.
    #[cfg(feature = "cli")]
    pub fn into_training(self) -> Result<SavedTraining> {
        self.header.training.ok_or_else(damaged)
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a header is plain data")
}

fn damaged() -> Error {
    Error::load("it is damaged or cut short")
}
