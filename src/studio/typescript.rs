//! Generates the page's TypeScript types from the Rust ones, and checks that the committed file is up to date.

use std::collections::BTreeMap;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use super::export::{Moment, Recording};
use super::reply::Reply;
use super::request::{Action, Viewpoint};

const FILE: &str = "web/src/protocol.d.ts";
const REGENERATE: &str = "GATTA_UPDATE_TYPES=1 cargo test --lib studio::typescript";

/// The declarations of some types and of all that they contain, by name.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a type that derives `TS` has a path. One such as `Vec` needs no declaration.
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration = T::docs().unwrap_or_default() + &T::decl(&self.config);
        self.by_name.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

fn generate() -> String {
    // `JSON.parse` makes a `number` of a `u64` too.
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, by_name: BTreeMap::new() };
    declarations.visit::<Action>();
    declarations.visit::<Viewpoint>();
    declarations.visit::<Reply>();
    declarations.visit::<Recording>();
    declarations.visit::<Moment>();

    let mut text = format!("// Generated from src/studio/. Do not edit it; run: {REGENERATE}\n");
    for declaration in declarations.by_name.values() {
        text.push('\n');
        for line in declaration.lines() {
            text += line.trim_end();
            text.push('\n');
        }
    }
    text
}

#[test]
fn the_types_of_the_page_are_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(FILE);
    let generated = generate();
    if std::env::var_os("GATTA_UPDATE_TYPES").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(committed.lines().eq(generated.lines()), "{FILE} is out of date; run: {REGENERATE}");
}
