/* For the tests of lib/capture: builds files in memory, runs the tools that make others, and reads them. */
#ifndef TESTS_UNIT_CAPTURE_SUPPORT_H
#define TESTS_UNIT_CAPTURE_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>
#include <glib.h>

#include "lib/capture/source.h"

#define ETHERNET_SAMPLE CAPTURES "/roce/rping.pcap"
#define ERF_SAMPLE CAPTURES "/mad/badkeys.pcap"
#define SECOND INT64_C(1000000000)

#define assert_contains(text, part) \
    if (!strstr(text, part)) \
    fail_msg("'%s' lacks '%s'", text, part)

/* Everything that a source gave. The frames own copies of their bytes. */
typedef struct {
    GArray *frames;
    struct ibs_error error;
    bool drops_known;
    uint64_t drops;
} Reading;

static inline void clear_frame(void *frame)
{
    g_free((void *)((struct ibs_frame *)frame)->bytes);
}

static inline void reading_clear(Reading *reading)
{
    g_array_unref(reading->frames);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static inline struct ibs_frame *frame_at(const Reading *reading, size_t index)
{
    assert_true(index < reading->frames->len);
    return &g_array_index(reading->frames, struct ibs_frame, index);
}

/* Each fill gets a new block, so that a source which kept pointers into the last one is caught. */
static inline Reading read_source(struct ibs_source *source, size_t block_size)
{
    assert_non_null(source);
    Reading reading = {.frames = g_array_new(FALSE, FALSE, sizeof(struct ibs_frame))};
    g_array_set_clear_func(reading.frames, clear_frame);
    for (enum ibs_fill fill = IBS_FILL_FRAMES; fill == IBS_FILL_FRAMES;) {
        struct ibs_block block;
        ibs_block_init(&block, block_size);
        fill = ibs_source_fill(source, &block, -1, &reading.error);
        assert_int_equal(fill == IBS_FILL_FRAMES, block.frame_count > 0);
        assert_int_equal(fill == IBS_FILL_FAILED, reading.error.fault != IBS_FAULT_NONE);
        for (size_t i = 0; i < block.frame_count; i++) {
            struct ibs_frame frame = block.frames[i];
            frame.bytes = memcpy(g_malloc(frame.captured + 1), frame.bytes, frame.captured);
            g_array_append_val(reading.frames, frame);
        }
        memset(block.buffer, 0xEE, block.buffer_size);
        ibs_block_clear(&block);
    }
    reading.drops_known = ibs_source_drops(source, &reading.drops);
    ibs_source_close(source);
    return reading;
}

static inline Reading read_path(const char *path)
{
    struct ibs_error error;
    return read_source(ibs_source_open_file(path, &error), 4096);
}

static inline Reading read_memory(const void *bytes, size_t size, size_t block_size)
{
    int fd = memfd_create("capture", 0);
    assert_int_equal(pwrite(fd, bytes, size, 0), size);
    struct ibs_error error;
    return read_source(ibs_source_open_fd(fd, "sample", &error), block_size);
}

static inline Reading read_file(const GString *file)
{
    return read_memory(file->str, file->len, 4096);
}

/* What a shell command prints, with the Ethernet sample as $ETH and the ERF one as $ERF. */
static inline GString *output_of(const char *command)
{
    g_setenv("ETH", ETHERNET_SAMPLE, TRUE);
    g_setenv("ERF", ERF_SAMPLE, TRUE);
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c,bugprone-command-processor): the tests' own commands */
    GString *output = g_string_new(NULL);
    for (int byte = 0; (byte = getc(pipe)) != EOF;)
        g_string_append_c(output, (char)byte);
    if (pclose(pipe) != 0)
        fail_msg("failed: %s", command);
    return output;
}

/* These fields of each frame in `file`, as tshark prints them. */
static inline GString *tshark_fields(const GString *file, const char *fields)
{
    int fd = memfd_create("capture", 0);
    assert_int_equal(write(fd, file->str, file->len), file->len);
    g_autofree char *command = g_strdup_printf("tshark -r /dev/fd/%d -T fields %s 2>/dev/null", fd, fields);
    GString *output = output_of(command);
    close(fd);
    return output;
}

/* The records of an ERF capture without their pcap headers. */
static inline GString *bare_erf(const Reading *reading)
{
    GString *file = g_string_new(NULL);
    for (size_t i = 0; i < reading->frames->len; i++)
        g_string_append_len(file, (const char *)frame_at(reading, i)->bytes, frame_at(reading, i)->captured);
    return file;
}

static inline Reading read_output(const char *command)
{
    g_autoptr(GString) file = output_of(command);
    return read_file(file);
}

/* `part` holds, from its frame `from` on, the first `count` frames of `whole`. */
static inline void assert_frames_match(const Reading *part, size_t from, const Reading *whole, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct ibs_frame *got = frame_at(part, from + i);
        const struct ibs_frame *want = frame_at(whole, i);
        assert_int_equal(got->time_ns, want->time_ns);
        assert_int_equal(got->length, want->length);
        assert_int_equal(got->captured, want->captured);
        assert_int_equal(got->link_type, want->link_type);
        assert_memory_equal(got->bytes, want->bytes, want->captured);
    }
}

static inline void assert_same_frames(const Reading *got, const Reading *want)
{
    assert_string_equal(got->error.message, "");
    assert_int_equal(got->frames->len, want->frames->len);
    assert_frames_match(got, 0, want, want->frames->len);
}

static inline void assert_fault(const Reading *reading, enum ibs_fault fault, size_t frames, const char *words)
{
    assert_contains(reading->error.message, words);
    assert_int_equal(reading->error.fault, fault);
    assert_int_equal(reading->frames->len, frames);
}

/* Appends `value` as `size` bytes. */
static inline void put(GString *file, bool big_endian, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        g_string_append_c(file, (char)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

static inline void put_filler(GString *file, size_t size, char byte)
{
    g_string_set_size(file, file->len + size);
    memset(file->str + file->len - size, byte, size);
}

#endif
