//! What the user can ask for, and the words for it.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Command {
    /// Changes nothing.
    Look,
    /// A move, by its index among the legal ones.
    Pick(usize),
    /// A move, as it was typed.
    Typed(String),
    /// The policy that is due makes its move.
    Step,
    /// The human to move has the keyboard, so that player's view may be shown.
    TakeOver,
    Undo,
    Resign,
    Hint,
    /// The heat map of the named player, or else of the player to move.
    Heat(Option<String>),
    Moves,
    Board,
    New,
    Layout,
    /// Passes the turn to the named player, or else to the next player.
    Turn(Option<String>),
    Help,
    Quit,
}

/// A command, as the help lists it.
pub(crate) struct CommandInfo {
    /// The key that stands for the word, if one does.
    pub key: Option<char>,
    pub word: &'static str,
    pub help: &'static str,
}

pub(crate) const COMMANDS: [CommandInfo; 11] = [
    CommandInfo { key: Some('h'), word: "hint", help: "ask the adviser for a move, and why" },
    CommandInfo {
        key: Some('w'),
        word: "heat",
        help: "show the adviser's score for every move; `heat PLAYER` for a side",
    },
    CommandInfo { key: Some('u'), word: "undo", help: "go back to your last turn" },
    CommandInfo { key: Some('r'), word: "resign", help: "give up this game" },
    CommandInfo { key: Some('n'), word: "new", help: "start another game" },
    CommandInfo {
        key: Some('l'),
        word: "layout",
        help: "\"don't move\" mode, on or off: you move for everyone",
    },
    CommandInfo {
        key: Some('t'),
        word: "turn",
        help: "in that mode, pass the turn; `turn PLAYER` gives it to a side",
    },
    CommandInfo { key: None, word: "moves", help: "list the legal moves, and those played" },
    CommandInfo { key: None, word: "board", help: "show the position again" },
    CommandInfo { key: Some('?'), word: "help", help: "show this list" },
    CommandInfo { key: Some('q'), word: "quit", help: "stop playing" },
];

impl Command {
    /// Whatever is not a command is taken for a move.
    pub fn parse(line: &str) -> Self {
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
        COMMANDS.iter().find(|command| command.key == Some(key)).map(|command| command.word)
    }
}
