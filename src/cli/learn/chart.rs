//! A learning curve, as CSV and as SVG.

use std::fmt::Write;

pub(super) struct Curve {
    /// The first is drawn across, and the next `lines` up.
    pub columns: &'static [&'static str],
    pub lines: usize,
    pub rows: Vec<Vec<f64>>,
    pub title: String,
}

const SIZE: (f64, f64) = (640.0, 360.0);
/// The plot's left, top, right and bottom.
const FRAME: [f64; 4] = [56.0, 44.0, 616.0, 312.0];
const COLOURS: [&str; 2] = ["#0b5cad", "#c2570c"];

impl Curve {
    pub fn csv(&self) -> String {
        let row = |row: &Vec<f64>| {
            row.iter().map(|&figure| ((figure * 1e4).round() / 1e4).to_string()).collect::<Vec<_>>().join(",")
                + "\n"
        };
        self.columns.join(",") + "\n" + &self.rows.iter().map(row).collect::<String>()
    }

    pub fn svg(&self) -> String {
        let [left, top, right, bottom] = FRAME;
        let (width, height) = SIZE;
        let across = ticks(self.rows.iter().map(|row| row[0]).chain([0.0]));
        let up = ticks(self.rows.iter().flat_map(|row| row[1..=self.lines].iter().copied()));
        let scaled = |ticks: &[f64], value: f64, from: f64, to: f64| {
            from + (to - from) * (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0])
        };
        let x = |value| scaled(&across, value, left, right);
        let y = |value| scaled(&up, value, bottom, top);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n"
        );
        let mut text = |x: f64, y: f64, anchor: &str, colour: &str, text: &str| {
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, " ");
            let _ = writeln!(
                svg,
                "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{text}</text>"
            );
        };
        text(left, 24.0, "start", "black", &self.title);
        text((left + right) / 2.0, height - 10.0, "middle", "black", self.columns[0]);
        across.iter().for_each(|&tick| text(x(tick), bottom + 18.0, "middle", "#555", &tick.to_string()));
        up.iter().for_each(|&tick| text(left - 8.0, y(tick) + 4.0, "end", "#555", &tick.to_string()));
        (0..self.lines).for_each(|line| {
            text(
                right,
                18.0 + 15.0 * line as f64,
                "end",
                COLOURS[line],
                &self.columns[line + 1].replace('_', " "),
            )
        });
        for &tick in &up {
            let _ = writeln!(svg, "<path d=\"M{left} {:.1}H{right}\" stroke=\"#ddd\"/>", y(tick));
        }
        for (line, colour) in COLOURS.iter().enumerate().take(self.lines) {
            let points: Vec<String> =
                self.rows.iter().map(|row| format!("{:.1},{:.1}", x(row[0]), y(row[line + 1]))).collect();
            let _ = writeln!(
                svg,
                "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\"/>",
                points.join(" ")
            );
        }
        svg + "</svg>\n"
    }
}

/// At least two round figures, evenly spaced, that enclose these.
fn ticks(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    let high = values.reduce(f64::max).unwrap_or(1.0);
    let rough = (high - low).max(1e-3 * high.abs().max(1.0)) / 6.0;
    let unit = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|times| times * unit)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(unit);
    let first = (low / step).floor() as i64;
    let last = (high / step).ceil() as i64;
    (first..=last.max(first + 1)).map(|place| (place as f64 * step * 1e9).round() / 1e9).collect()
}

#[cfg(test)]
mod tests {
    use super::{Curve, ticks};

    #[test]
    fn ticks_are_round_and_enclose_the_data() {
        assert_eq!(ticks([6.4, 8.7].into_iter()), [6.0, 6.5, 7.0, 7.5, 8.0, 8.5, 9.0]);
        assert_eq!(ticks([3.0].into_iter()).len(), 2);
    }

    #[test]
    fn a_title_stays_text() {
        let curve =
            Curve { columns: &["x", "y"], lines: 1, rows: vec![vec![1.0, 2.0]], title: "<b>&".into() };
        assert!(curve.svg().contains("&lt;b>&amp;"));
        assert_eq!(curve.csv(), "x,y\n1,2\n");
    }
}
