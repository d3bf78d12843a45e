//! The targets for a large project, and the tables that say whether they hold.

use super::generate::BOUNTY_READERS;
use super::{Figure, Twins};
use crate::bench::markdown_table;
use crate::bench::tables::figure;

/// Ten times the scripts may cost 12 times the time and memory.
const GROWTH_ALLOWANCE: f64 = 1.2;

struct Target {
    figure: Figure,
    title: &'static str,
    /// The limit, in words.
    claim: &'static str,
    limit: Limit,
}

/// A multiple of a figure of one language, in the same game.
enum Limit {
    GdScript(f64, Figure),
    Turmeric(f64, Figure),
    None,
}

const fn twin(figure: Figure, title: &'static str, times: f64, claim: &'static str) -> Target {
    Target { figure, title, claim, limit: Limit::GdScript(times, figure) }
}

const TIMES: [Target; 9] = [
    twin(Figure::Load, "Load all, editor build", 0.5, "half of GDScript's"),
    twin(Figure::ExportLoad, "Load all, release export", 0.5, "half of GDScript's"),
    twin(Figure::MethodReload, "Reload: a method's body", 3.0, "3 times GDScript's"),
    Target {
        figure: Figure::FunctionReload,
        title: "Reload: a function that all call",
        claim: "a tenth of loading all",
        limit: Limit::Turmeric(0.1, Figure::Load),
    },
    // The limit of a method's reload, once for the module and once for each of its readers.
    Target {
        figure: Figure::InterfaceReload,
        title: "Reload: a signature that 5 read",
        claim: "6 times a method's limit",
        limit: Limit::GdScript(3.0 * (BOUNTY_READERS.len() + 1) as f64, Figure::MethodReload),
    },
    twin(Figure::Validation, "Validation after an edit", 1.0, "GDScript's"),
    twin(Figure::Import, "First import", 1.0, "GDScript's"),
    twin(Figure::EditorStart, "Editor start", 1.2, "1.2 times GDScript's"),
    // GDScript has no such command, so its loading stands for the speed of the machine.
    Target {
        figure: Figure::Check,
        title: "`gdtur check`",
        claim: "0.29 of GDScript's loading",
        limit: Limit::GdScript(0.29, Figure::Load),
    },
];

const PEAKS: [Target; 5] = [
    twin(Figure::GamePeak, "Game, editor build", 1.0, "GDScript's"),
    twin(Figure::ExportPeak, "Game, release export", 1.0, "GDScript's"),
    twin(Figure::ImportPeak, "First import", 1.0, "GDScript's"),
    twin(Figure::EditorPeak, "Editor, with a script open", 1.0, "GDScript's"),
    Target { figure: Figure::CheckPeak, title: "`gdtur check`", claim: "", limit: Limit::None },
];

pub fn tables(small: &Twins, large: &Twins) -> String {
    let times =
        table("processor time", &TIMES, [small, large], |milliseconds| match milliseconds {
            ..100.0 => format!("{milliseconds:.1} ms"),
            ..1000.0 => format!("{milliseconds:.0} ms"),
            _ => format!("{:.2} s", milliseconds / 1000.0),
        });
    let peaks = table("peak memory", &PEAKS, [small, large], |kibibytes| {
        format!("{:.0} MiB", kibibytes / 1024.0)
    });
    format!("{times}\n{peaks}")
}

fn table(subject: &str, targets: &[Target], sizes: [&Twins; 2], show: fn(f64) -> String) -> String {
    let [small, large] = sizes;
    let mut rows = vec![vec![
        "Scripts".to_owned(),
        format!("Turmeric, {}", small.scripts),
        format!("GDScript, {}", small.scripts),
        format!("Turmeric, {}", large.scripts),
        format!("GDScript, {}", large.scripts),
        "Growth".to_owned(),
        format!("At most, for {}", large.scripts),
        "Holds".to_owned(),
    ]];
    for target in targets {
        let sides = sizes.into_iter().flat_map(|twins| [&twins.turmeric, &twins.gdscript]);
        let mut row = vec![target.title.to_owned()];
        row.extend(
            sides.map(|side| side.best.get(&target.figure).copied().map(show).unwrap_or_default()),
        );
        let limit = target.limit(large).map(|limit| format!("{}: {}", target.claim, show(limit)));
        row.extend([
            figure(target.growth(small, large)),
            limit.unwrap_or_default(),
            target.verdict(small, large).to_owned(),
        ]);
        rows.push(row);
    }
    markdown_table(&format!("A whole project: {subject}"), &rows)
}

impl Target {
    fn limit(&self, twins: &Twins) -> Option<f64> {
        match self.limit {
            Limit::GdScript(times, figure) => Some(times * twins.gdscript.best[&figure]),
            Limit::Turmeric(times, figure) => Some(times * twins.turmeric.best[&figure]),
            Limit::None => None,
        }
    }

    fn growth(&self, small: &Twins, large: &Twins) -> f64 {
        large.turmeric.best[&self.figure] / small.turmeric.best[&self.figure]
    }

    fn verdict(&self, small: &Twins, large: &Twins) -> &'static str {
        let allowed_growth = GROWTH_ALLOWANCE * large.scripts as f64 / small.scripts as f64;
        let is_over = self.limit(large).is_some_and(|it| large.turmeric.best[&self.figure] > it);
        match (is_over, self.growth(small, large) > allowed_growth) {
            (false, false) => "yes",
            (true, false) => "no",
            (false, true) => "no: growth",
            (true, true) => "no, nor growth",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Figures;
    use super::*;

    #[test]
    fn a_target_holds_within_both_its_limit_and_its_growth() {
        let twins = |scripts, turmeric: f64, gdscript: f64| {
            let [turmeric, gdscript] = [turmeric, gdscript]
                .map(|time| Figures { best: [(Figure::Load, time)].into(), checksums: vec![] });
            Twins { scripts, turmeric, gdscript }
        };
        let verdict =
            |small, large| TIMES[0].verdict(&twins(100, small, 1.0), &twins(1000, large, 800.0));
        assert_eq!(verdict(34.0, 400.0), "yes");
        assert_eq!(verdict(34.0, 401.0), "no");
        assert_eq!(verdict(33.0, 400.0), "no: growth");
        assert_eq!(verdict(33.0, 401.0), "no, nor growth");
    }
}
