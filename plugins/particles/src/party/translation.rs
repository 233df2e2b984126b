//! Carries one of party's inputs, with its oscillator, over to one of our settings.

use playfield_core::oscillators::Oscillator;
use serde::Serialize;

use super::{PartyError, PartyImport, json::Json};

pub(super) type Outcome = Result<(), PartyError>;

pub(super) struct Translation<'a, 'j> {
    pub import: &'a mut PartyImport,
    pub root: &'a Json<'j>,
    pub modules: Json<'j>,
    /// In a session what is absent takes party's default. In an export it is left as it is.
    pub is_session: bool,
    /// In a link a module that is there is on.
    pub is_link: bool,
    pub mass: f32,
    pub zoom: f32,
    /// The inputs whose oscillators were carried over.
    pub swung: Vec<String>,
}

/// One of party's modules, and the group of settings that it becomes.
pub(super) struct Module<'t, 'a, 'j> {
    pub all: &'t mut Translation<'a, 'j>,
    pub json: Json<'j>,
    name: &'static str,
    group: String,
}

impl<'a, 'j> Translation<'a, 'j> {
    pub fn module(&mut self, name: &'static str, group: &str) -> Module<'_, 'a, 'j> {
        Module {
            json: self.modules.get(name),
            all: self,
            name,
            group: format!("particles.{group}"),
        }
    }

    pub fn is_on(&self, name: &str) -> Result<Option<bool>, PartyError> {
        let module = self.modules.get(name);
        Ok(module
            .get("enabled")
            .flag()?
            .or(self.is_session.then(|| self.is_link && module.exists())))
    }

    pub fn note_lost_oscillators(&mut self) -> Outcome {
        for (input, oscillator) in self.root.get("oscillators").entries()? {
            if oscillator.get("active").flag()? != Some(false)
                && !self.swung.iter().any(|it| it == input)
            {
                self.import
                    .skipped
                    .push(format!("the oscillator on {input}"));
            }
        }
        Ok(())
    }
}

impl Module<'_, '_, '_> {
    pub fn is_on(&self) -> Result<Option<bool>, PartyError> {
        self.all.is_on(self.name)
    }

    pub fn word(&mut self, field: &str, ron: &str) {
        let group = self
            .all
            .import
            .preset
            .settings
            .entry(self.group.clone())
            .or_default();
        group.insert(field.into(), ron.into());
    }

    pub fn set(&mut self, field: &str, value: impl Serialize) {
        self.word(field, &ron::to_string(&value).unwrap_or_default());
    }

    pub fn number(&self, input: &str, default: f32) -> Result<f32, PartyError> {
        Ok(self.json.get(input).number()?.unwrap_or(default))
    }

    /// Whether the fields that come from these inputs should be written.
    pub fn has(&self, inputs: &[&str]) -> bool {
        self.all.is_session || inputs.iter().any(|it| self.json.get(it).exists())
    }

    pub fn copy(&mut self, inputs: &[(&str, f32, &str)]) -> Outcome {
        inputs
            .iter()
            .try_for_each(|&(input, default, field)| self.convert(input, default, field, |it| it))
    }

    /// Sets `field` from `input`, and swings it if that swings. `formula` must rise.
    pub fn convert(
        &mut self,
        input: &str,
        default: f32,
        field: &str,
        formula: impl Fn(f32) -> f32,
    ) -> Outcome {
        if self.has(&[input]) {
            self.set(field, formula(self.number(input, default)?));
        }
        let name = format!("{}.{input}", self.name);
        let theirs = self.all.root.get("oscillators").get(&name);
        let bounds = theirs
            .get("customMin")
            .number()?
            .zip(theirs.get("customMax").number()?);
        let bounds = bounds
            .map(|(least, most)| (formula(least), formula(most)))
            .filter(|(least, most)| least < most);
        if let Some((least, most)) =
            bounds.filter(|_| theirs.get("active").flag() != Ok(Some(false)))
        {
            let (jitter, hertz) = (
                theirs.get("jitter"),
                theirs.get("speedHz").number()?.unwrap_or(0.01),
            );
            let factor = jitter.number().ok().flatten();
            let oscillator = Oscillator {
                least: least.into(),
                most: most.into(),
                hertz: (hertz * factor.unwrap_or(1.0)).into(),
                exponent: theirs.get("curveExponent").number()?.unwrap_or(2.0).into(),
                jitter: factor.is_none() && jitter.flag()? == Some(true),
                rising: theirs
                    .get("lastDirection")
                    .number()?
                    .is_none_or(|it| it >= 0.0),
            };
            self.all
                .import
                .preset
                .oscillators
                .insert(format!("{}.{field}", self.group), oscillator);
            self.all.swung.push(name);
        }
        Ok(())
    }

    /// Sets `field` to the word of ours that stands where the chosen one of `theirs` does.
    pub fn choose(
        &mut self,
        input: &Json,
        default: usize,
        field: &str,
        theirs: &[&str],
        ours: &[&str],
    ) -> Result<usize, PartyError> {
        let choice = input.choice(theirs)?;
        if let Some(choice) = choice.or(self.all.is_session.then_some(default)) {
            self.word(field, ours[choice]);
        }
        Ok(choice.unwrap_or(default))
    }

    /// The ends of each joint or line, with its length if it has one.
    pub fn pairs(&self) -> Result<Vec<(u32, u32, f32)>, PartyError> {
        let listed = self
            .json
            .get("list")
            .items()?
            .into_iter()
            .map(|it| ["aIndex", "bIndex", "restLength"].map(|key| it.get(key)));
        let [a, b, lengths] =
            ["aIndexes", "bIndexes", "restLengths"].map(|key| self.json.get(key).items());
        let lengths = lengths?
            .into_iter()
            .chain(std::iter::repeat(self.json.get("restLength")));
        let parallel = a?
            .into_iter()
            .zip(b?)
            .zip(lengths)
            .map(|((a, b), length)| [a, b, length]);
        let index = |end: &Json| {
            Ok(end
                .within(0.0, 16_777_216.0)?
                .ok_or_else(|| end.mistake("a number"))? as u32)
        };
        (listed.chain(parallel))
            .map(|[a, b, length]| Ok((index(&a)?, index(&b)?, length.number()?.unwrap_or(0.0))))
            .collect()
    }
}
