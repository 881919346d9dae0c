/* Reading pcapng. The tests that build their own file run in both byte orders. */
#include "tests/unit/capture_support.h"

static bool big_endian;

struct option {
    uint16_t code;
    uint16_t size;
    uint64_t value;
};
#define OPTIONS(...) ((struct option[]){__VA_ARGS__, {0}})

static void put_padding(GString *file)
{
    put_filler(file, -file->len % 4, 0);
}

/* Frees `body`. */
static void put_block(GString *file, uint32_t type, GString *body, const struct option *options)
{
    put_padding(body);
    for (; options && options->code; options++) {
        put(body, big_endian, 2, options->code);
        put(body, big_endian, 2, options->size);
        put(body, big_endian, options->size, options->value);
        put_padding(body);
    }
    put(file, big_endian, 4, type);
    put(file, big_endian, 4, body->len + 12);
    g_string_append_len(file, body->str, (gssize)body->len);
    put(file, big_endian, 4, body->len + 12);
    g_string_free(body, TRUE);
}

static GString *body_of(size_t size, uint64_t value)
{
    GString *body = g_string_new(NULL);
    put(body, big_endian, size, value);
    return body;
}

static GString *put_section(GString *file)
{
    GString *body = body_of(4, 0x1A2B3C4D);
    put(body, big_endian, 2, 1);
    put(body, big_endian, 2, 0);
    put(body, big_endian, 8, UINT64_MAX);
    put_block(file, 0x0A0D0D0A, body, NULL);
    return file;
}

static void put_interface(GString *file, uint16_t link_type, uint32_t snap_length, const struct option *options)
{
    GString *body = body_of(2, link_type);
    put(body, big_endian, 2, 0);
    put(body, big_endian, 4, snap_length);
    put_block(file, 1, body, options);
}

static GString *with_packet(GString *body, uint64_t ticks)
{
    put(body, big_endian, 4, ticks >> 32);
    put(body, big_endian, 4, ticks);
    put(body, big_endian, 4, 5);
    put(body, big_endian, 4, 99);
    return g_string_append(body, "hello");
}

static void put_packet(GString *file, uint32_t interface, uint64_t ticks, const struct option *options)
{
    put_block(file, 6, with_packet(body_of(4, interface), ticks), options);
}

static void put_statistics(GString *file, uint32_t interface, const struct option *options)
{
    GString *body = body_of(4, interface);
    put(body, big_endian, 8, 0);
    put_block(file, 5, body, options);
}

static GString *file_with_one_packet(void)
{
    GString *file = put_section(g_string_new(NULL));
    put_interface(file, 1, 0, NULL);
    put_packet(file, 0, 1, NULL);
    return file;
}

static void reads_what_wireshark_writes(void **state)
{
    g_auto(Reading) ethernet = read_path(ETHERNET_SAMPLE);
    g_auto(Reading) erf = read_path(ERF_SAMPLE);
    g_auto(Reading) nano = read_output("editcap -F nsecpcap \"$ETH\" - | editcap -F pcapng - -");
    assert_same_frames(&nano, &ethernet);
    assert_int_equal(frame_at(&nano, 0)->time_digits, 9);

    g_auto(Reading) mixed = read_output("mergecap -a -F pcapng -w - \"$ETH\" \"$ERF\"");
    assert_fault(&mixed, IBS_FAULT_NONE, ethernet.frames->len + erf.frames->len, "");
    assert_frames_match(&mixed, 0, &ethernet, ethernet.frames->len);
    assert_int_equal(frame_at(&mixed, ethernet.frames->len)->link_type, IBS_LINK_ERF);
    assert_false(mixed.drops_known);
}

static void each_section_has_its_own_byte_order_and_interfaces(void **state)
{
    g_autoptr(GString) file = file_with_one_packet();
    big_endian = !big_endian;
    put_interface(put_section(file), 247, 0, NULL);
    put_interface(file, 276, 0, NULL);
    put_packet(file, 1, 2, NULL);
    put_packet(file, 0, 3, NULL);
    big_endian = !big_endian;
    put_packet(put_section(file), 0, 4, NULL);
    for (size_t block_size = 1; block_size < 400; block_size++) {
        g_auto(Reading) reading = read_memory(file->str, file->len, block_size);
        assert_fault(&reading, IBS_FAULT_DAMAGED, 3, "names interface 0");
        assert_int_equal(frame_at(&reading, 1)->link_type, 276);
        assert_int_equal(frame_at(&reading, 1)->interface, 1);
        assert_int_equal(frame_at(&reading, 2)->link_type, 247);
        assert_int_equal(frame_at(&reading, 2)->length, 99);
        assert_memory_equal(frame_at(&reading, 2)->bytes, "hello", 5);
    }
}

static void converts_every_time_resolution(void **state)
{
    static const struct {
        uint8_t resolution, digits;
        int64_t offset;
        uint64_t ticks;
        int64_t time_ns;
    } cases[] = {
        {0, 0, 0, 7, 7 * SECOND},
        {3, 3, 100, 1500, 101 * SECOND + SECOND / 2},
        {9, 9, -2, 3 * SECOND + 1, SECOND + 1},
        {12, 9, 1700000000, 2500000000999, 1700000002 * SECOND + SECOND / 2},
        {0x80 | 10, 4, 0, 1024 + 256, SECOND + SECOND / 4},
        {0x80 | 32, 9, 0, UINT64_C(1700000000) << 32 | 0xC0000000, 1700000000 * SECOND + SECOND / 4 * 3},
        {0x80 | 62, 9, 0, UINT64_C(3) << 61, SECOND + SECOND / 2},
        {6, 6, INT64_MIN, 5, 0},
        {0, 0, INT64_MAX, UINT64_MAX, UINT32_MAX * SECOND},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) file = put_section(g_string_new(NULL));
        put_interface(file, 1, 0,
                      OPTIONS({2, 3, 0x616161}, {9, 1, cases[i].resolution}, {14, 8, (uint64_t)cases[i].offset}));
        put_packet(file, 0, cases[i].ticks, NULL);
        g_auto(Reading) reading = read_file(file);
        assert_int_equal(frame_at(&reading, 0)->time_ns, cases[i].time_ns);
        assert_int_equal(frame_at(&reading, 0)->time_digits, cases[i].digits);
    }
}

