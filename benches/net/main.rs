//! Replication beside `bevy_replicon`, interest under a tight budget, and a server full of bots.

mod bots;
mod interest;
mod replicate;
mod walkers;

use playfield_benches::report::Report;

fn main() {
    if let Some(folder) = std::env::var_os(bots::SERVE) {
        return bots::serve(folder.as_ref());
    }
    let report = Report::from_args();
    replicate::run(&report);
    interest::bubble(&report);
    interest::crowded(&report);
    bots::run(&report);
}
