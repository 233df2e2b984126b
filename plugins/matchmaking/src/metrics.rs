//! What a node counts, for Prometheus.

use std::{sync::Arc, time::Duration};

use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// In seconds.
const BUCKETS: [f64; 10] = [
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2.5,
];
const GAUGES: [(&str, &str); 7] = [
    ("store_up", "Whether the store is in reach"),
    ("fleet_hosts", "Hosts in the directory"),
    ("fleet_rooms", "Rooms in the directory"),
    ("fleet_seats", "Places that are taken or reserved"),
    ("fleet_queued", "Players in rated queues"),
    ("rooms", "Rooms that this node runs"),
    ("players", "Players and observers in them"),
];

#[derive(Clone)]
pub(crate) struct Metrics {
    registry: Arc<Registry>,
    gauges: [Gauge; GAUGES.len()],
    responses: Family<[(&'static str, u16); 1], Counter>,
    response_time: Histogram,
    ticks: Counter,
    dropped_ticks: Counter,
    lateness: Histogram,
    pub room_panics: Counter,
    pub results: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("playfield");
        fn add<M: prometheus_client::registry::Metric + Clone>(
            to: &mut Registry,
            name: &str,
            help: &str,
            metric: M,
        ) -> M {
            to.register(name, help, metric.clone());
            metric
        }
        let mut counter = |name, help| add(&mut registry, name, help, Counter::default());
        let ticks = counter("ticks", "Ticks that rooms have run");
        let dropped_ticks = counter("dropped_ticks", "Ticks that rooms were too late to make up");
        let room_panics = counter("room_panics", "Panics in rooms");
        let results = counter("results", "Matches that have moved ratings");
        let mut histogram = |name, help| add(&mut registry, name, help, Histogram::new(BUCKETS));
        let response_time = histogram("response_seconds", "Time to answer, waits for news aside");
        let lateness = histogram("frame_late_seconds", "How late the frames of rooms begin");
        let responses = add(
            &mut registry,
            "responses",
            "HTTP answers",
            Family::default(),
        );
        let gauges = GAUGES.map(|(name, help)| add(&mut registry, name, help, Gauge::default()));
        Self {
            registry: Arc::new(registry),
            gauges,
            responses,
            response_time,
            ticks,
            dropped_ticks,
            lateness,
            room_panics,
            results,
        }
    }

    pub fn note_response(&self, status: u16, time: Option<Duration>) {
        self.responses.get_or_create(&[("status", status)]).inc();
        time.inspect(|it| self.response_time.observe(it.as_secs_f64()));
    }

    pub fn note_frame(&self, ticks: u64, dropped: u64, late: Duration) {
        self.ticks.inc_by(ticks);
        self.dropped_ticks.inc_by(dropped);
        self.lateness.observe(late.as_secs_f64());
    }

    pub fn text(&self, is_up: bool, fleet: [usize; 4], own: [usize; 2]) -> String {
        let values = [is_up.into()].into_iter().chain(fleet).chain(own);
        for (gauge, value) in self.gauges.iter().zip(values) {
            gauge.set(value as i64);
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a String takes text");
        text
    }
}
