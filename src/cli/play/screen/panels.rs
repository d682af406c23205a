//! All that surrounds the board. A panel that is given `&mut Rect` takes what it needs off the top.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line as Row, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use super::app::{App, Target};
use super::board::{FAINT, Geometry, Overlay};
use crate::cli::heat;
use crate::cli::play::command::WORDS;
use crate::cli::play::view::Line;
use crate::game::Drawing;

pub(super) fn title(app: &App, area: Rect, buffer: &mut Buffer) {
    let view = &app.view;
    let heat = app.heat.as_ref().map(|heat| heat.heading.as_str());
    let modes = [heat, view.is_laying_out.then_some("Layout mode"), app.is_paused.then_some("Paused")];
    let modes: Vec<&str> = modes.into_iter().flatten().collect();
    buffer.set_style(area, Style::new().reversed());
    Row::from(format!("{} ", modes.join(" · "))).right_aligned().render(area, buffer);
    Row::from(vec![format!(" {}", view.name).bold(), format!(" · game {} ", view.game_number).into()])
        .render(area, buffer);
}

pub(super) fn seats(app: &App, area: &mut Rect, buffer: &mut Buffer) {
    let room = usize::from(area.width).saturating_sub(11);
    let mut rows = vec![Row::styled(format!("  {:room$}  W  D  L", "Players"), FAINT)];
    for (number, seat) in app.view.seats.iter().enumerate() {
        let is_due = number == app.view.turn && !app.view.is_over;
        let occupant = seat.occupant.rsplit('/').next().unwrap_or_default();
        let name = fitted(&format!("{} ({occupant})", seat.player), room);
        let [wins, draws, losses] = seat.tally;
        let text = format!("{} {name}{wins:3}{draws:3}{losses:3}", if is_due { '>' } else { ' ' });
        rows.push(if is_due { text.bold().into() } else { text.into() });
    }
    stack(rows, area, buffer);
}

pub(super) fn captions(board: &Drawing, area: &mut Rect, buffer: &mut Buffer) {
    let rows = board.captions.iter().flat_map(|caption| folded(caption, area.width));
    stack(rows.map(Row::from).collect(), area, buffer);
}

pub(super) fn policy_boards(app: &App, area: &mut Rect, buffer: &mut Buffer) {
    for board in &app.view.policy_boards {
        let title = folded(&board.title, area.width);
        let height = area.height.saturating_sub(title.len() as u16);
        let geometry = Geometry::fit(board, area.width, height.min(Geometry::small(board).size().1 * 2));
        if geometry.rows == 0 || geometry.columns == 0 {
            return;
        }
        title.into_iter().for_each(|row| Row::styled(row, FAINT).render(take(area, 1), buffer));
        let overlay = Overlay { has_colour: app.has_colour, ..Overlay::default() };
        geometry.paint(board, (0, 0), &overlay, take(area, geometry.size().1), buffer);
        take(area, u16::from(board.captions.is_empty()));
        captions(board, area, buffer);
    }
}

/// The moves that are picked from a list, and not on the board.
pub(super) fn choices(app: &mut App, area: &mut Rect, buffer: &mut Buffer) {
    let listed = app.listed();
    if listed.is_empty() {
        return;
    }
    let room = usize::from(area.height.saturating_sub(1));
    let first = (app.list_cursor.unwrap_or(0) + 1).saturating_sub(room);
    let heading = if app.needs_list() { "Legal moves" } else { "Other moves (Tab)" };
    let mut rows = vec![heading_of(heading, first, room, listed.len())];
    for (at, &place) in listed.iter().enumerate().skip(first).take(room) {
        let is_on = app.list_cursor == Some(at);
        let text = format!("{} {} ", if is_on { '>' } else { ' ' }, app.view.choices[place].fact);
        let mut row = Row::from(if is_on { text.reversed() } else { text.into() });
        if let Some(rating) = app.rating_of(place) {
            let (background, foreground) = heat::colours(rating.level);
            row.push_span(
                format!(" {} ", rating.figure).bg(Color::Indexed(background)).fg(Color::Indexed(foreground)),
            );
        }
        app.targets.push((Rect { y: area.y + rows.len() as u16, height: 1, ..*area }, Target::Move(place)));
        rows.push(row);
    }
    stack(rows, area, buffer);
}

