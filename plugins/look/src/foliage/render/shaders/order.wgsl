// The bookkeeping round `triangles.wgsl`: how many batches there are, and where triangles go.

#import playfield_foliage::{
    job::{Draw, ROW, STEPS, corners_of, job, pool, tally},
    plants::{CLUSTER_VERTICES, MAX_BATCHES},
}

// For `count`, the arguments of two dispatches. For the others, the indices that are drawn.
@group(1) @binding(0) var<storage, read_write> output: array<u32>;

var<workgroup> sizes: array<u32, STEPS>;

@compute @workgroup_size(1)
fn count() {
    tally.first_batch = tally.end_batch;
    tally.end_batch = min(atomicLoad(&tally.batches), MAX_BATCHES);
    let rows = (tally.end_batch - tally.first_batch + ROW - 1u) / ROW;
    // A workgroup for each batch, and then a thread for each.
    var arguments = array(ROW, rows, 1u, rows, 1u, 1u);
    for (var at = 0u; at < 6u; at++) {
        output[at] = arguments[at];
    }
}

// Lays the bins end to end, and makes a draw of each `STEPS` of them.
@compute @workgroup_size(STEPS)
fn arrange(@builtin(local_invocation_index) step: u32) {
    let room = arrayLength(&output) / 3u;
    var first = tally.triangles;
    for (var draw = 0u; draw < job.draws; draw++) {
        sizes[step] = atomicExchange(&tally.bin_sizes[draw * STEPS + step], 0u);
        workgroupBarrier();
        var end = first;
        var start = first;
        for (var at = 0u; at < STEPS; at++) {
            start = select(start, end, at == step);
            end += sizes[at];
        }
        tally.bin_starts[draw * STEPS + step] = start;
        if step == 0u {
            let fitting = min(vec2(first, end), vec2(room)) * 3u;
            tally.draws[job.first_draw + draw] = Draw(fitting.y - fitting.x, 1u, fitting.x, array(0u, 0u));
        }
        first = end;
        workgroupBarrier();
    }
    storageBarrier();
    if step == 0u {
        tally.triangles = first;
    }
}

@compute @workgroup_size(ROW)
fn write_indices(@builtin(global_invocation_id) id: vec3<u32>) {
    let number = tally.first_batch + id.x;
    if number >= tally.end_batch {
        return;
    }
    let batch = pool.batches[number];
    var at = (tally.bin_starts[batch.bin] + batch.place) * 3u;
    for (var word = 0u; word < 2u; word++) {
        for (var left = batch.kept[word]; left != 0u && at < arrayLength(&output); left &= left - 1u) {
            let indices = number * CLUSTER_VERTICES + corners_of(batch.cluster, word * 32u + firstTrailingBit(left));
            output[at] = indices.x;
            output[at + 1u] = indices.y;
            output[at + 2u] = indices.z;
            at += 3u;
        }
    }
}
