/* The selecting options, and the test of a packet or a row against them. */
#include "cli/input/selection.h"

#include "cli/input/mad_selection.h"
#include "cli/input/moment.h"
#include "cli/render/output.h"
#include "dissectors/link.h"
#include "lib/alert/lua/filter.h"

enum {
    MAX_QPN = 0xFFFFFF
};

struct typed {
    char **qps, **hosts, **classes, **attributes, **traps, **expressions;
    char *since, *until;
};

struct cli_selection {
    struct typed typed;
    GOptionEntry *options;

    GArray *qpns;  /* int64_t */
    GArray *hosts; /* struct ibs_address */
    struct cli_mad_selection mads;
    struct cli_moment since, until;
    int64_t since_ns, until_ns;
    GPtrArray *filters;

    const char *const *names;
    GHashTable *nameless_rows; /* the ids of those with a packet that went by before its sender was known */
    GArray *matched_rows;      /* bool, by the row's id */
    bool failed;
};

static void free_filter(gpointer filter)
{
    ibs_filter_free(filter);
}

struct cli_selection *cli_selection_new(void)
{
    struct cli_selection *selection = g_new0(struct cli_selection, 1);
    struct typed *typed = &selection->typed;
    const GOptionArg list = G_OPTION_ARG_STRING_ARRAY;
    const GOptionEntry options[] = {
        {"qp", 0, 0, list, &typed->qps, "Either end is this QP: 17 or 0x11", "QPN"},
        {"host", 0, 0, list, &typed->hosts, "Either end is this IP address, GID or LID", "ADDRESS"},
        {"class", 0, 0, list, &typed->classes, "MADs of this class: smp, sa, perf, cm, cc, vendor", "CLASS"},
        {"attr", 0, 0, list, &typed->attributes, "MADs with this attribute: PortInfo or 0x15", "ATTRIBUTE"},
        {"trap", 0, 0, list, &typed->traps, "Notices of this trap, by number or name", "TRAP"},
        {"since", 0, 0, G_OPTION_ARG_STRING, &typed->since, "From this time: RFC 3339, 14:03:07, or 2.5s in", "TIME"},
        {"until", 0, 0, G_OPTION_ARG_STRING, &typed->until, "Up to this time, inclusive", "TIME"},
        {"where", 0, 0, list, &typed->expressions, "This Lua expression over the fields is true", "EXPRESSION"},
        {0},
    };
    selection->options = g_memdup2(options, sizeof options);
    selection->qpns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    selection->hosts = g_array_new(FALSE, FALSE, sizeof(struct ibs_address));
    selection->matched_rows = g_array_new(FALSE, TRUE, sizeof(bool));
    selection->nameless_rows = g_hash_table_new(NULL, NULL);
    selection->filters = g_ptr_array_new_with_free_func(free_filter);
    selection->until_ns = INT64_MAX;
    return selection;
}

void cli_selection_free(struct cli_selection *selection)
{
    for (const GOptionEntry *option = selection->options; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_STRING)
            g_free(*(char **)option->arg_data);
        else
            g_strfreev(*(char ***)option->arg_data);
    }
    g_free(selection->options);
    g_array_unref(selection->qpns);
    g_array_unref(selection->hosts);
    g_array_unref(selection->matched_rows);
    g_ptr_array_unref(selection->filters);
    cli_mad_selection_clear(&selection->mads);
    g_hash_table_unref(selection->nameless_rows);
    g_free(selection);
}

const GOptionEntry *cli_selection_options(const struct cli_selection *selection)
{
    return selection->options;
}

static bool add_qp(struct cli_selection *selection, const char *word)
{
    uint64_t qpn = 0;
    if (!ibs_parse_number(word, MAX_QPN, &qpn)) {
        cli_say("--qp takes a QP number of 24 bits, in decimal or after 0x, not '%s'", word);
        return false;
    }
    g_array_append_val(selection->qpns, qpn);
    return true;
}

static bool add_host(struct cli_selection *selection, const char *word)
{
    struct ibs_address address;
    if (!ibs_parse_address(word, &address)) {
        cli_say("--host takes an IP address, a GID, a MAC address or a LID (12, 0xc or lid:12), not '%s'", word);
        return false;
    }
    g_array_append_val(selection->hosts, address);
    return true;
}

static bool add_class(struct cli_selection *selection, const char *word)
{
    return cli_mad_selection_add_class(&selection->mads, word);
}

