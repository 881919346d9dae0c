/* Reading classic pcap and bare ERF, and refusing what is no capture. */
#include <pcap/pcap.h>

#include "tests/unit/capture_support.h"

static GString *pcap_header(bool big_endian, uint32_t magic, uint32_t link_type)
{
    GString *file = g_string_new(NULL);
    put(file, big_endian, 4, magic);
    put(file, big_endian, 2, 2);
    put(file, big_endian, 2, 4);
    put(file, big_endian, 8, 0);
    put(file, big_endian, 4, 65535);
    put(file, big_endian, 4, link_type);
    return file;
}

static void put_record(GString *file, bool big_endian, uint32_t captured, uint32_t length)
{
    const uint32_t words[] = {0x90000000, 123456, captured, length};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put(file, big_endian, 4, words[i]);
    put_filler(file, captured, 'x');
}

static void put_erf(GString *file, uint8_t type, uint8_t flags, uint16_t loss, uint16_t size, uint16_t wire_length)
{
    put(file, false, 8, UINT64_C(1700000000) << 32 | 0x40000000);
    put(file, true, 2, type << 8 | flags);
    put(file, true, 2, size);
    put(file, true, 2, loss);
    put(file, true, 2, wire_length);
    put_filler(file, size - 16, 0);
}

static void agrees_with_libpcap_at_any_block_size(void **state)
{
    g_autoptr(GString) file = output_of("cat \"$ETH\"");
    for (size_t block_size = 0; block_size < 1 << 20; block_size = block_size * 7 + 1) {
        g_auto(Reading) reading = read_memory(file->str, file->len, block_size);
        char reason[PCAP_ERRBUF_SIZE];
        pcap_t *oracle = pcap_open_offline_with_tstamp_precision(ETHERNET_SAMPLE, PCAP_TSTAMP_PRECISION_NANO, reason);
        struct pcap_pkthdr *header = NULL;
        const uint8_t *bytes = NULL;
        size_t count = 0;
        while (pcap_next_ex(oracle, &header, &bytes) == 1) {
            const struct ibs_frame *frame = frame_at(&reading, count++);
            assert_int_equal(frame->time_ns, header->ts.tv_sec * SECOND + header->ts.tv_usec);
            assert_int_equal(frame->captured, header->caplen);
            assert_int_equal(frame->length, header->len);
            assert_memory_equal(frame->bytes, bytes, header->caplen);
        }
        pcap_close(oracle);
        assert_true(count > 10);
        assert_int_equal(reading.frames->len, count);
        assert_false(reading.drops_known);
    }
}

static void reads_both_byte_orders_and_precisions(void **state)
{
    const uint32_t ethernet_with_fcs = 0x24000001;
    for (int form = 0; form < 4; form++) {
        bool big_endian = form & 1;
        bool nano = form & 2;
        g_autoptr(GString) file = pcap_header(big_endian, nano ? 0xA1B23C4D : 0xA1B2C3D4, ethernet_with_fcs);
        put_record(file, big_endian, 60, 1500);
        put_record(file, big_endian, 70000, 10);
        put_record(file, big_endian, 0, 0);
        g_auto(Reading) reading = read_file(file);
        assert_fault(&reading, IBS_FAULT_NONE, 3, "");
        assert_int_equal(frame_at(&reading, 0)->time_ns, 0x90000000 * SECOND + (nano ? 123456 : 123456000));
        assert_int_equal(frame_at(&reading, 0)->time_digits, nano ? 9 : 6);
        assert_int_equal(frame_at(&reading, 0)->link_type, IBS_LINK_ETHERNET);
        assert_int_equal(frame_at(&reading, 0)->length, 1500);
        assert_int_equal(frame_at(&reading, 1)->length, 70000);
    }
}

static void reads_files_joined_by_cat(void **state)
{
    g_auto(Reading) first = read_path(ETHERNET_SAMPLE);
    g_auto(Reading) second = read_path(ERF_SAMPLE);
    g_auto(Reading) joined = read_output("cat \"$ETH\"; editcap -F nsecpcap \"$ETH\" -; cat \"$ERF\"");
    size_t count = first.frames->len;
    assert_fault(&joined, IBS_FAULT_NONE, 2 * count + second.frames->len, "");
    assert_frames_match(&joined, count, &first, count);
    assert_frames_match(&joined, 2 * count, &second, second.frames->len);
}

static void a_cut_at_any_byte_keeps_the_whole_records(void **state)
{
    g_autoptr(GString) file = pcap_header(false, 0xA1B2C3D4, 1);
    for (int i = 0; i < 3; i++)
        put_record(file, false, 20, 20);
    for (size_t size = 4; size <= file->len; size++) {
        g_auto(Reading) reading = read_memory(file->str, size, 50);
        bool between_records = size >= 24 && (size - 24) % 36 == 0;
        assert_fault(&reading, between_records ? IBS_FAULT_NONE : IBS_FAULT_DAMAGED, size < 24 ? 0 : (size - 24) / 36,
                     between_records ? "" : "sample: cut short");
    }
    g_auto(Reading) reading = read_memory(file->str, file->len - 1, 50);
    assert_contains(reading.error.message, "after frame 2, at byte 96");
}

static void stops_at_a_record_past_the_limit(void **state)
{
    g_autoptr(GString) file = pcap_header(false, 0xA1B2C3D4, 1);
    put_record(file, false, IBS_MAX_FRAME_SIZE, 0);
    put_record(file, false, IBS_MAX_FRAME_SIZE + 1, 0);
    g_auto(Reading) reading = read_file(file);
    assert_fault(&reading, IBS_FAULT_DAMAGED, 1, "claims 1048577 bytes");
}

