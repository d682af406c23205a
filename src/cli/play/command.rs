//! What the user can ask for, and the words for it.

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Command {
    /// Changes nothing.
    Look,
    /// A move, by its place among the legal ones.
    Pick(usize),
    /// A move, as it was typed.
    Typed(String),
    /// The policy that is due makes its move.
    Step,
    Undo,
    Resign,
    Hint,
    /// For the named player, or else for the one to move.
    Heat(Option<String>),
    Moves,
    Board,
    New,
    Layout,
    /// To the named player, or else to the next.
    Turn(Option<String>),
    Help,
    Quit,
}

/// Each command's key, its word, and what it does.
pub(super) const WORDS: [(char, &str, &str); 11] = [
    ('h', "hint", "ask the adviser for a move, and why"),
    ('w', "heat", "show the adviser's score for every move; `heat PLAYER` for a side"),
    ('u', "undo", "go back to your last turn"),
    ('r', "resign", "give up this game"),
    ('n', "new", "start another game"),
    ('l', "layout", "\"don't move\" mode, on or off: you move for everyone"),
    ('t', "turn", "in that mode, pass the turn; `turn PLAYER` gives it to a side"),
    (' ', "moves", "list the legal moves, and those played"),
    (' ', "board", "show the position again"),
    ('?', "help", "show this list"),
    ('q', "quit", "stop playing"),
];

impl Command {
    /// Whatever is not a command is taken for a move.
    pub fn read(line: &str) -> Self {
        let line = line.trim();
        let (word, player) = match line.split_once(char::is_whitespace) {
            Some((word, rest)) => (word, Some(rest.trim().to_owned())),
            None => (line, None),
        };
        match (word.to_lowercase().as_str(), player) {
            ("", _) => Self::Look,
            ("heat", player) => Self::Heat(player),
            ("turn", player) => Self::Turn(player),
            ("hint", None) => Self::Hint,
            ("undo", None) => Self::Undo,
            ("resign", None) => Self::Resign,
            ("new", None) => Self::New,
            ("layout", None) => Self::Layout,
            ("moves", None) => Self::Moves,
            ("board", None) => Self::Board,
            ("help" | "?", None) => Self::Help,
            ("quit" | "exit" | "q", None) => Self::Quit,
            _ => Self::Typed(line.to_owned()),
        }
    }

    /// The word that a key stands for.
    pub fn word_of(key: char) -> Option<&'static str> {
        WORDS.iter().find(|entry| entry.0 == key && key != ' ').map(|entry| entry.1)
    }
}