static bool add_attribute(struct cli_selection *selection, const char *word)
{
    return cli_mad_selection_add_attribute(&selection->mads, word);
}

static bool add_trap(struct cli_selection *selection, const char *word)
{
    return cli_mad_selection_add_trap(&selection->mads, word);
}

static bool add_all(struct cli_selection *selection, char **values, bool (*add)(struct cli_selection *, const char *))
{
    g_auto(GStrv) words = cli_split_values(values);
    for (char **word = words; *word; word++)
        if (!add(selection, *word))
            return false;
    return true;
}

static bool parse_moment(const char *option, char *text, struct cli_moment *moment)
{
    if (!text || cli_moment_parse(g_strstrip(text), moment))
        return true;
    cli_say("%s takes a time such as 2025-03-01T14:03:07Z or 14:03:07.25 (UTC), or one since the first frame such as "
            "2.5s, not '%s'",
            option, text);
    return false;
}

static bool compile_range(struct cli_selection *selection)
{
    struct cli_moment *since = &selection->since;
    struct cli_moment *until = &selection->until;
    if (!parse_moment("--since", selection->typed.since, since) ||
        !parse_moment("--until", selection->typed.until, until))
        return false;
    bool comparable = since->kind == until->kind && since->kind != CLI_MOMENT_TIME_OF_DAY;
    if (comparable && since->ns > until->ns) {
        cli_say("--since is later than --until, so nothing would be selected");
        return false;
    }
    return true;
}

static bool compile_filters(struct cli_selection *selection)
{
    for (char **expression = selection->typed.expressions; expression && *expression; expression++) {
        struct ibs_error error;
        struct ibs_filter *filter = ibs_filter_new(*expression, &error);
        if (!filter) {
            cli_say("--where: %s", error.message);
            return false;
        }
        g_ptr_array_add(selection->filters, filter);
    }
    return true;
}

bool cli_selection_compile(struct cli_selection *selection)
{
    const struct typed *typed = &selection->typed;
    return add_all(selection, typed->qps, add_qp) && add_all(selection, typed->hosts, add_host) &&
           add_all(selection, typed->classes, add_class) && add_all(selection, typed->attributes, add_attribute) &&
           add_all(selection, typed->traps, add_trap) && compile_range(selection) && compile_filters(selection);
}

void cli_selection_attach(struct cli_selection *selection, const char *const *names)
{
    selection->names = names;
}

unsigned cli_selection_questions(const struct cli_selection *selection)
{
    return (selection->qpns->len ? IBS_ASKS_SOURCE_QP : 0U) |
           (selection->filters->len ? IBS_ASKS_IF_RESENT | IBS_ASKS_WHY : 0U);
}

void cli_selection_start(struct cli_selection *selection, int64_t first_ns)
{
    if (selection->since.kind != CLI_MOMENT_UNSET)
        selection->since_ns = cli_moment_resolve(&selection->since, first_ns);
    if (selection->until.kind != CLI_MOMENT_UNSET)
        selection->until_ns = cli_moment_resolve(&selection->until, first_ns);
}

bool cli_selection_needs_packets(const struct cli_selection *selection)
{
    return selection->typed.since || selection->typed.until || selection->filters->len > 0 ||
           !cli_mad_selection_is_empty(&selection->mads);
}

bool cli_selection_is_empty(const struct cli_selection *selection)
{
    return selection->qpns->len == 0 && selection->hosts->len == 0 && !cli_selection_needs_packets(selection);
}

bool cli_selection_failed(const struct cli_selection *selection)
{
    return selection->failed;
}

static bool has_qpn(const struct cli_selection *selection, int64_t qpn)
{
    for (guint i = 0; i < selection->qpns->len; i++)
        if (g_array_index(selection->qpns, int64_t, i) == qpn)
            return true;
    return false;
}

static bool has_either_host(const struct cli_selection *selection, struct ibs_address a, struct ibs_address b)
{
    for (guint i = 0; i < selection->hosts->len; i++) {
        const struct ibs_address *host = &g_array_index(selection->hosts, struct ibs_address, i);
        if (ibs_same_host(host, &a) || ibs_same_host(host, &b))
            return true;
    }
    return false;
}

