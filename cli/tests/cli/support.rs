//! A temporary folder to run the binary in.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

use tempfile::TempDir;

/// A lit floor and a box named `crate`, both too rough to reflect anything but the sky.
pub const MATT: &str = "
camera = { position = [0, 2, 5], look_at = [0, 0, 0] }
[[object]]
shape = 'quad'
scale = [9, 1, 9]
material.roughness = 1
[[object]]
name = 'crate'
shape = 'box'
position = [0, 0.5, 0]
material.roughness = 1
";

pub struct Folder(TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every entry, with its bytes if it is a file.
    pub fn contents(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    pub fn run(&self, arguments: &str, variables: &[(&str, &str)]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_specula"));
        command.args(arguments.split_whitespace()).envs(variables.iter().copied()).current_dir(&self.0);
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Run {
        let run = self.run(arguments, &[]);
        assert_eq!(run.status, Some(0), "{arguments}: {}", run.stderr);
        run
    }
}
