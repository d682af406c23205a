//! Places where a variable was probably meant: `name` for `?name`, and `"?name"` for `"{?name}"`.

use rustc_hash::FxHashSet;

use super::Subject;
use crate::source::Span;
use crate::syntax::ast::{Declaration, Expr, Form, Item};
use crate::syntax::walk::Part;

pub(super) struct Slip {
    /// With its `?`.
    pub variable: String,
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// The words that are surely symbols: something declares them, or uses them where no variable has the name.
pub(super) fn known_symbols<'a>(subject: &Subject<'a>) -> FxHashSet<&'a str> {
    let mut symbols: FxHashSet<&str> = subject.data.symbols.iter().map(String::as_str).collect();
    for declaration in subject.text.all() {
        match &declaration.item {
            Item::Enum(declared) => symbols.extend(declared.members.iter().map(|name| name.text.as_str())),
            Item::Game(game) => symbols.extend(game.players.iter().map(|name| name.text.as_str())),
            _ => {}
        }
        let mut variables = FxHashSet::default();
        let mut words = Vec::new();
        declaration.item.walk(&mut |part| match part {
            Part::Expr(Expr { form: Form::Variable(name), .. }) => drop(variables.insert(&name[1..])),
            Part::Expr(Expr { form: Form::Word(word), .. }) => words.push(word.as_str()),
            // A pair such as `has(colour, ?colour)` names a property and its value.
            Part::Call(call) => {
                for pair in call.arguments.windows(2) {
                    if let (Form::Word(word), Form::Variable(name)) =
                        (&pair[0].value.form, &pair[1].value.form)
                        && name[1..] == *word
                    {
                        symbols.insert(word);
                    }
                }
            }
            Part::Expr(_) => {}
        });
        symbols.extend(words.into_iter().filter(|word| !variables.contains(word)));
    }
    symbols
}

/// `variables` are the declaration's, each with its `?`.
pub(super) fn slips(
    subject: &Subject,
    declaration: &Declaration,
    variables: &[&str],
    symbols: &FxHashSet<&str>,
) -> Vec<Slip> {
    let mut slips = Vec::new();
    declaration.item.walk(&mut |part| {
        let Part::Expr(Expr { form, span }) = part else { return };
        for &variable in variables {
            let (message, help) = match form {
                Form::Word(word)
                    if variable[1..] == *word
                        && !symbols.contains(word.as_str())
                        && !is_declared(subject, word) =>
                {
                    (format!("`{word}` lacks its `?`, so it is a symbol"), format!("write `{variable}`"))
                }
                Form::Text(text) if mentions(text, variable) => (
                    format!("`{variable}` in a string is only text"),
                    format!("for its value, write `{{{variable}}}`"),
                ),
                _ => continue,
            };
            slips.push(Slip { variable: variable.to_owned(), span: *span, message, help });
        }
    });
    slips
}

fn is_declared(subject: &Subject, word: &str) -> bool {
    super::symbols::TYPE_NAMES.contains(&word) || subject.model.constant(word, subject.owner).is_some()
}

/// As a whole word, and not as a label such as `?x = ` or in a web address.
fn mentions(text: &str, variable: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(variable).any(|(at, _)| {
        let after = &text[at + variable.len()..];
        !text[..at].ends_with(in_word)
            && !after.starts_with(in_word)
            && !after.trim_start().starts_with(['=', ':'])
    })
}
