//! The manual's chart: a pair of bars for each case, on a logarithmic scale.

use std::fmt::Write;

use super::race::{Race, Side, figure};

const WIDTH: f64 = 760.0;
const LEFT: f64 = 190.0;
const RIGHT: f64 = 715.0;
const TOP: f64 = 72.0;
const ROW: f64 = 26.0;
const TICKS: [f64; 9] = [0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0];
const BARS: [(Side, &str, &str); 2] =
    [(Side::Jit, "JIT on", "#d98500"), (Side::Interpreter, "JIT off", "#3d6f9e")];

pub fn draw(race: &Race) -> String {
    let bottom = TOP + ROW * race.cases.len() as f64;
    let mut svg = Svg(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{}' \
         font-family='sans-serif' fill='#222'>\n",
        bottom + 12.0
    ));
    svg.rectangle(0.0, 0.0, WIDTH, bottom + 12.0, "#fff");
    svg.text(16.0, 26.0, 15, "start", "Times as fast as typed GDScript (editor build)");
    for (index, (_, name, colour)) in BARS.into_iter().enumerate() {
        let x = RIGHT - 150.0 + 85.0 * index as f64;
        svg.rectangle(x, 16.0, 12.0, 12.0, colour);
        svg.text(x + 17.0, 26.0, 12, "start", name);
    }
    for tick in TICKS {
        let colour = if tick == 1.0 { "#222" } else { "#ddd" };
        svg.rectangle(across(tick), TOP - 8.0, 1.0, bottom - TOP + 8.0, colour);
        svg.text(across(tick), TOP - 14.0, 11, "middle", &tick.to_string());
    }
    for (index, case) in race.cases.iter().enumerate() {
        let top = TOP + ROW * index as f64;
        svg.text(LEFT - 12.0, top + 14.0, 12, "end", &case.path);
        for (y, (side, _, colour)) in [top, top + 10.0].into_iter().zip(BARS) {
            let Some(ratio) = case.ratio(side) else { continue };
            let (start, end) = (across(ratio.min(1.0)), across(ratio.max(1.0)));
            svg.rectangle(start, y, end - start, 9.0, colour);
            svg.text(end + 4.0, y + 8.0, 10, "start", &figure(ratio));
        }
    }
    svg.0 + "</svg>\n"
}

fn across(ratio: f64) -> f64 {
    let [least, .., most] = TICKS;
    LEFT + (RIGHT - LEFT) * (ratio.clamp(least, most) / least).log(most / least)
}

struct Svg(String);

impl Svg {
    fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64, colour: &str) {
        let _ = writeln!(
            self.0,
            "<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{height}' fill='{colour}'/>"
        );
    }

    fn text(&mut self, x: f64, y: f64, size: u32, anchor: &str, text: &str) {
        let _ = writeln!(
            self.0,
            "<text x='{x:.1}' y='{y}' font-size='{size}' text-anchor='{anchor}'>{text}</text>"
        );
    }
}
