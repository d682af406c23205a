//! The colours of a heat map in a terminal.

use crate::inspect::heat::MAX_LEVEL;

/// From cold to hot, in the terminal's palette of 256.
const BACKGROUNDS: [u8; MAX_LEVEL + 1] = [17, 18, 25, 30, 65, 142, 178, 208, 202, 196];

/// A level's background, and a foreground that can be read on it, in the palette of 256.
pub(super) fn colours(level: usize) -> (u8, u8) {
    const WHITE: u8 = 231;
    const BLACK: u8 = 16;
    let is_light = (5..MAX_LEVEL).contains(&level);
    let foreground = if is_light { BLACK } else { WHITE };
    (BACKGROUNDS[level.min(MAX_LEVEL)], foreground)
}
