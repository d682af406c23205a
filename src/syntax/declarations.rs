//! Builds declarations.

use super::ast::{self, BasePolicy, Declaration, Expr, Field, Form, Item, Name, Role, Target};
use super::builder::{AstBuilder, Children, Parsed};
use super::grammar::{Pair, Rule};
use super::scanner::line_comments;

impl AstBuilder<'_> {
    /// One declaration; or a module, and then each of its rules.
    pub fn declarations(&mut self, pair: Pair) -> Parsed<Vec<Declaration>> {
        let span = self.tight_span(&pair);
        let doc = doc_comment(&self.source.text[self.offset..span.start as usize]);
        let inner = Children::of(pair).expect_next();
        if inner.as_rule() != Rule::module_decl {
            return Ok(vec![Declaration { doc, span, item: self.item(inner, None)? }]);
        }
        let mut children = Children::of(inner);
        let name = self.name(&children.required(Rule::name));
        let mut gap_start = name.span.end as usize;
        let mut declarations = vec![Declaration { doc, span, item: Item::Module(name.clone()) }];
        for pair in children {
            let span = self.tight_span(&pair);
            let doc = doc_comment(&self.source.text[gap_start..span.start as usize]);
            gap_start = span.end as usize;
            let rule = self.rule(Rule::kw_rule, Children::of(pair))?;
            let item = Item::Rule(ast::Rule { module: Some(name.clone()), ..rule });
            declarations.push(Declaration { doc, span, item });
        }
        Ok(declarations)
    }

    fn item(&mut self, pair: Pair, native: Option<Name>) -> Parsed<Item> {
        let rule = pair.as_rule();
        let mut children = Children::of(pair);
        let keyword = children.expect_next().as_rule();
        Ok(match rule {
            Rule::native_decl => {
                let hook = self.plain_string(children.expect_next())?;
                self.item(children.expect_next(), Some(hook))?
            }
            Rule::board_decl => Item::Board(self.board(children)?),
            Rule::test_decl => Item::Test(Box::new(self.test(children)?)),
            Rule::use_decl => Item::Use(self.plain_string(children.expect_next())?),
            Rule::const_decl | Rule::param_decl => {
                let Field { name, annotation, default } = self.field(children)?;
                let value = default.expect("the grammar requires a value");
                Item::Constant(ast::Constant { name, is_param: rule == Rule::param_decl, annotation, value })
            }
            Rule::enum_decl => Item::Enum(ast::Enum {
                name: self.name(&children.expect_next()),
                members: self.names(children),
            }),
            Rule::fact_decl => Item::Fact(self.fact_kind(children)?),
            Rule::fn_decl | Rule::native_fn => Item::Function(ast::Function {
                name: self.name(&children.required(Rule::name)),
                is_memo: keyword == Rule::kw_memo,
                parameters: self.parameters(&mut children)?,
                result: self.annotation(children.optional(Rule::result))?,
                body: children.next().map(|body| self.primary(body)).transpose()?,
                native,
            }),
            Rule::query_decl => Item::Query(ast::Query {
                name: self.name(&children.expect_next()),
                parameters: self.parameters(&mut children)?,
                body: self.primary(children.expect_next())?,
            }),
            Rule::action_decl => Item::Action(ast::NamedAction {
                name: self.name(&children.expect_next()),
                parameters: self.parameters(&mut children)?,
                body: self.action_block(children.expect_next())?,
            }),
            Rule::init_decl => Item::Init(self.action_block(children.expect_next())?),
            Rule::rule_decl | Rule::move_decl => Item::Rule(self.rule(keyword, children)?),
            Rule::strategy_decl => Item::Strategy(self.name(&children.expect_next())),
            Rule::search_decl => Item::Search(self.call(children.expect_next())?),
            Rule::evolve_decl => {
                Item::Evolve(ast::Learner { call: self.call(children.expect_next())?, native })
            }
            Rule::network_decl => {
                Item::Network(ast::Learner { call: self.call(children.expect_next())?, native })
            }
            Rule::ties_decl => Item::Ties(self.name(&children.expect_next())),
            Rule::game_decl => Item::Game(Box::new(self.game(children, native)?)),
            Rule::policy_decl => {
                children.required(Rule::kw_for);
                Item::Policy(match children.expect_next() {
                    path if path.as_rule() == Rule::string => Target::Path(self.plain_string(path)?),
                    any if any.as_str() == "any" => Target::Any,
                    game => Target::Bundled(self.name(&game)),
                })
            }
            Rule::extends_decl => Item::Extends(match children.expect_next() {
                path if path.as_rule() == Rule::string => BasePolicy::Path(self.plain_string(path)?),
                name => BasePolicy::Bundled(self.name(&name)),
            }),
            other => unreachable!("{other:?} is not a declaration"),
        })
    }

    fn fact_kind(&mut self, mut children: Children) -> Parsed<ast::FactKind> {
        let name = self.name(&children.expect_next());
        let mut fields = Vec::new();
        while let Some(field) = children.optional(Rule::field) {
            fields.push(self.field(Children::of(field))?);
        }
        let mut kind = ast::FactKind { name, fields, key: None, seen_by: None, lasts: None };
        for clause in children {
            let rule = clause.as_rule();
            let mut names = self.names(Children::of(clause));
            match rule {
                Rule::key => kind.key = Some(names),
                Rule::seen_by => kind.seen_by = names.pop(),
                _ => kind.lasts = names.pop(),
            }
        }
        Ok(kind)
    }

    fn field(&mut self, mut children: Children) -> Parsed<Field> {
        Ok(Field {
            name: self.name(&children.expect_next()),
            annotation: self.annotation(children.optional(Rule::annotation))?,
            default: self.optional_expression(children.next())?,
        })
    }

    fn parameters(&mut self, children: &mut Children) -> Parsed<Vec<Field>> {
        let Some(list) = children.optional(Rule::parameters) else { return Ok(Vec::new()) };
        Children::of(list).map(|parameter| self.field(Children::of(parameter))).collect()
    }

    fn rule(&mut self, keyword: Rule, mut children: Children) -> Parsed<ast::Rule> {
        let name = self.name(&children.required(Rule::name));
        let parameters = self.parameters(&mut children)?;
        // The grammar allows only a priority on a rule, and only a weight on a move.
        let has_clause =
            children.optional(Rule::kw_priority).is_some() || children.optional(Rule::kw_weight).is_some();
        let value = if has_clause { Some(self.expression(children.expect_next())?) } else { None };
        let role = match keyword {
            Rule::kw_rule => Role::Ordinary { priority: value },
            _ => Role::Move {
                is_chance: keyword == Rule::kw_chance,
                is_secret: keyword == Rule::kw_secret,
                parameters,
                weight: value,
            },
        };
        let mut body = Children::of(children.expect_next());
        let conditions = match body.optional(Rule::kw_when) {
            Some(_) => self.expressions(body.expect_next())?,
            None => Vec::new(),
        };
        let actions = self.actions(body.required(Rule::actions))?;
        let mut unless = Vec::new();
        if let Some(clause) = body.optional(Rule::unless) {
            for condition in Children::of(clause).skip(1) {
                unless.push(self.expression(condition)?);
            }
        }
        Ok(ast::Rule { name, role, module: None, conditions, actions, unless })
    }

    fn game(&mut self, mut children: Children, native: Option<Name>) -> Parsed<ast::Game> {
        let mut game = ast::Game {
            name: self.name(&children.expect_next()),
            players: Vec::new(),
            stuck: None,
            stuck_if: None,
            measures: Vec::new(),
            payoff: None,
            native,
        };
        for entry in children {
            let rule = entry.as_rule();
            let mut children = Children::of(entry);
            let keyword = self.name(&children.expect_next());
            match rule {
                Rule::players => game.players.extend(self.names(children)),
                Rule::stuck => {
                    game.stuck = Some(self.name(&children.expect_next()));
                    game.stuck_if = None;
                    if children.optional(Rule::kw_if).is_some() {
                        game.stuck_if =
                            Some(self.game_function(keyword, Vec::new(), children.expect_next())?);
                    }
                }
                Rule::payoff if game.payoff.is_some() => {
                    return Err(
                        self.error(keyword.span, "a game has one `payoff`, which serves for every player")
                    );
                }
                Rule::payoff => {
                    let player =
                        Field { name: self.name(&children.expect_next()), annotation: None, default: None };
                    game.payoff = Some(self.game_function(keyword, vec![player], children.expect_next())?);
                }
                _ => {
                    let name = self.name(&children.expect_next());
                    game.measures.push(self.game_function(name, Vec::new(), children.expect_next())?);
                }
            }
        }
        Ok(game)
    }

    fn game_function(&mut self, name: Name, parameters: Vec<Field>, body: Pair) -> Parsed<ast::Function> {
        let body = Some(self.expression(body)?);
        Ok(ast::Function { name, is_memo: false, parameters, result: None, body, native: None })
    }

    pub fn names(&self, children: Children) -> Vec<Name> {
        children.filter(|child| child.as_rule() == Rule::name).map(|name| self.name(&name)).collect()
    }

    /// The type in an optional `: TYPE` or `-> TYPE`.
    fn annotation(&mut self, clause: Option<Pair>) -> Parsed<Option<Expr>> {
        self.optional_expression(clause.map(|clause| Children::of(clause).expect_next()))
    }

    /// A string that may not hold `{...}`.
    pub fn plain_string(&mut self, pair: Pair) -> Parsed<Name> {
        let span = self.span(&pair);
        match self.string(Children::of(pair))? {
            Form::Text(text) => Ok(Name { text, span }),
            _ => Err(self.error(span, "this text is read before anything runs, so it cannot hold `{...}`")),
        }
    }
}

/// The text of the `///` comments in the gap before a declaration. As in Rust, `////` starts an ordinary comment.
fn doc_comment(gap: &str) -> String {
    let mut lines = Vec::new();
    for comment in line_comments(gap) {
        if let Some(line) = gap[comment].strip_prefix("///")
            && !line.starts_with('/')
        {
            lines.push(line.trim());
        }
    }
    lines.join("\n")
}
