//! Builds expressions and conditions.

use std::sync::LazyLock;

use super::ast::{Argument, Arithmetic, Call, Comparison, Expr, Form, Infix, Name};
use super::reader::{Pair, Parts, Reader, exact_capacity};
use super::{Parsed, Rule};
use crate::source::Span;
use pest::pratt_parser::{Assoc, Op, PrattParser};

/// Operators, loosest first.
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

impl Reader<'_> {
    pub fn expression(&mut self, pair: Pair) -> Parsed<Expr> {
        let span = self.span(&pair);
        let mut parts = pair.into_inner();
        // A chain of operators makes a tree as deep as the chain is long.
        self.nested(parts.len().div_ceil(2), span, |reader| match parts.len() {
            1 => reader.primary(parts.next().expect("one part")),
            _ => reader.operators(parts),
        })
    }

    pub fn expressions(&mut self, list: Pair) -> Parsed<Vec<Expr>> {
        Parts::of(list).map(|item| self.expression(item)).collect::<Parsed<_>>().map(exact_capacity)
    }

    fn operators(&mut self, parts: pest::iterators::Pairs<Rule>) -> Parsed<Expr> {
        let reader = std::cell::RefCell::new(self);
        PRECEDENCE
            .map_primary(|pair| reader.borrow_mut().primary(pair))
            .map_prefix(|sign, operand| {
                let operand = Box::new(operand?);
                let span = reader.borrow().span(&sign).to(operand.span);
                let form = match sign.as_str() {
                    "not" => Form::Not(operand),
                    "exists" => Form::Exists(operand),
                    _ => Form::Negate(operand),
                };
                Ok(Expr { span, form })
            })
            .map_postfix(|operand, tail| reader.borrow_mut().postfix(operand?, tail))
            .map_infix(|left, sign, right| reader.borrow().infix(left?, &sign, right?))
            .parse(parts)
    }

    fn postfix(&mut self, operand: Expr, tail: Pair) -> Parsed<Expr> {
        let span = operand.span.to(self.span(&tail));
        let inner = Parts::of(tail).any();
        let form = match inner.as_rule() {
            Rule::name => Form::Member(Box::new(operand), self.name(&inner)),
            _ => Form::Index(Box::new(operand), Box::new(self.expression(inner)?)),
        };
        Ok(Expr { span, form })
    }

    fn infix(&self, left: Expr, sign: &Pair, right: Expr) -> Parsed<Expr> {
        // Brackets around the left side widen its span past its own left side.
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
        let mut parts = Parts::of(pair.clone());
        let form = match rule {
            Rule::number | Rule::least_int => self.number(text, span)?,
            Rule::variable => Form::Variable(text.to_owned()),
            Rule::word => Form::Word(text.to_owned()),
            Rule::wildcard => Form::Wildcard,
            Rule::boolean => Form::Bool(text == "true"),
            Rule::string => self.string(parts)?,
            Rule::call => Form::Call(self.call(pair)?),
            Rule::fact_binding => Form::BindFact(self.name(&parts.any()), self.call(parts.any())?),
            Rule::list => Form::List(parts.next().map_or(Ok(Vec::new()), |items| self.expressions(items))?),
            Rule::group => Form::Group(self.expressions(parts.any())?),
            Rule::parenthesised => self.expression(parts.any())?.form,
            Rule::binding => {
                let (shape, value) = self.binding(parts)?;
                span = span.to(value.span);
                Form::Let(Box::new(shape), Box::new(value))
            }
            Rule::conditional => self.nested(1, span, |reader| {
                let test = reader.expressions(parts.required(Rule::strict_list))?;
                let then = reader.primary(parts.any())?;
                parts.required(Rule::kw_else);
                Ok(Form::If(test, Box::new(then), Box::new(reader.primary(parts.any())?)))
            })?,
            Rule::forall => {
                let each = self.expressions(parts.required(Rule::strict_list))?;
                Form::Forall(each, Box::new(self.expression(parts.any())?))
            }
            _ => unreachable!("{rule:?} is not a primary"),
        };
        Ok(Expr { span, form })
    }

    pub fn binding(&mut self, mut parts: Parts) -> Parsed<(Expr, Expr)> {
        Ok((self.shape(parts.required(Rule::shape))?, self.expression(parts.any())?))
    }

    fn shape(&mut self, pair: Pair) -> Parsed<Expr> {
        let span = self.span(&pair);
        if !pair.as_str().starts_with('[') {
            return self.primary(Parts::of(pair).any());
        }
        let items =
            self.nested(1, span, |reader| Parts::of(pair).map(|item| reader.shape(item)).collect())?;
        Ok(Expr { span, form: Form::List(items) })
    }

    pub fn call(&mut self, pair: Pair) -> Parsed<Call> {
        let span = self.span(&pair);
        let mut parts = Parts::of(pair);
        let name = self.name(&parts.any());
        let mut inside = Parts::of(parts.any());
        let arguments = self.arguments(&mut inside)?;
        let over = inside.next().map(|over| self.expressions(Parts::of(over).required(Rule::strict_list)));
        Ok(Call { name, arguments: exact_capacity(arguments), over: over.transpose()?, span })
    }

    pub fn arguments(&mut self, inside: &mut Parts) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        while let Some(argument) = inside.optional(Rule::argument) {
            let mut parts = Parts::of(argument);
            let label = parts.optional(Rule::label).map(|label| {
                let text = label.as_str().split([':', ' ', '\t', '\n', '/']).next().unwrap_or_default();
                let start = self.span(&label);
                Name { text: text.to_owned(), span: Span { end: start.start + text.len() as u32, ..start } }
            });
            arguments.push(Argument { label, value: self.expression(parts.any())? });
        }
        Ok(arguments)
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

    pub fn string(&mut self, parts: Parts) -> Parsed<Form> {
        let mut pieces: Vec<Expr> = Vec::new();
        let mut is_plain = true;
        for part in parts {
            let span = self.span(&part);
            let mut bytes = [0; 4];
            let text: &str = match (part.as_rule(), part.as_str()) {
                (Rule::interpolation, _) => {
                    pieces.push(self.expression(Parts::of(part).any())?);
                    is_plain = false;
                    continue;
                }
                (Rule::escape, "\\n") => "\n",
                (Rule::escape, "\\t") => "\t",
                (Rule::escape, "\\r") => "\r",
                (Rule::escape, code) if code.starts_with("\\u") => {
                    let character =
                        u32::from_str_radix(&code[3..code.len() - 1], 16).ok().and_then(char::from_u32);
                    character
                        .ok_or_else(|| self.error(span, "no character has this number"))?
                        .encode_utf8(&mut bytes)
                }
                (Rule::escape, pair) => &pair[1..],
                (_, text) => text,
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
