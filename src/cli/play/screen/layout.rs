//! Divides the screen between the board and the panels.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Color;
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::app::{App, Target};
use super::board::{FAINT, Geometry, Overlay, SquareHeat, write_centred};
use super::panels;
use crate::game::Drawing;

const MIN_WIDTH: u16 = 44;
const MIN_HEIGHT: u16 = 14;
const GAP: u16 = 3;

pub(super) fn draw(app: &mut App, frame: &mut Frame) {
    let whole = frame.area();
    let buffer = frame.buffer_mut();
    app.targets.clear();
    if whole.width < MIN_WIDTH || whole.height < MIN_HEIGHT {
        let text = format!("This terminal is too small. Make it {MIN_WIDTH}x{MIN_HEIGHT}, or use --plain.");
        return Paragraph::new(text).wrap(Wrap { trim: true }).render(whole, buffer);
    }
    let message_rows = match whole.height {
        0..20 => 2,
        20..=40 => 3,
        _ => 4,
    };
    let heights = [1, 1, whole.height - message_rows - 4, message_rows, 1, 1].map(Constraint::Length);
    let [title, _, middle, lines, prompt, keys] = Layout::vertical(heights).areas(whole);
    let inset = |area: Rect| area.inner(Margin::new(1, 0));
    panels::title(app, title, buffer);
    if app.shows_help {
        panels::help(inset(middle.union(prompt)), buffer);
    } else {
        draw_middle(app, inset(middle), buffer);
        panels::lines(app, inset(lines), buffer);
        panels::prompt(app, inset(prompt), buffer);
    }
    panels::keys(app, inset(keys), buffer);
    if !app.has_colour {
        for cell in &mut buffer.content {
            cell.fg = Color::Reset;
            cell.bg = Color::Reset;
        }
    }
}

fn draw_middle(app: &mut App, area: Rect, buffer: &mut Buffer) {
    match app.frames.front().or(app.view.board.as_ref()).cloned() {
        None => draw_without_board(app, area, buffer),
        Some(board) if board.rows.labels.len() == 1 => draw_panels_under(app, &board, area, buffer),
        Some(board) => draw_panels_beside(app, &board, area, buffer),
    }
}

/// The width of the column that lists the players.
fn side_width(area: Rect) -> u16 {
    if area.width < 78 { 24 } else { (area.width / 3).clamp(27, 36) }
}

fn draw_without_board(app: &mut App, area: Rect, buffer: &mut Buffer) {
    let widths = [Constraint::Fill(1), Constraint::Fill(1), Constraint::Length(side_width(area))];
    let [facts, mut choices, mut rest] = Layout::horizontal(widths).spacing(2).areas(area);
    panels::facts(app, facts, buffer);
    panels::choices(app, &mut choices, buffer);
    panels::seats(app, &mut rest, buffer);
    panels::policy_boards(app, &mut rest, buffer);
    panels::played(app, rest, buffer);
}

fn draw_panels_under(app: &mut App, board: &Drawing, area: Rect, buffer: &mut Buffer) {
    let geometry = Geometry::fit(board, area.width, area.height / 3);
    let height = geometry.size().height + 1;
    let [above, below] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    paint(app, board, geometry, above, buffer);
    let widths = [Constraint::Length(side_width(area)), Constraint::Fill(3), Constraint::Fill(2)];
    let [mut first, mut second, third] = Layout::horizontal(widths).spacing(GAP).areas(below);
    panels::seats(app, &mut first, buffer);
    panels::captions(board, &mut first, buffer);
    panels::choices(app, &mut first, buffer);
    panels::policy_boards(app, &mut second, buffer);
    let is_second_empty = second.y == below.y;
    panels::played(app, if is_second_empty { second } else { third }, buffer);
}

fn draw_panels_beside(app: &mut App, board: &Drawing, area: Rect, buffer: &mut Buffer) {
    let side = side_width(area);
    let geometry = Geometry::fit(board, area.width - side - GAP, area.height);
    let widths = [Constraint::Length(geometry.size().width), Constraint::Length(side)];
    let spare = area.width.saturating_sub(geometry.size().width + side + GAP);
    let area = area.inner(Margin::new(spare / 3, 0));
    let [left, mut rest] = Layout::horizontal(widths).spacing(GAP + spare / 3).areas(area);
    paint(app, board, geometry, left, buffer);
    panels::seats(app, &mut rest, buffer);
    panels::captions(board, &mut rest, buffer);
    let mut upper = Rect { height: rest.height.div_ceil(2), ..rest };
    panels::choices(app, &mut upper, buffer);
    rest = Rect { y: upper.y, height: rest.bottom() - upper.y, ..rest };
    panels::policy_boards(app, &mut rest, buffer);
    panels::played(app, rest, buffer);
}

fn paint(app: &mut App, board: &Drawing, geometry: Geometry, area: Rect, buffer: &mut Buffer) {
    app.scroll_offset = geometry.scroll(board, app.scroll_offset, app.cursor);
    let rects = geometry.paint(board, app.scroll_offset, &overlay(app), area, buffer);
    // Letters under numbered columns help the user to type `h8`. They need a line to spare.
    let y = area.y + geometry.size().height;
    let columns = &board.columns.labels;
    let has_squares = board.rows.labels.len() > 1 && app.next_clicks().any(|click| click.len() == 1);
    if has_squares && y < area.bottom() && columns.iter().all(|label| label.parse::<i64>().is_ok()) {
        for (rect, (_, column)) in rects.iter().take(geometry.columns.into()) {
            let letter = ('a'..='z').nth(*column).map(String::from).unwrap_or_default();
            write_centred(buffer, Rect { y, height: 1, ..*rect }, &letter, FAINT);
        }
    }
    app.targets
        .extend(rects.into_iter().map(|(rect, spot)| (geometry.click_area(rect), Target::Square(spot))));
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
            let figure = if number == 0 { Some(rating.figure.as_str()) } else { None };
            overlay.heat.entry(spot).or_insert(SquareHeat { level: rating.level, figure });
        }
    }
    let user_can_move = !(app.view.is_over || (app.view.is_policy_due && app.view.is_watched));
    if (user_can_move || app.heat.is_some()) && app.list_cursor.is_none() {
        // All the squares of a column that plays one move are one target.
        let click = app.next_clicks().find(|click| click.contains(&app.cursor));
        let column = click.filter(|click| click.iter().all(|spot| spot.1 == app.cursor.1));
        overlay.cursor = column.cloned().unwrap_or_else(|| vec![app.cursor]);
    }
    overlay
}
