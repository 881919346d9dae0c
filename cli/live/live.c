/* Finds the port that -d and -i name, opens it, and says why it cannot be opened or stays silent. */
#include "cli/live/live.h"

#include <net/if.h>
#include <string.h>

#include "cli/live/route.h"
#include "lib/base/text.h"

/* A network interface, or else a port of an RDMA device. */
struct target {
    const char *interface;
    const struct cli_rdma_device *device;
    const struct cli_rdma_port *port;
};

GOptionEntry *cli_live_option_entries(struct cli_live_options *options)
{
    const GOptionEntry entries[] = {
        {"interface", 'i', 0, G_OPTION_ARG_FILENAME, (void *)&options->interface,
         "Read from this network interface or, with -d, from this port (default 1)", "INTERFACE|PORT"},
        {"ib-dev", 'd', 0, G_OPTION_ARG_FILENAME, (void *)&options->device, "Read from this RDMA device", "DEVICE"},
        {"ib-port", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->interface, "ibdump's name for -i", "PORT"},
        {"user", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options->user, "Become this user once the port is open", "NAME"},
        {0},
    };
    return memcpy(g_malloc(sizeof entries), entries, sizeof entries);
}

void cli_live_options_clear(struct cli_live_options *options)
{
    g_free(options->interface);
    g_free(options->device);
    g_free(options->user);
    *options = (struct cli_live_options){0};
}

bool cli_live_requested(const struct cli_live_options *options)
{
    return options->interface || options->device;
}

/* For the commands that messages suggest. */
static const char *this_command(void)
{
    const char *program = g_get_prgname();
    const char *space = program ? strrchr(program, ' ') : NULL;
    return space ? space + 1 : "stats";
}

