// Calls `visit` for those that `me` touches from beyond the search's reach, as one of the two is
// much larger than the rest. `giants.rs` does the same.

#ifdef HAS_GIANTS

fn try_afar(wave: u32, anchor: vec3<f32>, slot: u32) {
    let gap = squared_length(shortest(anchor - anchor_of(slot)));
    let span = (me.motion.w + motion_of(slot).w) * job.giant_scale;
    if gap < span * span && gap >= job.reach * job.reach && place_of(slot).w != 0.0 {
        visit(wave, neighbour_in(slot));
    }
}

fn search_giants(wave: u32) {
    let anchor = anchor_of(me.slot);
    for (var at = 0u; at < job.giant_count; at++) {
        try_afar(wave, anchor, slot_of(job.giants[at / 4u][at % 4u]));
    }
    if me.motion.w <= job.ordinary_size {
        return;
    }
    let at = grid_coordinate(anchor);
    let cells = vec2<i32>(job.cells.yz);
    let reach = (me.motion.w + job.ordinary_size) * job.giant_scale;
    let rows = min(job.cells_per_unit.yz * reach + 0.01, vec2<f32>(cells));
    var first = vec2<i32>(floor(at.yz - rows));
    var last = vec2<i32>(floor(at.yz + rows));
#ifdef WRAPS
    // Each row once, by the shorter way round.
    first = max(first, vec2<i32>(floor(at.yz - vec2<f32>(cells - 1) / 2.0)));
    last = min(last, first + cells - 1);
#else
    first = max(first, vec2(0));
    last = min(last, cells - 1);
#endif
    for (var z = first.y; z <= last.y; z++) {
        for (var y = first.x; y <= last.x; y++) {
            let gap = max(abs(vec2<f32>(vec2(y, z)) + 0.5 - at.yz) - 0.51, vec2(0.0)) / max(job.cells_per_unit.yz, vec2(1e-30));
            var side = sqrt(max(reach * reach - dot(gap, gap), 0.0)) * job.cells_per_unit.x + 0.01;
#ifdef WRAPS
            side = select(side, 1e9, side > min(at.x, f32(job.cells.x) - at.x));
#endif
            let row = (vec2(y, z) + cells) % cells;
            let run = limited(run_of(u32(row.y * cells.x + row.x) * job.cells.x, at.x - side, at.x + side));
            for (var slot = run.x; slot < run.y; slot++) {
                if motion_of(slot).w <= job.ordinary_size {
                    try_afar(wave, anchor, slot);
                }
            }
        }
    }
}

#else

fn search_giants(wave: u32) {}

#endif
