/// The type of an argument, for whatever completes or draws a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A whole number.
    Integer,
    /// A finite number.
    Number,
    /// One word, or several in double quotes.
    Word,
    /// The rest of the line.
    Text,
}

/// What is left of a command line.
#[derive(Debug, Clone, Copy)]
pub struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Self(line.trim_start_matches('\u{feff}').trim())
    }

    /// Takes the next word. Double quotes hold spaces together; backslashes are plain text, as in
    /// Windows paths.
    pub fn next_word(&mut self) -> Result<&'a str, String> {
        if self.0.is_empty() {
            return Err("too few arguments".into());
        }
        let (word, rest) = match self.0.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').ok_or("a quote is never closed")?,
            None => (self.0.split_once(char::is_whitespace)).unwrap_or((self.0, "")),
        };
        self.0 = rest.trim_start();
        Ok(word)
    }
}

/// A value that can be read from a command line.
pub trait Argument: Sized + Send + 'static {
    /// What it looks like when typed.
    const KIND: ArgumentKind;

    /// Takes the value from the front of `words`, or says what is wrong.
    fn take(words: &mut Words) -> Result<Self, String>;
}

macro_rules! integer_arguments {
    ($($integer:ty),*) => {$(
        impl Argument for $integer {
            const KIND: ArgumentKind = ArgumentKind::Integer;

            fn take(words: &mut Words) -> Result<Self, String> {
                let word = words.next_word()?;
                word.parse().map_err(|_| {
                    format!("`{word}` is not a whole number from {} to {}", Self::MIN, Self::MAX)
                })
            }
        }
    )*};
}
integer_arguments!(i32, u32);

impl Argument for f32 {
    const KIND: ArgumentKind = ArgumentKind::Number;

    fn take(words: &mut Words) -> Result<Self, String> {
        let word = words.next_word()?;
        let number = word.parse::<f32>().ok().filter(|it| it.is_finite());
        number.ok_or_else(|| format!("`{word}` is not a number"))
    }
}

impl Argument for String {
    const KIND: ArgumentKind = ArgumentKind::Word;

    fn take(words: &mut Words) -> Result<Self, String> {
        words.next_word().map(str::to_owned)
    }
}

/// The rest of the line, exactly as typed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rest(pub String);

impl Argument for Rest {
    const KIND: ArgumentKind = ArgumentKind::Text;

    fn take(words: &mut Words) -> Result<Self, String> {
        match std::mem::take(&mut words.0) {
            "" => Err("too few arguments".into()),
            rest => Ok(Self(rest.to_owned())),
        }
    }
}

impl<A: Argument> Argument for Option<A> {
    const KIND: ArgumentKind = A::KIND;

    fn take(words: &mut Words) -> Result<Self, String> {
        (!words.0.is_empty()).then(|| A::take(words)).transpose()
    }
}

/// A tuple of up to eight [`Argument`]s.
pub trait Arguments: Sized + Send + 'static {
    /// The kind of each argument.
    fn kinds() -> Vec<ArgumentKind>;

    /// Takes each argument in turn.
    fn take_all(words: &mut Words) -> Result<Self, String>;

    /// Reads the whole of `words`, refusing any left over.
    fn parse(mut words: Words) -> Result<Self, String> {
        let arguments = Self::take_all(&mut words)?;
        match words.0 {
            "" => Ok(arguments),
            extra => Err(format!("did not expect `{extra}`")),
        }
    }
}

macro_rules! tuple_arguments {
    ($(($($argument:ident)*))*) => {$(
        impl<$($argument: Argument),*> Arguments for ($($argument,)*) {
            fn kinds() -> Vec<ArgumentKind> {
                vec![$($argument::KIND),*]
            }

            fn take_all(_words: &mut Words) -> Result<Self, String> {
                Ok(($($argument::take(_words)?,)*))
            }
        }
    )*};
}
tuple_arguments! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H)
}