static bool matches_host(const struct cli_selection *selection, const struct ibs_dissection *packet)
{
    struct ibs_address source;
    struct ibs_address destination;
    ibs_dissection_addresses(packet, &source, &destination);
    if (has_either_host(selection, source, destination))
        return true;
    if (packet->lrh != IBS_ABSENT) {
        const uint8_t *lrh = packet->bytes + packet->lrh;
        return has_either_host(selection, ibs_address_of_lid(ibs_lrh_slid(lrh)), ibs_address_of_lid(ibs_lrh_dlid(lrh)));
    }
    if (packet->ethernet == IBS_ABSENT)
        return false;
    const uint8_t *ethernet = packet->bytes + packet->ethernet;
    return has_either_host(selection, ibs_address_of(IBS_ADDRESS_MAC, ibs_ethernet_source(ethernet)),
                           ibs_address_of(IBS_ADDRESS_MAC, ibs_ethernet_destination(ethernet)));
}

static bool matches_qp(struct cli_selection *selection, const struct ibs_packet *packet)
{
    const struct ibs_dissection *dissection = &packet->dissection;
    if (dissection->content != IBS_CONTENT_RDMA)
        return false;
    if (has_qpn(selection, ibs_bth_dest_qp(dissection->bytes + dissection->bth)))
        return true;
    const uint8_t *deth = ibs_dissection_extension(dissection, IBS_DETH);
    if (deth)
        return has_qpn(selection, ibs_deth_source_qp(deth));
    const struct ibs_verdict *verdict = &packet->verdict;
    if (verdict->open_questions & IBS_ASKS_SOURCE_QP)
        g_hash_table_add(selection->nameless_rows, GUINT_TO_POINTER(verdict->qp));
    if (!(verdict->marks & IBS_MARK_SOURCE_QP_KNOWN) || !has_qpn(selection, verdict->source_qp))
        return false;
    if (g_hash_table_remove(selection->nameless_rows, GUINT_TO_POINTER(verdict->qp)))
        cli_say("warning: the first packets of QP 0x%x went by too long before a reply named it, and are left out: add "
                "--qp 0x%x, its peer, to get them",
                verdict->source_qp, ibs_bth_dest_qp(dissection->bytes + dissection->bth));
    return true;
}

static bool matches_filters(struct cli_selection *selection, const struct ibs_packet *packet)
{
    const char *file = selection->names[ibs_frame_file(packet->id)];
    struct ibs_error error;
    error.fault = IBS_FAULT_NONE;
    for (guint i = 0; i < selection->filters->len; i++) {
        if (ibs_filter_matches(selection->filters->pdata[i], packet, file, &error))
            continue;
        selection->failed = error.fault != IBS_FAULT_NONE;
        if (selection->failed)
            cli_say("--where, at frame %" G_GUINT64_FORMAT ": %s", ibs_frame_number(packet->id), error.message);
        return false;
    }
    return true;
}

bool cli_selection_matches(struct cli_selection *selection, const struct ibs_packet *packet)
{
    if (selection->failed || packet->frame.time_ns < selection->since_ns ||
        packet->frame.time_ns > selection->until_ns ||
        (selection->hosts->len && !matches_host(selection, &packet->dissection)) ||
        !cli_mad_selection_matches(&selection->mads, packet) ||
        (selection->qpns->len && !matches_qp(selection, packet)) || !matches_filters(selection, packet))
        return false;
    if (packet->verdict.qp >= selection->matched_rows->len)
        g_array_set_size(selection->matched_rows, packet->verdict.qp + 1);
    g_array_index(selection->matched_rows, bool, packet->verdict.qp) = true;
    return true;
}

bool cli_selection_matches_row(const struct cli_selection *selection, const struct ibs_qp_row *row)
{
    if (cli_selection_needs_packets(selection))
        return row->id < selection->matched_rows->len && g_array_index(selection->matched_rows, bool, row->id);
    return (!selection->qpns->len || has_qpn(selection, row->qpn) || has_qpn(selection, row->peer_qpn)) &&
           (!selection->hosts->len || has_either_host(selection, row->address, row->peer_address));
}

bool cli_selection_matches_evidence(const struct cli_selection *selection, const struct ibs_evidence *evidence,
                                    const struct ibs_qps *qps)
{
    struct ibs_qp_row row;
    if (evidence->subject.kind != IBS_ABOUT_QP || !ibs_qps_row(qps, evidence->subject.qp.row, &row))
        return true;
    return evidence->time_ns >= selection->since_ns && evidence->time_ns <= selection->until_ns &&
           (cli_selection_matches_row(selection, &row) ||
            (ibs_qps_row(qps, row.peer_id, &row) && cli_selection_matches_row(selection, &row)));
}
