//! Declares kinds, functions and queries of random shapes, and adds the productions that use them.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::expand::{FUEL, Generator};

/// A type, whose name is also the nonterminal of its values.
struct Type {
    name: &'static str,
    /// What follows the name of a field or a parameter.
    written: &'static str,
    /// A value from a small set, so that keys stay few.
    small_value: &'static str,
    /// The flag of the programs that have this type, if not all do.
    flag: Option<&'static str>,
    weight: u32,
}

const INT: Type = Type { name: "int", written: ": int", small_value: "`int` % 5 - 1", flag: None, weight: 4 };

const TYPES: [Type; 12] = [
    Type { name: "row", written: ": 1..=ROWS", small_value: "`row`", flag: None, weight: 3 },
    Type { name: "col", written: ": 1..=COLS", small_value: "`col`", flag: None, weight: 3 },
    Type { name: "small", written: ": 0..=3", small_value: "`small`", flag: None, weight: 6 },
    Type { name: "step", written: ": -1..=1", small_value: "`step`", flag: None, weight: 1 },
    Type { name: "player", written: ": `Mark|Mark|symbol`", small_value: "`player`", flag: None, weight: 4 },
    Type { name: "colour", written: ": Colour", small_value: "`colour`", flag: None, weight: 2 },
    Type { name: "bool", written: ": bool", small_value: "`bool`", flag: None, weight: 2 },
    INT,
    Type { name: "symbol", written: ": symbol", small_value: "`symbol`", flag: Some("symbols"), weight: 8 },
    Type { name: "float", written: ": float", small_value: "`small` / 2", flag: Some("floats"), weight: 8 },
    Type { name: "ints", written: ": [int]", small_value: "`short`", flag: Some("lists"), weight: 8 },
    Type { name: "any", written: "", small_value: "`any`", flag: Some("untyped"), weight: 8 },
];

impl Generator {
    pub fn kind(&mut self) -> String {
        let name = self.fresh("kind");
        let count = self.random.random_range(1..=3);
        let mut types = self.types(count);
        let mut key: Vec<usize> = (0..count).collect();
        if self.percent(30) {
            key.shuffle(&mut self.random);
        }
        let keyed = self.percent(80);
        if keyed {
            let all = usize::from(self.percent(15));
            key.truncate(self.random.random_range(0..count) + all);
        }
        // A grid of any values, whose key may not lead.
        if keyed && count == 3 && self.percent(30) {
            types.splice(..2, &TYPES[..2]);
            key = vec![0, 1];
            if self.percent(50) {
                types.rotate_right(1);
                key = vec![1, 2];
            }
        }
        let value = |column: usize| {
            if key.contains(&column) {
                types[column].small_value.to_string()
            } else {
                format!("`{}`", types[column].name)
            }
        };
        let list = |each: &dyn Fn(usize) -> String| (0..count).map(each).collect::<Vec<_>>().join(", ");
        let fact = format!("{name}({})", list(&value));
        let pattern = format!("{name}({})", list(&|column| format!("`slot_{}`", types[column].name)));
        let sought = format!("{name}({})", list(&|column| format!("`sought_{}`", types[column].name)));
        let fields = list(&|column| format!("f{column}{}", types[column].written));

        // Settling ends because no rule adds to a kind that rules use up.
        let is_in_policy = self.has("policy");
        let used_up = !is_in_policy && self.percent(35);
        let read_guard = if is_in_policy { "@remembers " } else { "" };
        let owner_guard = if is_in_policy { "" } else { "@!policy " };
        let write_guard = if used_up { "@!policy @!settling " } else { owner_guard };
        let held = format!("`P=pattern_{name}``?f:{name}` <- `P``+held`");
        let mut add = |production: String| self.grammar.add(&production);
        add(format!("pattern_{name}+ 1 {pattern}"));
        add(format!("source+ 8 {read_guard}{pattern}"));
        add(format!("holder+ 6 {read_guard}{held}"));
        add(format!("test 3 {read_guard}`not|exists` {sought}"));
        add(format!("int 2* {read_guard}count({sought})"));
        add(format!("action+ 12 {write_guard}assert {fact}"));
        add(format!("action+ 2* {write_guard}retract {sought}"));
        add(format!("action+ 4* {write_guard}if {held} {{ `change` }}`-`"));
        add(format!("change 2 @{name} {owner_guard}retract `${name}`"));
        for (column, ty) in types.iter().map(|ty| ty.name).enumerate() {
            let field = format!("(f{column}: {})", value(column));
            let guard = if key.contains(&column) { "@gone_fault " } else { "" };
            add(format!("{ty} 4 @{name} `${name}`.f{column}"));
            add(format!("{ty} 4* {read_guard}(first(`?v` for {name}(f{column}: `?v`)) otherwise `{ty}`)"));
            add(format!("change 4 @{name} {write_guard}modify `${name}` {field}"));
            add(format!("change 1 @{name} {write_guard}`F=${name}`modify `F` {field} modify `F` {field}"));
            add(format!("action+ 2** {guard}{write_guard}for {held} {{ modify `?f` {field} }}`-`"));
        }
        if used_up {
            let then = "retract `?f`\n    `1..=2 action`";
            add(format!("rule 25 `head` {{\n  when {held}`more`\n  then`+acting`\n    {then}\n}}"));
        }

        let key: Vec<String> = key.iter().map(|column| format!("f{column}")).collect();
        let key = if keyed { format!(" key({})", key.join(", ")) } else { String::new() };
        let lasts = if is_in_policy { "`| lasts game| lasts forever`" } else { "" };
        let facts = vec![fact; self.random.random_range(1..=3)].join(", ");
        self.declaration(&format!("fact {name}({fields}){key}{lasts}\ninit {{ `+acting`{facts} }}"), 0)
    }

