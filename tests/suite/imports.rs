//! Imports between the folders of `src/` point one way, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;
use syn::{Attribute, Item, ItemMod, ItemUse, UseTree, Visibility};

use crate::support::root;

/// The path of a module from the crate's root, or a path as it is written.
type Names = Vec<String>;

/// What one file's code refers to, outside its tests.
#[derive(Default)]
struct Module {
    /// By the name that each `use` brings in.
    names: BTreeMap<String, Names>,
    /// Private `use`s, and paths in code that begin with `crate` or `super`.
    imports: Vec<Names>,
    reexports: Vec<Names>,
}

#[test]
fn each_layer_imports_only_those_above_it_in_the_architecture() {
    let table = fs::read_to_string(root().join("ARCHITECTURE.md")).unwrap();
    let table = table.split("## Layers").nth(1).unwrap().split("\n## ").next().unwrap();
    let layers: Vec<&str> =
        table.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/`")?.0)).collect();
    let rank = |module: &Names| {
        layers
            .iter()
            .position(|layer| *layer == module[0])
            .unwrap_or_else(|| panic!("ARCHITECTURE.md lacks `{}/`", module[0]))
    };
    let modules = read_crate();
    let mut faults = Vec::new();
    for (path, module) in modules.iter().filter(|(path, _)| !path.is_empty()) {
        for written in module.imports.iter().chain(&module.reexports) {
            if let Some(target) = defining_module(&modules, path, written)
                && rank(&target) > rank(path)
            {
                faults.push(format!("{} uses {}", path.join("::"), written.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = read_crate();
    let mut graph: BTreeMap<&Names, BTreeSet<Names>> = BTreeMap::new();
    for (path, module) in &modules {
        let targets = module.imports.iter().filter_map(|written| defining_module(&modules, path, written));
        graph.insert(path, targets.filter(|target| target != path).collect());
    }
    let names = |path: &str| path.split("::").map(str::to_owned).collect::<Names>();
    assert!(
        graph[&names("engine::cycle")].contains(&names("eval::machine")),
        "re-exports are not being followed"
    );
    // Removing the files that import nothing, or that nothing imports, leaves only circles.
    loop {
        let remaining = graph.clone();
        graph.retain(|path, targets| {
            targets.iter().any(|target| remaining.contains_key(target))
                && remaining.values().any(|others| others.contains(*path))
        });
        if graph.len() == remaining.len() {
            break;
        }
    }
    let files: Vec<String> = graph.keys().map(|path| path.join("::")).collect();
    assert!(files.is_empty(), "these import each other: {files:#?}");
}

/// Follows a path, and any re-exports, to the file that defines what it names. `None` for another crate's.
fn defining_module(modules: &BTreeMap<Names, Module>, from: &Names, written: &[String]) -> Option<Names> {
    let mut at = from.clone();
    for (index, name) in written.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        if name == "crate" {
            at.clear();
        } else if name == "super" {
            at.pop();
        } else if modules.contains_key(&child) {
            at = child;
        } else if index == 0 && name != "self" {
            return None;
        } else if let Some(reexport) = modules[&at].names.get(name) {
            return defining_module(modules, &at, reexport);
        } else if name != "self" {
            break;
        }
    }
    Some(at).filter(|at| !at.is_empty())
}

fn read_crate() -> BTreeMap<Names, Module> {
    let mut modules = BTreeMap::new();
    read_module(&root().join("src/lib.rs"), Vec::new(), &mut modules);
    modules
}

fn read_module(file: &Path, path: Names, modules: &mut BTreeMap<Names, Module>) {
    let syntax = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
    for item in &syntax.items {
        if let Item::Mod(child) = item
            && child.content.is_none()
            && !is_for_tests(&child.attrs)
        {
            let name = child.ident.to_string();
            let plain = file.with_file_name(format!("{name}.rs"));
            let child_file = if plain.exists() { plain } else { file.with_file_name(&name).join("mod.rs") };
            read_module(&child_file, [&path[..], &[name]].concat(), modules);
        }
    }
    let mut module = Module::default();
    module.visit_file(&syntax);
    modules.insert(path, module);
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let Ok(list) = attribute.meta.require_list() else { return false };
        let condition = list.tokens.to_string().replace(' ', "");
        list.path.is_ident("cfg") && (condition == "test" || condition.starts_with("all(test,"))
    })
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(&item.tree, Vec::new(), !matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if !is_for_tests(&item.attrs) {
            syn::visit::visit_item_mod(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Names = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if names[0] == "crate" || names[0] == "super" {
            self.imports.push(names);
        }
        syn::visit::visit_path(self, path);
    }

    /// The path in `pub(in crate::x)` is no import.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Names, is_reexport: bool) {
        let (ident, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(item, path.clone(), is_reexport);
                }
                return;
            }
            UseTree::Glob(_) => return self.imports.push(path),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.push(ident.to_string());
        // `use name;` exports a macro that is defined here.
        if path.len() > 1 {
            self.names.insert(name.to_string(), path.clone());
        }
        if is_reexport { self.reexports.push(path) } else { self.imports.push(path) }
    }
}
