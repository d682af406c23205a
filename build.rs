//! `include_dir!` builds `rules/` and the course into the library, but cannot tell Cargo when a file is added there.

fn main() {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=docs/course");
    println!("cargo::rerun-if-changed=examples/course");
}
