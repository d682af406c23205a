//! Paints a board, as large as its space allows.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::widgets::{Block, BorderType, Widget};
use unicode_width::UnicodeWidthStr;

use crate::cli::heat;
use crate::game::{Colour, Drawing, Spot, Square};

pub(super) const FAINT: Style = Style::new().dim();
const LINES: Style = Style::new().fg(Color::Indexed(242));

/// The size of a square, and how many squares are in sight.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    width: u16,
    height: u16,
    /// 1 if lines are ruled between the squares, and else 0.
    rule: u16,
    /// The width of the rows' labels.
    margin: u16,
    pub rows: u16,
    pub columns: u16,
}

/// What is shown over the squares.
#[derive(Default)]
pub(super) struct Overlay<'a> {
    pub cursor: Vec<Spot>,
    pub marks: &'a [Spot],
    pub picked: &'a [Spot],
    /// Where the next click of a move that has been begun could go.
    pub reachable: Vec<Spot>,
    /// A level, and a figure if it is to be written on this square.
    pub heat: HashMap<Spot, (usize, Option<&'a str>)>,
    pub has_colour: bool,
}

impl Geometry {
    /// The largest squares that show the whole board, or else as many small ones as there is room for.
    pub fn fit(board: &Drawing, width: u16, height: u16) -> Self {
        const SIZES: [(u16, u16, u16); 6] =
            [(11, 5, 1), (7, 3, 1), (5, 1, 1), (3, 1, 1), (3, 1, 0), (2, 1, 0)];
        let small = Self::small(board);
        // A single row gains nothing from height.
        let sizes =
            SIZES.into_iter().filter(|size| size.0 + size.2 >= small.width && (small.rows > 1 || size.1 < 5));
        let mut whole = sizes.map(|(width, height, rule)| Self { width, height, rule, ..small });
        whole.find(|geometry| geometry.size().0 <= width && geometry.size().1 <= height).unwrap_or(Self {
            rows: small.rows.min(height.saturating_sub(1)),
            columns: small.columns.min(width.saturating_sub(small.margin) / small.width.max(3)),
            width: small.width.max(3),
            ..small
        })
    }

