#include "lib/sources/counters/local_counters.h"

#include <glob.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/sources/counters/driver_counters.h"
#include "lib/sources/counters/port_counters.h"

enum {
    INTERVAL_US = G_USEC_PER_SEC,
    READINGS_PER_SEARCH = 10
};

/* Each try at a restricted port is a line in the kernel's log. */
#define REFUSAL_PAUSE_US G_TIME_SPAN_HOUR

struct counter {
    uint64_t value;
    bool is_known;
    bool is_absent;
    int64_t refused_until_us;
};

struct port {
    char *folder;
    char *name; /* "gpu17 mlx5_2" */
    struct ibs_subject subject;
    GHashTable *counters; /* by their static names */
    struct ibs_driver_judge judge;
    const char *told_saturated;
};

struct local_counters {
    const struct ibs_source_host *host;
    char *pattern;
    GHashTable *ports; /* by folder. One that has gone stays, since findings point to its name */
    uint64_t readings;
    int64_t due_us;
};

/* Like libibverbs, it honours SYSFS_PATH. */
static char *pattern_of(const struct ibs_local_counter_options *options)
{
    const char *root = secure_getenv("SYSFS_PATH");
    g_auto(GStrv) parts = g_strsplit(options->device ? options->device : "*", ":", 2);
    const char *number = options->port || !parts[0] ? options->port : parts[1];
    return g_strdup_printf("%s/class/infiniband/%s/ports/%s", root ? root : "/sys", parts[0] ? parts[0] : "",
                           number ? number : "*");
}

static struct counter *counter_named(const struct port *port, const char *name)
{
    struct counter *counter = g_hash_table_lookup(port->counters, name);
    if (!counter)
        g_hash_table_insert(port->counters, (void *)name, counter = g_new0(struct counter, 1));
    return counter;
}

