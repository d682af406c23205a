//! Typed indexes into the lists of a compiled program.

use crate::value::id_type;

id_type! {
    /// An index into [`Model::rules`](super::Model::rules), which lists the rules in source order.
    RuleId
}

id_type! {
    /// An index into [`Compiled::plans`](super::Compiled::plans).
    PlanId
}

id_type! {
    /// An index into [`Compiled::watches`](super::Compiled::watches).
    WatchId
}

id_type! {
    /// An index into [`Model::modules`](super::Model::modules).
    ModuleId
}

id_type! {
    /// An index into [`Compiled::hoisted`](super::Compiled::hoisted).
    HoistedId
}
