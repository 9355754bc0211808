// Merges device launches. A launch only writes a record. When the launching grid is over, lab_count and
// lab_plan sort the new records into waves, and order one grid for each wave and kernel. A grid that
// launches in its turn is followed by another round, so its descendants run before the next wave.
//
// The n-th launch into a stream is in wave n, and tail launches form the last waves. Where all children are
// plain (no barrier, shared memory or warp operation), one block can instead run a whole stream: a chain.

#include <cstdio>

// Each kernel that is launched: its number, whether it is plain, whether it launches, and its most threads.
#define LAB_CHILDREN(X) @CHILDREN@

constexpr unsigned kKernels = @KERNELS@, kArgumentBytes = @ARGUMENT_BYTES@;
constexpr unsigned kRoom = @ROOM@;  // For the launches that follow from one launch of the host's.
constexpr bool kStopsOnFailure = @STOPS@;

constexpr unsigned kNone = ~0u, kAllLanes = ~0u;
constexpr unsigned kMostPieces = 4096;         // Of one launch. Further blocks follow in the same pieces.
constexpr unsigned kMostChainedThreads = 65536;  // A larger child is too much for one block.
constexpr unsigned kMostOrders = 256, kMostBlocks = 4096;
constexpr int kBadConfiguration = 9, kBadFunction = 98, kNoRoom = -2;

struct alignas(16) LabHeader {
  unsigned grid_x;
  unsigned short grid_y, grid_z, block_x, block_y;
  unsigned char block_z, is_tail;
  unsigned short kernel;  // kKernels for a record that launches nothing.
  unsigned shared_bytes, wave;
  unsigned next;   // In its stream. Once it is counted into a wave, its first piece there.
  unsigned tails;  // How many tail launches its grid has made.

  __device__ unsigned threads() const { return block_x * block_y * block_z; }
  __device__ unsigned blocks() const { return grid_x * grid_y * grid_z; }
  __device__ unsigned pieces() const { return min(blocks(), kMostPieces); }
};

struct LabRecord {
  LabHeader header;
  alignas(16) unsigned char arguments[kArgumentBytes];
};

struct LabStream { unsigned launches, last; };
struct LabPiece { unsigned record, first_block; };
struct LabWave { unsigned pieces, threads, shared_bytes, first_piece; };  // One kernel's part of a wave.

// A launch to make: of lab_scatter (0), lab_chains (1), or lab_waveN (2 + N).
struct LabOrder { unsigned kernel, grid, block, shared_bytes, first, count, option, unused; };
struct LabOrders { unsigned count, is_last, unused[6]; LabOrder list[kMostOrders]; };

struct LabState {
  unsigned is_independent, lanes, chain_threads;  // As lab_choose set them.
  unsigned made, sorted;                          // Records.
  unsigned heads, has_tails, has_unchainable;     // Of the records that are not sorted yet.
  unsigned waves[2];                              // Entries in use, for streams and for tail launches.
  unsigned waiting, root_tails;
};

struct LabReport { int error, unused; unsigned launches; };

__device__ LabRecord lab_records[kRoom];
__device__ LabPiece lab_pieces[4 * kRoom];
__device__ unsigned lab_heads[kRoom];  // The first record of each stream.
__device__ LabWave lab_waves[2][kRoom];
__device__ LabOrder lab_waiting[kRoom];  // A stack: the next to run is on top.
__device__ LabOrders lab_orders;
__device__ LabState lab_state;
__device__ LabReport lab_report;

// ---- What the user's kernels call in place of the device runtime

__shared__ LabStream lab_null_stream;
__shared__ unsigned* lab_tails;
__shared__ unsigned lab_threads[1024];  // Each one's launches, above its last error in the low byte.

static __device__ unsigned lab_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

static __device__ void lab_begin_block(unsigned* tails) {
  __syncthreads();
  lab_threads[lab_rank()] = 0;
  if (lab_rank() == 0) lab_null_stream = {0, kNone}, lab_tails = tails;
  __syncthreads();
}

static __device__ void* lab_fail(int error) {
  if (error == kNoRoom || lab_report.error == 0) lab_report.error = error;
  return nullptr;
}

static __device__ void* lab_refuse(int error) {
  lab_threads[lab_rank()] = lab_threads[lab_rank()] & ~255u | error;
  return lab_fail(error);
}

