//! The cases of `look`.

mod forest;
mod lamps;
mod post;

use playfield_benches::report::Report;

pub fn run(report: &Report) {
    lamps::run(report);
    forest::run(report);
    post::run(report);
}
