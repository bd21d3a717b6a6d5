// An exclusive prefix sum, in one workgroup: for each word of the visibility mask, the number of set bits before it.

var<storage> visible: array<u32>;
var<storage, read_write> ranks: array<u32>;

const THREADS = 64u;

var<workgroup> totals: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    let words = arrayLength(&visible);
    let each = (words + THREADS - 1) / THREADS;
    let end = min((thread + 1) * each, words);
    var total = 0u;
    for (var word = thread * each; word < end; word++) {
        total += countOneBits(visible[word]);
    }
    totals[thread] = total;
    workgroupBarrier();

    var rank = 0u;
    for (var earlier = 0u; earlier < thread; earlier++) {
        rank += totals[earlier];
    }
    for (var word = thread * each; word < end; word++) {
        ranks[word] = rank;
        rank += countOneBits(visible[word]);
    }
}
