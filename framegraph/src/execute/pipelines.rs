//! Modules, layouts and pipelines, kept for as long as anybody holds their shader.

use std::{
    borrow::Cow,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use foldhash::HashMap;
use naga::ShaderStage;
use smallvec::SmallVec;

use crate::{Pipeline, Shader};

/// What a raster pass draws into.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Formats {
    pub colors: SmallVec<[wgpu::TextureFormat; 4]>,
    /// With whether it is written.
    pub depth: Option<(wgpu::TextureFormat, bool)>,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    fullscreen: Option<wgpu::ShaderModule>,
    programs: HashMap<Shader, Program>,
    created: usize,
}

struct Program {
    module: wgpu::ShaderModule,
    groups: Vec<wgpu::BindGroupLayout>,
    layout: wgpu::PipelineLayout,
    raster: HashMap<(Pipeline, Formats), wgpu::RenderPipeline>,
    compute: HashMap<Pipeline, wgpu::ComputePipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), fullscreen: None, programs: HashMap::default(), created: 0 }
    }

    pub fn group_layout(&mut self, shader: &Shader, group: u32) -> wgpu::BindGroupLayout {
        let known = Program::of(&mut self.programs, &self.device, shader).groups.get(group as usize).cloned();
        known.unwrap_or_else(|| group_layout(&self.device, shader, group))
    }

    pub fn compute(&mut self, shader: &Shader, state: &Pipeline) -> &wgpu::ComputePipeline {
        let Program { module, layout, compute, .. } = Program::of(&mut self.programs, &self.device, shader);
        compute.entry(state.clone()).or_insert_with(|| {
            self.created += 1;
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&shader.0.name),
                layout: Some(layout),
                module,
                entry_point: None,
                compilation_options: options(&constants(state)),
                cache: None,
            })
        })
    }

    pub fn raster(&mut self, shader: &Shader, state: &Pipeline, formats: &Formats) -> &wgpu::RenderPipeline {
        let Program { module, layout, raster, .. } = Program::of(&mut self.programs, &self.device, shader);
        raster.entry((state.clone(), formats.clone())).or_insert_with(|| {
            self.created += 1;
            let constants = constants(state);
            let (vertex_module, vertex_constants) = match shader.entry(ShaderStage::Vertex) {
                Some(_) => (&*module, &constants[..]),
                None => {
                    let create = || self.device.create_shader_module(wgpu::include_wgsl!("fullscreen.wgsl"));
                    (&*self.fullscreen.get_or_insert_with(create), &[][..])
                }
            };
            let target = |&format| {
                Some(wgpu::ColorTargetState {
                    format,
                    blend: state.blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })
            };
            let targets: Vec<_> = formats.colors.iter().map(target).collect();
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(&shader.0.name),
                layout: Some(layout),
                vertex: wgpu::VertexState {
                    module: vertex_module,
                    entry_point: None,
                    compilation_options: options(vertex_constants),
                    buffers: state.vertex_buffers,
                },
                primitive: state.primitive,
                depth_stencil: formats.depth.map(|(format, written)| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: Some(written),
                    depth_compare: state.depth_compare,
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                fragment: shader.entry(ShaderStage::Fragment).filter(|_| !state.depth_only).map(|_| {
                    wgpu::FragmentState {
                        module,
                        entry_point: None,
                        compilation_options: options(&constants),
                        targets: &targets,
                    }
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }

    pub fn created(&self) -> usize {
        self.created
    }

    pub fn end_frame(&mut self) {
        self.programs.retain(|shader, _| Arc::strong_count(&shader.0) > 1);
    }
}

impl Program {
    fn of<'p>(
        programs: &'p mut HashMap<Shader, Self>,
        device: &wgpu::Device,
        shader: &Shader,
    ) -> &'p mut Self {
        programs.entry(shader.clone()).or_insert_with(|| {
            let label = Some(&*shader.0.name);
            let source = wgpu::ShaderSource::Naga(Cow::Owned(shader.0.module.clone()));
            let count = shader.0.slots.iter().map(|slot| slot.group + 1).max().unwrap_or(0);
            let groups: Vec<_> = (0..count).map(|group| group_layout(device, shader, group)).collect();
            let used =
                |(group, layout)| shader.0.slots.iter().any(|slot| slot.group == group).then_some(layout);
            let bind_group_layouts = &(0..).zip(&groups).map(used).collect::<Vec<_>>();
            Self {
                module: device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts,
                    immediate_size: 0,
                }),
                groups,
                raster: HashMap::default(),
                compute: HashMap::default(),
            }
        })
    }
}

fn group_layout(device: &wgpu::Device, shader: &Shader, group: u32) -> wgpu::BindGroupLayout {
    let entries: Vec<_> =
        shader.0.slots.iter().filter(|slot| slot.group == group).map(|slot| slot.layout).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(&shader.0.name),
        entries: &entries,
    })
}

fn constants(state: &Pipeline) -> Vec<(&'static str, f64)> {
    state.constants.iter().map(|&(name, bits)| (name, f64::from_bits(bits))).collect()
}

fn options<'c>(constants: &'c [(&'c str, f64)]) -> wgpu::PipelineCompilationOptions<'c> {
    wgpu::PipelineCompilationOptions { constants, ..Default::default() }
}

/// The render pass that a pass's own code draws with.
pub struct Draws<'p> {
    pub(super) pass: wgpu::RenderPass<'p>,
    pub(super) pipelines: &'p mut Pipelines,
    pub(super) shader: &'p Shader,
    pub(super) declared: &'p Pipeline,
    pub(super) formats: Formats,
}

impl Draws<'_> {
    /// Switches to the pipeline that the pass declared, with some changes. Each variant is made once.
    pub fn set_pipeline(&mut self, change: impl FnOnce(&mut Pipeline)) {
        let mut state = self.declared.clone();
        change(&mut state);
        self.pass.set_pipeline(self.pipelines.raster(self.shader, &state, &self.formats));
    }
}

impl<'p> Deref for Draws<'p> {
    type Target = wgpu::RenderPass<'p>;

    fn deref(&self) -> &Self::Target {
        &self.pass
    }
}

impl DerefMut for Draws<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.pass
    }
}
