//! Compiles a game and its policy to flat code, by online partial evaluation.
//!
//! Start at [`Lowerer`], which describes the method. Most of the other files add methods to it:
//!
//! | Subject | Files |
//! | --- | --- |
//! | State | `lowerer`, `context`, `routines` |
//! | Partially static values | `value`, `structures`, `convert`, `repr`, `widening`, `merge` |
//! | Expressions | `expressions`, `operators`, `builtins`, `aggregates`, `look_ahead` |
//! | Tabulation and memoisation | `tables`, `caches` |
//! | Inlining and specialisation | `calls`, `specialise`, `function_info` |
//! | Nested-loop joins | `conditions`, `patterns`, `items`, `gather`, `ordering` |
//! | Bitboards | `masks`, `lanes`, `vectorise`, `lane_loops` |
//! | Incremental evaluation | `sums`, `terms`, `totals`, `planes` |
//! | The dependency graph | `nodes`, `kept_calls`, `kept_loops` |
//! | Changing facts | `actions`, `storage`, `settle` |
//! | Moves | `moves`, `move_codes`, `move_masks`, `move_mask_layout` |
//! | Entry points | `game`, `policy`, `search` |
//! | Shared steps | `analysis`, `loops`, `services` |

mod actions;
mod aggregates;
mod analysis;
mod builtins;
mod caches;
mod calls;
mod conditions;
mod context;
mod convert;
mod expressions;
mod function_info;
mod game;
mod gather;
mod items;
mod kept_calls;
mod kept_loops;
mod lane_loops;
mod lanes;
mod look_ahead;
mod loops;
mod lowerer;
mod masks;
mod merge;
mod move_codes;
mod move_mask_layout;
mod move_masks;
mod moves;
mod nodes;
mod operators;
mod ordering;
mod patterns;
mod planes;
mod policy;
mod repr;
mod routines;
mod search;
mod services;
mod settle;
mod specialise;
mod storage;
mod structures;
mod sums;
mod tables;
mod terms;
mod totals;
mod unless;
mod value;
mod vectorise;
mod widening;

pub(super) use lowerer::Lowerer;
pub(super) use routines::{GameRoutines, Obstacle, Output, PolicyRoutines, SearchRoutines};