pub(super) fn facts(app: &mut App, mut area: Rect, buffer: &mut Buffer) {
    let rows: Vec<String> = app.view.facts.iter().flat_map(|fact| folded(fact, area.width)).collect();
    let room = usize::from(area.height.saturating_sub(1));
    app.facts_scroll = app.facts_scroll.min(rows.len().saturating_sub(room));
    let heading = heading_of(
        if rows.len() > room { "Facts (PgDn)" } else { "Facts" },
        app.facts_scroll,
        room,
        rows.len(),
    );
    let shown = rows.into_iter().skip(app.facts_scroll).take(room).map(Row::from);
    stack(std::iter::once(heading).chain(shown).collect(), &mut area, buffer);
}

/// The latest moves.
pub(super) fn played(app: &App, mut area: Rect, buffer: &mut Buffer) {
    let played = &app.view.played;
    let first = played.len().saturating_sub(usize::from(area.height.saturating_sub(2)));
    let width =
        app.view.seats.iter().map(|seat| seat.player.width()).max().filter(|_| app.view.seats.len() > 1);
    let mut rows = vec![Row::styled("Moves", FAINT)];
    for (number, (player, text)) in played.iter().enumerate().skip(first) {
        let player = width.map_or(String::new(), |width| fitted(player, width + 1));
        rows.push(Row::from(vec![
            Span::styled(format!("{:3} ", number + 1), FAINT),
            format!("{player}{text}").into(),
        ]));
    }
    stack(rows, &mut area, buffer);
}

/// What has just been said, or else the score of the move under the cursor.
pub(super) fn lines(app: &App, area: Rect, buffer: &mut Buffer) {
    let room = usize::from(area.height);
    let has_news = app.lines.iter().any(|line| !matches!(line, Line::Move(_)));
    if !app.frames.is_empty() {
        return;
    }
    if let Some(rating) = app.rating_at_cursor().filter(|_| !has_news) {
        let reasons =
            rating.reasons.iter().map(|reason| fitted(&format!("  {reason}"), area.width.into()).into());
        let rows = std::iter::once(format!("{}.", rating.summary).bold().into()).chain(reasons);
        return stack(rows.collect(), &mut { area }, buffer);
    }
    // The moves are in their own list too, so they give way to anything else.
    let is_shown = |line: &&Line| !has_news || app.lines.len() <= room || !matches!(line, Line::Move(_));
    let shown: Vec<&Line> = app.lines.iter().filter(is_shown).collect();
    let shown = &shown[shown.len().saturating_sub(room)..];
    let mut rows: Vec<Row> = Vec::new();
    for (number, line) in shown.iter().enumerate() {
        let style = match line {
            Line::Move(_) => FAINT,
            Line::Refusal(_) => Style::new().fg(Color::Red),
            Line::Printed(_) | Line::Remark(_) => Style::new(),
        };
        let mut parts = folded(&line.text(), area.width);
        let most = room - rows.len() - (shown.len() - number - 1);
        if parts.len() > most {
            let rest = parts.split_off(most - 1).join(" ");
            parts.push(fitted(&rest, area.width.into()));
        }
        rows.extend(parts.into_iter().map(|part| Row::styled(part, style)));
    }
    stack(rows, &mut { area }, buffer);
}

pub(super) fn prompt(app: &App, area: Rect, buffer: &mut Buffer) {
    let view = &app.view;
    let row = if !app.frames.is_empty() {
        Row::styled("Any key skips ahead.", FAINT)
    } else if !app.typed.is_empty() {
        let meaning =
            app.word_for(&app.typed).map_or(String::new(), |word| format!("   Enter: {word}   Esc: cancel"));
        let hidden = app.typed.chars().count().saturating_sub(usize::from(area.width) - 3);
        let typed: String = app.typed.chars().skip(hidden).collect();
        Row::from(vec![format!("> {typed}").bold(), " ".reversed(), Span::styled(meaning, FAINT)])
    } else if view.is_over {
        format!(" {} ", view.status).bold().reversed().into()
    } else {
        let is_thinking = app.is_waiting && view.is_policy_due;
        Row::from(vec![
            view.status.as_str().bold(),
            Span::styled(if is_thinking { " Thinking…" } else { "" }, FAINT),
        ])
    };
    row.render(area, buffer);
}

