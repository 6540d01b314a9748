/* Calls every.cu's kernels. It needs no header and no runtime of C's, so that any compiler and linker can build it.
   It returns 0, 77 if there is no GPU, or 100 plus the number of the check that failed. */
#include "every.h"

static int checks;
#define CHECK(holds)                \
    if (++checks, !(holds)) {       \
        return 100 + checks % 100;  \
    }

static double results[8];
static every_Settings settings;
static cukiln_launch launch;
static cukiln_device device;
static every_Node node;

static int fetch(const double* out) { return every_gpu_copy(results, out, sizeof results) == 0; }

static int are(double a, double b, double c, double d, int from) {
    return results[from] == a && results[from + 1] == b && results[from + 2] == c && results[from + 3] == d;
}

static int check_parameters(double* out) {
    every_Three three = {1, 2, 3};
    cukiln_float2 pair = {0.5f, 0.25f};
    cukiln_half half = {0x4200};
    cukiln_nv_bfloat162 brain = {{0}, {0x40a0}};
    every_Packed packed = {7, 1000};
    cukiln_dim3 size = {1, 2, 9};
    CHECK(every_scalars(launch, 1.5f, -2.25, 'a', true, -7, UINT64_C(1) << 50, 8.0f, every_Wide_far_away, out) == 0);
    CHECK(fetch(out) && are(1.5, -2.25, 97, 1, 0) && are(-7, 1125899906842624.0, 8, 1099511627776.0, 4));
    settings.id = 1;
    settings.colour.w = 10;
    settings.weights[1][0] = 100;
    settings.unnamed.real = 1000;
    settings.mode = every_Mode_multiply;
    settings.low = 5;
    settings.high = 100000000;
    settings.count = 30;
    CHECK(every_structs(launch, three, pair, settings, half, brain, packed, size, out) == 0);
    CHECK(fetch(out) && are(6, 0.75, 1111, 100000235, 0) && are(3, 5, 1007, 9, 4));
    return 0;
}

static int check_variables(double* out) {
    static const float factors[4] = {0, 0, 0, 3};
    every_Node* head = NULL;
    int visits = 41;
    CHECK(every_head_address(&head) == 0);
    node.next = head;
    node.value = 10;
    CHECK(every_factors_set(factors) == 0 && every_head_set(&node) == 0 && every_visits_set(&visits) == 0);
    CHECK(every_variables(launch, out) == 0 && fetch(out) && results[0] == 40);
    CHECK(every_head_get(&node) == 0 && node.value == 5 && every_visits_get(&visits) == 0 && visits == 42);
    return 0;
}

static int check_launches(double* out) {
    int* const total = (int*)(void*)(out + 7);
    cukiln_event start = NULL;
    cukiln_event end = NULL;
    float milliseconds = -1;
    CHECK(every_gpu_stream_create(&launch.stream) == 0 && every_gpu_event_create(&start) == 0 && every_gpu_event_create(&end) == 0);
    CHECK(every_gpu_event_record(start, launch.stream) == 0 && every_gpu_stream_wait(launch.stream, start) == 0);
    CHECK(every_gpu_fill_async(out, 0, sizeof results, launch.stream) == 0);
    CHECK(every_add_two(launch, out) == 0 && every_add_int_1(launch, total) == 0 && every_nothing(launch) == 0);
    CHECK(every_gpu_event_record(end, launch.stream) == 0 && every_gpu_event_milliseconds(start, end, &milliseconds) == 0);
    CHECK(milliseconds > 0 && every_gpu_stream_synchronize(launch.stream) == 0 && fetch(out) && results[0] == 2);
    launch.grid.x = 4;
    launch.block.x = 32;
    launch.shared_bytes = 60000;
    CHECK(every_reverse(launch, out, 15000) == 0 && fetch(out) && results[0] == 14999);
    launch.shared_bytes = 0;
    launch.cooperative = 1;
    CHECK(every_whole_grid(launch, total, out) == 0 && fetch(out) && results[0] == 129);
    launch.cooperative = 0;
    launch.cluster.x = 2;
    CHECK(device.architecture < 90 || (every_cluster_size(launch, out) == 0 && fetch(out) && results[0] == 2));
    CHECK(every_gpu_event_destroy(start) == 0 && every_gpu_event_destroy(end) == 0 && every_gpu_stream_destroy(launch.stream) == 0);
    return 0;
}

int main(void) {
    void* out = NULL;
    int count = -1;
    int failure = 0;
    const cukiln_status status = every_gpu_count(&count);
    launch.grid.x = launch.block.x = 1;
    if (status != CUKILN_OK) {
        CHECK(count == 0 && every_nothing(launch) == status && every_gpu_message(status)[0] == 'T');
        return 77;
    }
    CHECK(count > 0 && every_gpu_describe(0, &device) == 0 && device.memory_bytes > 0);
    CHECK(every_gpu_allocate(&out, sizeof results) == 0 && every_gpu_current(&count) == 0 && count == 0);
    failure = check_parameters((double*)out);
    failure = failure ? failure : check_variables((double*)out);
    failure = failure ? failure : check_launches((double*)out);
    CHECK(every_gpu_synchronize() == 0 && every_gpu_free(out) == 0);
    return failure;
}
