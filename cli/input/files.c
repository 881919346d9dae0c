/* The files of a command, by their inodes: no output may cost a capture, or a file that is also read. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input/state.h"
#include "cli/render/output.h"
#include "lib/capture/peek.h"

static bool find_file(const char *path, int standard, struct stat *file)
{
    return (g_str_equal(path, "-") ? fstat(standard, file) : stat(path, file)) == 0;
}

bool cli_input_reads_a_pipe(const struct cli_input *input)
{
    struct stat file;
    for (char **name = input->names; *name; name++)
        if (find_file(*name, STDIN_FILENO, &file) && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
            return true;
    return false;
}

void cli_input_also_reads(struct cli_input *input, const char *path)
{
    if (path)
        g_ptr_array_add(input->also_read, g_strdup(path));
}

static bool check_output_name(const char *path)
{
    if (!*path)
        cli_say("the output's name is empty: give a file name, or - for standard output");
    else if (path[0] == '-' && path[1])
        cli_say("the output's name is missing before %s; for a file of that name, write ./%s", path, path);
    else if (g_regex_match_simple("\\.(gz|zst|xz|lz4)$", path, G_REGEX_RAW, 0))
        cli_say("%s would not be compressed: drop the suffix, or write to - and pipe that into the compressor", path);
    else
        return true;
    return false;
}

static bool spares(const struct stat *output, const char *name)
{
    struct stat other;
    if (!find_file(name, STDIN_FILENO, &other) || other.st_dev != output->st_dev || other.st_ino != output->st_ino)
        return true;
    cli_say("the output would overwrite the input %s: choose another name", name);
    return false;
}

bool cli_output_spares(const char *path, char **names)
{
    struct stat output;
    if (!find_file(path, STDOUT_FILENO, &output) || !S_ISREG(output.st_mode))
        return true;
    while (*names && spares(&output, *names))
        names++;
    return !*names;
}

static bool spares_inputs(const struct cli_input *input, const char *path)
{
    bool good = input->is_live || cli_output_spares(path, input->names);
    for (guint i = 0; good && i < input->also_read->len; i++)
        good = cli_output_spares(path, (char *[]){input->also_read->pdata[i], NULL});
    return good;
}

/* With the output's name forgotten, a wildcard after its option would cost the first capture. */
static bool spares_captures(const struct cli_input *input, const char *path)
{
    struct ibs_peek peek = input->force ? (struct ibs_peek){0} : ibs_peek_at(path);
    if (!peek.is_log && (!peek.is_capture || input->moves_files_aside))
        return true;
    cli_say("the output would overwrite the %s %s: choose another name, or add --force",
            peek.is_log ? "log" : "capture", path);
    return false;
}

bool cli_input_allows_output(const struct cli_input *input, const char *path)
{
    return check_output_name(path) && spares_inputs(input, path) && spares_captures(input, path);
}

bool cli_input_is_forced(const struct cli_input *input)
{
    return input->force;
}
