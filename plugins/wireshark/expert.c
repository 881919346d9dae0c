/* Gives each trouble its group and severity in Wireshark's terms. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/expert.h"

#include "lib/events/notice.h"
#include "plugins/wireshark/fabric.h"
#include "plugins/wireshark/items.h"

static const int severities[] = {
    [IBS_INFO] = PI_NOTE, [IBS_WARNING] = PI_WARN, [IBS_ERROR] = PI_ERROR, [IBS_CRITICAL] = PI_ERROR};

static const struct {
    enum ibs_mark mark;
    int group, severity;
} troubles[] = {
    {IBS_MARK_RETRANSMISSION, PI_SEQUENCE, PI_NOTE}, {IBS_MARK_RETRY_AFTER_TIMEOUT, PI_SEQUENCE, PI_WARN},
    {IBS_MARK_PSN_GAP, PI_SEQUENCE, PI_WARN},        {IBS_MARK_REORDERED, PI_SEQUENCE, PI_NOTE},
    {IBS_MARK_DUPLICATE, PI_SEQUENCE, PI_CHAT},      {IBS_MARK_NAK, PI_RESPONSE_CODE, PI_WARN},
    {IBS_MARK_RNR_NAK, PI_RESPONSE_CODE, PI_WARN},   {IBS_MARK_BAD_ICRC, PI_CHECKSUM, PI_ERROR},
    {IBS_MARK_BAD_VCRC, PI_CHECKSUM, PI_ERROR},      {IBS_MARK_CNP, PI_SEQUENCE, PI_NOTE},
    {IBS_MARK_CONGESTED, PI_SEQUENCE, PI_NOTE},      {IBS_MARK_MALFORMED, PI_MALFORMED, PI_ERROR},
    {IBS_MARK_MAD_RETRY, PI_SEQUENCE, PI_NOTE},
};

static expert_module_t *module;
static expert_field trouble_items[G_N_ELEMENTS(troubles)], finding_items[IBS_FINDING_KINDS],
    trap_items[G_N_ELEMENTS(severities)], link_items[IBS_CHANGE_CABLE + 1], stopped_item;
static int change_id, summary_id, rest_id, subject_id, advice_id, summary_subtree;

static void register_item(expert_field *item, const char *name, int group, int severity, const char *summary)
{
    ei_register_info *row = wmem_new(wmem_epan_scope(), ei_register_info);
    *item = (expert_field)EI_INIT;
    *row = (ei_register_info){item, {name, group, severity, summary, EXPFILL}};
    expert_register_field_array(module, row, 1);
}

void plugin_expert_register(int protocol)
{
    module = expert_register_protocol(protocol);
    for (size_t kind = 0; kind < IBS_FINDING_KINDS; kind++) {
        const struct ibs_finding_type *type = &ibs_finding_types[kind];
        register_item(&finding_items[kind], plugin_join_name(PLUGIN_NAME ".finding", type->key), PI_PROTOCOL,
                      severities[type->severity], type->title);
    }
    for (enum ibs_severity severity = 0; severity < G_N_ELEMENTS(severities); severity++) {
        const char *key = ibs_severity_key(severity);
        register_item(&trap_items[severity], plugin_join_name(PLUGIN_NAME ".trap", key), PI_PROTOCOL,
                      severities[severity], wmem_strdup_printf(wmem_epan_scope(), "Trap or notice (%s)", key));
    }
    for (enum ibs_change_kind kind = 0; kind < G_N_ELEMENTS(link_items); kind++)
        register_item(&link_items[kind], plugin_join_name(PLUGIN_NAME ".change", ibs_change_key(kind)), PI_PROTOCOL,
                      kind == IBS_CHANGE_LINK_UP ? PI_NOTE : PI_WARN, "A link changed");
    plugin_register_text(protocol, &change_id, PLUGIN_NAME ".change.message", "Link change");
    register_item(&stopped_item, PLUGIN_NAME ".analysis.stopped", PI_UNDECODED, PI_ERROR, "The analysis has stopped");
    plugin_register_text(protocol, &summary_id, PLUGIN_NAME ".finding.message", "In the whole capture");
    plugin_register_text(protocol, &rest_id, PLUGIN_NAME ".finding.message_end", "Also");
    plugin_register_text(protocol, &subject_id, PLUGIN_NAME ".finding.subject", "Concerns");
    plugin_register_text(protocol, &advice_id, PLUGIN_NAME ".finding.advice", "What to check");
    plugin_register_subtree(&summary_subtree);
}

bool plugin_expert_register_mark(const char *name, const struct ibs_field *field)
{
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++) {
        struct ibs_verdict example = {.marks = troubles[i].mark};
        struct ibs_header header = ibs_verdict_header(&example);
        if (ibs_field_read(field, &header, &(struct ibs_value){0})) {
            register_item(&trouble_items[i], name, troubles[i].group, troubles[i].severity, field->label);
            return true;
        }
    }
    return false;
}

void plugin_expert_append_marks(GString *text, uint32_t marks)
{
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        if (marks & troubles[i].mark)
            g_string_append_printf(text, "[%s] ", expert_get_summary(&trouble_items[i]));
}

bool plugin_notice_in(const struct ibs_packet *packet, struct ibs_header *notice)
{
    uint32_t size;
    const uint8_t *mad = ibs_dissection_mad(&packet->dissection, &size);
    return mad && ibs_mad_notice(mad, size, notice);
}

static void show_trap(packet_info *pinfo, proto_item *item, const struct ibs_packet *packet)
{
    struct ibs_header notice;
    if (!plugin_notice_in(packet, &notice))
        return;
    struct ibs_notice_source source;
    ibs_notice_source_of(&notice, &source);
    GString *text = plugin_scratch();
    if (source.generic)
        g_string_append_printf(text, "Trap %u, ", source.trap_number);
    ibs_append_notice_title(text, &source);
    g_string_append(text, ": ");
    ibs_append_notice_source(text, &source);
    const struct ibs_node *node = plugin_fabric() ? plugin_fabric_lid_owner(ibs_notice_lid(&source), pinfo->num) : NULL;
    if (node)
        g_string_append_printf(text, " (%s)", node->name);
    expert_add_info_format(pinfo, item, &trap_items[ibs_notice_severity(&notice)], "%s", text->str);
}

static proto_item *add_text(proto_tree *tree, int id, const char *text)
{
    proto_item *item = proto_tree_add_string(tree, id, NULL, 0, 0, text);
    proto_item_set_generated(item);
    return item;
}

static void show_summary(proto_item *item, const struct ibs_finding *finding)
{
    proto_tree *tree = proto_item_add_subtree(item, summary_subtree);
    item = add_text(tree, summary_id, finding->message);
    /* Wireshark cuts a label at 240 bytes, so what follows the first clause has a line of its own. */
    const char *rest = strstr(finding->message, "; ");
    int size = (int)(rest ? (size_t)(rest - finding->message) : strlen(finding->message));
    proto_item_set_text(item, "%s (whole capture). %.*s", ibs_finding_types[finding->kind].title, size,
                        finding->message);
    tree = proto_item_add_subtree(item, summary_subtree);
    if (rest)
        add_text(tree, rest_id, rest + 2);
    for (unsigned i = 0; i < finding->subjects->len; i++)
        add_text(tree, subject_id, finding->subjects->pdata[i]);
    if (finding->advice)
        add_text(tree, advice_id, finding->advice);
}

