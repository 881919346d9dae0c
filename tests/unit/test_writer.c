/* Writing captures, and the BPF filter. */
#include <signal.h>
#include <sys/resource.h>

#include "lib/capture/bpf.h"
#include "lib/capture/writer.h"
#include "tests/unit/capture_support.h"

static char *folder;
static char *path; /* $OUT in commands */

static int make_folder(void **state)
{
    folder = g_dir_make_tmp(NULL, NULL);
    path = g_build_filename(folder, "out.pcap", NULL);
    return !g_setenv("OUT", path, TRUE);
}

/* Fails where a temporary file was left behind. */
static int remove_folder(void **state)
{
    unlink(path);
    int result = rmdir(folder);
    g_free(path);
    g_free(folder);
    return result;
}

static bool add_all(struct ibs_writer *writer, const Reading *reading, struct ibs_error *error)
{
    for (size_t i = 0; i < reading->frames->len; i++)
        if (!ibs_writer_add(writer, frame_at(reading, i), error))
            return false;
    return true;
}

static void write_all(const char *target, const Reading *first, const Reading *second)
{
    struct ibs_error error;
    struct ibs_writer *writer = ibs_writer_open(target, &error);
    assert_true(add_all(writer, first, &error) && (!second || add_all(writer, second, &error)));
    assert_true(ibs_writer_close(writer, &error));
}

static void assert_same_output(const char *command, const char *other)
{
    g_autoptr(GString) got = output_of(command);
    g_autoptr(GString) want = output_of(other);
    assert_true(want->len > 0);
    assert_int_equal(got->len, want->len);
    assert_memory_equal(got->str, want->str, want->len);
}

#define TSHARK "tshark -T fields -e frame.len -e infiniband.bth.psn 2>/dev/null -r "

static void a_copy_is_what_tcpdump_wrote(void **state)
{
    g_auto(Reading) sample = read_path(ETHERNET_SAMPLE);
    write_all(path, &sample, NULL);
    assert_same_output("tcpdump -r \"$OUT\" -w - 2>/dev/null | tail -c +21",
                       "tcpdump -r \"$ETH\" -w - 2>/dev/null | tail -c +21");
}

static void infiniband_gets_ibdumps_framing_and_keeps_nanoseconds(void **state)
{
    g_auto(Reading) bare = read_path(ERF_SAMPLE);
    g_auto(Reading) framed = read_path(ERF_SAMPLE);
    for (size_t i = 0; i < bare.frames->len; i++) {
        struct ibs_frame *frame = frame_at(&bare, i);
        frame->length = frame->captured -= 16;
        memmove((void *)frame->bytes, frame->bytes + 16, frame->captured);
        frame->link_type = IBS_LINK_INFINIBAND;
        frame->time_ns = 1700000000 * SECOND + 999999999;
        frame->time_digits = 9;
    }
    write_all(path, &bare, NULL);
    g_auto(Reading) written = read_path(path);
    assert_int_equal(written.frames->len, framed.frames->len);
    for (size_t i = 0; i < written.frames->len; i++)
        assert_memory_equal(frame_at(&written, i)->bytes + 8, frame_at(&framed, i)->bytes + 8,
                            frame_at(&framed, i)->captured - 8);
    assert_int_equal(frame_at(&written, 0)->time_ns, 1700000000 * SECOND + 999999999);
    assert_same_output(TSHARK "\"$OUT\" -e frame.time_epoch", TSHARK "\"$ERF\" | sed 's/$/\t1700000000.999999999/'");
}

static void mixed_link_types_come_out_whole(void **state)
{
    g_auto(Reading) ethernet = read_path(ETHERNET_SAMPLE);
    g_auto(Reading) erf = read_path(ERF_SAMPLE);
    write_all(path, &ethernet, &erf);
    g_auto(Reading) written = read_path(path);
    assert_frames_match(&written, 0, &ethernet, ethernet.frames->len);
    assert_frames_match(&written, ethernet.frames->len, &erf, erf.frames->len);
    assert_same_output(TSHARK "\"$OUT\"", TSHARK "\"$ETH\"; " TSHARK "\"$ERF\"");

    FILE *pipe = popen("cmp - \"$OUT\"", "w"); /* NOLINT(cert-env33-c,bugprone-command-processor) */
    g_autofree char *pipe_path = g_strdup_printf("/dev/fd/%d", fileno(pipe));
    write_all(pipe_path, &ethernet, &erf);
    assert_int_equal(pclose(pipe), 0);
}

static void a_second_interface_and_a_finer_time_are_kept(void **state)
{
    g_auto(Reading) sample = read_path(ETHERNET_SAMPLE);
    frame_at(&sample, 3)->interface = 7;
    frame_at(&sample, 5)->time_ns += 1;
    frame_at(&sample, 5)->time_digits = 9;
    write_all(path, &sample, NULL);
    g_auto(Reading) written = read_path(path);
    assert_same_frames(&written, &sample);
    assert_int_equal(frame_at(&written, 2)->interface, frame_at(&written, 4)->interface);
    assert_int_not_equal(frame_at(&written, 2)->interface, frame_at(&written, 3)->interface);
}

