//! Numbers of any width, as reflection finds them.

use bevy::prelude::*;

use super::Limits;

/// A reflected number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    /// Its value.
    pub value: f64,
    /// What its type can hold, if that is an integer.
    pub whole: Option<Limits>,
}

macro_rules! numbers {
    ($($integer:ty),*) => {
        impl Number {
            /// `value`, if it is a number.
            pub fn of(value: &dyn PartialReflect) -> Option<Self> {
                let any = value.try_as_reflect()?.as_any();
                let float = (any.downcast_ref::<f32>().map(|&it| f64::from(it)))
                    .or_else(|| any.downcast_ref::<f64>().copied());
                if let Some(value) = float {
                    return Some(Self { value, whole: None });
                }
                $(if let Some(&value) = any.downcast_ref::<$integer>() {
                    let whole = Some(Limits(<$integer>::MIN as f64, <$integer>::MAX as f64));
                    return Some(Self { value: value as f64, whole });
                })*
                None
            }

            /// The nearest to `value` that the type of the number `like` can hold.
            pub fn like(like: &dyn PartialReflect, value: f64) -> Option<Box<dyn Reflect>> {
                let any = like.try_as_reflect()?.as_any();
                $(if any.is::<$integer>() {
                    return Some(Box::new(value.round() as $integer));
                })*
                match (any.is::<f32>(), any.is::<f64>()) {
                    (true, _) => Some(Box::new(value as f32)),
                    (_, true) => Some(Box::new(value)),
                    _ => None,
                }
            }
        }
    };
}
numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// `value`, if it is a colour of one of the three usual types.
pub fn as_colour(value: &dyn PartialReflect) -> Option<Color> {
    (value.try_downcast_ref::<Color>().copied())
        .or_else(|| value.try_downcast_ref::<Srgba>().map(|&it| it.into()))
        .or_else(|| value.try_downcast_ref::<LinearRgba>().map(|&it| it.into()))
}

/// `colour` as the type `kind`, if that is a colour's.
pub fn colour_like(kind: std::any::TypeId, colour: Color) -> Option<Box<dyn Reflect>> {
    let forms: [Box<dyn Reflect>; 3] = [
        Box::new(colour),
        Box::new(colour.to_srgba()),
        Box::new(colour.to_linear()),
    ];
    forms.into_iter().find(|it| it.as_any().type_id() == kind)
}