/* False where it has no value now, and keeps its last. */
static bool read_counter(const struct port *port, const char *group, const char *name, struct counter *counter)
{
    if (g_get_monotonic_time() < counter->refused_until_us)
        return false;
    g_autofree char *path = g_build_filename(port->folder, group, name, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    uint64_t value;
    bool is_read =
        g_file_get_contents(path, &text, NULL, &error) && ibs_parse_number(g_strstrip(text), UINT64_MAX, &value);
    counter->is_absent = error && error->code == G_FILE_ERROR_NOENT;
    if (is_read)
        *counter = (struct counter){.value = value, .is_known = true};
    else if (error && (error->code == G_FILE_ERROR_PERM || error->code == G_FILE_ERROR_ACCES ||
                       error->code == G_FILE_ERROR_INVAL))
        counter->refused_until_us = g_get_monotonic_time() + REFUSAL_PAUSE_US;
    return is_read;
}

/* Those of mlx5's queues have 32 bits, and wrap. Any other that falls was cleared. */
static uint64_t rise_between(uint64_t before, uint64_t now)
{
    if (now >= before)
        return now - before;
    return before <= UINT32_MAX && before - now > UINT32_MAX - UINT32_MAX / 16 ? (uint32_t)(now - before) : now;
}

static uint64_t read_rise(const void *context, const char *group, const char *name)
{
    struct counter *counter = counter_named(context, name);
    struct counter before = *counter;
    return read_counter(context, group, name, counter) && before.is_known ? rise_between(before.value, counter->value)
                                                                          : 0;
}

/* The kernel reads them from PortCounters. False unless all are there to be told: a gap would pass for a reset. */
static bool read_error_counters(const struct port *port, uint8_t *mad)
{
    bool has_any = false;
    for (size_t i = 0; i < IBS_SYSFS_ERROR_COUNTERS; i++) {
        struct counter *counter = counter_named(port, ibs_error_counter_file(i));
        if (read_counter(port, "counters", ibs_error_counter_file(i), counter))
            has_any = true;
        else if (!counter->is_absent)
            return false;
        ibs_error_counter_set(mad, i, counter->value);
    }
    return has_any;
}

static void tell_error_counters(struct port *port, const struct ibs_source_host *host)
{
    uint8_t mad[IBS_MAD_BYTES] = {0};
    if (!read_error_counters(port, mad))
        return;
    ibs_mad_set_base_version(mad, 1);
    ibs_mad_set_mgmt_class(mad, IBS_CLASS_PERF);
    ibs_mad_set_class_version(mad, 1);
    ibs_mad_set_method(mad, IBS_METHOD_GET_RESP);
    ibs_mad_set_attribute_id(mad, IBS_ATTR_PORT_COUNTERS);
    ibs_port_counters_set_port_select(mad + IBS_PERF_DATA_OFFSET, (uint32_t)port->subject.port.number);
    struct ibs_packet packet = ibs_source_packet(mad, 0, 0);
    packet.id = IBS_FRAME_UNCAPTURED;
    host->tell(host->context, &(struct ibs_event){.type = IBS_ON_COUNTERS,
                                                  .time_ns = packet.frame.time_ns,
                                                  .time_digits = IBS_WALL_TIME_DIGITS,
                                                  .packet = &packet,
                                                  .subject = port->subject});
    const char *saturated = ibs_saturated_error_counter(mad);
    if (saturated && saturated != port->told_saturated)
        ibs_say(&host->messenger,
                "--local-counters: %s of %s port %d is at its maximum, and shows no new error until it is cleared",
                saturated, port->name, port->subject.port.number);
    port->told_saturated = saturated;
}

static void free_port(void *data)
{
    struct port *port = data;
    g_hash_table_unref(port->counters);
    g_free(port->folder);
    g_free(port->name);
    g_free(port);
}

static void add_port(struct local_counters *local, const char *folder)
{
    g_auto(GStrv) parts = g_strsplit(folder, "/", -1);
    guint last = g_strv_length(parts) - 1;
    uint64_t number;
    if (g_hash_table_contains(local->ports, folder) || !ibs_parse_number(parts[last], UINT8_MAX, &number))
        return;
    g_autofree char *typed = g_strdup_printf("%s %s", g_get_host_name(), parts[last - 2]);
    GString *name = g_string_new(NULL);
    ibs_append_escaped(name, typed, strlen(typed));
    struct port *port = g_new(struct port, 1);
    *port = (struct port){.folder = g_strdup(folder),
                          .name = g_string_free(name, FALSE),
                          .subject = {IBS_ABOUT_PORT, .port = {.number = (int)number, .name = &port->name}},
                          .counters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_hash_table_insert(local->ports, port->folder, port);
}

static void find_ports(struct local_counters *local)
{
    glob_t found;
    if (glob(local->pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_port(local, found.gl_pathv[i]);
    globfree(&found);
}

static void read_ports(struct local_counters *local)
{
    if (++local->readings % READINGS_PER_SEARCH == 0)
        find_ports(local);
    GHashTableIter each;
    g_hash_table_iter_init(&each, local->ports);
    for (void *data; g_hash_table_iter_next(&each, NULL, &data);) {
        struct port *port = data;
        tell_error_counters(port, local->host);
        ibs_judge_driver_counters(&port->judge, &(struct ibs_counter_rises){read_rise, port}, &port->subject,
                                  local->host);
    }
}

static void close_counters(void *state)
{
    struct local_counters *local = state;
    g_hash_table_unref(local->ports);
    g_free(local->pattern);
    g_free(local);
}

static void *open_counters(const void *given, const struct ibs_source_host *host, struct ibs_error *error)
{
    const struct ibs_local_counter_options *options = given;
    struct local_counters *local = g_new(struct local_counters, 1);
    *local = (struct local_counters){.host = host,
                                     .pattern = pattern_of(options),
                                     .ports = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_port)};
    find_ports(local);
    if (g_hash_table_size(local->ports))
        return local;
    close_counters(local);
    ibs_fail(error, IBS_FAULT_UNUSABLE, "--local-counters: found no %sRDMA port: 'ibscope devices' lists them",
             options->device || options->port ? "such " : "");
    return NULL;
}

static bool step(void *state, bool leaving, struct ibs_source_pause *pause, G_GNUC_UNUSED struct ibs_error *error)
{
    struct local_counters *local = state;
    int64_t now_us = g_get_monotonic_time();
    bool is_first = !local->readings;
    if (leaving || now_us >= local->due_us) {
        read_ports(local);
        local->due_us = now_us + INTERVAL_US;
    }
    guint count = g_hash_table_size(local->ports);
    if (is_first)
        ibs_say(&local->host->messenger, "--local-counters: reading %u port%s each second", count,
                count == 1 ? "" : "s");
    /* What one reading leaves undecided, the next settles. */
    if (leaving)
        read_ports(local);
    pause->due_us = local->due_us;
    pause->time_ns = ibs_wall_time_ns();
    return !leaving;
}

const struct ibs_source_type ibs_local_counter_source = {.open = open_counters, .step = step, .close = close_counters};
