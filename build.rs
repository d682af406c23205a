//! Prepares the folders that `include_dir!` builds into the library, and tells Cargo when a file is added to one.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=docs/course");
    println!("cargo::rerun-if-changed=examples");
    println!("cargo::rustc-check-cfg=cfg(browser)");

    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    copy_examples(&emptied(output.join("examples"))?)?;
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("FAMILY") == "wasm" && target("OS") == "unknown" {
        println!("cargo::rustc-cfg=browser");
        copy_without_weights(Path::new("rules"), &emptied(output.join("rules"))?)?;
    }
    Ok(())
}

fn emptied(folder: PathBuf) -> io::Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// The studio offers the rules and their facts, and not the Rust programs.
fn copy_examples(to: &Path) -> io::Result<()> {
    for entry in fs::read_dir("examples")? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "rules" || extension == "facts") {
            fs::write(to.join(entry.file_name()), fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// Leaves each file of weights empty. The site downloads one when a policy needs it.
fn copy_without_weights(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let path = entry.path();
        let copy = to.join(entry.file_name());
        if path.is_dir() {
            fs::create_dir(&copy)?;
            copy_without_weights(&path, &copy)?;
        } else if path.extension().is_some_and(|extension| extension == "weights") {
            fs::write(copy, [])?;
        } else {
            fs::write(copy, fs::read(path)?)?;
        }
    }
    Ok(())
}
