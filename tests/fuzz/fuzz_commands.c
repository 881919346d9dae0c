/* Fuzzes whole commands, for the output formats that only they have. The first byte chooses one. */
#include <fcntl.h>
#include <unistd.h>

#include "cli/commands.h"
#include "lib/capture/writer.h"
#include "tests/fuzz/input.h"

/* seeds.py reads this table. */
static const struct {
    enum cli_status (*run)(int argc, char **argv);
    const char *options;
} commands[] = {
    {cli_stats, ""},
    {cli_stats, "--json --verify-crc"},
    {cli_stats, "--csv --threads=3"},
    {cli_stats, "--json --interval 1h"},
    {cli_dump, "-e frame -e bth.opcode_name -e notice.details.gid -e node_description.node_string"},
    {cli_dump, "--where notice.trap_number~=128"},
    {cli_fabric, ""},
    {cli_fabric, "--json"},
    {cli_fabric, "--dot"},
    {cli_report, "-o -"},
    {cli_watch, ""},
    {cli_watch, "--json"},
};

static const char *write_capture(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, 0);
    struct ibs_error error;
    struct ibs_writer *writer = ibs_writer_open(path, &error);
    g_assert_nonnull(writer);
    struct fuzz_frames frames = {.rest = data, .size = size};
    while (fuzz_next_frame(&frames))
        ibs_writer_add(writer, &frames.packet.frame, &error);
    ibs_writer_close(writer, &error);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    int nowhere = open("/dev/null", O_WRONLY);
    g_assert_true(nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0 && close(nowhere) == 0);

    size_t choice = data[0] % G_N_ELEMENTS(commands);
    g_autofree char *line =
        g_strjoin(" ", "ibscope --threads=1", write_capture(data + 1, size - 1), commands[choice].options, NULL);
    g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", 0);
    guint count = g_strv_length(words);
    g_autofree char **argv = g_memdup2(words, (count + 1) * sizeof *words); /* parsing removes words */
    g_assert_cmpint(commands[choice].run((int)count, argv), !=, CLI_FAILED);
    return 0;
}
