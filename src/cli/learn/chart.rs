//! A learning curve, as CSV and as SVG.

pub(super) struct Curve {
    /// The names of the figures in each row. The first is the x axis.
    pub columns: &'static [&'static str],
    /// How many of the columns after the first are drawn.
    pub lines: usize,
    pub rows: Vec<Vec<f64>>,
    pub title: String,
}

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 360.0;
// The edges of the plot.
const LEFT: f64 = 56.0;
const TOP: f64 = 44.0;
const RIGHT: f64 = 616.0;
const BOTTOM: f64 = 312.0;
const COLOURS: [&str; 2] = ["#0b5cad", "#c2570c"];

impl Curve {
    pub fn csv(&self) -> String {
        let mut csv = self.columns.join(",") + "\n";
        for row in &self.rows {
            let figures: Vec<String> =
                row.iter().map(|figure| ((figure * 1e4).round() / 1e4).to_string()).collect();
            csv += &(figures.join(",") + "\n");
        }
        csv
    }

    pub fn svg(&self) -> String {
        let x_ticks = ticks(self.rows.iter().map(|row| row[0]).chain([0.0]));
        let y_ticks = ticks(self.rows.iter().flat_map(|row| row[1..=self.lines].iter().copied()));
        let x = |value| coordinate(value, &x_ticks, LEFT, RIGHT);
        let y = |value| coordinate(value, &y_ticks, BOTTOM, TOP);
        let colours = &COLOURS[..self.lines];
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" font-family=\"sans-serif\" font-size=\"12\">\n\
             <rect width=\"{WIDTH}\" height=\"{HEIGHT}\" fill=\"white\"/>\n"
        );
        svg += &label(LEFT, 24.0, "start", "black", &self.title);
        svg += &label((LEFT + RIGHT) / 2.0, HEIGHT - 10.0, "middle", "black", self.columns[0]);
        for &tick in &x_ticks {
            svg += &label(x(tick), BOTTOM + 18.0, "middle", "#555", &tick.to_string());
        }
        for &tick in &y_ticks {
            svg += &label(LEFT - 8.0, y(tick) + 4.0, "end", "#555", &tick.to_string());
        }
        for (line, colour) in colours.iter().enumerate() {
            let legend = self.columns[line + 1].replace('_', " ");
            svg += &label(RIGHT, 18.0 + 15.0 * line as f64, "end", colour, &legend);
        }
        for &tick in &y_ticks {
            svg += &format!("<path d=\"M{LEFT} {:.1}H{RIGHT}\" stroke=\"#ddd\"/>\n", y(tick));
        }
        for (line, colour) in colours.iter().enumerate() {
            let points: Vec<String> =
                self.rows.iter().map(|row| format!("{:.1},{:.1}", x(row[0]), y(row[line + 1]))).collect();
            let points = points.join(" ");
            svg += &format!(
                "<polyline points=\"{points}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\"/>\n"
            );
        }
        svg + "</svg>\n"
    }
}

/// Where a value lies on an axis whose first tick is at `from`, and whose last is at `to`.
fn coordinate(value: f64, ticks: &[f64], from: f64, to: f64) -> f64 {
    from + (to - from) * (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0])
}

fn label(x: f64, y: f64, anchor: &str, colour: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, " ");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{text}</text>\n")
}

/// At least two round figures, evenly spaced, that enclose these values.
fn ticks(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    let high = values.reduce(f64::max).unwrap_or(1.0);
    let rough = (high - low).max(1e-3 * high.abs().max(1.0)) / 6.0;
    let unit = 10_f64.powf(rough.log10().floor());
    let round_steps = [unit, 2.0 * unit, 5.0 * unit, 10.0 * unit];
    let step = round_steps.into_iter().find(|&step| step >= rough).unwrap_or(unit);
    let first = (low / step).floor() as i64;
    let last = (high / step).ceil() as i64;
    (first..=last.max(first + 1)).map(|index| (index as f64 * step * 1e9).round() / 1e9).collect()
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
