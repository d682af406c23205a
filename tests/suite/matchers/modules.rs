//! Puts the rules of a generated program into modules, and has them pass the focus around.

use super::conditions::Writer;

const MODULES: [&str; 3] = ["north", "south", "west"];

/// Each rule of `program` must start a line, and be followed by another or by the end.
pub fn with_modules(program: &str, seed: u64) -> String {
    let mut w = Writer::new(!seed);
    let mut pieces = program.split("\nrule ");
    let mut text = format!("{}\n", pieces.next().unwrap());
    for rule in pieces {
        let mut rule = rule.trim_end().strip_suffix('}').unwrap().to_owned();
        if w.one_in(2) {
            rule += &format!(" focus {} ", operand(&mut w));
        }
        if w.one_in(4) {
            text += &format!("rule {rule}}}\n");
        } else {
            text += &format!("module {} {{ rule {rule}}} }}\n", w.pick(&MODULES));
        }
    }
    for module in MODULES {
        text += &format!("module {module} {{}}\n");
    }
    text += &format!("init {{ focus {}, focus {} }}\n", operand(&mut w), operand(&mut w));
    text + "rule again priority -1 { when ?n in 0..3 then focus [north, south, west] }\n"
}

fn operand(w: &mut Writer) -> String {
    let first = w.pick(&MODULES);
    let second = w.pick(&MODULES);
    match w.below(4) {
        0 => format!("[{first}, {second}]"),
        1 => format!("if count(a(_, _)) % 2 == 0 {{ {first} }} else {{ {second} }}"),
        _ => first.to_owned(),
    }
}
