//! Paints a board, as large as its space allows.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style};
use ratatui::widgets::{Block, BorderType, Widget};
use unicode_width::UnicodeWidthStr;

use crate::cli::heat;
use crate::game::{Colour, Drawing, Spot, Square};

pub(super) const FAINT: Style = Style::new().dim();
const GRID_STYLE: Style = Style::new().fg(Color::Indexed(242));

/// The size of a square, and how many squares are in sight.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    width: u16,
    height: u16,
    /// The width of the grid lines between the squares: 1, or 0 if there are none.
    grid: u16,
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
    pub heat: HashMap<Spot, SquareHeat<'a>>,
    pub has_colour: bool,
}

/// How one square of a heat map looks.
#[derive(Clone, Copy)]
pub(super) struct SquareHeat<'a> {
    pub level: usize,
    /// The score, if it is to be written on this square.
    pub figure: Option<&'a str>,
}

impl Geometry {
    /// The largest squares that show the whole board, or else as many small ones as there is room for.
    pub fn fit(board: &Drawing, width: u16, height: u16) -> Self {
        // A square's width and height, and the width of the grid lines.
        const SIZES: [(u16, u16, u16); 6] =
            [(11, 5, 1), (7, 3, 1), (5, 1, 1), (3, 1, 1), (3, 1, 0), (2, 1, 0)];
        let small = Self::small(board);
        for (square_width, square_height, grid) in SIZES {
            let holds_text = square_width + grid >= small.width;
            // A single row gains nothing from height.
            let wastes_height = small.rows <= 1 && square_height >= 5;
            if !holds_text || wastes_height {
                continue;
            }
            let geometry = Self { width: square_width, height: square_height, grid, ..small };
            let size = geometry.size();
            if size.width <= width && size.height <= height {
                return geometry;
            }
        }
        Self {
            rows: small.rows.min(height.saturating_sub(1)),
            columns: small.columns.min(width.saturating_sub(small.margin) / small.width.max(3)),
            width: small.width.max(3),
            ..small
        }
    }

    /// The whole board, with a space between neighbours and no more.
    pub fn small(board: &Drawing) -> Self {
        const MAX_SQUARES: usize = 1000;
        Self {
            width: max_width(board.squares.iter().flatten().map(|square| &square.text)).max(1) + 1,
            height: 1,
            grid: 0,
            margin: max_width(board.rows.labels.iter()) + 1,
            rows: board.rows.labels.len().min(MAX_SQUARES) as u16,
            columns: board.columns.labels.len().min(MAX_SQUARES) as u16,
        }
    }

    /// The size of the board with its labels.
    pub fn size(&self) -> Size {
        let width = self.margin + self.columns * (self.width + self.grid) + self.grid;
        let height = 1 + self.rows * (self.height + self.grid) + self.grid;
        Size { width, height }
    }

    /// A square and the lines after it, so that no click falls between squares.
    pub fn click_area(&self, square: Rect) -> Rect {
        Rect { width: square.width + self.grid, height: square.height + self.grid, ..square }
    }

    /// The first square in sight, moved as little as will keep the cursor in sight.
    pub fn scroll(&self, board: &Drawing, scroll_offset: Spot, cursor: Spot) -> Spot {
        let along = |first: usize, at: usize, shown: u16, count: usize| {
            let shown = usize::from(shown);
            first.min(at).max((at + 1).saturating_sub(shown)).min(count.saturating_sub(shown))
        };
        (
            along(scroll_offset.0, cursor.0, self.rows, board.rows.labels.len()),
            along(scroll_offset.1, cursor.1, self.columns, board.columns.labels.len()),
        )
    }

    /// Returns where each square is. `area` must hold [`Geometry::size`].
    pub fn paint(
        &self,
        board: &Drawing,
        scroll_offset: Spot,
        overlay: &Overlay,
        area: Rect,
        buffer: &mut Buffer,
    ) -> Vec<(Rect, Spot)> {
        let left = area.x + self.margin + self.grid;
        let top = area.y + 1 + self.grid;
        let across = self.width + self.grid;
        let down = self.height + self.grid;
        let label_style = |is_on: bool| if is_on { Style::new().bold() } else { FAINT };
        let mut rects = Vec::new();
        for row in 0..self.rows {
            for column in 0..self.columns {
                let spot = (scroll_offset.0 + usize::from(row), scroll_offset.1 + usize::from(column));
                let rect = Rect::new(left + column * across, top + row * down, self.width, self.height);
                self.paint_square(&board.squares[spot.0][spot.1], spot, overlay, rect, buffer);
                rects.push((rect, spot));
                let label = &board.columns.labels[spot.1];
                // Labels that would run together are given for every other column.
                if row == 0 && (label.width() < usize::from(across) || spot.1.is_multiple_of(2)) {
                    let style = label_style(overlay.cursor.iter().any(|at| at.1 == spot.1));
                    write_centred(buffer, Rect { y: area.y, height: 1, ..rect }, label, style);
                }
                if column == 0 {
                    let label = &board.rows.labels[spot.0];
                    let room = usize::from(self.margin - 1);
                    let style = label_style(matches!(overlay.cursor[..], [at] if at.0 == spot.0));
                    let x = area.x + room.saturating_sub(label.width()) as u16;
                    buffer.set_stringn(x, rect.y + self.height / 2, label, room, style);
                }
            }
        }
        if self.grid == 1 {
            self.paint_grid(left - 1, top - 1, buffer);
            let under_cursor = rects.iter().filter(|(_, spot)| overlay.cursor.contains(spot));
            if let Some(inner) = under_cursor.map(|&(rect, _)| rect).reduce(Rect::union) {
                let outer = Rect::new(inner.x - 1, inner.y - 1, inner.width + 2, inner.height + 2);
                let style = Style::new().fg(Color::Reset).bold();
                Block::bordered().border_type(BorderType::Thick).border_style(style).render(outer, buffer);
            }
        }
        rects
    }

