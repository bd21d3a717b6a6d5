//! Progress of long work: a bar on a terminal, and an occasional line in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const LINE_EVERY: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    last_line: Instant,
}

impl Progress {
    pub fn new(task: &'static str) -> Self {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left").expect("it is valid");
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_message(task)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: Instant::now() }
    }

    pub fn show(&mut self, done: u64, total: u64) {
        if done == total {
            return;
        }
        self.bar.set_length(total);
        self.bar.set_position(done);
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_EVERY {
            output::print_error(format_args!("{}: {}%", self.bar.message(), 100 * done / total));
            self.last_line = Instant::now();
        }
    }
}
