/* The command line of `ibscope capture`: ibdump's, and more. */
#include "cli/capture/options.h"

#include "cli/render/output.h"

enum {
    BYTES_PER_BURST_ENTRY = 8192, /* a packet of the largest MTU, with room to spare */
    LARGEST_BURST = 17,
    LONGEST_SNAP = 262144,
    DEFAULT_FILE_BYTES = 100 << 20,
};

/* ibdump's flags that mean nothing here. Those that would change what is recorded are refused. */
static const struct foreign_flag {
    const char *name;
    char letter;
    bool takes_value;
    bool refused;
    const char *answer;
} foreign_flags[] = {
    {"writer-thread", 'p', true, false, "the kernel buffers packets while the disk is busy, and -b sizes that buffer"},
    {"conti", 'T', false, false, "libpcap chooses its own pages"},
    {"jumbo-mtu", 'j', false, false, "jumbo frames are always recorded"},
    {"mst-dev", 'm', true, false, "ibscope does not touch the firmware; -d names the device"},
    {"a0-mode", 0, false, false, "ibscope does not touch the firmware"},
    {"erf", 0, true, false, "InfiniBand is always written with ERF headers, and Ethernet without"},
    {"direction", 'I', true, true, "both directions are captured; select with --host, --where or -f"},
    {"src_qp", 'q', true, true, "select with --qp, which matches either end"},
};

/* What was typed, before it is checked. */
struct typed {
    char *burst, *mem_mode, *snap_length, *count, *duration, *rotate_size, *rotate_time, *ring, *stop_on, *linger;
    gboolean version;
    struct {
        gboolean given;
        char *value;
    } foreign[G_N_ELEMENTS(foreign_flags)];
};

static void clear_typed(struct typed *typed)
{
    char *values[] = {typed->burst,       typed->mem_mode,    typed->snap_length, typed->count,   typed->duration,
                      typed->rotate_size, typed->rotate_time, typed->ring,        typed->stop_on, typed->linger};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        g_free(values[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(typed->foreign); i++)
        g_free(typed->foreign[i].value);
}

#define VALUE(name, letter, place, words, value) \
    { \
        name, letter, 0, G_OPTION_ARG_FILENAME, (void *)(place), words, value \
    }
#define FLAG(name, letter, place, words) \
    { \
        name, letter, 0, G_OPTION_ARG_NONE, place, words, NULL \
    }

static GArray *option_entries(struct cli_capture_options *options, struct typed *typed)
{
    const GOptionEntry own[] = {
        VALUE("write", 'w', &options->path, "Write to this file (default sniffer.pcap); - is standard output", "FILE"),
        VALUE("output", 'o', &options->path, "The same as -w", "FILE"),
        VALUE("snaplen", 0, &typed->snap_length, "Keep the first N bytes of each packet; 128 is enough for stats", "N"),
        VALUE("count", 'c', &typed->count, "Stop after writing N frames", "N"),
        VALUE("duration", 0, &typed->duration, "Stop after this long, such as 30s or 5m", "TIME"),
        VALUE("mem-mode", 'M', &typed->mem_mode, "Stop after writing this much, such as 500M", "SIZE"),
        VALUE("rotate-size", 0, &typed->rotate_size, "Start a new numbered file at this size", "SIZE"),
        VALUE("rotate-time", 0, &typed->rotate_time, "Start a new numbered file after this long", "TIME"),
        VALUE("ring", 0, &typed->ring, "Keep only the newest N files (of 100M each, by default)", "N"),
        VALUE("stop-on", 0, &typed->stop_on, "Stop at the first finding or trap of this severity or above", "SEVERITY"),
        VALUE("linger", 0, &typed->linger, "With --stop-on, record for this long after the trouble", "TIME"),
        VALUE("max-burst", 'b', &typed->burst, "Buffer a burst of 2^N full packets (default 12)", "N"),
        FLAG("decap", 'E', &options->decap, "Unwrap packets from an InfiniBand switch's mirror port"),
        FLAG("silent", 's', &options->silent, "Print only trouble"),
        FLAG("version", 'v', &typed->version, "Print the version"),
    };
    GArray *entries = g_array_append_vals(g_array_new(TRUE, FALSE, sizeof *own), own, G_N_ELEMENTS(own));
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_flags); i++) {
        const struct foreign_flag *flag = &foreign_flags[i];
        GOptionEntry with_value = VALUE(flag->name, flag->letter, &typed->foreign[i].value, NULL, NULL);
        GOptionEntry alone = FLAG(flag->name, flag->letter, &typed->foreign[i].given, NULL);
        GOptionEntry entry = flag->takes_value ? with_value : alone;
        entry.flags = G_OPTION_FLAG_HIDDEN;
        g_array_append_val(entries, entry);
    }
    return entries;
}

static bool answer_foreign_flags(const struct typed *typed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_flags); i++) {
        const struct foreign_flag *flag = &foreign_flags[i];
        if (!typed->foreign[i].given && !typed->foreign[i].value)
            continue;
        cli_say("ibdump's --%s %s: %s", flag->name, flag->refused ? "is not supported" : "has no effect here",
                flag->answer);
        if (flag->refused)
            return false;
    }
    return true;
}

/* Finds "-s 128" and "-s128", and returns the number. */
static const char *tcpdump_snap_length(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (!g_str_has_prefix(argv[i], "-s"))
            continue;
        const char *number = argv[i][2] || i + 1 == argc ? argv[i] + 2 : argv[i + 1];
        if (*number && number[strspn(number, G_CSET_DIGITS)] == '\0')
            return number;
    }
    return NULL;
}

