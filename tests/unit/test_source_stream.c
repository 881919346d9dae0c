/* Reading compressed captures, and pipes. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "tests/unit/capture_support.h"

#define LARGE_SAMPLE CAPTURES "/mad/sweep.pcap"

static const char *const compressors[] = {"gzip", "zstd -q", "xz -1", "lz4 -q -B4"};

static GString *compressed(const char *compressor, const char *path)
{
    g_autofree char *command = g_strdup_printf("%s <'%s'", compressor, path);
    return output_of(command);
}

static void every_compressor_gives_the_same_frames(void **state)
{
    g_auto(Reading) want = read_path(LARGE_SAMPLE);
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        g_autoptr(GString) file = compressed(compressors[i], LARGE_SAMPLE);
        for (size_t block_size = 100; block_size < 1 << 21; block_size *= 100) {
            g_auto(Reading) got = read_memory(file->str, file->len, block_size);
            assert_same_frames(&got, &want);
        }
    }
}

static void reads_members_padding_and_layers(void **state)
{
    g_auto(Reading) want = read_path(ETHERNET_SAMPLE);
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        const char *tool = compressors[i];
        g_autofree char *command = g_strdup_printf(
            "head -c 1001 \"$ETH\" | %s; %s </dev/null; tail -c +1002 \"$ETH\" | %s; head -c 512 /dev/zero", tool, tool,
            tool);
        g_auto(Reading) got = read_output(command);
        assert_same_frames(&got, &want);
    }
    g_auto(Reading) layered = read_output("gzip <\"$ETH\" | zstd -q | xz -1");
    assert_same_frames(&layered, &want);
    g_auto(Reading) parallel = read_output("pzstd -q <\"$ETH\"");
    assert_same_frames(&parallel, &want);
}

static void a_cut_keeps_what_came_before(void **state)
{
    g_auto(Reading) want = read_path(LARGE_SAMPLE);
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        g_autoptr(GString) file = compressed(compressors[i], LARGE_SAMPLE);
        g_auto(Reading) no_trailer = read_memory(file->str, file->len - 1, 4096);
        assert_fault(&no_trailer, IBS_FAULT_DAMAGED, want.frames->len, "data is cut short (after frame");
        g_auto(Reading) most = read_memory(file->str, file->len * 9 / 10, 4096);
        assert_in_range(most.frames->len, 1, want.frames->len - 1);
        assert_fault(&most, IBS_FAULT_DAMAGED, most.frames->len, "data is cut short");
        assert_frames_match(&most, 0, &want, most.frames->len);
        g_auto(Reading) start = read_memory(file->str, 7, 4096);
        assert_fault(&start, IBS_FAULT_DAMAGED, 0, "cut short (before the first frame)");
    }
}

static void a_wrong_checksum_is_reported_after_the_frames(void **state)
{
    g_auto(Reading) want = read_path(ETHERNET_SAMPLE);
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        g_autoptr(GString) file = compressed(compressors[i], ETHERNET_SAMPLE);
        file->str[file->len - 3] ^= 1;
        g_auto(Reading) got = read_memory(file->str, file->len, 1 << 20);
        assert_fault(&got, IBS_FAULT_DAMAGED, want.frames->len, "data is corrupt");
    }
}

static void no_changed_byte_goes_unreported(void **state)
{
    g_auto(Reading) want = read_path(ETHERNET_SAMPLE);
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        g_autoptr(GString) file = compressed(compressors[i], ETHERNET_SAMPLE);
        for (size_t at = 0; at < file->len; at += 23) {
            file->str[at] ^= 0x10;
            g_auto(Reading) got = read_file(file);
            if (got.error.fault == IBS_FAULT_NONE)
                assert_same_frames(&got, &want);
            file->str[at] ^= 0x10;
        }
    }
}

static void refuses_a_window_past_the_limit(void **state)
{
    static const char zstd_frame_with_2_gib_window[] = "\x28\xB5\x2F\xFD\x00\xA8\x01\x00\x00";
    g_auto(Reading) zstd = read_memory(zstd_frame_with_2_gib_window, sizeof zstd_frame_with_2_gib_window - 1, 4096);
    assert_fault(&zstd, IBS_FAULT_DAMAGED, 0, "limit of 256 MiB to decompress; pipe it in from 'zstd -dc --long=31'");
    g_auto(Reading) xz = read_output("xz --lzma2=dict=257MiB,mf=hc3 <\"$ETH\"");
    assert_fault(&xz, IBS_FAULT_DAMAGED, 0, "limit of 256 MiB");
}

/* Feeds a pipe byte by byte, and returns how many bytes had gone in when each frame came out. */
static GArray *trickle(const GString *file)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct ibs_error error;
    struct ibs_source *source = ibs_source_open_fd(ends[0], "pipe", &error);
    assert_true(ibs_source_is_stream(source));
    struct ibs_block block;
    ibs_block_init(&block, 1 << 16);
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t sent = 1; sent <= file->len; sent++) {
        assert_int_equal(write(ends[1], file->str + sent - 1, 1), 1);
        while (ibs_source_fill(source, &block, 0, &error) == IBS_FILL_FRAMES)
            for (size_t i = 0; i < block.frame_count; i++)
                g_array_append_val(arrivals, sent);
    }
    assert_int_equal(ibs_source_fill(source, &block, 1, &error), IBS_FILL_QUIET);
    close(ends[1]);
    assert_int_equal(ibs_source_fill(source, &block, -1, &error), IBS_FILL_END);
    ibs_block_clear(&block);
    ibs_source_close(source);
    return arrivals;
}

