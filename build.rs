//! The bundled files are built in, and the macro that does it cannot tell Cargo when they change.

fn main() {
    println!("cargo::rerun-if-changed=rules");
}
