//! Builds declarations.

use super::ast::{self, Declaration, Expr, Field, Form, Item, Name, Role, Target};
use super::reader::{Pair, Parts, Reader};
use super::{Parsed, Rule};

impl Reader<'_> {
    pub fn declaration(&mut self, pair: Pair) -> Parsed<Declaration> {
        let span = self.tight_span(&pair);
        let doc = doc_comment(&self.source.text[self.offset..span.start as usize]);
        Ok(Declaration { doc, span, item: self.item(Parts::of(pair).any(), None)? })
    }

    fn item(&mut self, pair: Pair, native: Option<Name>) -> Parsed<Item> {
        let rule = pair.as_rule();
        let mut parts = Parts::of(pair);
        let keyword = parts.any().as_rule();
        Ok(match rule {
            Rule::native_decl => {
                let hook = self.plain_string(parts.any())?;
                self.item(parts.any(), Some(hook))?
            }
            Rule::board_decl => Item::Board(self.board(parts)?),
            Rule::test_decl => Item::Test(Box::new(self.test(parts)?)),
            Rule::use_decl => Item::Use(self.plain_string(parts.any())?),
            Rule::const_decl | Rule::param_decl => {
                let Field { name, annotation, default } = self.field(parts)?;
                let value = default.expect("the grammar requires a value");
                Item::Constant(ast::Constant { name, is_param: rule == Rule::param_decl, annotation, value })
            }
            Rule::enum_decl => {
                Item::Enum(ast::Enum { name: self.name(&parts.any()), members: self.names(parts) })
            }
            Rule::fact_decl => Item::Fact(self.fact_kind(parts)?),
            Rule::fn_decl | Rule::native_fn => Item::Function(ast::Function {
                name: self.name(&parts.required(Rule::name)),
                is_memo: keyword == Rule::kw_memo,
                parameters: self.parameters(&mut parts)?,
                result: self.wrapped(parts.optional(Rule::result))?,
                body: parts.next().map(|body| self.primary(body)).transpose()?,
                native,
            }),
            Rule::query_decl => Item::Query(ast::Query {
                name: self.name(&parts.any()),
                parameters: self.parameters(&mut parts)?,
                body: self.primary(parts.any())?,
            }),
            Rule::init_decl => Item::Init(self.action_block(parts.any())?),
            Rule::rule_decl | Rule::move_decl => Item::Rule(self.rule(keyword, parts)?),
            Rule::strategy_decl => Item::Strategy(self.name(&parts.any())),
            Rule::search_decl => Item::Search(self.call(parts.any())?),
            Rule::evolve_decl => Item::Evolve(ast::Learner { call: self.call(parts.any())?, native }),
            Rule::network_decl => Item::Network(ast::Learner { call: self.call(parts.any())?, native }),
            Rule::ties_decl => Item::Ties(self.name(&parts.any())),
            Rule::game_decl => Item::Game(self.game(parts, native)?),
            Rule::policy_decl => {
                parts.required(Rule::kw_for);
                Item::Policy(match parts.any() {
                    path if path.as_rule() == Rule::string => Target::Path(self.plain_string(path)?),
                    any if any.as_str() == "any" => Target::Any,
                    game => Target::Bundled(self.name(&game)),
                })
            }
            other => unreachable!("{other:?} is not a declaration"),
        })
    }

    fn fact_kind(&mut self, mut parts: Parts) -> Parsed<ast::FactKind> {
        let name = self.name(&parts.any());
        let mut fields = Vec::new();
        while let Some(field) = parts.optional(Rule::field) {
            fields.push(self.field(Parts::of(field))?);
        }
        let key = parts.optional(Rule::key).map(|key| self.names(Parts::of(key)));
        let lasts = parts.optional(Rule::lasts).and_then(|lasts| self.names(Parts::of(lasts)).pop());
        Ok(ast::FactKind { name, fields, key, lasts })
    }

    fn field(&mut self, mut parts: Parts) -> Parsed<Field> {
        Ok(Field {
            name: self.name(&parts.any()),
            annotation: self.wrapped(parts.optional(Rule::annotation))?,
            default: parts.next().map(|value| self.expression(value)).transpose()?,
        })
    }

    fn parameters(&mut self, parts: &mut Parts) -> Parsed<Vec<Field>> {
        let parameters = parts.optional(Rule::parameters).into_iter().flat_map(Parts::of);
        parameters.map(|parameter| self.field(Parts::of(parameter))).collect()
    }

    fn rule(&mut self, keyword: Rule, mut parts: Parts) -> Parsed<ast::Rule> {
        let name = self.name(&parts.any());
        let parameters = self.parameters(&mut parts)?;
        let marker = parts.optional(Rule::kw_priority).or_else(|| parts.optional(Rule::kw_weight));
        let figure = marker.map(|_| self.expression(parts.any())).transpose()?;
        let role = match keyword {
            Rule::kw_rule => Role::Ordinary { priority: figure },
            _ => Role::Move { is_chance: keyword == Rule::kw_chance, parameters, weight: figure },
        };
        let mut body = Parts::of(parts.any());
        let conditions = match body.optional(Rule::kw_when) {
            Some(_) => self.expressions(body.any())?,
            None => Vec::new(),
        };
        Ok(ast::Rule { name, role, conditions, actions: self.actions(body.required(Rule::actions))? })
    }

    fn game(&mut self, mut parts: Parts, native: Option<Name>) -> Parsed<ast::Game> {
        let name = self.name(&parts.any());
        let mut game = ast::Game { name, players: Vec::new(), stuck: None, measures: Vec::new(), native };
        for entry in parts {
            let rule = entry.as_rule();
            let mut parts = Parts::of(entry);
            match rule {
                Rule::players => game.players.extend(self.names(parts)),
                Rule::stuck => game.stuck = self.names(parts).pop(),
                _ => game.measures.push(ast::Function {
                    name: self.name(&parts.required(Rule::name)),
                    is_memo: false,
                    parameters: Vec::new(),
                    result: None,
                    body: Some(self.expression(parts.any())?),
                    native: None,
                }),
            }
        }
        Ok(game)
    }

    pub fn names(&self, parts: Parts) -> Vec<Name> {
        parts.filter(|part| part.as_rule() == Rule::name).map(|name| self.name(&name)).collect()
    }

    /// The expression inside an optional part, such as the type after a `:`.
    pub fn wrapped(&mut self, part: Option<Pair>) -> Parsed<Option<Expr>> {
        part.map(|part| self.expression(Parts::of(part).any())).transpose()
    }

    pub fn plain_string(&mut self, pair: Pair) -> Parsed<Name> {
        let span = self.span(&pair);
        match self.string(Parts::of(pair))? {
            Form::Text(text) => Ok(Name { text, span }),
            _ => Err(self.error(span, "this text is read before anything runs, so it cannot hold `{...}`")),
        }
    }
}

/// The text of the `///` lines in the gap before a declaration.
fn doc_comment(gap: &str) -> String {
    let lines = gap.lines().filter_map(|line| line.trim_start().strip_prefix("///"));
    lines.filter(|line| !line.starts_with('/')).map(str::trim).collect::<Vec<_>>().join("\n")
}
