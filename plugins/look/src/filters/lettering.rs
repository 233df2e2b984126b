//! The letters of a filter's overlay, five dots wide and seven high.

/// The most letters in a line.
pub(super) const LINE: usize = 32;

/// Each row's lowest five bits are its dots, with the highest on the left.
const GLYPHS: [(char, [u8; 7]); 44] = [
    ('0', [14, 17, 17, 17, 17, 17, 14]),
    ('1', [4, 12, 4, 4, 4, 4, 14]),
    ('2', [14, 17, 1, 6, 8, 16, 31]),
    ('3', [14, 17, 1, 6, 1, 17, 14]),
    ('4', [2, 6, 10, 18, 31, 2, 2]),
    ('5', [31, 16, 30, 1, 1, 17, 14]),
    ('6', [14, 16, 16, 30, 17, 17, 14]),
    ('7', [31, 1, 2, 4, 4, 4, 4]),
    ('8', [14, 17, 17, 14, 17, 17, 14]),
    ('9', [14, 17, 17, 15, 1, 1, 14]),
    ('A', [4, 10, 17, 17, 31, 17, 17]),
    ('B', [30, 17, 17, 30, 17, 17, 30]),
    ('C', [14, 17, 16, 16, 16, 17, 14]),
    ('D', [30, 17, 17, 17, 17, 17, 30]),
    ('E', [31, 16, 16, 30, 16, 16, 31]),
    ('F', [31, 16, 16, 30, 16, 16, 16]),
    ('G', [14, 17, 16, 19, 17, 17, 14]),
    ('H', [17, 17, 17, 31, 17, 17, 17]),
    ('I', [14, 4, 4, 4, 4, 4, 14]),
    ('J', [1, 1, 1, 1, 1, 17, 14]),
    ('K', [17, 18, 20, 24, 20, 18, 17]),
    ('L', [16, 16, 16, 16, 16, 16, 31]),
    ('M', [17, 27, 21, 21, 17, 17, 17]),
    ('N', [17, 17, 25, 21, 19, 17, 17]),
    ('O', [14, 17, 17, 17, 17, 17, 14]),
    ('P', [30, 17, 17, 30, 16, 16, 16]),
    ('Q', [14, 17, 17, 17, 21, 18, 13]),
    ('R', [30, 17, 17, 30, 20, 18, 17]),
    ('S', [14, 17, 16, 14, 1, 17, 14]),
    ('T', [31, 4, 4, 4, 4, 4, 4]),
    ('U', [17, 17, 17, 17, 17, 17, 14]),
    ('V', [17, 17, 17, 17, 17, 10, 4]),
    ('W', [17, 17, 17, 21, 21, 21, 10]),
    ('X', [17, 17, 10, 4, 10, 17, 17]),
    ('Y', [17, 17, 10, 4, 4, 4, 4]),
    ('Z', [31, 1, 2, 4, 8, 16, 31]),
    (':', [0, 0, 4, 0, 0, 4, 0]),
    ('.', [0, 0, 0, 0, 0, 0, 4]),
    ('-', [0, 0, 0, 14, 0, 0, 0]),
    ('+', [0, 4, 4, 31, 4, 4, 0]),
    ('/', [1, 1, 2, 4, 8, 16, 16]),
    ('>', [16, 24, 28, 30, 28, 24, 16]),
    ('?', [14, 17, 1, 2, 4, 0, 4]),
    (' ', [0; 7]),
];

fn rows(letter: char) -> [u8; 7] {
    let found = GLYPHS.iter().find(|it| it.0 == letter.to_ascii_uppercase());
    found.map_or_else(|| rows('?'), |it| it.1)
}

/// For each letter its upper four rows, its lower three and the length of the line.
pub(super) fn set_line(text: &str) -> [[u32; 4]; LINE] {
    let length = text.chars().take(LINE).count() as u32;
    let mut letters = text.chars().map(rows);
    std::array::from_fn(|_| {
        let [a, b, c, d, e, f, g] = letters.next().unwrap_or_default();
        let [upper, lower] = [[a, b, c, d], [e, f, g, 0]].map(u32::from_le_bytes);
        [upper, lower, length, 0]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_makes_a_line() {
        assert_eq!(set_line("rec é"), set_line("REC ?"));
        assert_eq!(set_line("L")[0], [0x1010_1010, 0x001f_1010, 1, 0]);
        assert_eq!(set_line(&"8".repeat(500)), set_line(&"8".repeat(LINE)));
    }
}
