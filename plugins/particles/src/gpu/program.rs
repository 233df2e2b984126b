//! Turns a [`Trace`] into WGSL, in which every force's sum over neighbours is in the one loop.

use std::{fmt::Write, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*, shader::ShaderDefVal};

use crate::force::trace::{Id, Loop, Node, Over, Trace};

const COMMON: &str = include_str!("shaders/common.wgsl");
const FORCES: [&str; 5] = [
    COMMON,
    include_str!("shaders/scene.wgsl"),
    include_str!("shaders/search.wgsl"),
    include_str!("shaders/giants.wgsl"),
    include_str!("shaders/spans.wgsl"),
];
const FIXED: [&str; 5] = [
    COMMON,
    include_str!("shaders/sort.wgsl"),
    include_str!("shaders/edit.wgsl"),
    include_str!("shaders/trails.wgsl"),
    include_str!("shaders/volume.wgsl"),
];

/// An entry point of a shader.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    pub shader: Handle<Shader>,
    pub entry: &'static str,
    pub flags: Vec<&'static str>,
}

impl Kernel {
    pub fn defs(&self) -> Vec<ShaderDefVal> {
        self.flags.iter().map(|&it| it.into()).collect()
    }
}

/// The shaders made so far. Systems with the same forces share them.
#[derive(Resource, Default)]
pub(super) struct Programs {
    fixed: Option<Handle<Shader>>,
    /// Those that take notes, and those that move particles.
    forces: [HashMap<Trace, Handle<Shader>>; 2],
    pub failures: HashMap<AssetId<Shader>, Arc<str>>,
}

impl Programs {
    pub fn fixed(&mut self, shaders: &mut Assets<Shader>) -> Handle<Shader> {
        let make = || shaders.add(Shader::from_wgsl(FIXED.concat(), "particle kernels"));
        self.fixed.get_or_insert_with(make).clone()
    }

    pub fn forces(
        &mut self,
        trace: &Trace,
        takes_notes: bool,
        shaders: &mut Assets<Shader>,
    ) -> Handle<Shader> {
        let made = &mut self.forces[usize::from(takes_notes)];
        made.get(trace).cloned().unwrap_or_else(|| {
            // A game's own WGSL comes first, so that errors give its own line numbers.
            let source = trace.raw.concat()
                + "\n"
                + &FORCES.concat()
                + &Writer::new(trace).write(takes_notes);
            let shader = shaders.add(Shader::from_wgsl(
                source,
                format!("particle forces {takes_notes} {}", made.len()),
            ));
            made.entry(trace.clone()).or_insert(shader).clone()
        })
    }
}

struct Writer<'a> {
    trace: &'a Trace,
    /// Whether each node is needed.
    live: Vec<bool>,
}

impl<'a> Writer<'a> {
    fn new(trace: &'a Trace) -> Self {
        let mut live = vec![false; trace.nodes.len()];
        let with_effects = trace.loops.iter().filter(|it| it.has_effects());
        let mut wanted: Vec<Id> = with_effects.flat_map(Loop::controls).collect();
        wanted.extend(trace.results.iter().chain(trace.hits.iter().flatten()));
        while let Some(id) = wanted.pop() {
            if !std::mem::replace(&mut live[id as usize], true) {
                let node = &trace.nodes[id as usize];
                wanted.extend(node.operands.iter().flatten());
                if let Some(source) = node.total_of.map(|it| &trace.loops[it]) {
                    wanted.extend(source.controls());
                    wanted.extend(source.sums.iter().filter(|it| it.0 == id).map(|it| it.1));
                }
            }
        }
        Self { trace, live }
    }

    fn nodes(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.trace
            .nodes
            .iter()
            .enumerate()
            .filter(|(id, _)| self.live[*id])
    }

    fn sums(&self, source: &Loop) -> String {
        let live = source
            .sums
            .iter()
            .filter(|(total, _)| self.live[*total as usize]);
        live.map(|(total, term)| format!("v{total} += v{term};\n"))
            .collect()
    }

    /// Values outside loops are private variables, as `visit` is a function of its own.
    fn write(&self, takes_notes: bool) -> String {
        let [mut variables, mut visit, mut compute] = [const { String::new() }; 3];
        for (id, node) in self.nodes().filter(|(_, it)| it.inside.is_none()) {
            writeln!(
                variables,
                "var<private> v{id}: {};",
                if node.is_bool { "bool" } else { "f32" }
            )
            .ok();
        }
        for wave in 0..=self.trace.nodes.iter().map(|it| it.wave).max().unwrap_or(0) {
            let outside = self
                .nodes()
                .filter(|(_, it)| it.inside.is_none() && it.total_of.is_none());
            for (id, node) in outside.filter(|(_, it)| it.wave == wave) {
                writeln!(compute, "v{id} = {};", expression(node)).ok();
            }
            let mut fused = String::new();
            for (at, source) in self
                .trace
                .loops
                .iter()
                .enumerate()
                .filter(|(_, it)| it.wave == wave)
            {
                if source.has_effects() || !self.sums(source).is_empty() {
                    *(if source.over.searches() {
                        &mut fused
                    } else {
                        &mut compute
                    }) += &self.write_loop(at, source);
                }
            }
            if !fused.is_empty() {
                writeln!(visit, "if wave == {wave}u {{\n{fused}}}").ok();
                writeln!(compute, "search({wave}u);").ok();
            }
        }
        for hit in &self.trace.hits {
            writeln!(
                compute,
                "report_hit(MAX_TALLIES + u32(v{}), {});",
                hit[0],
                vectors(&hit[1..])
            )
            .ok();
        }
        match self.trace.results[..] {
            [x, y, z, along_x, along_y, along_z, mass] if !takes_notes => {
                writeln!(compute, "keep_motion(vec4(v{x}, v{y}, v{z}, v{mass}), vec3(v{along_x}, v{along_y}, v{along_z}));").ok();
            }
            ref notes => compute.extend(
                notes
                    .iter()
                    .enumerate()
                    .map(|(at, id)| format!("keep_note({at}u, v{id});\n")),
            ),
        }
        format!(
            "{variables}fn visit(wave: u32, other: Other) {{\n{visit}}}\nfn compute() {{\n{compute}}}\n"
        )
    }