static __device__ LabRecord* lab_new_record() {
  const unsigned at = atomicAdd(&lab_state.made, 1);
  return at < kRoom ? &lab_records[at] : (LabRecord*)lab_fail(kNoRoom);
}

#define LAB_IF_PLAIN(n, plain, launches, most) || (plain && kernel == n)
#define LAB_IF_LAUNCHES(n, plain, launches, most) || (launches && kernel == n)
#define LAB_MOST_THREADS(n, plain, launches, most) kernel == n ? most:
static __device__ bool lab_is_plain(unsigned kernel) { return false LAB_CHILDREN(LAB_IF_PLAIN); }
static __device__ bool lab_launches(unsigned kernel) { return false LAB_CHILDREN(LAB_IF_LAUNCHES); }
static __device__ unsigned lab_most_threads(unsigned kernel) { return LAB_CHILDREN(LAB_MOST_THREADS) 0; }

extern "C" __device__ void lab_begin_root() { lab_begin_block(&lab_state.root_tails); }

// The address of kernel N has become the number N + 1.
extern "C" __device__ void* lab_open(unsigned long long address, dim3 grid, dim3 block, unsigned shared_bytes) {
  const unsigned long long kernel = address - 1, blocks = 1ull * grid.x * grid.y * grid.z;
  const unsigned threads = block.x * block.y * block.z;
  if (kernel >= kKernels) return lab_refuse(kBadFunction);
  if (blocks == 0 || (int)grid.x < 0 || (grid.y | grid.z) > 65535 || block.x > 1024 || block.y > 1024 || block.z > 64 ||
      threads == 0 || threads > lab_most_threads(kernel) || shared_bytes > 48 << 10)
    return lab_refuse(kBadConfiguration);
  LabRecord* record = blocks >> 31 ? (LabRecord*)lab_fail(kNoRoom) : lab_new_record();
  if (!record) return nullptr;
  record->header = {grid.x, (unsigned short)grid.y, (unsigned short)grid.z, (unsigned short)block.x, (unsigned short)block.y,
                    (unsigned char)block.z, false, (unsigned short)kernel, shared_bytes, 0, kNone, 0};
  return record->arguments;
}

extern "C" __device__ int lab_submit(char* arguments, unsigned long long handle) {
  constexpr unsigned long long kTail = 3, kFireAndForget = 4;
  const unsigned at = (LabRecord*)(arguments - sizeof(LabHeader)) - lab_records;
  LabHeader& header = lab_records[at].header;
  if (handle == kTail) {
    header.is_tail = lab_state.has_tails = true;
    header.wave = atomicAdd(lab_tails, 1);
    return 0;
  }
  if (!lab_is_plain(header.kernel) || 1ull * header.blocks() * header.threads() > kMostChainedThreads)
    lab_state.has_unchainable = true;
  unsigned before = kNone;
  if (handle < kTail && lab_state.is_independent) {
    header.wave = lab_threads[lab_rank()] >> 8;
    lab_threads[lab_rank()] += 256;
    return 0;
  }
  // The fences keep this record's own `next` from overwriting what its successor puts there.
  if (handle < kTail) {
    header.wave = atomicAdd(&lab_null_stream.launches, 1);
    __threadfence_block();
    before = atomicExch(&lab_null_stream.last, at);
  } else if (handle != kFireAndForget) {
    header.wave = atomicAdd(&((LabStream*)handle)->launches, 1);
    __threadfence();
    before = atomicExch(&((LabStream*)handle)->last, at);
  }
  if (before == kNone) lab_heads[atomicAdd(&lab_state.heads, 1)] = at;
  else lab_records[before].header.next = at;
  return 0;
}

// A stream lives in a record of its own. Without room for one, the run is void anyway.
extern "C" __device__ int lab_create_stream(LabStream** stream, unsigned flags) {
  constexpr int kNonBlocking = 1, kBadValue = 1;
  if (!(flags & kNonBlocking)) {
    lab_threads[lab_rank()] = lab_threads[lab_rank()] & ~255u | kBadValue;
    return kBadValue;
  }
  LabRecord* record = lab_new_record();
  *stream = record ? (LabStream*)record->arguments : nullptr;
  if (record) record->header.kernel = kKernels, **stream = {0, kNone};
  return 0;
}

extern "C" __device__ int lab_destroy_stream(LabStream*) { return 0; }
extern "C" __device__ int lab_peek_at_error() { return lab_threads[lab_rank()] & 255; }

