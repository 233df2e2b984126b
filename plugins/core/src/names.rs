//! Help for whoever mistypes a name.

use crate::commands::CommandError;

/// Names that share less than this with what was typed are not worth suggesting.
const LEAST_LIKENESS: f64 = 0.5;

/// What goes with the name that is most like `typed`.
pub(crate) fn most_like<'a, T>(
    typed: &str,
    names: impl Iterator<Item = (&'a str, T)>,
) -> Option<T> {
    let typed = format!("{typed:.200}").to_lowercase();
    let scored = names.map(|(name, it)| {
        (
            strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase()),
            it,
        )
    });
    let best = scored
        .filter(|it| it.0 >= LEAST_LIKENESS)
        .min_by(|a, b| b.0.total_cmp(&a.0));
    best.map(|it| it.1)
}

/// The end of a complaint: the nearest name, or else the command that lists them.
pub(crate) fn suggest(nearest: Option<&str>, lister: &str) -> String {
    nearest.map_or_else(
        || format!("`{lister}` lists them"),
        |it| format!("did you mean `{it}`?"),
    )
}

/// The position of `typed` among `names`, in any letter case.
pub(crate) fn pick<'a>(
    kind: &str,
    typed: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<usize, CommandError> {
    let names: Vec<_> = names.collect();
    names
        .iter()
        .position(|it| it.to_lowercase() == typed.to_lowercase())
        .ok_or_else(|| {
            let known = if names.is_empty() {
                "none".into()
            } else {
                names.join(", ")
            };
            format!("unknown {kind} `{typed:.200}`; this app has {known}").into()
        })
}
