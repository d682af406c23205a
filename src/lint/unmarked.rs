//! Finds where a variable was probably meant: `name` for `?name`, and `"?name"` for `"{?name}"`.

use rustc_hash::FxHashSet;

use super::context::Context;
use crate::source::Span;
use crate::syntax::ast::{Declaration, Expr, Form};
use crate::syntax::walk::Part;

/// A word or a string that looks like a variable without its `?` or its braces.
pub(super) struct Unmarked {
    /// With its `?`.
    pub variable: String,
    pub span: Span,
    pub message: String,
    pub help: String,
    /// The text as it is, and as it was probably meant.
    pub written: String,
    pub meant: String,
}

/// The words that are surely symbols: something declares them, or uses them where no variable has the name.
pub(super) fn known_symbols<'a>(context: &Context<'a>) -> FxHashSet<&'a str> {
    let mut symbols: FxHashSet<&str> = context.data.symbols.iter().map(String::as_str).collect();
    symbols.extend(context.text.declared_symbols());
    for declaration in context.text.all() {
        let mut variables = FxHashSet::default();
        let mut words = Vec::new();
        declaration.item.walk(&mut |part| match part {
            Part::Expr(Expr { form: Form::Variable(name), .. }) => {
                variables.insert(&name[1..]);
            }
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
pub(super) fn find_unmarked(
    context: &Context,
    declaration: &Declaration,
    variables: &[&str],
    symbols: &FxHashSet<&str>,
) -> Vec<Unmarked> {
    let mut found = Vec::new();
    declaration.item.walk(&mut |part| {
        let Part::Expr(Expr { form, span }) = part else { return };
        for &variable in variables {
            let mut report = |message, help, written: &str, meant| {
                let written = written.to_owned();
                found.push(Unmarked {
                    variable: variable.to_owned(),
                    span: *span,
                    message,
                    help,
                    written,
                    meant,
                });
            };
            match form {
                Form::Word(word)
                    if variable[1..] == *word
                        && !symbols.contains(word.as_str())
                        && !context.is_type_or_constant(word) =>
                {
                    report(
                        format!("`{word}` lacks its `?`, so it is a symbol"),
                        format!("write `{variable}`"),
                        word,
                        variable.to_owned(),
                    );
                }
                Form::Text(text) if mentions(text, variable) => report(
                    format!("`{variable}` in a string is only text"),
                    format!("for its value, write `{{{variable}}}`"),
                    variable,
                    format!("{{{variable}}}"),
                ),
                _ => {}
            }
        }
    });
    found
}

/// Whether the text has the variable as a whole word, other than as a label such as `?x = ` or in a web address.
fn mentions(text: &str, variable: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(variable).any(|(at, _)| {
        let after = &text[at + variable.len()..];
        !text[..at].ends_with(in_word)
            && !after.starts_with(in_word)
            && !after.trim_start().starts_with(['=', ':'])
    })
}