static void numbers_every_kind_of_block_as_wireshark_does(void **state)
{
    g_autoptr(GString) file = put_section(g_string_new(NULL));
    put_interface(file, 1, 5, NULL);
    put_block(file, 2, with_packet(body_of(4, 0), 7), NULL);
    put_block(file, 3, g_string_append(body_of(4, 99), "hello"), NULL);
    put_block(file, 4, body_of(4, 0), NULL);
    put_block(file, 0x12345, body_of(8, 0), NULL);
    put_block(file, 0xBAD, body_of(8, 32473), NULL);
    put_packet(file, 0, 8, NULL);
    g_auto(Reading) reading = read_file(file);
    assert_fault(&reading, IBS_FAULT_NONE, 4, "");
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(frame_at(&reading, i)->captured, 5);
        assert_int_equal(frame_at(&reading, i)->length, 99);
        assert_int_equal(frame_at(&reading, i)->time_ns, 7000);
        assert_memory_equal(frame_at(&reading, i)->bytes, "hello", 5);
    }
    assert_int_equal(frame_at(&reading, 2)->link_type, IBS_LINK_NO_PACKET);

    g_autoptr(GString) numbers = tshark_fields(file, "-e frame.number");
    assert_string_equal(numbers->str, "1\n2\n3\n4\n");
}

static void adds_up_drops_without_counting_any_twice(void **state)
{
    g_autoptr(GString) file = file_with_one_packet();
    put_statistics(file, 0, OPTIONS({5, 8, UINT64_MAX}));
    g_auto(Reading) unknown = read_file(file);
    assert_false(unknown.drops_known);

    put_statistics(file, 0, OPTIONS({5, 8, 0}));
    g_auto(Reading) none = read_file(file);
    assert_true(none.drops_known);
    assert_int_equal(none.drops, 0);

    put_packet(file, 0, 2, OPTIONS({4, 8, 3}));
    put_statistics(file, 0, OPTIONS({5, 8, 3}));
    put_statistics(file, 0, OPTIONS({4, 8, 1000}, {5, 8, 4}, {7, 8, 1}));
    put_interface(put_section(file), 1, 0, NULL);
    put_packet(file, 0, 3, OPTIONS({2, 4, 1}, {4, 8, 20}));
    put_packet(file, 0, 4, OPTIONS({4, 8, 300}));
    g_auto(Reading) reading = read_file(file);
    assert_int_equal(reading.drops, 5 + 20 + 300);
}

static void stops_at_a_damaged_block(void **state)
{
    static const struct {
        size_t offset;
        uint32_t value;
        const char *words;
    } cases[] = {
        {4, 0, "claims 0 bytes"},    {4, 38, "claims 38 bytes"}, {4, 0xFFFFFFFC, "the limit is 16777216"},
        {36, 44, "not end there"},   {20, 9, "too small"},       {20, UINT32_MAX, "too small"},
        {8, 1, "names interface 1"}, {4, 44, "cut short"},       {0, 0x0A0D0D0A, "no byte-order mark"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) file = file_with_one_packet();
        g_autoptr(GString) word = body_of(4, cases[i].value);
        size_t start = file->len;
        put_packet(file, 0, 2, NULL);
        memcpy(file->str + start + cases[i].offset, word->str, word->len);
        g_auto(Reading) reading = read_file(file);
        assert_fault(&reading, IBS_FAULT_DAMAGED, 1, cases[i].words);
    }
    for (uint32_t type = 1; type <= 6; type += type == 3 ? 2 : 1) {
        g_autoptr(GString) file = file_with_one_packet();
        put_block(file, type, body_of(0, 0), NULL);
        g_auto(Reading) reading = read_file(file);
        assert_fault(&reading, IBS_FAULT_DAMAGED, 1, "too small");
    }
}

static void limits_the_interfaces(void **state)
{
    g_autoptr(GString) file = file_with_one_packet();
    for (int i = 1; i < IBS_MAX_INTERFACES; i++)
        put_interface(file, 1, 0, NULL);
    put_packet(file, IBS_MAX_INTERFACES - 1, 2, NULL);
    put_interface(file, 1, 0, NULL);
    g_auto(Reading) reading = read_file(file);
    assert_fault(&reading, IBS_FAULT_DAMAGED, 2, "limit of 65536 interfaces");
}

int main(void)
{
    const struct CMUnitTest converted[] = {cmocka_unit_test(reads_what_wireshark_writes)};
    const struct CMUnitTest built[] = {
        cmocka_unit_test(each_section_has_its_own_byte_order_and_interfaces),
        cmocka_unit_test(converts_every_time_resolution),
        cmocka_unit_test(numbers_every_kind_of_block_as_wireshark_does),
        cmocka_unit_test(adds_up_drops_without_counting_any_twice),
        cmocka_unit_test(stops_at_a_damaged_block),
        cmocka_unit_test(limits_the_interfaces),
    };
    int failures = cmocka_run_group_tests(converted, NULL, NULL);
    failures += cmocka_run_group_tests_name("little-endian", built, NULL, NULL);
    big_endian = true;
    return failures + cmocka_run_group_tests_name("big-endian", built, NULL, NULL);
}
