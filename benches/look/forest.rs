use playfield_benches::report::Report;

pub fn run(_: &Report) {}
