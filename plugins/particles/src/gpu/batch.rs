//! GPU work, written down in the main world for the render graph to run.

use std::sync::Arc;

use bevy::{prelude::*, render::render_resource::Buffer};

use super::{graph::Link, job::Job, program::Kernel};
use crate::{Struck, store::Question};

/// Every GPU takes uniforms at multiples of this.
const JOB_ALIGNMENT: usize = 256;

/// Some bytes of a buffer.
#[derive(Clone)]
pub(crate) struct Part {
    pub buffer: Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Part {
    pub fn words(buffer: &Buffer, first: u32, count: u32) -> Self {
        Self {
            buffer: buffer.clone(),
            offset: u64::from(first) * 4,
            size: u64::from(count) * 4,
        }
    }
}

/// What some words that are read back are for.
#[derive(Clone)]
pub(super) enum Route {
    /// Deaths and broken joints, as of an epoch.
    Reaped(u32),
    Tallies(Vec<(Entity, f32)>),
    /// What each tally is for and what else can be struck, as of an epoch.
    Hits([Vec<Struck>; 2], u32),
    /// A report of the `find` kernel.
    Found(Question, u32),
    /// Every slot, for a question or else for the next runtime.
    Everything(Option<Question>, u32),
}

pub(super) enum Reply {
    Read(Route, Vec<u32>),
    Failed(AssetId<Shader>, Arc<str>),
}

pub(super) enum Command {
    Dispatch {
        kernel: usize,
        group: usize,
        job: u32,
        threads: u32,
    },
    /// From the batch's own bytes.
    Write {
        from: u64,
        to: Part,
    },
    /// To the same place in another buffer.
    Copy {
        from: Part,
        to: Buffer,
    },
    /// In rows of `pitch` texels.
    CopyToTexture {
        from: Part,
        pitch: u32,
        to: AssetId<Image>,
    },
    Clear(Part),
    Read {
        parts: Vec<Part>,
        route: Route,
    },
}

/// Commands that run together, or not at all if one of their shaders does not compile.
pub(crate) struct Batch {
    pub(super) link: Arc<Link>,
    pub(super) commands: Vec<Command>,
    pub(super) kernels: Vec<Kernel>,
    pub(super) groups: Vec<[Buffer; 8]>,
    pub(super) bytes: Vec<u8>,
}

impl Batch {
    pub fn new(link: &Arc<Link>) -> Self {
        Self {
            link: link.clone(),
            commands: Vec::new(),
            kernels: Vec::new(),
            groups: Vec::new(),
            bytes: Vec::new(),
        }
    }

    /// A batch that follows those of `runtime`, if there is one, and needs no answer.
    pub fn beside(runtime: Option<&super::Runtime>) -> Self {
        let unheard = || {
            Arc::new(Link {
                replies: crossbeam_channel::bounded(0).0,
                is_compiling: false.into(),
            })
        };
        Self::new(&runtime.map_or_else(unheard, |it| it.link.clone()))
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Stores a job, and returns its place.
    pub(super) fn job(&mut self, job: &Job, values: &[f32]) -> u32 {
        let at = self.bytes.len().next_multiple_of(JOB_ALIGNMENT);
        self.bytes.resize(at, 0);
        self.bytes.extend(bytemuck::bytes_of(job));
        self.bytes.extend(bytemuck::cast_slice(values));
        at as u32
    }

    pub(super) fn dispatch(
        &mut self,
        kernel: Kernel,
        buffers: [&Buffer; 8],
        job: u32,
        threads: u32,
    ) {
        let kernel = self
            .kernels
            .iter()
            .position(|it| *it == kernel)
            .unwrap_or_else(|| {
                self.kernels.push(kernel);
                self.kernels.len() - 1
            });
        let is_same =
            |group: &[Buffer; 8]| group.iter().zip(buffers).all(|(a, b)| a.id() == b.id());
        let group = self.groups.iter().position(is_same).unwrap_or_else(|| {
            self.groups.push(buffers.map(Buffer::clone));
            self.groups.len() - 1
        });
        self.commands.push(Command::Dispatch {
            kernel,
            group,
            job,
            threads,
        });
    }

    /// Writes `data` from the word `first` on.
    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &Buffer, first: u32, data: &[T]) {
        if !data.is_empty() {
            let (from, to) = (
                self.bytes.len() as u64,
                Part::words(buffer, first, (size_of_val(data) / 4) as u32),
            );
            self.bytes.extend_from_slice(bytemuck::cast_slice(data));
            self.commands.push(Command::Write { from, to });
        }
    }
}
