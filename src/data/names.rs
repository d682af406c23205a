//! Matches the names in a table, and the name of its file, to kinds and fields.

use unicode_normalization::UnicodeNormalization;

use crate::compile::{Class, Compiled, Kind};
use crate::source::{DataFile, Diagnostic, ErrorKind, Result, did_you_mean, listing};
use crate::value::KindId;

/// Maps `first_name`, `First Name` and `firstName` to the same text.
fn normalised(name: &str) -> String {
    name.nfc().filter(|&c| c != '_' && pest::unicode::XID_CONTINUE(c)).flat_map(char::to_lowercase).collect()
}

/// The index of the name that equals `given`, or else of the only one that does so once both are normalised.
fn find_name<'n>(names: impl Iterator<Item = &'n str> + Clone, given: &str) -> Option<usize> {
    if let Some(index) = names.clone().position(|name| name == given) {
        return Some(index);
    }
    let given = normalised(given);
    let mut matching = names.enumerate().filter(|(_, name)| normalised(name) == given);
    match (matching.next(), matching.next()) {
        (Some((index, _)), None) => Some(index),
        _ => None,
    }
}

pub(super) fn field_named(kind: &Kind, given: &str) -> Option<usize> {
    find_name(kind.fields.iter().map(|field| field.name.as_str()), given)
}

/// Also accepts the plural of the name.
pub(super) fn kind_named(program: &Compiled, given: &str) -> Option<KindId> {
    let names = program.model.kinds.iter().map(|kind| kind.name.as_str());
    let ending_in_y = given.strip_suffix("ies").map(|stem| format!("{stem}y"));
    let singulars =
        [Some(given), ending_in_y.as_deref(), given.strip_suffix(['s', 'S']), given.strip_suffix("es")];
    let index = singulars.into_iter().flatten().find_map(|name| find_name(names.clone(), name))?;
    Some(KindId::new(index))
}

/// The kinds in `KINDS=FILE`, or else the kind that the file is named after, if any.
pub(super) fn kinds_of(program: &Compiled, file: &DataFile) -> Result<Vec<KindId>> {
    if file.kinds.is_empty() {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
        return Ok(Vec::from_iter(kind_named(program, &stem)));
    }
    let known = |name: &String| {
        kind_named(program, name).ok_or_else(|| unknown_kind(program, name).into_error(ErrorKind::Usage))
    };
    file.kinds.iter().map(known).collect()
}

pub(super) fn one_kind_of(program: &Compiled, file: &DataFile) -> Result<KindId> {
    let path = file.path.display();
    let example = declared_names(program).next().unwrap_or("KIND");
    let error = match kinds_of(program, file)?[..] {
        [only] => return Ok(only),
        [] => Diagnostic::error(format!("the name of `{path}` does not say which kind of fact it holds")),
        _ => Diagnostic::error(format!("`{path}` can hold only one kind of fact")),
    };
    Err(error.with_help(format!("give its kind, as in `{example}={path}`")).into_error(ErrorKind::Usage))
}

pub(super) fn unknown_kind(program: &Compiled, name: &str) -> Diagnostic {
    let all = || format!("the kinds are {}", listing(declared_names(program), "and"));
    Diagnostic::error(format!("there is no fact `{name}`"))
        .with_help(did_you_mean(name, declared_names(program)).unwrap_or_else(all))
}

/// The error for a name that matches no field, but looks like one of the `missing` ones. Other such names are skipped.
pub(super) fn misspelling(given: &str, missing: &[&str]) -> Option<Diagnostic> {
    // `Price (EUR)` probably means `price`.
    let without_unit = given.split(['(', '[']).next().unwrap_or(given);
    let suggestion = match find_name(missing.iter().copied(), without_unit) {
        Some(index) => format!("did you mean `{}`?", missing[index]),
        None => did_you_mean(&given.to_lowercase(), missing.iter().copied())?,
    };
    let help = format!("{suggestion} If not, give that field too, or rename this");
    Some(Diagnostic::error(format!("there is no field `{given}`")).with_help(help))
}

fn declared_names(program: &Compiled) -> impl Iterator<Item = &str> {
    let declared = program.model.kinds.iter().filter(|kind| matches!(kind.class, Class::Declared(_)));
    declared.map(|kind| kind.name.as_str())
}
