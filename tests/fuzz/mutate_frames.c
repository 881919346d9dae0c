/* Mutates frames as a network or a faulty adapter would, so that a conversation stays nearly valid. Changing bytes at
 * random would mostly make packets of other QPs, or no RDMA at all. The input is one byte, then struct fuzz_frames. */
#include <string.h>

#include "tests/fuzz/input.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* In a frame with its prefix. From IP_LENGTH on they fit untagged RoCE over IPv4. */
enum {
    TIME_STEP = 1,
    CUT_BYTES = 2,
    IP_LENGTH = FUZZ_PREFIX_SIZE + 16,
    UDP_LENGTH = FUZZ_PREFIX_SIZE + 38,
    OPCODE = FUZZ_PREFIX_SIZE + 42,
    PSN_LOW = OPCODE + 10,
    SYNDROME = OPCODE + 12,
    RETH_LENGTH_LOW = OPCODE + 26
};

enum mutation {
    LOSE,
    REPEAT,
    MOVE,
    DELAY,
    SHIFT_PSN, /* from here on, a frame that is not Ethernet has its bytes changed */
    CHANGE_OPCODE,
    CHANGE_SYNDROME,
    RESIZE_PAYLOAD,
    RESIZE_MESSAGE,
    CHANGE_BYTES,
    MUTATIONS
};

static guint below(GRand *random, guint end)
{
    return g_rand_int(random) % end;
}

static void set_byte(GString *frame, size_t offset, guint value)
{
    if (offset < frame->len)
        frame->str[offset] = (char)value;
}

static void add_be16(GString *frame, size_t offset, int amount)
{
    if (offset + 2 > frame->len)
        return;
    guint value = (guint)(ibs_be16((const uint8_t *)frame->str + offset) + amount);
    set_byte(frame, offset, value >> 8);
    set_byte(frame, offset + 1, value);
}

static void mutate(GQueue *frames, GRand *random)
{
    guint index = below(random, frames->length);
    GString *frame = g_queue_peek_nth(frames, index);
    int nearby = MAX(0, (int)index + g_rand_int_range(random, -2, 9));
    int step = g_rand_boolean(random) ? 1 : -1;
    int bytes = step * (4 << below(random, 9));
    guint mutation = below(random, MUTATIONS);
    bool is_ethernet = frame->len && fuzz_link_type((uint8_t)frame->str[0]) == IBS_LINK_ETHERNET;
    switch (mutation < SHIFT_PSN || is_ethernet ? mutation : CHANGE_BYTES) {
    case LOSE:
        g_string_free(g_queue_pop_nth(frames, index), TRUE);
        break;
    case REPEAT:
        g_queue_push_nth(frames, g_string_new_len(frame->str, (gssize)frame->len), nearby);
        break;
    case MOVE:
        g_queue_push_nth(frames, g_queue_pop_nth(frames, index), nearby);
        break;
    case DELAY:
        set_byte(frame, TIME_STEP, below(random, 256));
        break;
    case SHIFT_PSN:
        add_be16(frame, PSN_LOW, step * g_rand_int_range(random, 1, 4));
        break;
    case CHANGE_OPCODE:
        set_byte(frame, OPCODE, below(random, 0x18));
        break;
    case CHANGE_SYNDROME:
        set_byte(frame, SYNDROME, below(random, 4) << 5 | below(random, 5));
        break;
    case RESIZE_PAYLOAD:
        add_be16(frame, CUT_BYTES, bytes);
        add_be16(frame, IP_LENGTH, bytes);
        add_be16(frame, UDP_LENGTH, bytes);
        break;
    case RESIZE_MESSAGE:
        add_be16(frame, RETH_LENGTH_LOW, bytes);
        break;
    default:
        if (frame->len)
            g_string_truncate(frame, LLVMFuzzerMutate((uint8_t *)frame->str, frame->len, frame->len));
    }
}

static void split(const uint8_t *rest, const uint8_t *end, GQueue *frames)
{
    for (const uint8_t *next; (next = memmem(rest, (size_t)(end - rest), FUZZ_SEPARATOR, FUZZ_SEPARATOR_SIZE));
         rest = next + FUZZ_SEPARATOR_SIZE)
        g_queue_push_tail(frames, g_string_new_len((const char *)rest, next - rest));
    g_queue_push_tail(frames, g_string_new_len((const char *)rest, end - rest));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (!size || seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GQueue frames = G_QUEUE_INIT;
    split(data + 1, data + size, &frames);
    mutate(&frames, random);

    g_autoptr(GString) joined = g_string_new_len((const char *)data, 1);
    for (GString *frame; (frame = g_queue_pop_head(&frames)); g_string_free(frame, TRUE)) {
        g_string_append_len(joined, frame->str, (gssize)frame->len);
        g_string_append(joined, frames.length ? FUZZ_SEPARATOR : "");
    }
    size = MIN(joined->len, max_size);
    memcpy(data, joined->str, size);
    return size;
}
