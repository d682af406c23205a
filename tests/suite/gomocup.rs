//! The Gomocup protocol, both ways.
