/* A table of wordings, whose named groups are the values. */
#include "lib/logs/opensm_line.h"

#include <arpa/inet.h>

#define DEC(name) "(?<" #name ">\\d{1,9})"
#define HEX(name) "0x(?<" #name ">[0-9a-fA-F]{1,16})"
#define HEX16(name) "0x(?<" #name ">[0-9a-fA-F]{16})"
#define GID(name) "(?<" #name ">[0-9a-fA-F:.]{2,45})"
#define FROM " from (?:switch )?LID " DEC(lid) ", GUID " HEX16(guid)
#define NUMBERED "type:" DEC(type) " num:" DEC(number) " \\(.*\\) "
#define PORT_OF_NODE HEX(guid) " LID range \\[" DEC(lid) ", ?" DEC(last_lid) "\\] of node: ?(?<name>.*)"
#define OFFENDER \
    "LID1 " DEC(lid1) ", LID2 " DEC(lid2) ", [PQ]_?Key " HEX(key) ", SL " DEC(sl) ", QP1 " HEX(qp1) ", QP2 " HEX( \
        qp2) ", GID1 " GID(gid1) ", GID2 " GID(gid2) "$"

enum {
    MOST_LABELS = 2 /* before the text: that of the option log_prefix, and the function's name */
};

struct match {
    GMatchInfo *info;
    const char *text; /* that the pattern was matched with */
    uint32_t meaning;
};

static const char *group(const struct match *match, const char *name, size_t *size)
{
    int start = -1;
    int end = -1;
    g_match_info_fetch_named_pos(match->info, name, &start, &end);
    *size = (size_t)(end - start);
    return start < 0 ? NULL : match->text + start;
}

static bool has(const struct match *match, const char *name)
{
    size_t size;
    return group(match, name, &size) != NULL;
}

/* These give 0 where the wording has no such value. */
static uint64_t number_in(const struct match *match, const char *name, unsigned base)
{
    size_t size;
    const char *digits = group(match, name, &size);
    return digits ? g_ascii_strtoull(digits, NULL, base) : 0;
}

static uint32_t decimal(const struct match *match, const char *name)
{
    return (uint32_t)number_in(match, name, 10);
}

static uint32_t hex(const struct match *match, const char *name)
{
    return (uint32_t)number_in(match, name, 16);
}

static bool read_gid(const struct match *match, const char *name, const uint8_t *place)
{
    g_autofree char *text = g_match_info_fetch_named(match->info, name);
    return text && inet_pton(AF_INET6, text, (uint8_t *)place) == 1;
}

static bool read_key_details(const struct match *match, uint8_t *details)
{
    ibs_trap_key_set_lid1(details, decimal(match, "lid1"));
    ibs_trap_key_set_lid2(details, decimal(match, "lid2"));
    ibs_trap_key_set_key(details, hex(match, "key"));
    ibs_trap_key_set_sl(details, decimal(match, "sl"));
    ibs_trap_key_set_qp1(details, hex(match, "qp1"));
    ibs_trap_key_set_qp2(details, hex(match, "qp2"));
    return read_gid(match, "gid1", ibs_trap_key_gid1(details)) && read_gid(match, "gid2", ibs_trap_key_gid2(details));
}

static bool read_switch_key_details(const struct match *match, uint8_t *details)
{
    ibs_trap_switch_key_set_data_valid(details, hex(match, "valid"));
    ibs_trap_switch_key_set_lid1(details, decimal(match, "lid1"));
    ibs_trap_switch_key_set_lid2(details, decimal(match, "lid2"));
    ibs_trap_switch_key_set_key(details, hex(match, "key"));
    ibs_trap_switch_key_set_sl(details, decimal(match, "sl"));
    ibs_trap_switch_key_set_qp1(details, hex(match, "qp1"));
    ibs_trap_switch_key_set_qp2(details, hex(match, "qp2"));
    ibs_trap_switch_key_set_switch_lid(details, decimal(match, "lid"));
    ibs_trap_switch_key_set_port(details, decimal(match, "port"));
    return read_gid(match, "gid1", ibs_trap_switch_key_gid1(details)) &&
           read_gid(match, "gid2", ibs_trap_switch_key_gid2(details));
}

