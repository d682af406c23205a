//! One game's line in a record.

use serde_json::{Map, Value, json};

use super::Header;
use super::fields::{Parsed, field, list, optional, place, text, wrong};
use crate::Outcome;
use crate::arena::{Details, GameResult};

const OUTCOMES: [(Outcome, &str); 3] =
    [(Outcome::Win, "win"), (Outcome::Draw, "draw"), (Outcome::Loss, "loss")];

pub(super) fn to_json(header: &Header, row: usize, result: &GameResult) -> Value {
    let nothing = Details::default();
    let details = result.details.as_deref().unwrap_or(&nothing);
    let word = |outcome| OUTCOMES.iter().find(|known| known.0 == outcome).map(|known| known.1);
    let measures =
        header.game.measures.iter().cloned().zip(result.measures.iter().map(|&value| value.into()));
    let forfeit =
        details.forfeit.as_ref().map(|(player, reason)| json!({ "player": player + 1, "reason": reason }));
    let mut line = json!({
        "game": header.number_of(row, result.number),
        "row": (!header.sweep.is_empty()).then_some(row + 1),
        "seats": result.seats.iter().map(|seat| seat.0 + 1).collect::<Value>(),
        "opening": header.schedule.fixture(result.number).opening.map(|opening| opening + 1),
        "outcomes": result.seats.iter().map(|seat| word(seat.1)).collect::<Value>(),
        "length": result.length,
        "moves": details.moves,
        "times_ms": header.time.map(|_| &details.times),
        "longest_move_ms": header.time.map(|_| &details.longest),
        "resigned": details.was_resigned.then_some(true),
        "forfeit": forfeit,
        "adjudicated": details.was_adjudicated.then_some(true),
        "fingerprint": result.fingerprint.map(|hash| format!("{hash:016x}")),
        "measures": measures.collect::<Map<_, _>>(),
    });
    line.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    line
}

/// The game's row, and its result.
pub(super) fn parse(header: &Header, line: &str) -> Parsed<(usize, GameResult)> {
    let json: Value = serde_json::from_str(line).map_err(|_| "this line is not JSON")?;
    let overall =
        field(&json, "game", |it| it.as_u64()?.checked_sub(1).filter(|&it| it < header.all_games()))?;
    let row = (overall / header.schedule.games) as usize;
    let number = overall % header.schedule.games;
    let fixture = header.schedule.fixture(number);
    if list(&json, "seats", place)? != fixture.seating[..] {
        return Err(wrong("seats"));
    }
    let outcomes =
        list(&json, "outcomes", |it| OUTCOMES.iter().find(|known| it == known.1).map(|known| known.0))?;
    let count = |outcome| outcomes.iter().filter(|&&other| other == outcome).count();
    if outcomes.len() != fixture.seating.len()
        || outcomes.len() == 2 && count(Outcome::Win) != count(Outcome::Loss)
    {
        return Err(wrong("outcomes"));
    }
    let timings = |key| header.time.map_or(Ok(Vec::new()), |_| list(&json, key, Value::as_u64));
    let details = Details {
        printed: Vec::new(),
        moves: list(&json, "moves", text)?,
        times: timings("times_ms")?,
        longest: timings("longest_move_ms")?,
        was_resigned: optional(&json, "resigned", Value::as_bool)?.unwrap_or(false),
        forfeit: optional(&json, "forfeit", |it| {
            place(&it["player"]).filter(|player| fixture.seating.contains(player)).zip(text(&it["reason"]))
        })?,
        was_late: false,
        was_adjudicated: optional(&json, "adjudicated", Value::as_bool)?.unwrap_or(false),
    };
    let measure = |name: &String| {
        field(&json["measures"], name, Value::as_f64).map(|near| exact_measure(line, name).unwrap_or(near))
    };
    let result = GameResult {
        number,
        pairing: fixture.pairing,
        seats: fixture.seating.iter().copied().zip(outcomes).collect(),
        length: field(&json, "length", |it| it.as_u64()?.try_into().ok())?,
        measures: header.game.measures.iter().map(measure).collect::<Parsed<_>>()?,
        fingerprint: optional(&json, "fingerprint", |it| u64::from_str_radix(it.as_str()?, 16).ok())?,
        details: Some(Box::new(details)),
    };
    Ok((row, result))
}

/// `serde_json` may read a float wrong in its last bit, and a merged report must be exact.
fn exact_measure(line: &str, name: &str) -> Option<f64> {
    let (_, measures) = line.split_once("\"measures\":{")?;
    let (_, rest) = measures.split_once(&format!("\"{name}\":"))?;
    rest.split([',', '}']).next()?.parse().ok()
}