    pub fn function(&mut self) -> String {
        let name = self.fresh("f");
        let count = self.random.random_range(0..=2);
        let types = self.types(count);
        let result = if self.percent(60) { &INT } else { self.types(1)[0] };
        let mut parameters = Vec::new();
        for (ty, letter) in types.iter().zip('a'..) {
            let written = if self.percent(85) { ty.written } else { "" };
            parameters.push(format!("`?{letter}:{}`{written}", ty.name));
        }
        let returns = if self.percent(85) { result.written.replace(':', " ->") } else { String::new() };
        let body = format!("`0..=1 let`\n  `{}`", if result.name == "int" { "figure" } else { result.name });
        let text = format!("`memo` {name}({}){returns} {{\n  {body}\n}}", parameters.join(", "));
        let text = self.declaration(&text, FUEL);
        let arguments: Vec<String> = types.iter().map(|ty| format!("`{}`", ty.name)).collect();
        self.grammar.add(&format!("{} 14** {name}({})", result.name, arguments.join(", ")));
        text
    }

    /// A query that may read one parameter, and binds the others.
    pub fn query(&mut self) -> String {
        let name = self.fresh("q");
        let outer = self.scope.clone();
        let mut parameters = Vec::new();
        let mut slots = Vec::new();
        if self.percent(40) {
            let ty = self.types(1)[0].name;
            parameters.push(self.fill(&format!("`?a:{ty}`"), 0, [].into()));
            slots.push(format!("`{ty}`"));
        }
        // The body must mention a parameter that it is given.
        let reads = parameters.first().map(|name| format!(", {name} >= {name}")).unwrap_or_default();
        let given = self.scope.len();
        let body = self.fill("`source``more`", FUEL - 1, [].into());
        for (ty, variable) in self.scope.split_off(given) {
            if let Some(ty) = TYPES.iter().find(|each| each.name == ty)
                && self.percent(75)
            {
                parameters.push(variable);
                slots.push(format!("`slot_{}`", ty.name));
            }
        }
        self.scope = outer;
        self.grammar.add(&format!("source+ 12* {name}({})", slots.join(", ")));
        format!("query {name}({}) {{ {body}{reads} }}", parameters.join(", "))
    }

    /// Adds the ways to fill a pattern's field of each type: `sought` binds nothing, and `slot` may.
    pub fn add_slots(&mut self) {
        for Type { name, .. } in TYPES {
            self.grammar.add(&format!("sought_{name} 3 _"));
            self.grammar.add(&format!("sought_{name} 4 @{name} `${name}`"));
            self.grammar.add(&format!("sought_{name} 2 `{name}`"));
            self.grammar.add(&format!("slot_{name}+ 2 `sought_{name}`"));
            self.grammar.add(&format!("slot_{name}+ 3 `?v:{name}`"));
        }
    }

    fn types(&mut self, count: usize) -> Vec<&'static Type> {
        let eligible: Vec<&Type> =
            TYPES.iter().filter(|ty| ty.flag.is_none_or(|flag| self.has(flag))).collect();
        let mut draw =
            || *eligible.choose_weighted(&mut self.random, |ty| ty.weight).expect("some need no flag");
        (0..count).map(|_| draw()).collect()
    }

    fn declaration(&mut self, text: &str, fuel: usize) -> String {
        let outer = self.scope.clone();
        let text = self.fill(text, fuel, [].into());
        self.scope = outer;
        text
    }
}