static void a_pipe_gives_each_frame_with_its_last_byte(void **state)
{
    g_auto(Reading) want = read_output("editcap -r -F pcap \"$ERF\" - 1-5");
    g_autoptr(GString) pcap = output_of("editcap -r -F pcap \"$ERF\" - 1-5");
    g_autoptr(GString) erf = bare_erf(&want);
    g_autoptr(GArray) from_pcap = trickle(pcap);
    g_autoptr(GArray) from_erf = trickle(erf);
    assert_int_equal(from_pcap->len, 5);
    assert_int_equal(from_erf->len, 5);
    for (size_t i = 0, bytes = 0; i < 5; i++) {
        bytes += frame_at(&want, i)->captured;
        assert_int_equal(g_array_index(from_pcap, size_t, i), 24 + 16 * (i + 1) + bytes);
        assert_int_equal(g_array_index(from_erf, size_t, i), bytes);
    }
}

static void a_compressed_pipe_gives_frames_before_it_ends(void **state)
{
    g_auto(Reading) want = read_path(ETHERNET_SAMPLE);
    for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++) {
        g_autoptr(GString) file = compressed(compressors[i], ETHERNET_SAMPLE);
        g_autoptr(GArray) arrivals = trickle(file);
        assert_int_equal(arrivals->len, want.frames->len);
        assert_true(g_array_index(arrivals, size_t, 0) < file->len);
    }
}

static void ignore(int signal_number)
{
}

static void a_named_pipe_opens_at_once_and_a_signal_ends_the_wait(void **state)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "fifo", NULL);
    assert_int_equal(mkfifo(path, 0600), 0);
    struct ibs_error error;
    struct ibs_source *source = ibs_source_open_file(path, &error);
    unlink(path);
    rmdir(folder);

    struct ibs_block block;
    ibs_block_init(&block, 4096);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000, .it_interval.tv_usec = 5000}, NULL);
    assert_int_equal(ibs_source_fill(source, &block, -1, &error), IBS_FILL_QUIET);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    ibs_block_clear(&block);
    ibs_source_close(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_compressor_gives_the_same_frames),
        cmocka_unit_test(reads_members_padding_and_layers),
        cmocka_unit_test(a_cut_keeps_what_came_before),
        cmocka_unit_test(a_wrong_checksum_is_reported_after_the_frames),
        cmocka_unit_test(no_changed_byte_goes_unreported),
        cmocka_unit_test(refuses_a_window_past_the_limit),
        cmocka_unit_test(a_pipe_gives_each_frame_with_its_last_byte),
        cmocka_unit_test(a_compressed_pipe_gives_frames_before_it_ends),
        cmocka_unit_test(a_named_pipe_opens_at_once_and_a_signal_ends_the_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
