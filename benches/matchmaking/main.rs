//! Lobbies, the rated queue and rooms, over loopback.

mod http;
mod joins;
mod queue;
mod rooms;

use playfield_benches::report::Report;

fn main() {
    if let Some(folder) = std::env::var_os(rooms::SERVE) {
        return rooms::serve(folder.as_ref());
    }
    let report = Report::from_args();
    joins::run(&report);
    queue::run(&report);
    rooms::run(&report);
}
