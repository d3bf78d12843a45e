//! The manual's chart: a pair of bars for each case, on a logarithmic scale.

use std::fmt::Write;

use super::race::{Case, Race, Side};
use super::tables::figure;

const WIDTH: f64 = 760.0;
const LEFT: f64 = 210.0;
const RIGHT: f64 = 715.0;
const TOP: f64 = 40.0;
const ROW: f64 = 24.0;
/// The room above each group, for its name and the scale.
const HEADING: f64 = 32.0;
const TICKS: [f64; 10] = [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0];
const BARS: [(Side, &str, &str); 2] =
    [(Side::Jit, "JIT on", "#d98500"), (Side::Interpreter, "JIT off", "#3d6f9e")];

pub fn draw(race: &Race) -> String {
    let groups = Vec::from_iter(race.groups().filter(|group| !group[0].is_cold()));
    let bottom = TOP + groups.iter().map(|group| height(group)).sum::<f64>();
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
    let mut top = TOP;
    for group in groups {
        draw_group(&mut svg, group, top + HEADING);
        top += height(group);
    }
    svg.0 + "</svg>\n"
}

fn height(group: &[Case]) -> f64 {
    HEADING + ROW * group.len() as f64
}

fn draw_group(svg: &mut Svg, group: &[Case], top: f64) {
    svg.text(16.0, top - 10.0, 14, "start", group[0].group());
    for tick in TICKS {
        let colour = if tick == 1.0 { "#222" } else { "#ddd" };
        svg.rectangle(across(tick), top - 4.0, 1.0, ROW * group.len() as f64 + 4.0, colour);
        svg.text(across(tick), top - 10.0, 11, "middle", &tick.to_string());
    }
    for (index, case) in group.iter().enumerate() {
        let top = top + ROW * index as f64;
        svg.text(LEFT - 12.0, top + 14.0, 12, "end", &case.path);
        for (y, (side, _, colour)) in [top, top + 10.0].into_iter().zip(BARS) {
            let Some(ratio) = case.ratio(side) else { continue };
            let (start, end) = (across(ratio.min(1.0)), across(ratio.max(1.0)));
            svg.rectangle(start, y, end - start, 9.0, colour);
            svg.text(end + 4.0, y + 8.0, 10, "start", &figure(ratio));
        }
    }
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
