//! The checksum in saved runs, checkpoints and files of weights.

use super::hash::mix;

/// Sixteen hexadecimal digits. Stored files hold them, so this function must never change.
pub(crate) fn checksum(bytes: &[u8]) -> String {
    let mut sum = bytes.len() as u64;
    for chunk in bytes.chunks(8) {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        sum = mix(sum, u64::from_le_bytes(word));
    }
    format!("{sum:016x}")
}
