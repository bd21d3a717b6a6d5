//! The `specula` command. It uses only the library's public API.

mod bake;
mod bench;
mod graph;
mod output;
mod progress;
mod render;
mod sequence;
mod source;
mod stage;
mod warnings;

use std::process::ExitCode;

use clap::Parser;

/// Renders scenes, shows their frame graphs, and runs benchmarks
#[derive(Parser)]
#[command(name = "specula", version)]
enum Command {
    /// Draws a scene into a picture
    Render(render::Options),
    /// Writes a scene's frame graph, or compares two that were saved
    Graph(graph::Options),
    /// Bakes a scene's probes into a file
    Bake(bake::Options),
    /// Times a part of the pipeline
    #[command(subcommand)]
    Bench(bench::Command),
}

fn main() -> ExitCode {
    quiet_mesa();
    let outcome = match Command::parse() {
        Command::Render(options) => render::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Graph(options) => graph::run(&options),
        Command::Bake(options) => bake::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Bench(command) => bench::run(&command).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        output::say(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

/// With no desktop, Mesa's device-select layer prints errors of its own, and then selects nothing.
fn quiet_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .all(|name| std::env::var_os(name).is_none())
    {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
