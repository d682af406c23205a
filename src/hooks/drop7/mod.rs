//! Drop7's twin.

use super::Hook;

pub(super) fn hooks() -> Vec<Hook> {
    Vec::new()
}