pub(super) fn keys(app: &App, area: Rect, buffer: &mut Buffer) {
    let keys = match &app.view {
        _ if app.shows_help => "Esc back",
        view if view.is_over => "n new, u undo, ? help, q quit",
        view if view.is_laying_out => "Enter place, t turn, l resume, w heat, u undo, ? help, q quit",
        view if view.is_watched && app.is_paused => {
            "Space run, s step, u back, w heat, n new, ? help, q quit"
        }
        view if view.is_watched => "Space pause, s step, u back, w heat, n new, ? help, q quit",
        _ if area.width < 76 => "Enter play, u undo, ? help, q quit",
        _ => "Enter play, h hint, w heat, u undo, r resign, n new, l layout, ? help, q quit",
    };
    let entries = keys.split(", ").filter_map(|entry| entry.split_once(' '));
    let spans = entries.flat_map(|(key, word)| [key.bold(), Span::styled(format!(" {word}  "), FAINT)]);
    spans.collect::<Row>().render(area, buffer);
}

pub(super) fn help(area: Rect, buffer: &mut Buffer) {
    const KEYS: [(&str, &str); 5] = [
        ("arrows", "move the cursor; Enter, Space or a click plays there"),
        ("typing", "a move, as `8 8`, `h8` or `place(8, 8)`, then Enter"),
        ("digits", "play a column, or any move that is one number, at once"),
        ("Tab", "go to the moves that are not on the board"),
        ("Space, s", "pause and step, when only policies play"),
    ];
    let commands = WORDS
        .iter()
        .filter(|entry| entry.0 != ' ')
        .map(|(key, word, meaning)| (format!("{key} {word}"), *meaning));
    let entries = KEYS.iter().map(|&(key, meaning)| (key.to_owned(), meaning)).chain(commands);
    let mut rows: Vec<Row> =
        entries.map(|(key, meaning)| vec![format!("{key:10}").bold(), meaning.into()].into()).collect();
    rows.extend(
        [
            "",
            "A letter that could begin a move waits for Enter, and so do r and n.",
            "(X) marks the last move.",
        ]
        .map(Row::from),
    );
    Paragraph::new(rows).wrap(Wrap { trim: false }).render(area, buffer);
}

fn heading_of(name: &str, first: usize, room: usize, count: usize) -> Row<'static> {
    let range = format!("{name} {}-{} of {count}", first + 1, (first + room).min(count));
    Row::styled(if count > room { range } else { name.to_owned() }, FAINT)
}

/// Writes rows, and leaves a blank one after them.
fn stack(rows: Vec<Row>, area: &mut Rect, buffer: &mut Buffer) {
    let gap = u16::from(!rows.is_empty());
    rows.into_iter().for_each(|row| row.render(take(area, 1), buffer));
    take(area, gap);
}

fn take(area: &mut Rect, height: u16) -> Rect {
    let taken = Rect { height: height.min(area.height), ..*area };
    (area.y, area.height) = (area.y + taken.height, area.height - taken.height);
    taken
}

/// Padded or cut to a width.
fn fitted(text: &str, width: usize) -> String {
    let mut text: String = text.chars().take(2 * width + 1).collect();
    if text.width() > width {
        while text.width() >= width && text.pop().is_some() {}
        text.push('…');
    }
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Broken at spaces and newlines into lines of at most a width, unless one word is wider.
fn folded(text: &str, width: u16) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for line in text.split('\n') {
        let mut row = String::new();
        for word in line.split_inclusive(' ') {
            if !row.trim().is_empty() && row.width() + word.trim_end().width() > width.into() {
                rows.push(std::mem::take(&mut row).trim_end().to_owned());
            }
            row += word;
        }
        rows.push(row);
    }
    rows
}