/* False where the line lacks some. */
static bool read_details(const struct match *match, const struct ibs_layout *layout, uint8_t *details)
{
    uint32_t lid = decimal(match, "lid");
    if (layout == &ibs_trap_gid_layout)
        return read_gid(match, "gid", ibs_trap_gid_gid(details));
    if (layout == &ibs_trap_key_layout)
        return read_key_details(match, details);
    if (layout == &ibs_trap_switch_key_layout)
        return read_switch_key_details(match, details);
    if (layout == &ibs_trap_link_layout) {
        ibs_trap_link_set_lid(details, lid);
    } else if (layout == &ibs_trap_port_layout) {
        ibs_trap_port_set_lid(details, lid);
        ibs_trap_port_set_port(details, decimal(match, "port"));
    } else if (layout == &ibs_trap_change_layout) {
        ibs_trap_change_set_lid(details, lid);
        ibs_trap_change_set_other_local_changes(details, has(match, "changes"));
        ibs_trap_change_set_change_flags(details, hex(match, "changes"));
        ibs_trap_change_set_capability_mask(details, hex(match, "mask"));
        ibs_trap_change_set_capability_mask2(details, hex(match, "mask2"));
        return has(match, "guid");
    } else if (layout == &ibs_trap_guid_layout) {
        ibs_trap_guid_set_lid(details, lid);
        ibs_trap_guid_set_system_image_guid(details, number_in(match, "image", 16));
        return has(match, "guid");
    } else if (layout == &ibs_trap_m_key_layout) {
        ibs_trap_m_key_set_method(details, hex(match, "method"));
        ibs_trap_m_key_set_attribute_id(details, hex(match, "attribute"));
        ibs_trap_m_key_set_attribute_modifier(details, hex(match, "modifier"));
        ibs_trap_m_key_set_m_key(details, number_in(match, "key", 16));
        return has(match, "guid");
    }
    return true;
}

/* As the specification has it, for the wordings that give it as a word. */
static uint32_t usual_type(uint32_t trap)
{
    if (trap < IBS_TRAP_LINK_STATE)
        return IBS_NOTICE_SUBNET_MANAGEMENT;
    if (trap < IBS_TRAP_LOCAL_CHANGE)
        return IBS_NOTICE_URGENT;
    return trap < IBS_TRAP_BAD_M_KEY ? IBS_NOTICE_INFO : IBS_NOTICE_SECURITY;
}

static bool read_notice(const struct match *match, struct ibs_opensm_line *line)
{
    uint8_t *notice = line->notice;
    uint32_t trap = has(match, "number") ? decimal(match, "number") : match->meaning;
    bool is_generic = !has(match, "vendor");
    bool is_of_manager = is_generic && trap >= IBS_TRAP_GID_IN_SERVICE && trap <= IBS_TRAP_REPATH;
    ibs_notice_set_is_generic(notice, is_generic);
    ibs_notice_set_type(notice, has(match, "type") ? decimal(match, "type") : usual_type(trap));
    ibs_notice_set_producer_type(notice, is_of_manager ? IBS_PRODUCER_MANAGER
                                         : is_generic  ? decimal(match, "producer")
                                                       : (uint32_t)number_in(match, "vendor", 0));
    ibs_notice_set_trap_number(notice, trap);
    ibs_notice_set_issuer_lid(notice, decimal(match, "lid"));
    if (has(match, "guid")) {
        uint8_t *gid = (uint8_t *)ibs_notice_issuer_gid(notice);
        ibs_write_bits(gid, 0, 16, 0xFE80);
        ibs_write_bits(gid, 64, 64, number_in(match, "guid", 16));
    }
    struct ibs_header details = ibs_notice_details_header(
        &(struct ibs_header){.layout = &ibs_notice_layout, .bytes = notice, .size = ibs_notice_size});
    line->has_details = read_details(match, details.layout, (uint8_t *)details.bytes);
    if (trap == IBS_TRAP_LINK_STATE && has(match, "guid"))
        line->hearsay = (struct ibs_hearsay){
            .kind = IBS_HEARD_SWITCH, .guid = number_in(match, "guid", 16), .lid = decimal(match, "lid")};
    return decimal(match, "lid") <= UINT16_MAX && trap <= UINT16_MAX && decimal(match, "port") <= UINT8_MAX &&
           (line->has_details || !is_of_manager);
}

static uint32_t state_in(const struct match *match, const char *name)
{
    size_t size;
    const char *word = group(match, name, &size);
    if (!word)
        return IBS_PORT_NO_CHANGE;
    return *word == 'D'     ? IBS_PORT_DOWN
           : *word == 'I'   ? IBS_PORT_INIT
           : word[1] == 'R' ? IBS_PORT_ARMED
                            : IBS_PORT_ACTIVE;
}

