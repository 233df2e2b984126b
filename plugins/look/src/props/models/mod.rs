//! How each prop is built. Lengths are in metres.

mod bathroom;
mod bedroom;
mod fittings;
mod kitchen;
mod living;
mod work;

use bevy::prelude::*;
use playfield_core::Rng;

use super::{
    PropKind,
    workshop::{Stock, Workshop},
};

/// The meshes of one variant.
pub(super) fn build(kind: PropKind, variant: u32) -> Vec<(Stock, Mesh)> {
    use PropKind::*;
    let model = match kind {
        DoubleBed | SingleBed => bedroom::bed,
        Nightstand => bedroom::nightstand,
        Wardrobe => bedroom::wardrobe,
        Dresser => bedroom::dresser,
        Sofa | Armchair => living::sofa,
        CoffeeTable => living::coffee_table,
        TvStand => living::tv_stand,
        Bookshelf => living::bookshelf,
        FloorLamp => living::floor_lamp,
        Rug => living::rug,
        PottedPlant => living::potted_plant,
        DiningTable => kitchen::table,
        Chair => kitchen::chair,
        Counter => kitchen::counter,
        Sink => kitchen::sink,
        Stove => kitchen::stove,
        Fridge => kitchen::fridge,
        Toilet => bathroom::toilet,
        Basin => bathroom::basin,
        Bath => bathroom::bath,
        Desk => work::desk,
        OfficeChair => work::office_chair,
        FilingCabinet => work::filing_cabinet,
        Locker => work::locker,
        Rack => work::rack,
        PackingCrate => work::packing_crate,
        Barrel => work::barrel,
    };
    let rng = Rng::new(variant.into()).fork_by_name(kind.name());
    let mut shop = Workshop::new(rng, variant as usize, kind.size());
    model(&mut shop);
    shop.finish()
}

#[cfg(test)]
mod tests {
    use bevy::camera::primitives::MeshAabb;

    use super::*;
    use crate::{materials::BakedShade, props::Prop};

    #[test]
    fn every_prop_fills_its_stated_size_and_is_baked() {
        let mut faults = Vec::new();
        // Two variants of each kind, which between them cover every variant's number.
        for (&kind, first) in PropKind::ALL.iter().zip(0..) {
            for variant in [first, first + 1].map(|it| it % Prop::VARIANTS) {
                let meshes = build(kind, variant);
                let boxes = || meshes.iter().map(|it| it.1.compute_aabb().unwrap());
                let least = Vec3::from(boxes().map(|it| it.min()).reduce(Vec3A::min).unwrap());
                let most = Vec3::from(boxes().map(|it| it.max()).reduce(Vec3A::max).unwrap());
                let (size, half) = (kind.size(), kind.size().with_y(0.0) / 2.0);
                let is_inside = (least + half).min_element() > -0.011
                    && (size - half - most).min_element() > -0.011;
                let is_full = ((most - least) / size).min_element() > 0.7 && least.y < 0.005;
                let shades: Vec<_> = meshes
                    .iter()
                    .flat_map(|it| BakedShade::of(&it.1).unwrap())
                    .collect();
                let is_baked = shades.iter().any(|it| it.occlusion > 0.5)
                    && shades.iter().any(|it| it.occlusion < 0.1);
                let triangles: usize = meshes
                    .iter()
                    .map(|it| it.1.indices().unwrap().len() / 3)
                    .sum();

                if !(is_inside && is_full && is_baked && triangles < 12_000) {
                    faults.push(format!(
                        "{kind:?} {variant}: {least} to {most}, {triangles} triangles"
                    ));
                }
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
    }
}
