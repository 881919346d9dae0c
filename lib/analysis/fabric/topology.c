/* Reads the output of ibnetdiscover, in one pass for the nodes and one for their cables:
 *
 *     Switch 12 "S-7cfe900300b07320"  # "leaf02" enhanced port 0 lid 5 lmc 0
 *     [1] "H-506b4b03004c2270"[1](506b4b03004c2271)  # "mgmt02 mlx5_0" lid 21 4xEDR
 *     Ca 1 "H-506b4b03004c2270"  # "mgmt02 mlx5_0"
 *     [1](506b4b03004c2271) "S-7cfe900300b07320"[1]  # lid 21 lmc 0 "leaf02" lid 5 4xEDR
 */
#include "lib/analysis/fabric/model.h"
#include "lib/analysis/fabric/preload.h"
#include "lib/base/lines.h"

#define NODE_NAME "\"[a-z]-(?<guid>[0-9a-f]{1,16})\""
#define EXTERNAL_PORT "(?:\\[ext \\d+\\])?"

enum pattern {
    NODE_START,
    NODE,
    CABLE,
    SWITCH_LID,
    HOST_LID,
    RATE,
    PATTERNS
};

static const char *const patterns[PATTERNS] = {
    [NODE_START] = "^(?:switch|ca|hca|rt)(?:\\s+\\d|\\d+\\s*\")", /* a terminal may have eaten the tab */
    [NODE] = "^[a-z]+\\s*(?<ports>\\d{1,3})\\s*" NODE_NAME "(?:\\s*#[^\"]*\"(?<description>.*)\")?",
    [CABLE] = "^\\[(?<port>\\d{1,3})\\]" EXTERNAL_PORT "(?:\\((?<port_guid>[0-9a-f]{1,16})\\))?\\s*" NODE_NAME
              "\\[(?<peer_port>\\d{1,3})\\]",
    [SWITCH_LID] = "port\\s+0\\s+lid\\s+(?<lid>\\d{1,5})\\s+lmc\\s+(?<lmc>[0-7])[^\"]*$",
    [HOST_LID] = "^[^#]*#\\s*lid\\s+(?<lid>\\d{1,5})\\s+lmc\\s+(?<lmc>[0-7])",
    [RATE] = "\\s(?<lanes>1|2|4|8|12)x(?<speed>\\w+)[^\"]*$",
};

struct reader {
    struct ibs_fabric *fabric;
    GRegex *regexes[PATTERNS];
    struct ibs_node *node; /* whose cables follow */
    bool cables_now;
    uint64_t system_guid, vendor_id, device_id; /* of the next node */
};

/* NULL where it does not match. */
static GMatchInfo *match(const struct reader *reader, enum pattern pattern, const char *line)
{
    g_autoptr(GMatchInfo) info = NULL;
    return g_regex_match(reader->regexes[pattern], line, 0, &info) ? g_steal_pointer(&info) : NULL;
}

/* 0 where the group is empty. */
static uint64_t number_in(const GMatchInfo *info, const char *group, unsigned base)
{
    g_autofree char *digits = g_match_info_fetch_named(info, group);
    return digits ? g_ascii_strtoull(digits, NULL, base) : 0;
}

static void read_lid(const struct reader *reader, enum pattern pattern, const char *line, struct ibs_port *port)
{
    g_autoptr(GMatchInfo) info = match(reader, pattern, line);
    if (info)
        ibs_fabric_set_lid(reader->fabric, port, (uint32_t)number_in(info, "lid", 10),
                           (uint32_t)number_in(info, "lmc", 10));
}

static void fill_node(struct reader *reader, const GMatchInfo *info, const char *line)
{
    struct ibs_node *node = reader->node;
    node->system_guid = reader->system_guid;
    node->vendor_id = (uint32_t)reader->vendor_id;
    node->device_id = (uint32_t)reader->device_id;
    reader->system_guid = reader->vendor_id = reader->device_id = 0;
    g_autofree char *description = g_match_info_fetch_named(info, "description");
    if (description)
        ibs_fabric_describe(reader->fabric, node, description, strlen(description));
    if (node->type != IBS_NODE_SWITCH)
        return;
    ibs_fabric_set_port_guid(reader->fabric, node->ports, node->guid);
    read_lid(reader, SWITCH_LID, line, node->ports);
    /* The file lists the ports that are up. */
    for (uint32_t number = 1; number <= node->port_count; number++) {
        node->ports[number].state = IBS_PORT_DOWN;
        node->ports[number].link_down = true;
    }
}

static bool read_node(struct reader *reader, const char *line, struct ibs_error *error)
{
    g_autoptr(GMatchInfo) info = match(reader, NODE, line);
    char letter = g_ascii_tolower(*line);
    uint32_t type = letter == 's' ? IBS_NODE_SWITCH : letter == 'r' ? IBS_NODE_ROUTER : IBS_NODE_CA;
    reader->node = NULL;
    if (info)
        reader->node = ibs_fabric_add_node(reader->fabric, number_in(info, "guid", 16), type,
                                           (uint32_t)number_in(info, "ports", 10));
    if (!reader->node)
        return ibs_fabric_is_within_limits(reader->fabric, error) &&
               ibs_refuse_line(error,
                               "expected a node as ibnetdiscover prints it without -p or -l, such as "
                               "Switch 36 \"S-0008f10400411a08\"",
                               line);
    if (!reader->cables_now)
        fill_node(reader, info, line);
    return true;
}

