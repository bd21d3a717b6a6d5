//! `specula view`, in a real window of an X server that keeps its screen in a file.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::support::Folder;

const SIDE: usize = 480;
const SCENE: &str = "
camera.position = [0, 0, 3]
environment = { sky = [0, 0, 1], ground = [0, 0, 1] }
post.tonemap = 'none'
object = [{ shape = 'box', material = { color = [1, 0, 0], unlit = true } }]
";
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A child process that is killed when the test ends, even by a panic.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

struct Desktop {
    _server: Process,
    display: String,
    folder: Folder,
}

impl Desktop {
    fn start(folder: Folder) -> Self {
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{SIDE}x{SIDE}x24"),
            "-fbdir",
        ]);
        let server = server.arg(folder.path("")).stdout(Stdio::piped()).spawn();
        let mut server = Process(server.expect("this needs Xvfb, which `scripts/needs display` installs"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(self.folder.path(""));
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    fn xdotool(&self, arguments: &str) {
        assert!(self.command("xdotool", arguments).status().unwrap().success(), "{arguments}");
    }

    /// The file ends with the screen's rows, in blue, green, red and a spare byte.
    fn pixel(&self, [x, y]: [usize; 2]) -> [u8; 3] {
        let file = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let bytes = &file[file.len() - 4 * SIDE * SIDE..][4 * (y * SIDE + x)..];
        [bytes[2], bytes[1], bytes[0]]
    }

    #[track_caller]
    fn wait_until(&self, what: &str, holds: impl Fn() -> bool) {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed().as_secs() < 60, "never {what}: {}", self.folder.read("log"));
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    fn wait_for(&self, pixels: &[([usize; 2], [u8; 3])]) {
        self.wait_until(&format!("{pixels:?}"), || pixels.iter().all(|&(at, color)| self.pixel(at) == color));
    }
}

#[test]
fn the_window_follows_its_size_the_mouse_and_the_file() {
    let desktop = Desktop::start(Folder::with(&[("scene.toml", SCENE)]));
    let log = fs::File::create(desktop.folder.path("log")).unwrap();
    let mut viewer = desktop.command(env!("CARGO_BIN_EXE_specula"), "view scene.toml --size 400x200");
    let _viewer = Process(viewer.stderr(log).spawn().unwrap());
    desktop.wait_for(&[([395, 5], BLUE)]);

    // Paused, and with no panels, the box is in the middle.
    let window = "search --name scene.toml";
    desktop.xdotool(&format!("{window} windowfocus --sync mousemove 390 10 key space key h"));
    desktop.wait_for(&[([200, 100], RED), ([20, 190], BLUE)]);
    desktop.xdotool(&format!("{window} windowsize --sync 1 1"));
    desktop.xdotool(&format!("{window} windowsize --sync 460 300"));
    desktop.wait_for(&[([230, 150], RED), ([455, 295], BLUE)]);

    desktop.xdotool("mousemove 230 150 mousedown 3 mousemove 380 150");
    desktop.wait_for(&[([230, 150], BLUE), ([380, 150], RED)]);
    desktop.xdotool("mouseup 3 key Home");

    // A broken save leaves the scene, under a notice.
    fs::write(desktop.folder.path("scene.toml"), "camera.fob = 1").unwrap();
    desktop.wait_until("an error", || desktop.folder.read("log").contains("line 1: `camera.fob = 1`"));
    desktop.wait_until("a notice", || desktop.pixel([20, 20]) != BLUE);
    desktop.wait_for(&[([230, 150], RED)]);

    // Save by renaming a temporary file, as many editors do.
    fs::write(desktop.folder.path("draft"), SCENE.replace("[1, 0, 0]", "[0, 1, 0]")).unwrap();
    fs::rename(desktop.folder.path("draft"), desktop.folder.path("scene.toml")).unwrap();
    desktop.wait_for(&[([230, 150], GREEN), ([20, 20], BLUE)]);
}

#[test]
fn with_no_display_it_says_so() {
    let no_display = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].map(|name| (name, ""));
    let run = Folder::with(&[("scene.toml", SCENE)]).run("view scene.toml", &no_display);
    assert!(run.status == Some(1) && run.stderr.starts_with("error: there is no display"), "{}", run.stderr);
}
