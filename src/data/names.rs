//! Matches the names in a table, and of its file, to kinds and fields.

use unicode_normalization::UnicodeNormalization;

use crate::compile::{Class, Compiled, Kind};
use crate::source::{DataFile, Diagnostic, ErrorKind, Result, did_you_mean, listing};
use crate::value::KindId;

/// The same for `first_name`, `First Name` and `firstName`.
fn loosely(name: &str) -> String {
    name.nfc().filter(|&c| c != '_' && pest::unicode::XID_CONTINUE(c)).flat_map(char::to_lowercase).collect()
}

/// The one name that is `given` exactly, or else loosely.
fn place_among<'n>(names: impl Iterator<Item = &'n str> + Clone, given: &str) -> Option<usize> {
    names.clone().position(|name| name == given).or_else(|| {
        let given = loosely(given);
        let mut fitting = names.enumerate().filter(|(_, name)| loosely(name) == given);
        fitting.next().filter(|_| fitting.next().is_none()).map(|(place, _)| place)
    })
}

pub(super) fn field_named(kind: &Kind, given: &str) -> Option<usize> {
    place_among(kind.fields.iter().map(|field| field.name.as_str()), given)
}

/// A plural will do.
pub(super) fn kind_named(program: &Compiled, given: &str) -> Option<KindId> {
    let names = program.model.kinds.iter().map(|kind| kind.name.as_str());
    let ending_in_y = given.strip_suffix("ies").map(|stem| format!("{stem}y"));
    let singulars =
        [Some(given), ending_in_y.as_deref(), given.strip_suffix(['s', 'S']), given.strip_suffix("es")];
    singulars
        .into_iter()
        .flatten()
        .find_map(|name| place_among(names.clone(), name))
        .map(|kind| KindId::new(kind))
}

/// Those that were given before the file's name, or else the one that it names, if any.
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
    let refusal = match kinds_of(program, file)?[..] {
        [only] => return Ok(only),
        [] => Diagnostic::error(format!("the name of `{path}` does not say which kind of fact it holds")),
        _ => Diagnostic::error(format!("`{path}` can hold only one kind of fact")),
    };
    Err(refusal.with_help(format!("give its kind, as in `{example}={path}`")).into_error(ErrorKind::Usage))
}

pub(super) fn unknown_kind(program: &Compiled, name: &str) -> Diagnostic {
    let all = || format!("the kinds are {}", listing(declared_names(program), "and"));
    Diagnostic::error(format!("there is no fact `{name}`"))
        .with_help(did_you_mean(name, declared_names(program)).unwrap_or_else(all))
}

/// A column that is no field is passed over, unless it looks like a field that is missing.
pub(super) fn misspelling<'k>(given: &str, missing: impl Iterator<Item = &'k str>) -> Option<Diagnostic> {
    // As `Price (EUR)` has, for `price`.
    let missing: Vec<&str> = missing.collect();
    let stem = given.split(['(', '[']).next().unwrap_or(given);
    let with_a_unit =
        place_among(missing.iter().copied(), stem).map(|place| format!("did you mean `{}`?", missing[place]));
    let help = with_a_unit.or_else(|| did_you_mean(&given.to_lowercase(), missing))?;
    Some(
        Diagnostic::error(format!("there is no field `{given}`"))
            .with_help(format!("{help} If not, give that field too, or rename this")),
    )
}

fn declared_names(program: &Compiled) -> impl Iterator<Item = &str> {
    let declared = program.model.kinds.iter().filter(|kind| matches!(kind.class, Class::Declared(_)));
    declared.map(|kind| kind.name.as_str())
}
