/* Feeds the analysis on the first pass, recalls its verdicts on the others, and starts afresh with each file. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/capture.h"

#include "plugins/wireshark/fabric.h"
#include "plugins/wireshark/verdicts.h"

struct position {
    uint32_t frame;
    int64_t time_ns;
};

struct capture {
    struct ibs_analysis *analysis; /* NULL while no file is open */
    struct plugin_verdicts *verdicts;
    struct plugin_verdicts *sample_verdicts; /* of sFlow's samples, counted through the file */
    GHashTable *samples_before;              /* by frame number, of a datagram */
    uint32_t samples;
    GHashTable *late_findings;    /* by frame number: a set */
    GHashTable *unshown_findings; /* the same by connection, until its next packet shows them in one pass */
    GPtrArray *findings;          /* NULL until the analysis is finished */
    GHashTable *summaries;        /* by frame number: a GSList of `findings` */
    struct position latest;
    uint32_t failed_frame;
    struct ibs_error failure;
};

static struct capture capture;
/* Wireshark does not announce the end when it reads the same file again, as it does after a change of preferences. */
static struct position known_end;
static plugin_boolean verify_crc;
static unsigned roce_port;

static void add_finding(GHashTable *sets, uint32_t number, enum ibs_finding_kind kind)
{
    void *key = GUINT_TO_POINTER(number);
    if (!g_hash_table_contains(sets, key))
        g_hash_table_insert(sets, key, g_new0(struct ibs_finding_set, 1));
    ibs_finding_set_add(g_hash_table_lookup(sets, key), kind);
}

static void hear(void *context G_GNUC_UNUSED, const struct ibs_event *event)
{
    if (event->type == IBS_ON_CHANGE) {
        plugin_fabric_note_change(event->change);
        return;
    }
    enum ibs_finding_kind kind = event->evidence->diagnosis->kind;
    struct ibs_qp_row row;
    if (event->packet)
        return;
    add_finding(capture.late_findings, (uint32_t)event->frame, kind);
    if (event->subject.kind == IBS_ABOUT_QP && plugin_capture_qp(event->subject.qp.row, &row) && row.connection)
        add_finding(capture.unshown_findings, row.connection, kind);
}

static void revise(void *context G_GNUC_UNUSED, const struct ibs_revision *revision)
{
    plugin_verdicts_revise(capture.verdicts, revision);
}

static uint16_t other_roce_port(void)
{
    return roce_port <= UINT16_MAX ? (uint16_t)roce_port : 0;
}