extern "C" __device__ int lab_take_error() {
  const int error = lab_threads[lab_rank()] & 255;
  lab_threads[lab_rank()] -= error;
  return error;
}

// ---- Running the children

// The lab writes lab_runN from kernel N's own PTX. The calling thread stands in for those threads of those blocks.
#define LAB_DECLARE(n, plain, launches, most)                                                                \
  extern "C" __device__ void lab_run##n(const void* arguments, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                        unsigned, unsigned first_block, unsigned block_stride,              \
                                        unsigned first_thread, unsigned thread_stride);
LAB_CHILDREN(LAB_DECLARE)

#define LAB_SHAPE(h) h.grid_x, h.grid_y, h.grid_z, h.block_x, h.block_y, h.block_z

// A few lanes take each piece of a plain kernel. Any other kernel gets real blocks.
template <bool kPlain, bool kLaunches, auto run>
static __device__ __forceinline__ void lab_run_wave(unsigned first, unsigned count, unsigned lanes) {
  constexpr unsigned kOnlyOne = 1u << 31;
  const unsigned shift = kPlain ? __ffs(lanes) - 1 : 0;
  const unsigned mine = kPlain ? (blockIdx.x * blockDim.x + threadIdx.x) >> shift : blockIdx.x;
  for (unsigned at = mine; at < count; at += kPlain ? gridDim.x * blockDim.x >> shift : gridDim.x) {
    const LabPiece piece = lab_pieces[first + at];
    LabRecord& record = lab_records[piece.record];
    const LabHeader header = record.header;
    if (!kLaunches)
      run(record.arguments, LAB_SHAPE(header), piece.first_block, kMostPieces, kPlain ? threadIdx.x & lanes - 1 : threadIdx.x, lanes);
    for (unsigned block = piece.first_block; kLaunches && block < header.blocks(); block += kMostPieces) {
      lab_begin_block(&record.header.tails);
      run(record.arguments, LAB_SHAPE(header), block, kOnlyOne, threadIdx.x, 0);
    }
  }
}

#define LAB_WAVE(n, plain, launches, most)                                                 \
  extern "C" __global__ void lab_wave##n(unsigned first, unsigned count, unsigned lanes) { \
    lab_run_wave<plain, launches, lab_run##n>(first, count, lanes);                        \
  }
LAB_CHILDREN(LAB_WAVE)

#define LAB_RUN_IF_PLAIN(n, plain, launches, most) \
  if constexpr (plain)                             \
    if (header.kernel == n) lab_run##n(lab_records[at].arguments, LAB_SHAPE(header), block, beside, thread, blockDim.x);

extern "C" __global__ void lab_chains(unsigned, unsigned count, unsigned) {
  for (unsigned chain = blockIdx.x; chain < count; chain += gridDim.x) {
    for (unsigned at = lab_heads[chain]; at != kNone;) {
      const LabHeader header = lab_records[at].header;
      if (header.next != kNone && threadIdx.x * 32 < sizeof(LabRecord))
        asm volatile("prefetch.L1 [%0];" ::"l"((char*)&lab_records[header.next] + threadIdx.x * 32));
      if (threadIdx.x < header.blocks() * header.threads()) {
        // Small blocks run side by side. For such small numbers, a float divides exactly, and sooner.
        const float share = __fdividef(1, header.threads());
        const unsigned beside = max(1u, (unsigned)((blockDim.x + 0.5f) * share)), block = (threadIdx.x + 0.5f) * share;
        const unsigned thread = threadIdx.x - block * header.threads();
        if (block < beside) { LAB_CHILDREN(LAB_RUN_IF_PLAIN) }
      }
      at = header.next;
      __syncthreads();
    }
  }
}

// ---- Sorting the records into waves

static __device__ unsigned lab_sum_to_lane(unsigned value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const unsigned below = __shfl_up_sync(kAllLanes, value, distance);
    if (threadIdx.x % 32 >= distance) value += below;
  }
  return value;
}

static __device__ void lab_raise(unsigned& most, unsigned value) {
  if (*(volatile unsigned*)&most < value) atomicMax(&most, value);
}

static __device__ bool lab_uses_chains() { return lab_state.chain_threads != 0 && !lab_state.has_unchainable; }

// Null for a record that is in no wave.
static __device__ LabWave* lab_wave_of(const LabHeader& header, bool uses_chains) {
  if (header.kernel == kKernels || (uses_chains && !header.is_tail)) return nullptr;
  if (header.wave >= kRoom / kKernels) return (LabWave*)lab_fail(kNoRoom);
  return &lab_waves[header.is_tail][header.wave * kKernels + header.kernel];
}