    fn write_loop(&self, at: usize, source: &Loop) -> String {
        let inside = self.nodes().filter(|(_, it)| it.inside == Some(at));
        let body: String = inside
            .map(|(id, node)| format!("let v{id} = {};\n", expression(node)))
            .collect();
        let (sums, condition) = (
            self.sums(source),
            source
                .condition
                .map_or("true".into(), |it| format!("v{it}")),
        );
        match source.over {
            Over::Neighbours => format!("{body}if {condition} {{\n{sums}}}\n"),
            Over::Joints => format!(
                "for (var joint = first_joint(own_id()); joint != NONE; joint = next_joint(joint, own_id())) {{\n\
                 let other = joined_by(joint);\n\
                 if other.mass == 0.0 {{ continue; }}\n\
                 {body}if {condition} {{ break_joint(joint); }} else {{\n{sums}}}\n}}\n"
            ),
            Over::Spans([gap, beyond]) => format!(
                "for (var theirs = first_span(other, v{beyond}); theirs != NONE; theirs = span_after(other, theirs)) {{\n\
                 let found_end = span_end(other, theirs);\n\
                 if !is_met_from(other, found_end) {{ continue; }}\n\
                 let other_end = beside(other, found_end);\n\
                 let myself = neighbour_in(me.slot);\n\
                 for (var mine = LONE; mine != NONE; mine = span_after(myself, mine)) {{\n\
                 let my_end = span_end(myself, mine);\n\
                 if !may_touch(my_end, other, other_end, v{gap}) {{ continue; }}\n\
                 {body}if {condition} && !is_kin(me.slot, other, other_end) \
                 && !is_kin(my_end.slot, other, other_end) {{\n{sums}}}\n}}\n}}\n"
            ),
            Over::Rows {
                width,
                table: [start, rows, first_tally],
            } => {
                let tallies = match source.reaction.as_slice() {
                    [] => String::new(),
                    parts => format!("react(u32(v{first_tally}) + at, {});\n", vectors(parts)),
                };
                format!(
                    "for (var at = 0u; at < u32(v{rows}); at++) {{\n\
                     let row = job.rows_at + u32(v{start}) + at * {width}u;\n\
                     {body}if {condition} {{\n{sums}{tallies}}}\n}}\n"
                )
            }
        }
    }
}

impl Loop {
    fn has_effects(&self) -> bool {
        self.over == Over::Joints || !self.reaction.is_empty()
    }

    /// What it needs besides its terms.
    fn controls(&self) -> impl Iterator<Item = Id> {
        let table = match self.over {
            Over::Rows { table, .. } => table.to_vec(),
            Over::Spans(gaps) => gaps.to_vec(),
            Over::Neighbours | Over::Joints => Vec::new(),
        };
        table
            .into_iter()
            .chain(self.condition)
            .chain(self.reaction.iter().copied())
    }
}

/// Arguments, of three parts each.
fn vectors(parts: &[Id]) -> String {
    let each = parts
        .as_chunks()
        .0
        .iter()
        .map(|[x, y, z]| format!("vec3(v{x}, v{y}, v{z})"));
    each.collect::<Vec<_>>().join(", ")
}

fn expression(node: &Node) -> String {
    if node.text == Node::LITERAL {
        return format!("{:e}f", f32::from_bits(node.number));
    }
    let text = node.text.replace('#', &node.number.to_string());
    (node.operands.iter().flatten()).fold(text, |text, id| text.replacen('$', &format!("v{id}"), 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ParticleSystem, forces::*, plan::Plan};

    #[test]
    fn two_forces_share_one_search_and_settings_do_not_change_the_text() {
        let [slow, fast] = [1.0, 9.0].map(|speed| {
            let flock = Flock { speed, ..default() };
            let plan = Plan::new(
                &default::<ParticleSystem>(),
                vec![Arc::new(flock), Arc::new(Fluid::default())],
                0.01,
                default(),
                None,
            );
            Writer::new(&plan.unwrap().passes[1].trace).write(false)
        });
        assert_eq!(slow, fast);
        assert_eq!(
            (
                slow.matches("search(").count(),
                slow.matches("\nif v").count()
            ),
            (1, 2)
        );
    }
}