static void no_frames_still_make_a_capture(void **state)
{
    struct ibs_error error;
    assert_true(ibs_writer_close(ibs_writer_open(path, &error), &error));
    assert_same_output("tcpdump --count -r \"$OUT\" 2>/dev/null", "echo 0 packets");
}

static void a_full_disk_leaves_the_frames_that_fit(void **state)
{
    g_auto(Reading) sample = read_path(ETHERNET_SAMPLE);
    size_t room = 24 + 3 * 16 + 5;
    for (size_t i = 0; i < 3; i++)
        room += frame_at(&sample, i)->captured;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    (void)signal(SIGXFSZ, SIG_IGN);

    struct ibs_error error;
    struct ibs_writer *writer = ibs_writer_open(path, &error);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
    bool flushed = add_all(writer, &sample, &error) && ibs_writer_flush(writer, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(flushed);
    assert_false(add_all(writer, &sample, &error));
    assert_false(ibs_writer_close(writer, &error));
    assert_contains(error.message, "out.pcap: cannot be written: File too large");
    g_auto(Reading) written = read_path(path);
    assert_fault(&written, IBS_FAULT_NONE, 3, "");
}

static size_t count_kept(const char *expression, const Reading *reading)
{
    struct ibs_error error;
    struct ibs_bpf *filter = ibs_bpf_new(expression, &error);
    assert_non_null(filter);
    size_t kept = 0;
    for (size_t i = 0; i < reading->frames->len; i++) {
        enum ibs_bpf_result result = ibs_bpf_match(filter, frame_at(reading, i), &error);
        assert_int_not_equal(result, IBS_BPF_FAILED);
        kept += result == IBS_BPF_KEEP;
    }
    ibs_bpf_free(filter);
    return kept;
}

static void wrap_in_erf(struct ibs_frame *frame)
{
    GString *record = g_string_new(NULL);
    put(record, true, 8, 0);
    put(record, true, 2, 0x8204); /* Ethernet, after an extension header */
    put(record, true, 4, (frame->captured + 26) << 16);
    put(record, true, 2, frame->length);
    put_filler(record, 8 + 2, 0);
    g_string_append_len(record, (const char *)frame->bytes, frame->captured);
    clear_frame(frame);
    frame->link_type = IBS_LINK_ERF;
    frame->length = frame->captured = (uint32_t)record->len;
    frame->bytes = (uint8_t *)g_string_free(record, FALSE);
}

static void bpf_keeps_what_tcpdump_keeps_under_each_link_type(void **state)
{
#define ACKS "udp port 4791 and udp[8] = 17"
    g_auto(Reading) want = read_output("tcpdump -r \"$ETH\" -w - '" ACKS "' 2>/dev/null");
    assert_true(want.frames->len > 0);
    g_auto(Reading) reading = read_path(ETHERNET_SAMPLE);
    assert_int_equal(count_kept(ACKS, &reading), want.frames->len);
    for (size_t i = 0; i < reading.frames->len; i++)
        wrap_in_erf(frame_at(&reading, i));
    assert_int_equal(count_kept(ACKS, &reading), want.frames->len);

    g_auto(Reading) raw_ip = read_output("editcap -F pcap -C 14 -L -T rawip \"$ETH\" -");
    assert_int_equal(count_kept(ACKS, &raw_ip), want.frames->len);
    assert_int_equal(count_kept("arp", &raw_ip), 0);
}

static void bpf_counts_infiniband_bytes_from_the_lrh(void **state)
{
    g_auto(Reading) reading = read_path(ERF_SAMPLE);
    g_auto(Reading) want = read_output("tshark -r \"$ERF\" -w - -Y 'infiniband.lrh.slid == 1' 2>/dev/null");
    assert_in_range(want.frames->len, 1, reading.frames->len - 1);
    assert_int_equal(count_kept("link[6:2] = 1", &reading), want.frames->len);
}

static void bpf_says_what_does_not_compile(void **state)
{
    struct ibs_error error;
    assert_null(ibs_bpf_new("udp and and", &error));
    assert_contains(error.message, "syntax error");

    struct ibs_bpf *filter = ibs_bpf_new("vlan 5", &error);
    const struct ibs_frame frame = {.bytes = (const uint8_t *)"", .link_type = IBS_LINK_RAW_IP};
    assert_int_equal(ibs_bpf_match(filter, &frame, &error), IBS_BPF_FAILED);
    assert_contains(error.message, "'vlan 5' does not compile for Raw IP frames");
    ibs_bpf_free(filter);
}

#define WRITING_TEST(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WRITING_TEST(a_copy_is_what_tcpdump_wrote),
        WRITING_TEST(infiniband_gets_ibdumps_framing_and_keeps_nanoseconds),
        WRITING_TEST(mixed_link_types_come_out_whole),
        WRITING_TEST(a_second_interface_and_a_finer_time_are_kept),
        WRITING_TEST(no_frames_still_make_a_capture),
        WRITING_TEST(a_full_disk_leaves_the_frames_that_fit),
        cmocka_unit_test(bpf_keeps_what_tcpdump_keeps_under_each_link_type),
        cmocka_unit_test(bpf_counts_infiniband_bytes_from_the_lrh),
        cmocka_unit_test(bpf_says_what_does_not_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