extern "C" __global__ void lab_count() {
  const bool uses_chains = lab_uses_chains();
  const unsigned lane = threadIdx.x % 32, end = uses_chains && !lab_state.has_tails ? 0 : min(lab_state.made, kRoom);
  unsigned used[2] = {0, 0};
  for (unsigned at = lab_state.sorted + blockIdx.x * blockDim.x + threadIdx.x; at - lane < end; at += gridDim.x * blockDim.x) {
    const LabHeader header = lab_records[min(at, end - 1)].header;
    LabWave* wave = at < end ? lab_wave_of(header, uses_chains) : nullptr;
    // The lanes that share the first one's wave count themselves in together.
    const bool joins = __shfl_sync(kAllLanes, (unsigned long long)wave, 0) == (unsigned long long)wave && wave;
    const unsigned upto = lab_sum_to_lane(joins ? header.pieces() : 0), total = __shfl_sync(kAllLanes, upto, 31);
    const unsigned taken = wave && (lane == 0 || !joins) ? atomicAdd(&wave->pieces, joins ? total : header.pieces()) : 0;
    const unsigned joint = __shfl_sync(kAllLanes, taken, 0);
    if (!wave) continue;
    lab_records[at].header.next = joins ? joint + upto - header.pieces() : taken;
    if (taken > 4 * kRoom) lab_fail(kNoRoom);
    if (!lab_is_plain(header.kernel)) lab_raise(wave->threads, header.threads()), lab_raise(wave->shared_bytes, header.shared_bytes);
    if (header.is_tail) used[1] = max(used[1], header.wave + 1);
    else used[0] = max(used[0], header.wave + 1);
  }
  for (int kind = 0; kind < 2; ++kind) {
    for (int distance = 16; distance > 0; distance /= 2) used[kind] = max(used[kind], __shfl_xor_sync(kAllLanes, used[kind], distance));
    if (lane == 0 && used[kind] != 0) lab_raise(lab_state.waves[kind], used[kind] * kKernels);
  }
}

extern "C" __global__ void lab_scatter(unsigned first, unsigned count, unsigned uses_chains) {
  constexpr unsigned kFew = 4;
  const unsigned lane = threadIdx.x % 32, index = blockIdx.x * blockDim.x + threadIdx.x, at = first + index;
  const LabHeader header = lab_records[first + min(index, count - 1)].header;
  const LabWave* wave = index < count ? lab_wave_of(header, uses_chains) : nullptr;
  const unsigned pieces = wave ? header.pieces() : 0, to = wave ? wave->first_piece + header.next : 0;
  for (unsigned piece = 0; pieces <= kFew && piece < pieces; ++piece) lab_pieces[to + piece] = {at, piece};
  for (unsigned large = __ballot_sync(kAllLanes, pieces > kFew); large != 0; large &= large - 1) {
    const unsigned owner = __ffs(large) - 1, all = __shfl_sync(kAllLanes, pieces, owner), start = __shfl_sync(kAllLanes, to, owner);
    for (unsigned piece = lane; piece < all; piece += 32) lab_pieces[start + piece] = {at - lane + owner, piece};
  }
}

// Puts the new waves on the stack, the last one first. Gives the stack's new height.
static __device__ unsigned lab_push_waves(const LabState& state) {
  const unsigned lane = threadIdx.x;
  unsigned height = state.waiting;
  unsigned free_piece = height == 0 ? 0 : lab_waiting[height - 1].first + lab_waiting[height - 1].count;
  for (int kind = 1; kind >= 0; --kind) {
    for (int index = state.waves[kind] - 1 - lane; index + (int)lane >= 0; index -= 32) {
      const LabWave wave = index >= 0 ? lab_waves[kind][index] : LabWave{};
      const unsigned upto = lab_sum_to_lane(wave.pieces), taken = __ballot_sync(kAllLanes, wave.pieces != 0);
      const unsigned first = free_piece + upto - wave.pieces, place = height + __popc(taken & ~(~0u << lane)), kernel = index % kKernels;
      if (wave.pieces != 0 && (place >= kRoom || first + wave.pieces > 4 * kRoom)) {
        lab_fail(kNoRoom);
      } else if (wave.pieces != 0) {
        const bool is_plain = lab_is_plain(kernel);
        const unsigned blocks = is_plain ? (wave.pieces + 128 / state.lanes - 1) / (128 / state.lanes) : wave.pieces;
        lab_waiting[place] = {2 + kernel, min(blocks, kMostBlocks), is_plain ? 128 : (wave.threads + 31) / 32 * 32, wave.shared_bytes,
                              first, wave.pieces, state.lanes};
        lab_waves[kind][index] = {0, 0, 0, first};
      }
      free_piece += __shfl_sync(kAllLanes, upto, 31);
      height += __popc(taken);
    }
  }
  __syncthreads();
  return height;
}

