//! Runs the binary as a user would.

use std::fs;
use std::io::{Seek, Write, read_to_string};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use wait_timeout::ChildExt;

pub const MATCHERS: [&str; 2] = ["lazy", "naive"];

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Standard output, of a command that must have succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.output()).unwrap()
    }

    /// The JSON of `explain`, without the figures that depend on the machine.
    #[track_caller]
    pub fn untimed_json(self) -> Value {
        let mut json = self.json();
        if let Some(search) = json["search"].as_object_mut() {
            search.retain(|key, _| key != "seconds" && key != "nodes_per_second");
        }
        json
    }

    /// Standard error, of a command that must have failed with this status.
    #[track_caller]
    pub fn error(self, status: i32) -> String {
        assert_eq!(self.status, status, "{}", self.stderr);
        self.stderr
    }
}

/// A temporary folder outside the project.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    /// With a copy of each file in `tests/faults/`.
    pub fn of_faults() -> Self {
        let folder = Self::with(&[]);
        for entry in fs::read_dir(root().join("tests/faults")).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), contents).unwrap();
    }

    pub fn gatta(&self, arguments: &str) -> Ran {
        gatta_in(self.0.path(), arguments)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files with this extension in one of the project's folders, sorted.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|e| e == extension)).collect();
    assert!(!files.is_empty(), "no .{extension} files in {folder}");
    files.sort();
    files
}

/// Runs gatta in the project's root. The arguments are split as a shell would split them.
pub fn gatta(arguments: &str) -> Ran {
    gatta_in(root(), arguments)
}

pub fn gatta_in(folder: &Path, arguments: &str) -> Ran {
    gatta_fed(folder, arguments, "")
}

/// Runs gatta with `input` on standard input.
pub fn gatta_fed(folder: &Path, arguments: &str, input: &str) -> Ran {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_gatta"))
        .args(shlex::split(arguments).unwrap())
        .current_dir(folder)
        .env("NO_COLOR", "1")
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let stdout = child.stdout.take().unwrap();
    let stderr = child.stderr.take().unwrap();
    let stdout = std::thread::spawn(|| read_to_string(stdout).unwrap());
    let stderr = std::thread::spawn(|| read_to_string(stderr).unwrap());
    let status = finish(child, arguments);
    let stdout = stdout.join().unwrap();
    let stderr = stderr.join().unwrap();
    let status = status.code().unwrap_or_else(|| panic!("`gatta {arguments}` was killed: {stderr}"));
    assert!(!stderr.contains("panicked at"), "`gatta {arguments}`: {stderr}");
    Ran { status, stdout, stderr }
}

/// Waits for gatta to end. The deadline only keeps a failure from hanging.
fn finish(mut child: Child, arguments: &str) -> ExitStatus {
    let Some(status) = child.wait_timeout(Duration::from_secs(600)).unwrap() else {
        child.kill().unwrap();
        panic!("`gatta {arguments}` did not end");
    };
    status
}

/// Runs a program given as text.
pub fn run(rules: &str, flags: &str) -> Ran {
    Folder::with(&[("test.rules", rules)]).gatta(&format!("run test.rules {flags}"))
}

/// All that a command writes, on both streams, in the order that a person would see it.
pub fn transcript(folder: &Path, arguments: &str, input: &str) -> String {
    let mut stdin = tempfile::tempfile().unwrap();
    let mut output = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let child = Command::new(env!("CARGO_BIN_EXE_gatta"))
        .args(shlex::split(arguments).unwrap())
        .current_dir(folder)
        .env("NO_COLOR", "1")
        .stdin(stdin)
        .stdout(output.try_clone().unwrap())
        .stderr(output.try_clone().unwrap())
        .spawn()
        .unwrap();
    let status = finish(child, arguments);
    output.rewind().unwrap();
    let said = read_to_string(output).unwrap();
    assert!(status.code().is_some() && !said.contains("panicked at"), "`gatta {arguments}`: {said}");
    said
}

/// In the script, `$0` is gatta.
#[cfg(unix)]
pub fn shell(folder: &Folder, script: &str) -> Ran {
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_gatta")])
        .current_dir(folder.path())
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!stderr.contains("panicked"), "{script}: {stderr}");
    Ran { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

/// Waits for something that must happen soon. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
