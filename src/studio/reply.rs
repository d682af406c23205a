//! What the server sends back.

use serde::Serialize;

use super::book::Learnt;
use super::cap::cap_reply;
use super::catalogue::Catalogue;
use super::editing::{Completions, Hover};
use super::finding::{Finding, findings};
use super::frame::{Frame, KindFacts, Timeline};
use super::game_frame::Drawing;
use super::heat::Heat;
use super::matches::MatchReport;
use super::outline::{Outline, SourceFile};
use super::request::Recipe;
use super::rule_tests::TestResult;
use super::why::WhyTree;
use crate::source::Diagnostic;

/// The JSON has only a variant's fields, and not its name. The page acts on whichever keys are there.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ServerReply"))]
#[serde(untagged)]
pub(super) enum Reply {
    Catalogue {
        catalogue: Box<Catalogue>,
    },
    Opened(Box<Opened>),
    /// The files that have the errors are included, so that the user can correct them.
    NotOpened {
        errors: Vec<Finding>,
        documents: Vec<SourceFile>,
    },
    Progress(Box<Progress>),
    Why {
        trees: Vec<WhyTree>,
    },
    WhyNot {
        findings: Vec<Finding>,
    },
    Filtered {
        matching: Vec<KindFacts>,
    },
    Heat {
        heat: Option<Heat>,
    },
    Match {
        #[serde(rename = "match")]
        report: MatchReport,
    },
    Tests {
        tests: Vec<TestResult>,
    },
    #[cfg_attr(test, ts(skip))]
    Saved {},
    /// A copy was saved. `copied` has each file that came with it, as its old name and its new.
    SavedCopy {
        copied: Vec<(String, String)>,
        warnings: Vec<Finding>,
    },
    Read {
        documents: Vec<SourceFile>,
    },
    Completions {
        completions: Completions,
    },
    Hover {
        hover: Option<Hover>,
    },
    Failed {
        errors: Vec<Finding>,
    },
}

/// Where a run has got to.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Progress {
    pub recipe: Recipe,
    pub frame: Frame,
    pub timeline: Timeline,
    /// The boards to show on the way to the frame's, one for each `pause`.
    pub cascade: Vec<Drawing>,
    /// Empty until a game is over.
    pub learnt: Vec<Learnt>,
    pub note: Option<String>,
    pub errors: Vec<Finding>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Opened {
    #[serde(flatten)]
    pub progress: Progress,
    /// The edited rules could not reach the point where the user was.
    pub is_short: bool,
    pub outline: Outline,
    pub warnings: Vec<Finding>,
}

impl Reply {
    pub fn failed(diagnostics: &[Diagnostic]) -> Self {
        Self::Failed { errors: findings(diagnostics) }
    }

    /// On one line.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::to_value(self).expect("every map has strings for keys");
        cap_reply(&mut json);
        json.to_string()
    }
}
