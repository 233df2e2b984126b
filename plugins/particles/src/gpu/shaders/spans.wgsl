// A particle's spans are itself, `LONE`, and then its joints. `cpu/joints.rs` does the same.

const LONE: u32 = 0xfffffffeu;

// The length of the longest joint of `me`, once that is known.
var<private> my_reach: f32 = -1.0;

// `NONE` if the neighbour is more than `beyond` past all the joints of `me`.
fn first_span(other: Other, beyond: f32) -> u32 {
    if my_reach < 0.0 {
        my_reach = 0.0;
        for (var joint = first_joint(own_id()); joint != NONE; joint = next_joint(joint, own_id())) {
            my_reach = max(my_reach, sqrt(joined_by(joint).distance_squared));
        }
    }
    return select(NONE, LONE, other.distance_squared < (my_reach + beyond) * (my_reach + beyond));
}

fn span_after(start: Other, span: u32) -> u32 {
    let index = index_in(start.slot);
    if span == LONE {
        return first_joint(index);
    }
    return next_joint(span, index);
}

// Its mass is zero if it is dead, or the joint holds nothing.
fn span_end(start: Other, span: u32) -> Other {
    if span == LONE {
        return start;
    }
    var end = neighbour_in(slot_of(far_end(span, index_in(start.slot))));
    end.mass = select(0.0, end.mass, tables[span + 7u] != 0u && table_number(span + 5u) > 0.0);
    return end;
}

// Each joint is met from its nearer end.
fn is_met_from(start: Other, end: Other) -> bool {
    let is_tie = start.distance_squared == end.distance_squared;
    return end.mass != 0.0 && select(start.distance_squared < end.distance_squared, start.slot <= end.slot, is_tie);
}

// The end as it lies beside the start, even where its own shortest way is another.
fn beside(start: Other, end: Other) -> Other {
    let away = start.away + shortest(end.away - start.away);
    return Other(end.slot, end.mass, away, squared_length(away));
}

fn may_touch(my_end: Other, other: Other, other_end: Other, gap: f32) -> bool {
    let lengths = length(my_end.away) + length(other.away - other_end.away);
    let has_joint = my_end.slot != me.slot || other.slot != other_end.slot;
    return my_end.mass != 0.0 && has_joint && length(other.away + other_end.away - my_end.away) < lengths + 2.0 * gap;
}

// Whether the particle in `slot` is, or is joined to, an end of the other span.
fn is_kin(slot: u32, other: Other, other_end: Other) -> bool {
    let index = index_in(slot);
    let theirs = vec2(index_in(other.slot), index_in(other_end.slot));
    var found = any(theirs == vec2(index));
    for (var joint = first_joint(index); joint != NONE && !found; joint = next_joint(joint, index)) {
        found = any(theirs == vec2(far_end(joint, index)));
    }
    return found;
}
