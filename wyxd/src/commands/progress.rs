//! A progress bar for runs that take long enough to wonder about.

use std::io::{IsTerminal, stderr};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use wyx_engine::progress::Progress;

const QUIET_START: Duration = Duration::from_millis(250);
const REDRAW: Duration = Duration::from_millis(80);

pub fn shown<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    if !stderr().is_terminal() {
        return work(&progress);
    }
    let (running, ended) = mpsc::channel::<()>();
    let progress = &progress;
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let goes_on = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if !goes_on(QUIET_START) {
                return;
            }
            let style = |template| {
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            // The total is not known while the tree is walked, or while the daemon does the work.
            let bar = ProgressBar::new(0).with_style(style("{spinner} Reading the project"));
            while goes_on(REDRAW) {
                if progress.total.load(Relaxed) > 0 {
                    bar.set_style(style(
                        "{spinner} Reading {human_pos} of {human_len} files {wide_bar}",
                    ));
                }
                bar.set_length(progress.total.load(Relaxed) as u64);
                bar.set_position(progress.done.load(Relaxed) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(progress)
    })
}