    /// The whole board, with a space between neighbours and no more.
    pub fn small(board: &Drawing) -> Self {
        const WIDEST_TEXT: usize = 20;
        const MOST_SQUARES: usize = 1000;
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| text.width()).max().unwrap_or(0).min(WIDEST_TEXT) as u16
        };
        Self {
            width: widest(&mut board.squares.iter().flatten().map(|square| &square.text)).max(1) + 1,
            height: 1,
            rule: 0,
            margin: widest(&mut board.rows.labels.iter()) + 1,
            rows: board.rows.labels.len().min(MOST_SQUARES) as u16,
            columns: board.columns.labels.len().min(MOST_SQUARES) as u16,
        }
    }

    /// With the labels.
    pub fn size(&self) -> (u16, u16) {
        let width = self.margin + self.columns * (self.width + self.rule) + self.rule;
        (width, 1 + self.rows * (self.height + self.rule) + self.rule)
    }

    /// A square and the lines after it, so that no click falls between squares.
    pub fn reach(&self, square: Rect) -> Rect {
        Rect { width: square.width + self.rule, height: square.height + self.rule, ..square }
    }

    /// The first square in sight, moved as little as will keep the cursor in sight.
    pub fn scroll(&self, board: &Drawing, corner: Spot, cursor: Spot) -> Spot {
        let along = |first: usize, at: usize, shown: u16, count: usize| {
            let shown = usize::from(shown);
            first.min(at).max((at + 1).saturating_sub(shown)).min(count.saturating_sub(shown))
        };
        (
            along(corner.0, cursor.0, self.rows, board.rows.labels.len()),
            along(corner.1, cursor.1, self.columns, board.columns.labels.len()),
        )
    }

    /// Returns where each square is. `area` must hold [`Geometry::size`].
    pub fn paint(
        &self,
        board: &Drawing,
        corner: Spot,
        overlay: &Overlay,
        area: Rect,
        buffer: &mut Buffer,
    ) -> Vec<(Rect, Spot)> {
        let left = area.x + self.margin + self.rule;
        let top = area.y + 1 + self.rule;
        let across = self.width + self.rule;
        let down = self.height + self.rule;
        let label_style = |is_on: bool| if is_on { Style::new().bold() } else { FAINT };
        let mut places = Vec::new();
        for (row, column) in (0..self.rows).flat_map(|row| (0..self.columns).map(move |column| (row, column)))
        {
            let spot = (corner.0 + usize::from(row), corner.1 + usize::from(column));
            let place = Rect::new(left + column * across, top + row * down, self.width, self.height);
            self.paint_square(&board.squares[spot.0][spot.1], spot, overlay, place, buffer);
            places.push((place, spot));
            let label = &board.columns.labels[spot.1];
            // Labels that would run together are given for every other column.
            if row == 0 && (label.width() < usize::from(across) || spot.1.is_multiple_of(2)) {
                let style = label_style(overlay.cursor.iter().any(|at| at.1 == spot.1));
                write_centred(buffer, Rect { y: area.y, height: 1, ..place }, label, style);
            }
            if column == 0 {
                let label = &board.rows.labels[spot.0];
                let room = usize::from(self.margin - 1);
                let style = label_style(matches!(overlay.cursor[..], [at] if at.0 == spot.0));
                let x = area.x + room.saturating_sub(label.width()) as u16;
                buffer.set_stringn(x, place.y + self.height / 2, label, room, style);
            }
        }
        if self.rule == 1 {
            self.rule_lines(left - 1, top - 1, buffer);
            let under_cursor = places.iter().filter(|(_, spot)| overlay.cursor.contains(spot));
            if let Some(inner) = under_cursor.map(|&(place, _)| place).reduce(Rect::union) {
                let outer = Rect::new(inner.x - 1, inner.y - 1, inner.width + 2, inner.height + 2);
                let style = Style::new().fg(Color::Reset).bold();
                Block::bordered().border_type(BorderType::Thick).border_style(style).render(outer, buffer);
            }
        }
        places
    }

    fn rule_lines(&self, left: u16, top: u16, buffer: &mut Buffer) {
        const JOINTS: [[&str; 3]; 3] = [["╭", "┬", "╮"], ["├", "┼", "┤"], ["╰", "┴", "╯"]];
        let across = self.width + 1;
        let down = self.height + 1;
        let right = self.columns * across;
        let bottom = self.rows * down;
        let third = |at: u16, last: u16| usize::from(at > 0) + usize::from(at == last);
        for (x, y) in (0..=bottom).flat_map(|y| (0..=right).map(move |x| (x, y))) {
            let symbol = match (x % across == 0, y % down == 0) {
                (true, true) => JOINTS[third(y, bottom)][third(x, right)],
                (true, false) => "│",
                (false, true) => "─",
                (false, false) => continue,
            };
            buffer.set_string(left + x, top + y, symbol, LINES);
        }
    }

    fn paint_square(&self, square: &Square, spot: Spot, overlay: &Overlay, place: Rect, buffer: &mut Buffer) {
        let is_blank = matches!(square.text.trim(), "." | "");
        let mut text = if is_blank && self.rule == 1 { " ".to_owned() } else { square.text.clone() };
        let mut style = match square.colour.filter(|_| overlay.has_colour).map(tint) {
            // Under a heat map, only heat fills squares.
            Some(colour) if self.rule == 1 && overlay.heat.is_empty() && !is_blank => {
                Style::new().bg(colour).fg(Color::Indexed(16)).bold()
            }
            Some(colour) => Style::new().fg(colour).bold(),
            None if is_blank => FAINT,
            None => Style::new().bold(),
        };
        if let Some(&(level, figure)) = overlay.heat.get(&spot) {
            let (background, foreground) = heat::colours(level);
            style = Style::new().bg(Color::Indexed(background)).fg(Color::Indexed(foreground));
            match figure {
                Some(figure) if self.width >= 5 => text = figure.to_owned(),
                Some(_) if !overlay.has_colour => text = level.to_string(),
                _ => {}
            }
        }
        let has_cursor = self.rule == 0 && overlay.cursor.contains(&spot);
        let signs = [
            (has_cursor, '[', ']'),
            (overlay.picked.contains(&spot), '<', '>'),
            (overlay.reachable.contains(&spot), '*', '*'),
            (overlay.marks.contains(&spot) && !is_blank, '(', ')'),
        ];
        if let Some((_, open, close)) = signs.into_iter().find(|sign| sign.0) {
            style = style.not_dim().bold();
            if text.width() + 2 <= usize::from(self.width) {
                text = format!("{open}{text}{close}");
            } else if !has_cursor {
                style = style.underlined();
            }
        }
        style = if has_cursor { style.reversed() } else { style };
        buffer.set_style(place, Style { bg: style.bg, ..Style::new() });
        write_centred(buffer, place, &text, style);
    }
}

pub(super) fn write_centred(buffer: &mut Buffer, area: Rect, text: &str, style: Style) {
    let room = usize::from(area.width);
    let x = area.x + room.saturating_sub(text.width()).div_ceil(2) as u16;
    buffer.set_stringn(x, area.y + area.height / 2, text, room, style);
}

/// Middle tones, which can be read on a dark terminal and on a light one.
fn tint(colour: Colour) -> Color {
    Color::Indexed(match colour {
        Colour::Red => 203,
        Colour::Orange => 208,
        Colour::Yellow => 178,
        Colour::Green => 71,
        Colour::Cyan => 37,
        Colour::Blue => 69,
        Colour::Magenta => 170,
        Colour::White => 252,
        Colour::Grey => 244,
    })
}