static void open_capture(void)
{
    static const unsigned wanted = 1U << IBS_ON_FINDING | 1U << IBS_ON_CHANGE;
    struct ibs_analysis_options options = {.verify_crc = verify_crc,
                                           .roce_port = other_roce_port(),
                                           .listener = {hear, .wanted = &wanted},
                                           .reviser = {IBS_ASKS_IF_RESENT | IBS_ASKS_WHY, revise, NULL}};
    capture.analysis = ibs_analysis_new(&options);
    plugin_fabric_open(capture.analysis);
    capture.verdicts = plugin_verdicts_new();
    capture.sample_verdicts = plugin_verdicts_new();
    capture.samples_before = g_hash_table_new(NULL, NULL);
    capture.late_findings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    capture.unshown_findings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void close_capture(void)
{
    if (!capture.analysis)
        return;
    plugin_fabric_close();
    ibs_analysis_free(capture.analysis);
    plugin_verdicts_free(capture.verdicts);
    plugin_verdicts_free(capture.sample_verdicts);
    g_hash_table_unref(capture.samples_before);
    g_hash_table_unref(capture.late_findings);
    g_hash_table_unref(capture.unshown_findings);
    if (capture.findings) {
        g_hash_table_unref(capture.summaries);
        g_ptr_array_unref(capture.findings);
    }
    capture = (struct capture){0};
}

void plugin_capture_finish(void)
{
    if (!capture.analysis || capture.findings)
        return;
    known_end = capture.latest;
    capture.summaries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    ibs_analysis_finish(capture.analysis);
    capture.findings = ibs_analysis_findings(capture.analysis);
    for (unsigned i = capture.findings->len; i-- > 0;) {
        struct ibs_finding *finding = capture.findings->pdata[i];
        void *frame = GUINT_TO_POINTER((uint32_t)finding->frame);
        GSList *others = g_hash_table_lookup(capture.summaries, frame);
        g_hash_table_steal(capture.summaries, frame);
        g_hash_table_insert(capture.summaries, frame, g_slist_prepend(others, finding));
    }
}

void plugin_capture_register(module_t *preferences)
{
    prefs_register_bool_preference(preferences, "verify_crc", "Verify the ICRC and the VCRC",
                                   "Mark the packets whose invariant or variant CRC is wrong", &verify_crc);
    prefs_register_uint_preference(preferences, "roce_port", "Another UDP port of RoCE v2",
                                   "Read RoCE v2 on this port too, beside 4791; 0 for none", 10, &roce_port);
    plugin_fabric_register(preferences);
    register_cleanup_routine(close_capture);
    register_postseq_cleanup_routine(plugin_capture_finish);
}

static void feed(uint32_t frame, struct ibs_packet *packet, struct plugin_hindsight *hindsight)
{
    if (!capture.analysis)
        open_capture();
    capture.latest = (struct position){frame, packet->frame.time_ns};
    if (!capture.failed_frame && !ibs_analysis_feed(capture.analysis, packet, &capture.failure))
        capture.failed_frame = frame;
    void *connection = GUINT_TO_POINTER(packet->verdict.connection);
    const struct ibs_finding_set *unshown = g_hash_table_lookup(capture.unshown_findings, connection);
    hindsight->findings = unshown ? *unshown : (struct ibs_finding_set){0};
    g_hash_table_remove(capture.unshown_findings, connection);
    if (capture.failed_frame) {
        ibs_dissect(&packet->frame, other_roce_port(), &packet->dissection);
        packet->verdict = (struct ibs_verdict){0};
    }
    if (packet->dissection.content == IBS_CONTENT_SFLOW)
        g_hash_table_insert(capture.samples_before, GUINT_TO_POINTER(frame), GUINT_TO_POINTER(capture.samples));
    plugin_verdicts_keep(capture.verdicts, frame, &packet->verdict);
}

static void recall(uint32_t frame, struct ibs_packet *packet, struct plugin_hindsight *hindsight)
{
    ibs_dissect(&packet->frame, other_roce_port(), &packet->dissection);
    if (!capture.analysis)
        return;
    if (capture.latest.frame == known_end.frame && capture.latest.time_ns == known_end.time_ns)
        plugin_capture_finish();
    packet->verdict = plugin_verdicts_of(capture.verdicts, frame);
    hindsight->reply = plugin_verdicts_reply_to(capture.verdicts, frame);
    const struct ibs_finding_set *late = g_hash_table_lookup(capture.late_findings, GUINT_TO_POINTER(frame));
    if (late)
        hindsight->findings = *late;
    if (capture.summaries)
        hindsight->summaries = g_hash_table_lookup(capture.summaries, GUINT_TO_POINTER(frame));
}

void plugin_capture_analyse(const packet_info *pinfo, struct ibs_packet *packet, struct plugin_hindsight *hindsight)
{
    packet->id = pinfo->num;
    *hindsight = (struct plugin_hindsight){0};
    if (PINFO_FD_VISITED(pinfo))
        recall(pinfo->num, packet, hindsight);
    else
        feed(pinfo->num, packet, hindsight);
}

bool plugin_capture_next_sample(const packet_info *pinfo, struct ibs_packet *packet, uint32_t place)
{
    if (!PINFO_FD_VISITED(pinfo) && !capture.failed_frame) {
        if (ibs_analysis_feed_sample(capture.analysis, packet, &capture.failure)) {
            plugin_verdicts_keep(capture.sample_verdicts, ++capture.samples, &packet->verdict);
            return true;
        }
        capture.failed_frame = capture.failure.fault ? pinfo->num : 0;
        return false;
    }
    if (!ibs_dissect_next_sample(&packet->frame, other_roce_port(), &packet->dissection))
        return false;
    packet->verdict = (struct ibs_verdict){0};
    if (capture.analysis) {
        uint32_t before = GPOINTER_TO_UINT(g_hash_table_lookup(capture.samples_before, GUINT_TO_POINTER(pinfo->num)));
        packet->verdict = plugin_verdicts_of(capture.sample_verdicts, before + 1 + place);
    }
    return true;
}

const char *plugin_capture_failure(uint32_t frame)
{
    return capture.failed_frame && frame >= capture.failed_frame ? capture.failure.message : NULL;
}

bool plugin_capture_qp(uint32_t id, struct ibs_qp_row *row)
{
    return id && capture.analysis && ibs_qps_row(ibs_analysis_qps(capture.analysis), id, row);
}

uint32_t plugin_capture_speaker(uint32_t frame)
{
    return plugin_verdicts_of(capture.verdicts, frame).speaker;
}

uint32_t plugin_capture_connection(uint32_t frame)
{
    struct ibs_qp_row row;
    bool known = capture.analysis && plugin_capture_qp(plugin_verdicts_of(capture.verdicts, frame).qp, &row);
    return known ? row.connection : 0;
}

GPtrArray *plugin_capture_findings(void)
{
    if (capture.findings)
        return g_ptr_array_ref(capture.findings);
    return capture.analysis ? ibs_analysis_findings(capture.analysis) : g_ptr_array_new();
}
