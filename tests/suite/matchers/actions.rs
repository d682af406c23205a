//! Random uses of named actions, of shapes with parts, and of the functions on text.

use super::conditions::Writer;

impl Writer {
    /// Declares what [`Writer::action_call`] runs.
    pub fn named_actions(&mut self) -> String {
        self.scope = vec!["?x".into()];
        let first = self.action();
        let second = self.action();
        let value = self.value();
        self.scope.clear();
        format!(
            "action act(?x) {{ {first} }}\n\
             action count_down(?x: int) {{ if ?x > 0 {{ do count_down(?x - 1), {second}, do act(?x) }} }}\n\
             action shift(?fact, ?x) {{ modify ?fact (x: {value}), if ?x > 1 {{ do shift(?fact, ?x - 2) }} }}\n"
        )
    }

    pub fn action_call(&mut self) -> String {
        let value = self.value();
        match self.below(3) {
            0 => format!("do act({value})"),
            1 => format!("do count_down({value})"),
            _ => format!("if ?held <- a({}, _) {{ do shift(?held, {value}) }}", self.atom()),
        }
    }

    /// A condition that takes a list, a fact or a text apart, and binds a number.
    pub fn taking_apart(&mut self) -> String {
        let x = self.atom();
        let y = self.atom();
        let name = self.bind();
        match self.below(8) {
            0 => format!("[{name}, ..] in STEPS"),
            1 => format!("l([_, ..{name}_rest], _), let [{name}] = {name}_rest"),
            2 => format!("l([{x}, {name}, ..], _)"),
            3 => format!("let [_, {name}, ..] = slice([{x}, {y}, 2], floor({x}) % 3)"),
            4 => format!("{name}_fact <- a(_, {x}), let a({name}, _) = {name}_fact"),
            5 => format!("b({name}, _) in collect({name}_fact for {name}_fact <- b(_, _))"),
            6 => format!("l(_, {name}_note), let {name} = number(split({name}_note, \" \")[1])"),
            _ => format!("let {name} = number(trim(\"{{{x}:>4.0}}\")), contains(\"0 1 3\", str({name}))"),
        }
    }
}
