//! All that surrounds the board. A panel that is given `&mut Rect` takes what it needs off the top.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line as Row, Span};
use ratatui::widgets::{Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use super::app::{App, Target};
use super::board::{FAINT, Geometry, Overlay};
use crate::Tally;
use crate::cli::heat;
use crate::game::Drawing;
use crate::inspect::heat::in_full;
use crate::play::{COMMANDS, Line};

pub(super) fn title(app: &App, area: Rect, buffer: &mut Buffer) {
    let view = &app.view;
    let mut modes: Vec<&str> = Vec::new();
    if let Some(heat) = &app.heat {
        modes.push(&heat.heading);
    }
    if view.is_laying_out {
        modes.push("Layout mode");
    }
    if app.is_paused {
        modes.push("Paused");
    }
    buffer.set_style(area, Style::new().reversed());
    Row::from(format!("{} ", modes.join(" · "))).right_aligned().render(area, buffer);
    Row::from(vec![format!(" {}", view.name).bold(), format!(" · game {} ", view.game_number).into()])
        .render(area, buffer);
}

pub(super) fn seats(app: &App, area: &mut Rect, buffer: &mut Buffer) {
    let room = usize::from(area.width).saturating_sub(11);
    let has_payoff = app.view.seats.iter().any(|seat| seat.payoff.is_some());
    let columns = if has_payoff { "   Payoff" } else { "  W  D  L" };
    let mut rows = vec![Row::styled(format!("  {:room$}{columns}", "Players"), FAINT)];
    for (number, seat) in app.view.seats.iter().enumerate() {
        let is_due = number == app.view.turn && !app.view.is_over;
        let occupant = seat.occupant.rsplit('/').next().unwrap_or_default();
        let name = fit_to_width(&format!("{} ({occupant})", seat.player), room);
        let Tally { wins, draws, losses, .. } = seat.tally;
        let figures = match seat.payoff {
            Some(total) => format!("{:>9}", in_full(total)),
            None => format!("{wins:3}{draws:3}{losses:3}"),
        };
        let text = format!("{} {name}{figures}", if is_due { '>' } else { ' ' });
        rows.push(if is_due { text.bold().into() } else { text.into() });
    }
    render_rows(rows, area, buffer);
}

pub(super) fn captions(board: &Drawing, area: &mut Rect, buffer: &mut Buffer) {
    let rows = board.captions.iter().flat_map(|caption| wrap(caption, area.width));
    render_rows(rows.map(Row::from).collect(), area, buffer);
}

pub(super) fn policy_boards(app: &App, area: &mut Rect, buffer: &mut Buffer) {
    for board in &app.view.policy_boards {
        let title = wrap(&board.title, area.width);
        let height = area.height.saturating_sub(title.len() as u16);
        let geometry = Geometry::fit(board, area.width, height.min(Geometry::small(board).size().height * 2));
        if geometry.rows == 0 || geometry.columns == 0 {
            return;
        }
        for row in title {
            Row::styled(row, FAINT).render(take_top(area, 1), buffer);
        }
        let overlay = Overlay { has_colour: app.has_colour, ..Overlay::default() };
        geometry.paint(board, (0, 0), &overlay, take_top(area, geometry.size().height), buffer);
        if board.captions.is_empty() {
            take_top(area, 1);
        }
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
    for (at, &index) in listed.iter().enumerate().skip(first).take(room) {
        let is_selected = app.list_cursor == Some(at);
        let text = format!("{} {} ", if is_selected { '>' } else { ' ' }, app.view.choices[index].fact);
        let mut row = Row::from(if is_selected { text.reversed() } else { text.into() });
        if let Some(rating) = app.rating_of(index) {
            let (background, foreground) = heat::colours(rating.level);
            row.push_span(
                format!(" {} ", rating.figure).bg(Color::Indexed(background)).fg(Color::Indexed(foreground)),
            );
        }
        app.targets.push((Rect { y: area.y + rows.len() as u16, height: 1, ..*area }, Target::Move(index)));
        rows.push(row);
    }
    render_rows(rows, area, buffer);
}

pub(super) fn facts(app: &mut App, mut area: Rect, buffer: &mut Buffer) {
    let rows: Vec<String> = app.view.facts.iter().flat_map(|fact| wrap(fact, area.width)).collect();
    let room = usize::from(area.height.saturating_sub(1));
    app.facts_scroll = app.facts_scroll.min(rows.len().saturating_sub(room));
    let heading = heading_of(
        if rows.len() > room { "Facts (PgDn)" } else { "Facts" },
        app.facts_scroll,
        room,
        rows.len(),
    );
    let mut shown = vec![heading];
    shown.extend(rows.into_iter().skip(app.facts_scroll).take(room).map(Row::from));
    render_rows(shown, &mut area, buffer);
}

/// The latest moves.
pub(super) fn played(app: &App, mut area: Rect, buffer: &mut Buffer) {
    let played = &app.view.played;
    let first = played.len().saturating_sub(usize::from(area.height.saturating_sub(2)));
    let seats = &app.view.seats;
    let name_width = seats.iter().map(|seat| seat.player.width()).max().unwrap_or(0);
    let mut rows = vec![Row::styled("Moves", FAINT)];
    for (number, entry) in played.iter().enumerate().skip(first) {
        let player =
            if seats.len() > 1 { fit_to_width(&entry.player, name_width + 1) } else { String::new() };
        rows.push(Row::from(vec![
            Span::styled(format!("{:3} ", number + 1), FAINT),
            format!("{player}{}", entry.text).into(),
        ]));
    }
    render_rows(rows, &mut area, buffer);
}

/// The latest messages, or else the score of the move under the cursor.
pub(super) fn lines(app: &App, mut area: Rect, buffer: &mut Buffer) {
    let room = usize::from(area.height);
    let has_messages = app.lines.iter().any(|line| !matches!(line, Line::Move(_)));
    if !app.frames.is_empty() {
        return;
    }
    if !has_messages && let Some(rating) = app.rating_at_cursor() {
        let mut rows = vec![Row::from(format!("{}.", rating.summary).bold())];
        for reason in &rating.reasons {
            rows.push(fit_to_width(&format!("  {reason}"), area.width.into()).into());
        }
        return render_rows(rows, &mut area, buffer);
    }
    let mut shown: Vec<&Line> = app.lines.iter().collect();
    // When space is short, drop the lines that report moves: the Moves panel shows them too.
    if has_messages && shown.len() > room {
        shown.retain(|line| !matches!(line, Line::Move(_)));
    }
    let shown = &shown[shown.len().saturating_sub(room)..];
    let mut rows: Vec<Row> = Vec::new();
    for (number, line) in shown.iter().enumerate() {
        let style = match line {
            Line::Move(_) => FAINT,
            Line::Refusal(_) => Style::new().fg(Color::Red),
            Line::Printed(_) | Line::Remark(_) => Style::new(),
        };
        let mut parts = wrap(&line.text(), area.width);
        // Each later line needs at least one row.
        let max_parts = room - rows.len() - (shown.len() - number - 1);
        if parts.len() > max_parts {
            let rest = parts.split_off(max_parts - 1).join(" ");
            parts.push(fit_to_width(&rest, area.width.into()));
        }
        rows.extend(parts.into_iter().map(|part| Row::styled(part, style)));
    }
    render_rows(rows, &mut area, buffer);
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
    let view = &app.view;
    let keys = if app.shows_help {
        "Esc back"
    } else if view.is_over {
        "n new, u undo, ? help, q quit"
    } else if view.awaits_hand_over {
        "Enter show, u undo, ? help, q quit"
    } else if view.is_laying_out {
        "Enter place, t turn, l resume, w heat, u undo, ? help, q quit"
    } else if view.is_watched && app.is_paused {
        "Space run, s step, u back, w heat, n new, ? help, q quit"
    } else if view.is_watched {
        "Space pause, s step, u back, w heat, n new, ? help, q quit"
    } else if area.width < 76 {
        "Enter play, u undo, ? help, q quit"
    } else {
        "Enter play, h hint, w heat, u undo, r resign, n new, l layout, ? help, q quit"
    };
    let mut row = Row::default();
    for (key, word) in keys.split(", ").filter_map(|entry| entry.split_once(' ')) {
        row.push_span(key.bold());
        row.push_span(Span::styled(format!(" {word}  "), FAINT));
    }
    row.render(area, buffer);
}

pub(super) fn help(area: Rect, buffer: &mut Buffer) {
    const KEYS: [(&str, &str); 5] = [
        ("arrows", "move the cursor; Enter, Space or a click plays there"),
        ("typing", "a move, as `8 8`, `h8` or `place(8, 8)`, then Enter"),
        ("digits", "play a column, or any move that is one number, at once"),
        ("Tab", "go to the moves that are not on the board"),
        ("Space, s", "pause and step, when only policies play"),
    ];
    let help_row =
        |key: &str, meaning: &'static str| Row::from(vec![format!("{key:10}").bold(), meaning.into()]);
    let mut rows: Vec<Row> = KEYS.iter().map(|(key, meaning)| help_row(key, meaning)).collect();
    for command in &COMMANDS {
        if let Some(key) = command.key {
            rows.push(help_row(&format!("{key} {}", command.word), command.help));
        }
    }
    rows.push("".into());
    rows.push("A letter that could begin a move waits for Enter, and so do r and n.".into());
    rows.push("(X) marks the last move.".into());
    Paragraph::new(rows).wrap(Wrap { trim: false }).render(area, buffer);
}

/// A heading that says which items are shown, if not all of them fit.
fn heading_of(name: &str, first: usize, room: usize, count: usize) -> Row<'static> {
    let range = format!("{name} {}-{} of {count}", first + 1, (first + room).min(count));
    Row::styled(if count > room { range } else { name.to_owned() }, FAINT)
}

/// Writes rows, and leaves a blank one after them.
fn render_rows(rows: Vec<Row>, area: &mut Rect, buffer: &mut Buffer) {
    if rows.is_empty() {
        return;
    }
    for row in rows {
        row.render(take_top(area, 1), buffer);
    }
    take_top(area, 1);
}

/// Cuts rows off the top of an area, and returns them.
fn take_top(area: &mut Rect, height: u16) -> Rect {
    let taken = Rect { height: height.min(area.height), ..*area };
    area.y += taken.height;
    area.height -= taken.height;
    taken
}

/// Pads or cuts the text to a width.
fn fit_to_width(text: &str, width: usize) -> String {
    let mut text: String = text.chars().take(2 * width + 1).collect();
    if text.width() > width {
        while text.width() >= width && !text.is_empty() {
            text.pop();
        }
        text.push('…');
    }
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Breaks the text at spaces and newlines into lines of at most a width, unless one word is wider.
fn wrap(text: &str, width: u16) -> Vec<String> {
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