/* These report a bad value, and leave the result alone where there is no text. */
static bool parse_size(const char *option, const char *text, uint64_t *bytes)
{
    static const char *const units[][3] = {
        {"", "B", "B"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}, {"T", "TB", "TiB"}};
    if (!text)
        return true;
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t power = 0; power < G_N_ELEMENTS(units); power++) {
        double size = number * (double)(UINT64_C(1) << 10 * power);
        for (size_t i = 0; i < G_N_ELEMENTS(units[power]); i++) {
            if (g_ascii_strcasecmp(unit, units[power][i]) == 0 && size >= 1 && size < 0x1p62) {
                *bytes = (uint64_t)size;
                return true;
            }
        }
    }
    cli_say("%s takes a size above 0, such as 4096, 500M or 2G, not '%s'", option, text);
    return false;
}

static bool parse_time(const char *option, const char *text, int64_t *time_ns)
{
    if (!text || (ibs_parse_duration(text, time_ns) && *time_ns > 0))
        return true;
    cli_say("%s takes a time above 0, such as 500ms, 30s or 5m, not '%s'", option, text);
    return false;
}

static bool parse_stop_on(const struct typed *typed, struct cli_capture_options *options)
{
    options->stops_on_trouble = typed->stop_on != NULL;
    if (typed->stop_on && !ibs_severity_parse(typed->stop_on, &options->stop_on))
        cli_say("--stop-on takes info, warning, error or critical, not '%s'", typed->stop_on);
    else if (typed->linger && !typed->stop_on)
        cli_say("--linger counts from the trouble that --stop-on waits for: add --stop-on warning");
    else
        return parse_time("--linger", typed->linger, &options->linger_ns);
    return false;
}

static bool parse_ring(const struct typed *typed, struct cli_ring_options *ring)
{
    /* One file would be emptied just when it holds the most. */
    if (!cli_parse_count("--ring", typed->ring, 2, UINT64_MAX, &ring->files) ||
        !parse_size("--rotate-size", typed->rotate_size, &ring->file_bytes) ||
        !parse_time("--rotate-time", typed->rotate_time, &ring->file_ns))
        return false;
    if (ring->files && !ring->file_bytes && !ring->file_ns)
        ring->file_bytes = DEFAULT_FILE_BYTES;
    if (strcmp(ring->path, "-") != 0 || !(ring->file_bytes || ring->file_ns))
        return true;
    cli_say("standard output cannot rotate: name a file with -w");
    return false;
}

static bool check(const struct typed *typed, struct cli_capture_options *options)
{
    if (!options->path)
        options->path = g_strdup("sniffer.pcap");
    options->ring.path = options->path;
    options->silent |= strcmp(options->path, "-") == 0;
    uint64_t burst = 0;
    if (!cli_parse_count("-b", typed->burst, 0, LARGEST_BURST, &burst))
        return false;
    options->buffer_size = typed->burst ? (size_t)BYTES_PER_BURST_ENTRY << burst : 0;
    return cli_parse_count("--snaplen", typed->snap_length, 0, LONGEST_SNAP, &options->snap_length) &&
           cli_parse_count("--count", typed->count, 1, UINT64_MAX, &options->max_frames) &&
           parse_time("--duration", typed->duration, &options->max_ns) &&
           parse_size("--mem-mode", typed->mem_mode, &options->max_bytes) && parse_ring(typed, &options->ring) &&
           parse_stop_on(typed, options) && answer_foreign_flags(typed);
}

static struct cli_input *parse(int argc, char **argv, const GOptionEntry *entries, enum cli_status *status)
{
    const struct cli_reading_command command = {
        .usage = {.operands = "[FILE...]",
                  .summary = "Records from a port (by default, port 1 of the first RDMA device), or from a pipe or "
                             "files.\nAn ibdump command line works as it is.",
                  .examples = "  ibscope capture -d mlx5_0 -i 1 -w job.pcap\n"
                              "  ibscope capture -i eth1 --snaplen 128 --duration 30s\n"
                              "  ibdump -w - | ibscope capture --ring 10 --stop-on warning --linger 2s -\n",
                  .options = entries},
        .offers_fail_on = true,
        .writes_files = true,
        .moves_files_aside = true,
        .watches = true,
        .defaults_to_first_device = true,
    };
    return cli_input_new(&command, argc, argv, status);
}

struct cli_input *cli_capture_parse(int argc, char **argv, struct cli_capture_options *options, enum cli_status *status)
{
    const char *snap_length = tcpdump_snap_length(argc, argv);
    if (snap_length) {
        *status = cli_fail("-s means silent here, as in ibdump: for tcpdump's -s, use --snaplen %s", snap_length);
        return NULL;
    }
    struct typed typed = {0};
    g_autoptr(GArray) entries = option_entries(options, &typed);
    struct cli_input *input = parse(argc, argv, &g_array_index(entries, GOptionEntry, 0), status);
    if (input && typed.version) {
        ibs_append(cli_output(), "ibscope " IBSCOPE_VERSION "\n");
        *status = cli_input_close(g_steal_pointer(&input), CLI_DONE);
    } else if (input && !(check(&typed, options) && cli_input_allows_output(input, options->path))) {
        *status = cli_input_close(g_steal_pointer(&input), CLI_FAILED);
    }
    options->ring.overwrites = input && cli_input_is_forced(input);
    clear_typed(&typed);
    return input;
}
