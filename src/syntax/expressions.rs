//! Builds expressions and conditions.

use std::cell::RefCell;
use std::sync::LazyLock;

use pest::iterators::Pairs;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::ast::{Argument, Arithmetic, Call, Comparison, Expr, Form, Infix, Name};
use super::builder::{AstBuilder, Children, Parsed, exact_capacity};
use super::format::Format;
use super::grammar::{Pair, Rule};
use crate::source::Span;

/// The operators, loosest first. The grammar gives an expression as a flat list of operands and operators, and this
/// Pratt parser (top-down operator precedence) makes a tree of them.
static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::quantifier))
        .op(left(Rule::comparison))
        .op(left(Rule::otherwise))
        .op(left(Rule::range))
        .op(left(Rule::additive))
        .op(left(Rule::multiplicative))
        .op(Op::prefix(Rule::negation))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(Op::postfix(Rule::index) | Op::postfix(Rule::member))
});

impl AstBuilder<'_> {
    pub fn expression(&mut self, pair: Pair) -> Parsed<Expr> {
        let span = self.span(&pair);
        let mut children = pair.into_inner();
        // A chain of operators makes a tree as deep as the chain is long.
        self.nested(children.len().div_ceil(2), span, |builder| match children.len() {
            1 => builder.primary(children.next().expect("one child")),
            _ => builder.operators(children),
        })
    }

    pub fn optional_expression(&mut self, pair: Option<Pair>) -> Parsed<Option<Expr>> {
        match pair {
            Some(pair) => Ok(Some(self.expression(pair)?)),
            None => Ok(None),
        }
    }

    pub fn expressions(&mut self, list: Pair) -> Parsed<Vec<Expr>> {
        let expressions = Children::of(list).map(|item| self.expression(item)).collect::<Parsed<_>>()?;
        Ok(exact_capacity(expressions))
    }

    fn operators(&mut self, children: Pairs<Rule>) -> Parsed<Expr> {
        // The four callbacks all need the builder, and never run at the same time.
        let builder = RefCell::new(self);
        PRECEDENCE
            .map_primary(|pair| builder.borrow_mut().primary(pair))
            .map_prefix(|sign, operand| {
                let operand = Box::new(operand?);
                let span = builder.borrow().span(&sign).to(operand.span);
                let form = match sign.as_str() {
                    "not" => Form::Not(operand),
                    "exists" => Form::Exists(operand),
                    _ => Form::Negate(operand),
                };
                Ok(Expr { span, form })
            })
            .map_postfix(|operand, suffix| builder.borrow_mut().postfix(operand?, suffix))
            .map_infix(|left, sign, right| builder.borrow().infix(left?, &sign, right?))
            .parse(children)
    }

    fn postfix(&mut self, operand: Expr, suffix: Pair) -> Parsed<Expr> {
        let span = operand.span.to(self.span(&suffix));
        let inner = Children::of(suffix).expect_next();
        let form = match inner.as_rule() {
            Rule::name => Form::Member(Box::new(operand), self.name(&inner)),
            _ => Form::Index(Box::new(operand), Box::new(self.expression(inner)?)),
        };
        Ok(Expr { span, form })
    }

    fn infix(&self, left: Expr, sign: &Pair, right: Expr) -> Parsed<Expr> {
        // `(a < b) == c` is allowed. The tree has no brackets, but there the left side starts before `a` does.
        if let Form::Infix(Infix::Compare(_) | Infix::In, first, _) = &left.form
            && sign.as_rule() == Rule::comparison
            && first.span.start == left.span.start
        {
            return Err(self
                .error(self.span(sign), "comparisons do not chain")
                .with_help("write two of them: `?a < ?b and ?b < ?c`"));
        }
        let span = left.span.to(right.span);
        Ok(Expr { span, form: Form::Infix(operator(sign.as_str()), Box::new(left), Box::new(right)) })
    }

    pub fn primary(&mut self, pair: Pair) -> Parsed<Expr> {
        let mut span = self.span(&pair);
        let rule = pair.as_rule();
        let text = pair.as_str();
        let mut children = Children::of(pair.clone());
        let form = match rule {
            Rule::number | Rule::least_int => self.number(text, span)?,
            Rule::variable => Form::Variable(text.to_owned()),
            Rule::word => Form::Word(text.to_owned()),
            Rule::wildcard => Form::Wildcard,
            Rule::boolean => Form::Bool(text == "true"),
            Rule::string => self.string(children)?,
            Rule::call => Form::Call(self.call(pair)?),
            Rule::fact_binding => {
                Form::BindFact(self.name(&children.expect_next()), self.call(children.expect_next())?)
            }
            Rule::list => {
                Form::List(exact_capacity(children.map(|item| self.list_item(item)).collect::<Parsed<_>>()?))
            }
            Rule::group => Form::Group(self.expressions(children.expect_next())?),
            Rule::parenthesised => self.expression(children.expect_next())?.form,
            Rule::binding => {
                let (shape, value) = self.binding(children)?;
                span = span.to(value.span);
                Form::Let(Box::new(shape), Box::new(value))
            }
            Rule::conditional => self.nested(1, span, |builder| {
                let test = builder.expressions(children.required(Rule::strict_list))?;
                let then = builder.primary(children.expect_next())?;
                children.required(Rule::kw_else);
                Ok(Form::If(test, Box::new(then), Box::new(builder.primary(children.expect_next())?)))
            })?,
            Rule::forall => {
                let conditions = self.expressions(children.required(Rule::strict_list))?;
                Form::Forall(conditions, Box::new(self.expression(children.expect_next())?))
            }
            _ => unreachable!("{rule:?} is not a primary"),
        };
        Ok(Expr { span, form })
    }

    pub fn binding(&mut self, mut children: Children) -> Parsed<(Expr, Expr)> {
        let shape = self.shape(children.required(Rule::shape))?;
        let value = self.expression(children.expect_next())?;
        Ok((shape, value))
    }

    /// An item of a list or of a list's shape. A bare `..` stands for `.._`.
    fn list_item(&mut self, pair: Pair) -> Parsed<Expr> {
        match pair.as_rule() {
            Rule::expression => self.expression(pair),
            Rule::shape => self.shape(pair),
            _ => {
                let span = self.tight_span(&pair);
                let inner = match Children::of(pair).next() {
                    Some(inner) => self.list_item(inner)?,
                    None => Expr { span, form: Form::Wildcard },
                };
                Ok(Expr { span, form: Form::Rest(Box::new(inner)) })
            }
        }
    }

    /// The left side of a `let`: a variable, `_`, a fact, or a list of shapes.
    fn shape(&mut self, pair: Pair) -> Parsed<Expr> {
        let span = self.span(&pair);
        if !pair.as_str().starts_with('[') {
            return self.primary(Children::of(pair).expect_next());
        }
        let items =
            self.nested(1, span, |builder| Children::of(pair).map(|item| builder.list_item(item)).collect())?;
        Ok(Expr { span, form: Form::List(items) })
    }

    pub fn call(&mut self, pair: Pair) -> Parsed<Call> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let name = self.name(&children.expect_next());
        let mut inside = Children::of(children.expect_next());
        let arguments = self.arguments(&mut inside)?;
        let over = match inside.next() {
            Some(over) => Some(self.expressions(Children::of(over).required(Rule::strict_list))?),
            None => None,
        };
        Ok(Call { name, arguments: exact_capacity(arguments), over, span })
    }

    pub fn arguments(&mut self, inside: &mut Children) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        while let Some(argument) = inside.optional(Rule::argument) {
            let mut children = Children::of(argument);
            let label = children.optional(Rule::label).map(|label| self.label(&label));
            arguments.push(Argument { label, value: self.expression(children.expect_next())? });
        }
        Ok(arguments)
    }

    /// The name in `name:`, without the colon or any gap before it.
    fn label(&self, pair: &Pair) -> Name {
        let text = pair.as_str().split([':', ' ', '\t', '\n', '/']).next().unwrap_or_default();
        let whole = self.span(pair);
        Name { text: text.to_owned(), span: Span { end: whole.start + text.len() as u32, ..whole } }
    }

    fn number(&self, text: &str, span: Span) -> Parsed<Form> {
        let digits = text.replace('_', "");
        let form = if digits.contains(['.', 'e', 'E']) {
            digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Form::Float)
        } else {
            digits.parse().ok().map(Form::Int)
        };
        form.ok_or_else(|| self.error(span, "this number is too large").note("ints and floats have 64 bits"))
    }

    fn interpolation(&mut self, pair: Pair) -> Parsed<Expr> {
        let mut children = Children::of(pair);
        let value = self.expression(children.expect_next())?;
        let Some(format) = children.next() else { return Ok(value) };
        let span = self.span(&format);
        let text = &format.as_str()[1..];
        if let Err(reason) = Format::parse(text) {
            return Err(self.error(span, reason).with_help(Format::HELP));
        }
        Ok(Expr { span: value.span.to(span), form: Form::Formatted(Box::new(value), text.to_owned()) })
    }

    pub fn string(&mut self, children: Children) -> Parsed<Form> {
        let mut pieces: Vec<Expr> = Vec::new();
        let mut is_plain = true;
        for child in children {
            let span = self.span(&child);
            let mut buffer = [0; 4];
            let text: &str = match child.as_rule() {
                Rule::interpolation => {
                    pieces.push(self.interpolation(child)?);
                    is_plain = false;
                    continue;
                }
                Rule::escape => match unescape(child.as_str()) {
                    Some(character) => character.encode_utf8(&mut buffer),
                    None => return Err(self.error(span, "no character has this number")),
                },
                _ => child.as_str(),
            };
            match pieces.last_mut() {
                Some(Expr { form: Form::Text(earlier), .. }) => earlier.push_str(text),
                _ => pieces.push(Expr { span, form: Form::Text(text.to_owned()) }),
            }
        }
        if is_plain {
            return Ok(pieces.pop().map_or(Form::Text(String::new()), |only| only.form));
        }
        Ok(Form::Format(pieces))
    }
}

