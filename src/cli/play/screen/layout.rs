//! Shares out the screen.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Color;
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::app::{App, Target};
use super::board::{FAINT, Geometry, Overlay, write_centred};
use super::panels;
use crate::game::Drawing;

const SMALLEST: (u16, u16) = (44, 14);
const GAP: u16 = 3;

pub(super) fn draw(app: &mut App, frame: &mut Frame) {
    let whole = frame.area();
    let buffer = frame.buffer_mut();
    app.targets.clear();
    if whole.width < SMALLEST.0 || whole.height < SMALLEST.1 {
        let text =
            format!("This terminal is too small. Make it {}x{}, or use --plain.", SMALLEST.0, SMALLEST.1);
        return Paragraph::new(text).wrap(Wrap { trim: true }).render(whole, buffer);
    }
    let said = if whole.height < 20 { 2 } else { 3 + u16::from(whole.height > 40) };
    let heights = [1, 1, whole.height - said - 4, said, 1, 1].map(Constraint::Length);
    let [title, _, middle, lines, prompt, keys] = Layout::vertical(heights).areas(whole);
    let inset = |area: Rect| area.inner(Margin::new(1, 0));
    panels::title(app, title, buffer);
    if app.shows_help {
        panels::help(inset(middle.union(prompt)), buffer);
    } else {
        arrange(app, inset(middle), buffer);
        panels::lines(app, inset(lines), buffer);
        panels::prompt(app, inset(prompt), buffer);
    }
    panels::keys(app, inset(keys), buffer);
    if !app.has_colour {
        buffer.content.iter_mut().for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
    }
}

/// The panels go beside the board, or under it if it is a single row.
fn arrange(app: &mut App, area: Rect, buffer: &mut Buffer) {
    let side = if area.width < 78 { 24 } else { (area.width / 3).clamp(27, 36) };
    let Some(board) = app.frames.front().or(app.view.board.as_ref()).cloned() else {
        let [facts, choices, mut rest] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Fill(1), Constraint::Length(side)])
                .spacing(2)
                .areas(area);
        panels::facts(app, facts, buffer);
        panels::choices(app, &mut { choices }, buffer);
        panels::seats(app, &mut rest, buffer);
        panels::policy_boards(app, &mut rest, buffer);
        return panels::played(app, rest, buffer);
    };
    if board.rows.labels.len() == 1 {
        let geometry = Geometry::fit(&board, area.width, area.height / 3);
        let height = geometry.size().1 + 1;
        let [above, below] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        paint(app, &board, geometry, above, buffer);
        let [mut first, mut second, third] =
            Layout::horizontal([Constraint::Length(side), Constraint::Fill(3), Constraint::Fill(2)])
                .spacing(GAP)
                .areas(below);
        panels::seats(app, &mut first, buffer);
        panels::captions(&board, &mut first, buffer);
        panels::choices(app, &mut first, buffer);
        panels::policy_boards(app, &mut second, buffer);
        return panels::played(app, if second.y == below.y { second } else { third }, buffer);
    }
    let geometry = Geometry::fit(&board, area.width - side - GAP, area.height);
    let widths = [Constraint::Length(geometry.size().0), Constraint::Length(side)];
    let spare = area.width.saturating_sub(geometry.size().0 + side + GAP);
    let area = area.inner(Margin::new(spare / 3, 0));
    let [left, mut rest] = Layout::horizontal(widths).spacing(GAP + spare / 3).areas(area);
    paint(app, &board, geometry, left, buffer);
    panels::seats(app, &mut rest, buffer);
    panels::captions(&board, &mut rest, buffer);
    let mut upper = Rect { height: rest.height.div_ceil(2), ..rest };
    panels::choices(app, &mut upper, buffer);
    rest = Rect { y: upper.y, height: rest.bottom() - upper.y, ..rest };
    panels::policy_boards(app, &mut rest, buffer);
    panels::played(app, rest, buffer);
}

fn paint(app: &mut App, board: &Drawing, geometry: Geometry, area: Rect, buffer: &mut Buffer) {
    app.corner = geometry.scroll(board, app.corner, app.cursor);
    let places = geometry.paint(board, app.corner, &overlay(app), area, buffer);
    // The letters are for typing `h8`, where one square is one move and there is a line to spare.
    let y = area.y + geometry.size().1;
    let columns = &board.columns.labels;
    let has_squares = board.rows.labels.len() > 1 && app.next_clicks().any(|click| click.len() == 1);
    if has_squares && y < area.bottom() && columns.iter().all(|label| label.parse::<i64>().is_ok()) {
        for (place, (_, column)) in places.iter().take(geometry.columns.into()) {
            let letter = ('a'..='z').nth(*column).map(String::from).unwrap_or_default();
            write_centred(buffer, Rect { y, height: 1, ..*place }, &letter, FAINT);
        }
    }
    app.targets.extend(places.into_iter().map(|(place, spot)| (geometry.reach(place), Target::Square(spot))));
}

fn overlay(app: &App) -> Overlay<'_> {
    let mut overlay = Overlay { has_colour: app.has_colour, ..Overlay::default() };
    if !app.frames.is_empty() {
        return overlay;
    }
    overlay.marks = &app.view.marks;
    overlay.picked = &app.picked;
    if !app.picked.is_empty() {
        overlay.reachable = app.next_clicks().flatten().copied().collect();
    }
    for (rating, click) in app.ratings() {
        for (number, &spot) in click.iter().enumerate() {
            overlay.heat.entry(spot).or_insert((rating.level, (number == 0).then_some(&rating.figure)));
        }
    }
    let is_wanted =
        app.heat.is_some() || !(app.view.is_over || app.view.is_policy_due && app.view.is_watched);
    if is_wanted && app.list_cursor.is_none() {
        // All the squares of a column that plays one move are one target.
        let click = app.next_clicks().find(|click| click.contains(&app.cursor));
        let column = click.filter(|click| click.iter().all(|spot| spot.1 == app.cursor.1));
        overlay.cursor = column.cloned().unwrap_or_else(|| vec![app.cursor]);
    }
    overlay
}
