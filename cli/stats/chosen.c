/* Remembers the keys of selected packets. */
#include "cli/stats/chosen.h"

#include "dissectors/mad/mad.h"
#include "lib/analysis/mad/role.h"

enum {
    /* An answer does not tell whether a Get or a Set asked for it. */
    ANY_METHOD = UINT8_MAX
};

enum key_kind {
    KEY_TOPIC,
    KEY_REQUESTER,
    KEY_NOTICE,
    KEY_CM_FRAME,
    KEY_PAUSE_SENDER,
};

struct key {
    uint8_t kind;
    uint8_t bytes[sizeof(struct ibs_notice_source)];
};

struct cli_chosen {
    struct cli_input *input;
    GTree *keys; /* NULL where there is no selection */
};

static struct key key_of(enum key_kind kind, const void *bytes, size_t size)
{
    struct key key = {.kind = (uint8_t)kind};
    memcpy(key.bytes, bytes, size);
    return key;
}

static struct key topic_key(struct ibs_mad_topic topic, uint8_t method)
{
    topic.method = method;
    return key_of(KEY_TOPIC, &topic, sizeof topic);
}

static struct key requester_key(const struct ibs_mad_peer *peer, uint8_t mgmt_class)
{
    struct key key = key_of(KEY_REQUESTER, peer, sizeof *peer);
    key.bytes[sizeof *peer] = mgmt_class;
    return key;
}

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return memcmp(a, b, sizeof(struct key));
}

struct cli_chosen *cli_chosen_new(struct cli_input *input)
{
    struct cli_chosen *chosen = g_new0(struct cli_chosen, 1);
    chosen->input = input;
    if (cli_input_is_selective(input))
        chosen->keys = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    return chosen;
}

void cli_chosen_free(struct cli_chosen *chosen)
{
    if (chosen->keys)
        g_tree_unref(chosen->keys);
    g_free(chosen);
}

static bool has(const struct cli_chosen *chosen, struct key key)
{
    return !chosen->keys || g_tree_lookup_node(chosen->keys, &key);
}

static void note(struct cli_chosen *chosen, struct key key)
{
    if (!has(chosen, key))
        g_tree_insert(chosen->keys, g_memdup2(&key, sizeof key), NULL);
}

static void note_mad(struct cli_chosen *chosen, const struct ibs_packet *packet, const uint8_t *mad, uint32_t size)
{
    struct ibs_mad_topic topic = {.attribute_id = (uint16_t)ibs_mad_attribute_id(mad),
                                  .mgmt_class = (uint8_t)ibs_mad_mgmt_class(mad),
                                  .method = (uint8_t)ibs_mad_method(mad)};
    struct ibs_role role = ibs_role_of(&topic);
    struct ibs_mad_peer source;
    struct ibs_mad_peer destination;
    ibs_mad_peers(&packet->dissection, mad, size, &source, &destination);
    if (role.answers) {
        struct ibs_mad_topic asked = ibs_topic_asked(&topic);
        note(chosen, topic_key(asked, ANY_METHOD));
        note(chosen, requester_key(&destination, topic.mgmt_class));
    }
    if (role.opens || !role.answers) {
        note(chosen, topic_key(topic, topic.method));
        note(chosen, requester_key(&source, topic.mgmt_class));
    }
    if (topic.mgmt_class == IBS_CLASS_CM)
        note(chosen, key_of(KEY_CM_FRAME, &packet->id, sizeof packet->id));
    struct ibs_header notice;
    if (ibs_mad_notice(mad, size, &notice)) {
        struct ibs_notice_source notice_source;
        ibs_notice_source_of(&notice, &notice_source);
        note(chosen, key_of(KEY_NOTICE, &notice_source, sizeof notice_source));
    }
}

bool cli_chosen_take(struct cli_chosen *chosen, const struct ibs_packet *packet)
{
    if (!chosen->keys)
        return true;
    if (!cli_input_selects(chosen->input, packet))
        return false;
    uint32_t size = 0;
    const uint8_t *mad = ibs_dissection_mad(&packet->dissection, &size);
    if (mad && size >= ibs_mad_size) {
        note_mad(chosen, packet, mad, size);
    } else if (packet->dissection.control != IBS_ABSENT) {
        struct ibs_address sender;
        struct ibs_address destination;
        ibs_dissection_addresses(&packet->dissection, &sender, &destination);
        note(chosen, key_of(KEY_PAUSE_SENDER, &sender, sizeof sender));
    }
    return true;
}

bool cli_chosen_topic(const struct cli_chosen *chosen, const void *mad_row)
{
    struct ibs_mad_topic topic = ((const struct ibs_mad_row *)mad_row)->topic;
    return has(chosen, topic_key(topic, topic.method)) || has(chosen, topic_key(topic, ANY_METHOD));
}

bool cli_chosen_requester(const struct cli_chosen *chosen, const void *requester)
{
    const struct ibs_requester *row = requester;
    return has(chosen, requester_key(&row->peer, row->topic.mgmt_class));
}

bool cli_chosen_notice(const struct cli_chosen *chosen, const void *notice_row)
{
    const struct ibs_notice_row *row = notice_row;
    return has(chosen, key_of(KEY_NOTICE, &row->source, sizeof row->source));
}

/* Its messages travel on QP 1, so --qp is asked about the QPs that they connect. */
bool cli_chosen_connection(const struct cli_chosen *chosen, const void *connection)
{
    const struct ibs_connection *row = connection;
    struct ibs_qp_row ends = {.address = row->active,
                              .peer_address = row->passive,
                              .qpn = row->active_qpn,
                              .peer_qpn = (uint32_t)row->passive_qpn};
    return has(chosen, key_of(KEY_CM_FRAME, &row->first_frame, sizeof row->first_frame)) ||
           has(chosen, key_of(KEY_CM_FRAME, &row->end_frame, sizeof row->end_frame)) ||
           (!cli_input_selection_needs_packets(chosen->input) && cli_input_selects_row(chosen->input, &ends));
}

bool cli_chosen_pause(const struct cli_chosen *chosen, const void *pause_row)
{
    const struct ibs_pause_row *row = pause_row;
    return has(chosen, key_of(KEY_PAUSE_SENDER, &row->sender, sizeof row->sender));
}
