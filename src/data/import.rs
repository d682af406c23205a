//! Converts facts and values that a caller built into words in a machine's heap.

use crate::compile::{Compiled, Model, Owner};
use crate::eval::Fault;
use crate::source::{Diagnostic, did_you_mean, plural};
use crate::syntax::facts::is_symbol;
use crate::value::{Fact, Heap, KindId, Value, Word};

/// Checks a fact against its declaration, and returns its kind and its fields in their stored form.
pub(crate) fn import_fact(
    program: &Compiled,
    heap: &mut Heap,
    fact: &Fact,
) -> Result<(KindId, Vec<Word>), Fault> {
    import_fields(&program.model, heap, fact)
}

fn import_fields(model: &Model, heap: &mut Heap, fact: &Fact) -> Result<(KindId, Vec<Word>), Fault> {
    let Some(kind) = model.kind_named(fact.kind(), Owner::Policy) else {
        let help = did_you_mean(fact.kind(), model.callable_names(Owner::Policy));
        return Err(Diagnostic::error(format!("there is no fact `{}`", fact.kind())).maybe_help(help).into());
    };
    let declared = model.kind(kind);
    if declared.fields.len() != fact.fields().len() {
        let count = plural(declared.fields.len(), "field");
        return Err(Fault::new(format!("`{}` has {count}, but this is `{fact}`", declared.signature())));
    }
    let mut fields = Vec::new();
    for (column, value) in fact.fields().iter().enumerate() {
        if let Value::Symbol(name) = value
            && !is_symbol(name)
        {
            let field = declared.describe_field(column);
            return Err(Fault::new(format!(
                "{field} cannot be the symbol {name:?}, which is not a bare word"
            )));
        }
        let word = import_value(model, heap, value)?;
        fields.push(declared.store(column, word, heap)?);
    }
    Ok((kind, fields))
}

impl Value {
    /// A symbol if the text is a bare word, and otherwise a string: what JSON's text is in a field of no type.
    ///
    /// ```
    /// use gatta::Value;
    ///
    /// assert_eq!([Value::from_text("tea"), Value::from_text("iced tea")], [Value::symbol("tea"), "iced tea".into()]);
    /// ```
    pub fn from_text(text: impl Into<String>) -> Self {
        let text = text.into();
        if is_symbol(&text) { Self::Symbol(text) } else { Self::String(text) }
    }
}

pub(crate) fn import_value(model: &Model, heap: &mut Heap, value: &Value) -> Result<Word, Fault> {
    Ok(match value {
        Value::Int(int) => heap.int(*int),
        Value::Float(float) => {
            Word::float(*float).ok_or_else(|| Fault::new(format!("{float} is not a finite number")))?
        }
        Value::Bool(bool) => Word::bool(*bool),
        Value::Symbol(name) if is_symbol(name) => heap.symbol(name),
        Value::Symbol(name) => {
            return Err(Fault::new(format!("{name:?} is not a bare word, so it must be a string")));
        }
        Value::String(text) => heap.string(text)?,
        Value::List(items) => {
            let items =
                items.iter().map(|item| import_value(model, heap, item)).collect::<Result<Vec<_>, _>>()?;
            heap.list(&items)?
        }
        Value::Fact(fact) => {
            let (kind, fields) = import_fields(model, heap, fact)?;
            heap.fact(kind, model.kind(kind).symbol, &fields)?
        }
    })
}