static void set_up(const struct reader *reader, const char *line, struct ibs_port *port)
{
    port->state = IBS_PORT_ACTIVE;
    g_autoptr(GMatchInfo) info = match(reader, RATE, line);
    if (!info)
        return;
    g_autofree char *name = g_match_info_fetch_named(info, "speed");
    enum ibs_link_speed speed = ibs_speed_named(name);
    port->fdr10 = speed == IBS_SPEED_FDR10;
    port->rates.active =
        (struct ibs_rate){(uint8_t)number_in(info, "lanes", 10), (uint8_t)(port->fdr10 ? IBS_SPEED_QDR : speed)};
}

static struct ibs_port *cable_end(struct ibs_node *node, uint64_t number)
{
    return number && number <= node->port_count ? &node->ports[number] : NULL;
}

static bool read_cable(struct reader *reader, const char *line, struct ibs_error *error)
{
    g_autoptr(GMatchInfo) info = match(reader, CABLE, line);
    if (!info || !reader->node)
        return ibs_refuse_line(error, "expected a cable under its node, such as [1] \"H-0008f10400411a08\"[1]", line);
    struct ibs_node *far = ibs_fabric_node_by_guid(reader->fabric, number_in(info, "guid", 16));
    if (!far)
        return ibs_refuse_line(error, "expected a cable to a node that the file describes (is it cut short?)", line);
    struct ibs_port *port = cable_end(reader->node, number_in(info, "port", 10));
    struct ibs_port *peer = cable_end(far, number_in(info, "peer_port", 10));
    if (!port || !peer)
        return ibs_refuse_line(error, "expected port numbers that the two nodes have", line);
    if (reader->node->type != IBS_NODE_SWITCH) {
        ibs_fabric_set_port_guid(reader->fabric, port, number_in(info, "port_guid", 16));
        read_lid(reader, HOST_LID, line, port);
    }
    ibs_fabric_connect(reader->fabric, port, peer);
    set_up(reader, line, port);
    peer->state = IBS_PORT_ACTIVE;
    ibs_naming_end(port)->story.is_configured = true;
    ibs_naming_end(port)->story.best_rate = ibs_port_rate(port);
    return ibs_fabric_is_within_limits(reader->fabric, error);
}

static void read_setting(const char *line, const char *key, uint64_t *value)
{
    if (g_ascii_strncasecmp(line, key, strlen(key)) == 0)
        *value = g_ascii_strtoull(line + strlen(key), NULL, 16);
}

/* Other lines are headings of chassis, warnings and the like. */
static bool read_line(void *context, const char *line, struct ibs_error *error)
{
    struct reader *reader = context;
    if (*line == '[' && g_ascii_isdigit(line[1]))
        return !reader->cables_now || read_cable(reader, line, error);
    if (g_regex_match(reader->regexes[NODE_START], line, 0, NULL))
        return read_node(reader, line, error);
    read_setting(line, "sysimgguid=", &reader->system_guid);
    read_setting(line, "vendid=", &reader->vendor_id);
    read_setting(line, "devid=", &reader->device_id);
    return true;
}

static bool read_twice(struct reader *reader, const char *text, size_t size, struct ibs_error *error)
{
    if (!ibs_read_lines(text, size, read_line, reader, error))
        return false;
    if (!reader->node)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "it describes no node; give it the output of ibnetdiscover, without -p or -l");
    reader->node = NULL;
    reader->cables_now = true;
    return ibs_read_lines(text, size, read_line, reader, error);
}

static bool read_file(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error)
{
    struct reader reader = {.fabric = fabric};
    for (size_t i = 0; i < PATTERNS; i++)
        reader.regexes[i] = g_regex_new(patterns[i], G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    bool loaded = read_twice(&reader, text, size, error);
    for (size_t i = 0; i < PATTERNS; i++)
        g_regex_unref(reader.regexes[i]);
    return loaded;
}

static bool read_or_compare(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error)
{
    if (!fabric->nodes->len) {
        fabric->frame = 0;
        return read_file(fabric, text, size, error);
    }
    struct ibs_fabric *later = ibs_fabric_new(fabric->events);
    bool loaded = read_file(later, text, size, error);
    if (loaded)
        ibs_fabric_take_later_state(fabric, later);
    ibs_fabric_free(later);
    return loaded && ibs_fabric_is_within_limits(fabric, error);
}

bool ibs_fabric_load_topology(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error)
{
    g_autofree char *digits = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size);
    digits[2 * sizeof fabric->topology_digest] = '\0';
    uint64_t before = fabric->topology_digest;
    fabric->topology_digest = g_ascii_strtoull(digits, NULL, 16);
    return fabric->topology_digest == before || read_or_compare(fabric, text, size, error);
}

bool ibs_fabric_judge_topology(struct ibs_fabric *fabric, const char *text, size_t size, struct ibs_error *error)
{
    fabric->judges_by_model = true;
    return read_or_compare(fabric, text, size, error);
}