void plugin_expert_show(packet_info *pinfo, proto_item *item, const struct ibs_packet *packet,
                        const struct plugin_hindsight *hindsight)
{
    /* An expert item gives its parent another kind of subtree, which the window would fold and unfold apart. */
    int subtree = item && PITEM_FINFO(item) ? PITEM_FINFO(item)->tree_type : -1;
    uint32_t marks = packet->verdict.marks;
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        if (marks & troubles[i].mark)
            expert_add_info(pinfo, item, &trouble_items[i]);
    if (marks & IBS_MARK_NOTICE)
        show_trap(pinfo, item, packet);
    for (const GSList *next = plugin_fabric_link_changes(pinfo->num); next; next = next->next) {
        const struct plugin_link_change *change = next->data;
        expert_add_info_format(pinfo, item, &link_items[change->kind], "%s", change->message);
        proto_item_set_hidden(add_text(proto_item_add_subtree(item, summary_subtree), change_id, change->message));
    }

    struct ibs_finding_set later = hindsight->findings;
    for (const GSList *summary = hindsight->summaries; summary; summary = summary->next)
        ibs_finding_set_add(&later, ((const struct ibs_finding *)summary->data)->kind);
    for (enum ibs_finding_kind kind = 0; kind < IBS_FINDING_KINDS; kind++)
        if (ibs_finding_set_has(&packet->verdict.findings, kind) || ibs_finding_set_has(&later, kind))
            expert_add_info(pinfo, item, &finding_items[kind]);
    for (const GSList *summary = hindsight->summaries; summary; summary = summary->next)
        show_summary(item, summary->data);

    const char *failure = plugin_capture_failure(pinfo->num);
    if (failure)
        expert_add_info_format(pinfo, item, &stopped_item, "The analysis has stopped: %s", failure);
    if (subtree != -1)
        PITEM_FINFO(item)->tree_type = subtree;
}