static bool read_hearsay(const struct match *match, struct ibs_opensm_line *line)
{
    struct ibs_hearsay *hearsay = &line->hearsay;
    *hearsay = (struct ibs_hearsay){.kind = (enum ibs_hearsay_kind)match->meaning,
                                    .guid = number_in(match, "guid", 16),
                                    .lid = decimal(match, "lid"),
                                    .last_lid = decimal(match, "last_lid"),
                                    .port = decimal(match, "port"),
                                    .before = state_in(match, "before"),
                                    .state = state_in(match, "after")};
    hearsay->name = group(match, "name", &hearsay->name_size);
    return true;
}

static bool read_manager_state(const struct match *match, struct ibs_opensm_line *line)
{
    line->hearsay = (struct ibs_hearsay){.kind = IBS_HEARD_MANAGER_STATE, .state = match->meaning};
    return true;
}

#define REPORT(sort, name, trap, rest) \
    { \
        "Reporting " sort " Notice \"" name, "[^\"]*\"" rest, read_notice, IBS_LINE_REPORT, trap \
    }
#define HEARSAY(start, rest, kind) \
    { \
        start, rest, read_hearsay, IBS_LINE_HEARSAY, kind \
    }
#define MANAGER(start, state) \
    { \
        start, "", read_manager_state, IBS_LINE_HEARSAY, state \
    }
#define ROUTINE(start) \
    { \
        start, NULL, NULL, IBS_LINE_ROUTINE, 0 \
    }
#define STATE(name) "(?<" #name ">DOWN|INIT|ARM|ACT)[A-Z_]*"

/* clang-format off */
static const struct wording {
    const char *start, *rest; /* plain text, and a pattern. One that ends with $ cannot tell that a line was cut */
    bool (*read)(const struct match *match, struct ibs_opensm_line *line);
    enum ibs_opensm_line_kind kind;
    uint32_t meaning;
} wordings[] = {
    {"Received Generic Notice ",
     NUMBERED "Producer:" DEC(producer) " \\(.*\\) from LID:" DEC(lid) "(?: Port " DEC(port) ")? TID:",
     read_notice, IBS_LINE_TRAP, 0},
    {"Received Vendor Notice ",
     "type:" DEC(type) " vend:(?<vendor>0x[0-9a-fA-F]{1,6}) dev:" DEC(number) " from LID:" DEC(lid) " TID:",
     read_notice, IBS_LINE_TRAP, 0},
    /* Its QP1 is cut to 12 bits, and so left out. */
    {"Bad ", "[PQ]_Key:" HEX(key) " on SL:" DEC(sl) " from LID1:" DEC(lid1) " QP1:\\w+ to LID2:" DEC(lid2) " QP2:" HEX(qp2) "$",
     read_notice, IBS_LINE_KEY_DETAILS, IBS_TRAP_BAD_P_KEY},
    {"Reporting Generic Notice ", NUMBERED "from LID:" DEC(lid) " GID:" GID(gid) "$", read_notice, IBS_LINE_REPORT, 0},
    {"Reporting Vendor Notice ", "type:" DEC(type) " vend:" DEC(vendor) " dev:" DEC(number) " from LID:" DEC(lid) " GID:",
     read_notice, IBS_LINE_REPORT, 0},
    REPORT("Informational", "GID in service", IBS_TRAP_GID_IN_SERVICE, ", GID:" GID(gid) "$"),
    REPORT("Informational", "GID out of service", IBS_TRAP_GID_OUT_OF_SERVICE, ", GID:" GID(gid) "$"),
    REPORT("Informational", "New mcast group created", IBS_TRAP_GROUP_CREATED, ", MGID:" GID(gid) "$"),
    REPORT("Informational", "Mcast group deleted", IBS_TRAP_GROUP_DELETED, ", MGID:" GID(gid) "$"),
    REPORT("Informational", "UnPath", IBS_TRAP_UNPATH, ""),
    REPORT("Informational", "RePath", IBS_TRAP_REPATH, ""),
    REPORT("Urgent", "Link state change", IBS_TRAP_LINK_STATE, FROM),
    REPORT("Urgent", "Local Link integrity", IBS_TRAP_LINK_INTEGRITY, FROM ", port " DEC(port) "$"),
    REPORT("Urgent", "Excessive Buffer Overrun", IBS_TRAP_BUFFER_OVERRUN, FROM ", port " DEC(port) "$"),
    REPORT("Urgent", "Flow Control Update", IBS_TRAP_FLOW_CONTROL_WATCHDOG, FROM ", port " DEC(port) "$"),
    REPORT("Informational", "CapabilityMask", IBS_TRAP_LOCAL_CHANGE,
           FROM ", (?:new CapabilityMask " HEX(mask) "|ChangeFlags " HEX(changes) ", CapabilityMask2 " HEX(mask2) ")$"),
    REPORT("Informational", "System Image GUID", IBS_TRAP_SYSTEM_IMAGE_GUID, FROM ", new SysImageGUID " HEX16(image)),
    REPORT("Security", "Bad M_Key", IBS_TRAP_BAD_M_KEY,
           FROM ", Method " HEX(method) ", Attribute " HEX(attribute) ", AttrMod " HEX(modifier) ", M_Key " HEX16(key)),
    REPORT("Security", "Bad P_Key (switch", IBS_TRAP_BAD_SWITCH_P_KEY,
           FROM " port " DEC(port) " : data_valid " HEX(valid) ", " OFFENDER),
    REPORT("Security", "Bad P_Key", IBS_TRAP_BAD_P_KEY, FROM " : " OFFENDER),
    REPORT("Security", "Bad Q_Key", IBS_TRAP_BAD_Q_KEY, FROM " : " OFFENDER),

    HEARSAY("Removed port with GUID:", PORT_OF_NODE, IBS_HEARD_PORT_GONE),
    HEARSAY("Discovered new port with GUID:", PORT_OF_NODE, IBS_HEARD_PORT_FOUND),
    HEARSAY("Switch ", HEX(guid) " (?<name>.*) port " DEC(port) " ?(?:\\([^()]*\\))? changed state from " STATE(before)
            " to " STATE(after), IBS_HEARD_PORT_STATE),
    HEARSAY("Setting IS_SM on port ", HEX16(guid), IBS_HEARD_MANAGER_PORT),
    HEARSAY("Mgmt class 0x81 binding to port GUID ", HEX(guid) "$", IBS_HEARD_MANAGER_PORT),
    MANAGER("Entering DISCOVERING state", IBS_SM_DISCOVERING),
    MANAGER("Entering STANDBY state", IBS_SM_STANDBY),
    MANAGER("Entering MASTER state", IBS_SM_MASTER),
    MANAGER("Exiting SM", IBS_SM_NOT_ACTIVE),

    ROUTINE("OpenSM "),
    ROUTINE("SUBNET UP"),
    ROUTINE("SM class trap "),
    ROUTINE("Mgmt class "),
    ROUTINE("Clearing IS_SM "),
    ROUTINE("Entering heavy sweep"),
    ROUTINE("Received SMP on a "),
    /* SMPs time out in any sweep during which a link goes down. */
    ROUTINE("ERR 5411:"),
    ROUTINE("ERR 3113:"),
    ROUTINE("ERR 3120:"),
    {"", "\\w+ (?:tables configured on all switches|pending umads specified)", NULL, IBS_LINE_ROUTINE, 0},
};
/* clang-format on */

