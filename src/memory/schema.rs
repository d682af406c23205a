//! The name, fields and key of one kind of fact.

use crate::value::{Type, Word};

#[derive(Debug, Clone)]
pub(crate) struct Schema {
    pub name: String,
    pub symbol: Word,
    pub fields: Vec<Field>,
    /// The columns of `key(...)`.
    pub key: Option<Vec<usize>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub name: String,
    pub ty: Type,
    pub default: Option<Word>,
}

impl Schema {
    pub fn column(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|known| known.name == field)
    }

    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }

    /// The columns that no two facts share all of.
    pub fn unique_columns(&self) -> Vec<usize> {
        self.key.clone().unwrap_or_else(|| (0..self.fields.len()).collect())
    }

    /// As it is declared, less the types: `cell(row, col, mark)`.
    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.field_names().collect::<Vec<_>>().join(", "))
    }
}
