//! Gomoku: its hook and `weights`.
