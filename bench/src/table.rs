//! Picking rows, measuring them and printing them.

use std::cell::Cell;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;

pub struct Table {
    filters: Vec<String>,
    effort: Effort,
    /// Printed with the suite's first row.
    heading: Cell<Option<&'static str>>,
    rows: Cell<usize>,
    missed: Cell<usize>,
    failed: Cell<usize>,
}

/// A row gets `least` rounds, and up to `most` while its time lasts.
struct Effort {
    least: usize,
    most: usize,
    time: Duration,
}

const FULL: Effort = Effort { least: 9, most: 2_000, time: Duration::from_secs(3) };
const QUICK: Effort = Effort { least: 1, most: 60, time: Duration::from_millis(200) };

/// The largest ratio that is met, if the row has a target.
pub type Target = Option<f64>;

pub struct Figures {
    pub value: f64,
    pub baseline: f64,
    unit: &'static str,
    /// Rounds, and half of the ratio's 95% interval.
    spread: Option<(usize, f64)>,
}

impl Figures {
    pub fn once(value: f64, baseline: f64, unit: &'static str) -> Figures {
        Figures { value, baseline, unit, spread: None }
    }
}

impl Table {
    pub fn new(filters: Vec<String>, is_quick: bool) -> Table {
        let effort = if is_quick { QUICK } else { FULL };
        let (heading, rows, missed, failed) = Default::default();
        Table { filters, effort, heading, rows, missed, failed }
    }

    pub fn begin(&self, suite: &'static str) {
        self.heading.set(Some(suite));
    }

    /// `measure` runs only if the row is wanted, so it holds all of the row's set-up.
    pub fn row(
        &self,
        name: &str,
        against: &str,
        target: Target,
        measure: impl FnOnce() -> Result<Figures>,
    ) {
        let lowercase = format!("{name} | {against}").to_lowercase();
        if !self.filters.iter().all(|filter| lowercase.contains(&filter.to_lowercase())) {
            return;
        }
        let figures = measure();
        if let Some(suite) = self.heading.take() {
            println!("\n## {suite}\n");
            println!("| Row | Against | Median | Baseline | Ratio | Rounds | Target | Met |");
            println!("|---|---|--:|--:|--:|--:|--:|---|");
        }
        self.rows.update(|rows| rows + 1);
        match figures {
            Ok(figures) => println!("| {name} | {against} | {} |", self.cells(figures, target)),
            Err(error) => {
                self.failed.update(|failed| failed + 1);
                println!("| {name} | {against} | | | | | | **FAILED** |");
                eprintln!("error: {name}: {error:#}");
            }
        }
    }

    fn cells(&self, Figures { value, baseline, unit, spread }: Figures, target: Target) -> String {
        let ratio = value / baseline;
        let shown = |figure: f64| {
            let decimals = [100.0, 10.0, 1.0].iter().filter(|step| figure < **step).count();
            format!("{figure:.decimals$} {unit}")
        };
        let is_close = |most: f64| spread.is_some_and(|(_, error)| (ratio - most).abs() < error);
        let doubt = if target.is_some_and(is_close) { ", within the noise" } else { "" };
        let spread = match spread {
            Some((rounds @ 6.., error)) => format!(" ± {error:.2} | {rounds}"),
            Some((rounds, _)) => format!(" | {rounds}"),
            None => " | 1".into(),
        };
        let verdict = match target {
            Some(most) if ratio <= most => format!("≤ {most:.2} | yes"),
            Some(most) => {
                self.missed.update(|missed| missed + 1);
                format!("≤ {most:.2} | **no**")
            }
            None => " | ".into(),
        };
        format!("{} | {} | {ratio:.2}{spread} | {verdict}{doubt}", shown(value), shown(baseline))
    }

    /// Plays both in turn. Each returns the time of the one process that counts.
    pub fn race(
        &self,
        mut subject: impl FnMut() -> Result<Duration>,
        mut baseline: impl FnMut() -> Result<Duration>,
    ) -> Result<Figures> {
        let Effort { least, most, time } = self.effort;
        let mut rounds = |least: usize, most: usize, time: Duration| {
            let (start, mut pairs) = (Instant::now(), Vec::new());
            while pairs.len() < least || pairs.len() < most && start.elapsed() < time {
                // Strictly in turn: a program that follows itself finds warmer caches.
                pairs.push((subject()?.as_secs_f64() * 1e3, baseline()?.as_secs_f64() * 1e3));
            }
            anyhow::Ok(pairs)
        };
        rounds(1, most / 20, time / 10)?;
        Ok(summarise(&rounds(least, most, time)?))
    }

    pub fn finish(&self) -> ExitCode {
        let (rows, missed, failed) = (self.rows.get(), self.missed.get(), self.failed.get());
        println!("\nRows: {rows}. Over their target: {missed}. Failed: {failed}.");
        ExitCode::from(u8::from(rows == 0 || failed > 0))
    }
}

fn summarise(pairs: &[(f64, f64)]) -> Figures {
    let sorted = |part: fn(&(f64, f64)) -> f64| {
        let mut values: Vec<f64> = pairs.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (middle, last) = (pairs.len() / 2, pairs.len() - 1);
    // The true median lies within √n ranks of the sample's, 19 times in 20.
    let (ratios, reach) = (sorted(|pair| pair.0 / pair.1), pairs.len().isqrt());
    let width = ratios[last.min(middle + reach)] - ratios[middle.saturating_sub(reach)];
    Figures {
        value: sorted(|pair| pair.0)[middle],
        baseline: sorted(|pair| pair.1)[middle],
        unit: "ms",
        spread: Some((pairs.len(), width / 2.0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stall_moves_neither_the_median_nor_the_verdict() {
        let mut pairs = vec![(1.25, 1.0); 99];
        pairs.insert(50, (400.0, 1.0));
        let table = Table::new(Vec::new(), true);
        let cells = |target| table.cells(summarise(&pairs), Some(target));
        assert_eq!(cells(1.3), "1.25 ms | 1.00 ms | 1.25 ± 0.00 | 100 | ≤ 1.30 | yes");
        assert!(cells(1.2).ends_with("**no**"));
    }
}
