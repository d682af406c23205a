//! Structural equality of trees, which ignores spans, and so layout and comments.

use super::ast::{Action, Call, Constant, Expr, Function, Game, Name};

macro_rules! equal_by {
    ($($tree:ident: $($field:ident),+;)*) => {$(
        impl PartialEq for $tree {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&+
            }
        }
    )*};
}

// `memo` and `native` are left out because they change only speed.
equal_by! {
    Name: text;
    Expr: form;
    Action: form;
    Call: name, arguments, over;
    Function: name, parameters, result, body;
    Game: players, stuck, stuck_if, measures, payoff;
}

/// A parameter's default is ignored, since `--set` can give it any other value.
impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.is_param == other.is_param
            && self.annotation == other.annotation
            && (self.is_param || self.value == other.value)
    }
}