struct ibs_opensm_parser {
    GRegex *patterns[G_N_ELEMENTS(wordings)]; /* compiled at their first use */
};

struct ibs_opensm_parser *ibs_opensm_parser_new(void)
{
    return g_new0(struct ibs_opensm_parser, 1);
}

void ibs_opensm_parser_free(struct ibs_opensm_parser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++)
        g_clear_pointer(&parser->patterns[i], g_regex_unref);
    g_free(parser);
}

static const GRegex *pattern_at(struct ibs_opensm_parser *parser, size_t index)
{
    if (!parser->patterns[index] && wordings[index].rest)
        parser->patterns[index] = g_regex_new(wordings[index].rest, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    return parser->patterns[index];
}

static bool read_as(const struct wording *wording, const GRegex *pattern, const char *rest,
                    struct ibs_opensm_line *line)
{
    g_autoptr(GMatchInfo) info = NULL;
    *line = (struct ibs_opensm_line){.kind = wording->kind};
    return (!pattern || g_regex_match(pattern, rest, 0, &info)) &&
           (!wording->read || wording->read(&(struct match){info, rest, wording->meaning}, line));
}

/* A wording counts only at the start, so that a node's description cannot pass for one. */
void ibs_parse_opensm_line(struct ibs_opensm_parser *parser, const char *text, bool whole, struct ibs_opensm_line *line)
{
    for (int labels = 0; labels < MOST_LABELS; labels++) {
        size_t size = strcspn(text, " ");
        if (size && text[size - 1] == ':' && text[size])
            text += size + 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
        const struct wording *wording = &wordings[i];
        if (g_str_has_prefix(text, wording->start) &&
            (whole || !wording->rest || !g_str_has_suffix(wording->rest, "$")) &&
            read_as(wording, pattern_at(parser, i), text + strlen(wording->start), line))
            return;
    }
    *line = (struct ibs_opensm_line){.kind = IBS_LINE_UNKNOWN};
}
