//! One line of text that is being typed.

/// What a key does to a [`Line`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Edit {
    Type(String),
    Backspace,
    Delete,
    Left,
    Right,
    Home,
    End,
    Clear,
}

/// The text on each side of the caret.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub(crate) struct Line {
    pub before: String,
    pub after: String,
}

impl Line {
    pub fn new(text: &str) -> Self {
        Self {
            before: text.into(),
            after: String::new(),
        }
    }

    pub fn text(&self) -> String {
        [&*self.before, &*self.after].concat()
    }

    /// What would make it longer than `limit` characters is not typed.
    pub fn edit(&mut self, edit: &Edit, limit: usize) {
        let Self { before, after } = self;
        match edit {
            Edit::Type(text) => {
                let room = limit.saturating_sub(before.chars().count() + after.chars().count());
                before.extend(text.chars().filter(|it| !it.is_control()).take(room));
            }
            Edit::Backspace => _ = before.pop(),
            Edit::Left => _ = before.pop().map(|it| after.insert(0, it)),
            Edit::Delete | Edit::Right if after.is_empty() => {}
            Edit::Delete => _ = after.remove(0),
            Edit::Right => before.push(after.remove(0)),
            Edit::Home => after.insert_str(0, &std::mem::take(before)),
            Edit::End => before.push_str(&std::mem::take(after)),
            Edit::Clear => *self = Self::default(),
        }
    }
}

/// Someone else's text on one line, cut to `limit` characters.
pub(crate) fn plain(text: &str, limit: usize) -> String {
    // These would turn round the text that follows them.
    let turns = |it: &char| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
    let mut letters = (text.chars().filter(|it| !turns(it))).map(|it| match breaks(it) {
        true => ' ',
        false => it,
    });
    let mut kept: String = letters.by_ref().take(limit).collect();
    kept.extend(letters.next().map(|_| '…'));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_go_by_characters_and_stop_at_the_limit() {
        let mut line = Line::new("Zoë");
        let typed = Edit::Type("é\u{8}xyz".into());
        for edit in [Edit::Left, typed, Edit::Home, Edit::Delete, Edit::Backspace] {
            line.edit(&edit, 5);
        }
        assert_eq!(line.text(), "oéxë");
    }

    #[test]
    fn plain_text_is_one_line_of_bounded_length() {
        assert_eq!(plain("a\nb\u{202e}cdef", 4), "a bc…");
    }
}
