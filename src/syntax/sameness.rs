//! Two trees are equal if they say the same, wherever and however they are laid out.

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

// `memo` and `native` change only speed.
equal_by! {
    Name: text;
    Expr: form;
    Action: form;
    Call: name, arguments, over;
    Function: name, parameters, result, body;
    Game: players, stuck, measures;
}

/// A parameter's default is only one of the values that it may be given.
impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.is_param, &self.annotation) == (&other.name, other.is_param, &other.annotation)
            && (self.is_param || self.value == other.value)
    }
}
