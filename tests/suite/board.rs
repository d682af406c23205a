//! Drawing a board, and reading one back.