/// The character that an escape stands for. `None` if a `\u{...}` is not a Unicode scalar value.
fn unescape(escape: &str) -> Option<char> {
    if let Some(rest) = escape.strip_prefix("\\u{") {
        let code = u32::from_str_radix(rest.trim_end_matches('}'), 16).ok()?;
        return char::from_u32(code);
    }
    match escape {
        "\\n" => Some('\n'),
        "\\t" => Some('\t'),
        "\\r" => Some('\r'),
        // `\"`, `\\`, `{{` and `}}` stand for their second character.
        _ => escape.chars().nth(1),
    }
}

fn operator(sign: &str) -> Infix {
    match sign {
        "or" => Infix::Or,
        "and" => Infix::And,
        "in" => Infix::In,
        "otherwise" => Infix::Otherwise,
        ".." => Infix::Range { inclusive: false },
        "..=" => Infix::Range { inclusive: true },
        "==" => Infix::Compare(Comparison::Equal),
        "!=" => Infix::Compare(Comparison::NotEqual),
        "<" => Infix::Compare(Comparison::Less),
        "<=" => Infix::Compare(Comparison::AtMost),
        ">" => Infix::Compare(Comparison::Greater),
        ">=" => Infix::Compare(Comparison::AtLeast),
        "+" => Infix::Arithmetic(Arithmetic::Add),
        "-" => Infix::Arithmetic(Arithmetic::Subtract),
        "*" => Infix::Arithmetic(Arithmetic::Multiply),
        "/" => Infix::Arithmetic(Arithmetic::Divide),
        "%" => Infix::Arithmetic(Arithmetic::Remainder),
        "**" => Infix::Arithmetic(Arithmetic::Power),
        _ => unreachable!("the grammar has no operator {sign}"),
    }
}