static __device__ void lab_stop_on_failure() {
  if (!kStopsOnFailure || lab_report.error == 0) return;
  if (lab_report.error == kNoRoom) printf("There are too many launches: raise kRoom in merge.cu.\n");
  else printf("A device launch failed with error %d.\n", lab_report.error);
  __trap();
}

// Run by one warp. Orders the waiting waves, up to the first that launches.
static __device__ __forceinline__ void lab_write_orders(LabOrders& orders) {
  const LabState state = lab_state;
  const bool uses_chains = lab_uses_chains();
  const unsigned lane = threadIdx.x, fresh = state.made - state.sorted;
  unsigned height = lab_push_waves(state), count = 0;
  if (*(volatile int*)&lab_report.error == kNoRoom) {
    height = 0;
  } else {
    if (height > state.waiting) orders.list[count++] = {0, (fresh + 255) / 256, 256, 0, state.sorted, fresh, uses_chains};
    if (uses_chains && state.heads > 0) orders.list[count++] = {1, min(state.heads, 4 * kMostBlocks), state.chain_threads, 0, 0, state.heads};
  }
  unsigned launching = 0;
  while (height > 0 && launching == 0 && count + 32 <= kMostOrders) {
    const LabOrder order = lab_waiting[height - 1 - min(lane, height - 1)];
    launching = __ballot_sync(kAllLanes, lab_launches(order.kernel - 2));
    const unsigned taken = min(height, launching != 0 ? __ffs(launching) : 32);
    if (lane < taken) orders.list[count + lane] = order;
    count += taken, height -= taken;
  }
  __syncthreads();
  if (lane != 0) return;
  const bool is_last = height == 0 && launching == 0;
  const unsigned made = is_last ? 0 : state.made;
  orders.count = count, orders.is_last = is_last;
  lab_state = {state.is_independent, state.lanes, state.chain_threads, made, made, 0, false, false, {0, 0}, height, 0};
  lab_stop_on_failure();
}

// ---- What the host launches

// `lanes` threads run a block of a plain kernel. A chain has `chain_threads`, and with 0 there are only waves.
// With `is_independent`, only each thread's own launches into the NULL stream keep their order.
extern "C" __global__ void lab_choose(unsigned is_independent, unsigned lanes, unsigned chain_threads) {
  lab_state.is_independent = is_independent, lab_state.lanes = lanes, lab_state.chain_threads = chain_threads;
}

// For a host that makes the launches itself, and then calls lab_count and this again until `is_last`.
extern "C" __global__ void lab_plan_for_host(LabOrders* orders) { lab_write_orders(*orders); }

#define LAB_LAUNCH(kernel) kernel<<<order.grid, order.block, order.shared_bytes>>>(order.first, order.count, order.option)
#define LAB_LAUNCH_WAVE(n, plain, launches, most) if (order.kernel == 2 + n) LAB_LAUNCH(lab_wave##n);

extern "C" __global__ void lab_plan(unsigned counting_blocks) {
  lab_write_orders(lab_orders);
  if (threadIdx.x != 0) return;
  for (unsigned index = 0; index < lab_orders.count; ++index) {
    const LabOrder order = lab_orders.list[index];
    if (order.kernel == 0) LAB_LAUNCH(lab_scatter);
    if (order.kernel == 1) LAB_LAUNCH(lab_chains);
    LAB_CHILDREN(LAB_LAUNCH_WAVE)
  }
  if (!lab_orders.is_last) {
    lab_count<<<counting_blocks, 256, 0, cudaStreamTailLaunch>>>();
    lab_plan<<<1, 32, 0, cudaStreamTailLaunch>>>(counting_blocks);
  }
  lab_report.launches += lab_orders.count + (lab_orders.is_last ? 0 : 2);
  if (const int error = cudaGetLastError()) lab_fail(error), lab_stop_on_failure();
}
