//! `include_dir!` builds `rules/` into the library, but cannot tell Cargo when a file is added there.

fn main() {
    println!("cargo::rerun-if-changed=rules");
}