static void explain_no_device(const GArray *devices, const char *name, struct ibs_error *error)
{
    if (name && if_nametoindex(name)) {
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s is a network interface, not an RDMA device: use -i %s", name, name);
        return;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < devices->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", g_array_index(devices, struct cli_rdma_device, i).name);
    if (devices->len)
        ibs_fail(error, IBS_FAULT_UNUSABLE, "there is no RDMA device '%s'; choose one of %s", name, names->str);
    else
        ibs_fail(error, IBS_FAULT_UNUSABLE,
                 "this machine has no RDMA device%s%s; load its driver, or name a network interface with -i "
                 "('ibscope devices' lists them)",
                 name ? ", so none named " : "", name ? name : "");
}

/* `name` is DEVICE, or DEVICE:PORT as tcpdump has it. NULL is the first device. */
static bool find_port(const GArray *devices, const char *name, const char *port, struct target *target,
                      struct ibs_error *error)
{
    g_auto(GStrv) parts = g_strsplit(name ? name : "", ":", 2);
    target->device = name && !parts[0] ? NULL : cli_find_rdma_device(devices, parts[0]);
    if (!target->device) {
        explain_no_device(devices, name, error);
        return false;
    }
    if (!port && parts[0])
        port = parts[1];
    uint64_t number = 1;
    if (port && !ibs_parse_number(port, UINT_MAX, &number))
        ibs_fail(error, IBS_FAULT_UNUSABLE,
                 "with an RDMA device, -i takes a port's number, not '%s'; for a network interface, leave out -d",
                 port);
    else if (!(target->port = cli_find_rdma_port(target->device, number)))
        ibs_fail(error, IBS_FAULT_UNUSABLE, "%s has no port %u; 'ibscope devices' lists its ports",
                 target->device->name, (unsigned)number);
    return target->port != NULL;
}

static bool find_target(const GArray *devices, const struct cli_live_options *options, struct target *target,
                        struct ibs_error *error)
{
    const char *word = options->interface;
    *target = (struct target){0};
    if (options->device || !word)
        return find_port(devices, options->device, word, target, error);
    if (!*word) {
        /* As an unset shell variable gives. libpcap would take it for "any". */
        ibs_fail(error, IBS_FAULT_UNUSABLE, "-i needs an interface's name; 'ibscope devices' lists them");
        return false;
    }
    if (!if_nametoindex(word)) {
        g_autofree char *before_colon = g_strndup(word, strcspn(word, ":"));
        if (word[strspn(word, G_CSET_DIGITS)] == '\0')
            return find_port(devices, NULL, word, target, error);
        if (cli_find_rdma_device(devices, before_colon))
            return find_port(devices, word, NULL, target, error);
    }
    target->interface = word;
    return true;
}

static struct ibs_source *open_target(const struct target *target, struct ibs_live_options live,
                                      struct ibs_error *error)
{
    live.interface = target->interface ? target->interface : target->device->soft_roce_interface;
    if (live.interface)
        return ibs_source_open_live(&live, error);
    enum cli_route route = cli_route_to(target->device);
    if (route == CLI_ROUTE_MIRROR) {
        ibs_fail(error, IBS_FAULT_UNUSABLE,
                 "%s: this system's libpcap has no RDMA sniffer for it, and ibdump supports only NVIDIA's adapters: "
                 "capture from a switch's mirror port with -i",
                 target->device->name);
        return NULL;
    }
    if (route == CLI_ROUTE_IBDUMP) {
        g_autofree char *command = cli_route_command(target->device, target->port->number, this_command());
        ibs_fail(error, IBS_FAULT_UNUSABLE,
                 "%s: this system's libpcap has no RDMA sniffer for it; let ibdump do the capturing: %s",
                 target->device->name, command);
        return NULL;
    }
    g_autofree char *name = g_strdup_printf("%s:%u", target->device->name, target->port->number);
    live.interface = name;
    live.rdma_sniffer = true;
    return ibs_source_open_live(&live, error);
}

struct ibs_source *cli_live_open(const struct cli_live_options *options, uint32_t snap_length, size_t buffer_size,
                                 struct ibs_error *error)
{
    g_autoptr(GArray) devices = cli_read_rdma_devices();
    struct target target;
    if (!find_target(devices, options, &target, error))
        return NULL;
    if (buffer_size && target.device && cli_route_to(target.device) == CLI_ROUTE_SNIFFER) {
        ibs_fail(error, IBS_FAULT_UNUSABLE,
                 "-b cannot be honoured: libpcap's RDMA sniffer has a ring of fixed size; leave it out%s",
                 target.device->is_nvidia ? ", or give it to ibdump" : "");
        return NULL;
    }
    struct ibs_source *source =
        open_target(&target, (struct ibs_live_options){.snap_length = snap_length, .buffer_size = buffer_size}, error);
    if (source && !cli_drop_privileges(options->user, error))
        g_clear_pointer(&source, ibs_source_close);
    return source;
}

static char *hint_for_interface(const GArray *devices, const char *interface)
{
    for (guint i = 0; i < devices->len; i++) {
        const struct cli_rdma_device *device = &g_array_index(devices, struct cli_rdma_device, i);
        for (guint j = 0; !device->soft_roce_interface && j < device->ports->len; j++) {
            const struct cli_rdma_port *port = &g_array_index(device->ports, struct cli_rdma_port, j);
            if (!cli_rdma_port_has_interface(device, port, interface))
                continue;
            g_autofree char *command = cli_route_command(device, port->number, this_command());
            return g_strdup_printf("no RDMA traffic on %s so far: %s does RDMA in hardware, which bypasses the kernel "
                                   "and so this interface; capture from %s%s",
                                   interface, device->name, command ? "the adapter: " : "a switch's mirror port",
                                   command ? command : "");
        }
    }
    return g_strdup_printf(
        "no RDMA traffic on %s so far; an interface shows only Soft-RoCE and mirrored traffic, "
        "because hardware RDMA bypasses the kernel: 'ibscope devices' gives the command for each port",
        interface);
}

static char *hint_for_port(const struct cli_rdma_device *device, const struct cli_rdma_port *port)
{
    if (port->state && strcmp(port->state, "ACTIVE") != 0)
        return g_strdup_printf("no RDMA traffic on %s port %u so far: its state is %s; check the link and, on "
                               "InfiniBand, that a subnet manager runs",
                               device->name, port->number, port->state);
    if (device->soft_roce_interface)
        return g_strdup_printf("no RDMA traffic on %s so far; Soft-RoCE sends over %s only to other hosts, and what "
                               "stays within this one cannot be captured",
                               device->name, device->soft_roce_interface);
    return g_strdup_printf("no RDMA traffic on %s port %u so far; if the port is busy, its driver gives the sniffer "
                           "nothing: try %sa mirror port",
                           device->name, port->number, device->is_nvidia ? "ibdump, or " : "");
}

char *cli_live_silence_hint(const struct cli_live_options *options)
{
    g_autoptr(GArray) devices = cli_read_rdma_devices();
    struct target target;
    struct ibs_error error;
    if (!find_target(devices, options, &target, &error))
        return g_strdup(error.message);
    return target.interface ? hint_for_interface(devices, target.interface) : hint_for_port(target.device, target.port);
}
