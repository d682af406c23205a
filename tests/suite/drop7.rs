//! Drop7: its cases, its hook and `greedy`.