static void takes_no_frames_from_the_zeros_that_a_crash_leaves(void **state)
{
    g_autoptr(GString) file = pcap_header(false, 0xA1B2C3D4, 1);
    put_record(file, false, 60, 60);
    put_filler(file, 4096, 0);
    g_auto(Reading) reading = read_file(file);
    assert_fault(&reading, IBS_FAULT_DAMAGED, 1, "zeros");
}

static void reads_bare_erf_as_wireshark_does(void **state)
{
    g_auto(Reading) sample = read_path(ERF_SAMPLE);
    g_autoptr(GString) file = bare_erf(&sample);
    g_auto(Reading) reading = read_file(file);
    g_autoptr(GString) want = tshark_fields(file, "-e frame.time_epoch -e erf.rlen");
    g_autoptr(GString) got = g_string_new(NULL);
    for (size_t i = 0; i < reading.frames->len; i++) {
        const struct ibs_frame *frame = frame_at(&reading, i);
        assert_int_equal(frame->link_type, IBS_LINK_ERF);
        g_string_append_printf(got, "%d.%09d\t%u\n", (int)(frame->time_ns / SECOND), (int)(frame->time_ns % SECOND),
                               frame->captured);
    }
    assert_true(want->len > 0);
    assert_string_equal(got->str, want->str);
}

static void counts_erf_loss_but_not_colour_or_padding(void **state)
{
    g_autoptr(GString) file = g_string_new(NULL);
    put_erf(file, 21, 4, 3, 48, 30);
    put_erf(file, 48, 0, 0, 64, 0);
    put_erf(file, 11, 4, 500, 80, 62);
    put_erf(file, 21 | 0x80, 5, 4, 64, 4096);
    g_auto(Reading) reading = read_file(file);
    assert_fault(&reading, IBS_FAULT_NONE, 3, "");
    assert_true(reading.drops_known);
    assert_int_equal(reading.drops, 7);
    assert_int_equal(frame_at(&reading, 0)->time_ns, 1700000000 * SECOND + SECOND / 4);
    assert_int_equal(frame_at(&reading, 2)->interface, 1);
    assert_int_equal(frame_at(&reading, 2)->length, 16 + 8 + 4096);

    put_filler(file, 16, 0);
    g_auto(Reading) damaged = read_file(file);
    assert_fault(&damaged, IBS_FAULT_DAMAGED, 3, "an ERF record claims type 0");
}

/* Tabs and line ends are ERF record types, and any two letters are a record's length. */
static void no_text_passes_for_erf(void **state)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t column = 0; column < 16; column++) {
        for (const char *odd = "\t\n\r0"; *odd; odd++) {
            g_autoptr(GString) text = g_string_new(NULL);
            put_filler(text, 0x6161 - 1, 'a');
            text->str[column] = *odd;
            g_string_append_c(text, '\n');
            for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
                gsize size = 0;
                g_autofree char *bytes = g_convert(text->str, -1, encodings[i], "UTF-8", NULL, &size, NULL);
                g_auto(Reading) reading = read_memory(bytes, size, 4096);
                assert_fault(&reading, IBS_FAULT_UNUSABLE, 0, i == 0 ? "is text" : "not a pcap");
            }
        }
    }
}

static void names_what_it_cannot_read(void **state)
{
    static const char *const cases[][2] = {
        {"true", "sample: is empty"},
        {"gzip </dev/null", "is empty"},
        {"echo notes", "is text"},
        {"echo notes | gzip", "is text"},
        {"head -c 5000 /dev/zero", "not a pcap, pcapng or ERF capture"},
        {"printf BZh91AY", "bzip2 -dc"},
        {"printf 'PK\\003\\004'", "unzip -p"},
        {"tar -C " CAPTURES " -cz roce/rping.pcap", "tar -xOf"},
        {"editcap -F snoop \"$ETH\" -", "snoop capture"},
        {"editcap -F modpcap \"$ETH\" -", "editcap -F pcapng"},
        {"editcap -F ngsniffer \"$ETH\" -", "Sniffer (DOS)"},
        {"gzip <\"$ETH\" | gzip | gzip | gzip", "more than three times"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Reading) reading = read_output(cases[i][0]);
        assert_fault(&reading, IBS_FAULT_UNUSABLE, 0, cases[i][1]);
    }
}

static void a_path_that_cannot_be_opened_is_named_safely(void **state)
{
    struct ibs_error error;
    assert_null(ibs_source_open_file("/no/größe\n\033[2J", &error));
    assert_string_equal(error.message, "/no/größe\\x0a\\x1b[2J: cannot be opened: No such file or directory");
    assert_null(ibs_source_open_file(CAPTURES, &error));
    assert_contains(error.message, "is a folder");
    g_autofree char *long_name = g_strnfill(3000, 'n');
    assert_null(ibs_source_open_file(long_name, &error));
    assert_contains(error.message, "name too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_libpcap_at_any_block_size),
        cmocka_unit_test(reads_both_byte_orders_and_precisions),
        cmocka_unit_test(reads_files_joined_by_cat),
        cmocka_unit_test(a_cut_at_any_byte_keeps_the_whole_records),
        cmocka_unit_test(stops_at_a_record_past_the_limit),
        cmocka_unit_test(takes_no_frames_from_the_zeros_that_a_crash_leaves),
        cmocka_unit_test(reads_bare_erf_as_wireshark_does),
        cmocka_unit_test(counts_erf_loss_but_not_colour_or_padding),
        cmocka_unit_test(no_text_passes_for_erf),
        cmocka_unit_test(names_what_it_cannot_read),
        cmocka_unit_test(a_path_that_cannot_be_opened_is_named_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
