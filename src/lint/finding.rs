//! The lints, and what each one reports.

use crate::source::{Diagnostic, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Lint {
    UnusedVariable,
    NeverMade,
    MisspeltSymbol,
    RetriggersItself,
    NeverFires,
    NeverFocused,
    CrossProduct,
    UnmarkedVariable,
    WholeRandom,
    WholeAnswer,
    OverriddenAction,
    UnusedAction,
    /// An `allow` comment names a lint that does not exist.
    Unknown,
}

impl Lint {
    /// The lints that an `allow` comment can name.
    pub(super) const ALLOWABLE: [Self; 12] = [
        Self::UnusedVariable,
        Self::NeverMade,
        Self::MisspeltSymbol,
        Self::RetriggersItself,
        Self::NeverFires,
        Self::NeverFocused,
        Self::CrossProduct,
        Self::UnmarkedVariable,
        Self::WholeRandom,
        Self::WholeAnswer,
        Self::OverriddenAction,
        Self::UnusedAction,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::UnusedVariable => "unused_variable",
            Self::NeverMade => "never_made",
            Self::MisspeltSymbol => "misspelt_symbol",
            Self::RetriggersItself => "retriggers_itself",
            Self::NeverFires => "never_fires",
            Self::NeverFocused => "never_focused",
            Self::CrossProduct => "cross_product",
            Self::UnmarkedVariable => "unmarked_variable",
            Self::WholeRandom => "whole_random",
            Self::WholeAnswer => "whole_answer",
            Self::OverriddenAction => "overridden_action",
            Self::UnusedAction => "unused_action",
            Self::Unknown => "unknown_lint",
        }
    }
}

pub(super) struct Finding {
    pub lint: Lint,
    pub span: Span,
    /// Has no location yet.
    pub warning: Diagnostic,
}

impl Finding {
    pub fn new(lint: Lint, span: Span, warning: Diagnostic) -> Self {
        Self { lint, span, warning }
    }
}