    fn paint_grid(&self, left: u16, top: u16, buffer: &mut Buffer) {
        const JOINTS: [[&str; 3]; 3] = [["╭", "┬", "╮"], ["├", "┼", "┤"], ["╰", "┴", "╯"]];
        let across = self.width + 1;
        let down = self.height + 1;
        let right = self.columns * across;
        let bottom = self.rows * down;
        // 0 on the first line of the grid, 2 on the last, and 1 between them.
        let band = |at: u16, last: u16| usize::from(at > 0) + usize::from(at == last);
        for y in 0..=bottom {
            for x in 0..=right {
                let symbol = match (x % across == 0, y % down == 0) {
                    (true, true) => JOINTS[band(y, bottom)][band(x, right)],
                    (true, false) => "│",
                    (false, true) => "─",
                    (false, false) => continue,
                };
                buffer.set_string(left + x, top + y, symbol, GRID_STYLE);
            }
        }
    }

    fn paint_square(&self, square: &Square, spot: Spot, overlay: &Overlay, rect: Rect, buffer: &mut Buffer) {
        let is_blank = matches!(square.text.trim(), "." | "");
        let mut text = if is_blank && self.grid == 1 { " ".to_owned() } else { square.text.clone() };
        let colour = if overlay.has_colour { square.colour.map(terminal_colour) } else { None };
        let mut style = match colour {
            // Under a heat map, only heat fills squares.
            Some(colour) if self.grid == 1 && overlay.heat.is_empty() && !is_blank => {
                Style::new().bg(colour).fg(Color::Indexed(16)).bold()
            }
            Some(colour) => Style::new().fg(colour).bold(),
            None if is_blank => FAINT,
            None => Style::new().bold(),
        };
        if let Some(&SquareHeat { level, figure }) = overlay.heat.get(&spot) {
            let (background, foreground) = heat::colours(level);
            style = Style::new().bg(Color::Indexed(background)).fg(Color::Indexed(foreground));
            match figure {
                Some(figure) if self.width >= 5 => text = figure.to_owned(),
                Some(_) if !overlay.has_colour => text = level.to_string(),
                _ => {}
            }
        }
        let has_cursor = self.grid == 0 && overlay.cursor.contains(&spot);
        let brackets = if has_cursor {
            Some(('[', ']'))
        } else if overlay.picked.contains(&spot) {
            Some(('<', '>'))
        } else if overlay.reachable.contains(&spot) {
            Some(('*', '*'))
        } else if overlay.marks.contains(&spot) && !is_blank {
            Some(('(', ')'))
        } else {
            None
        };
        if let Some((open, close)) = brackets {
            style = style.not_dim().bold();
            if text.width() + 2 <= usize::from(self.width) {
                text = format!("{open}{text}{close}");
            } else if !has_cursor {
                style = style.underlined();
            }
        }
        if has_cursor {
            style = style.reversed();
        }
        buffer.set_style(rect, Style { bg: style.bg, ..Style::new() });
        write_centred(buffer, rect, &text, style);
    }
}

fn max_width<'t>(texts: impl Iterator<Item = &'t String>) -> u16 {
    const MAX_TEXT_WIDTH: usize = 20;
    texts.map(|text| text.width()).max().unwrap_or(0).min(MAX_TEXT_WIDTH) as u16
}

pub(super) fn write_centred(buffer: &mut Buffer, area: Rect, text: &str, style: Style) {
    let room = usize::from(area.width);
    let x = area.x + room.saturating_sub(text.width()).div_ceil(2) as u16;
    buffer.set_stringn(x, area.y + area.height / 2, text, room, style);
}

/// Middle tones, which can be read on a dark terminal and on a light one.
fn terminal_colour(colour: Colour) -> Color {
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
