/* The Gets that read a switch by its LID, and those that survey the subnet by directed route. */
#include "lib/sources/subscription/port_query.h"

#include "dissectors/mad/node.h"
#include "dissectors/mad/port.h"
#include "dissectors/mad/sa_records.h"
#include "lib/base/text.h"

enum {
    PACE_US = 5000,
    ANSWER_MS = 500,
    TRIES = 4, /* the SM may need a moment to route around the change */
    REREAD_US = G_USEC_PER_SEC,
    FIRST_PAUSE_SECONDS = 5,
    LONGEST_PAUSE_SECONDS = 3600,
    BY_LID = 1, /* component masks, of a NodeRecord and a LinkRecord */
    BY_LID_AND_PORT = 3,
    UNICAST_LIDS = 0xC000,
    MAX_SURVEYED_NODES = UNICAST_LIDS
};

struct get {
    uint32_t lid; /* 0: by the route */
    uint32_t attribute_id, port;
    bool asks_sa;     /* about the far end of that port */
    uint32_t far_lid; /* once the SA has named it */
    uint8_t hops;
    uint8_t route[IBS_SMP_MAX_HOPS + 1];
};

struct known_switch {
    bool queued, silence_told;
    uint32_t pause_seconds;    /* between its next reading and the one after; 0: none is to follow */
    int64_t read_us, again_us; /* 0: never */
    uint8_t idle_ports[(UINT8_MAX + 1) / CHAR_BIT]; /* a bit for each that was not active at its last reading */
};

struct ibs_port_query {
    struct ibs_mad_port *port;
    struct ibs_messenger messenger;
    uint64_t m_key;
    struct known_switch *switches; /* by LID */
    int64_t soonest_us;            /* no switch is to be read again before */
    GQueue changed;                /* LIDs */
    GQueue reading, survey;        /* struct get; the first goes first */
    GHashTable *surveyed;          /* node GUIDs; NULL when no survey runs */
    uint32_t survey_misses;

    struct get *asked;
    struct ibs_datagram request;
    unsigned tries;
    int64_t sent_us;
};

static void add_get(struct ibs_port_query *query, const struct get *place, uint32_t attribute_id, uint32_t port)
{
    struct get *get = g_memdup2(place, sizeof *place);
    get->attribute_id = attribute_id;
    get->port = port;
    g_queue_push_tail(get->lid ? &query->reading : &query->survey, get);
}

struct ibs_port_query *ibs_port_query_new(struct ibs_mad_port *port, struct ibs_messenger messenger, uint64_t m_key,
                                          bool survey)
{
    struct ibs_port_query *query = g_new(struct ibs_port_query, 1);
    *query = (struct ibs_port_query){
        .port = port, .messenger = messenger, .m_key = m_key, .switches = g_new0(struct known_switch, UNICAST_LIDS)};
    if (survey) {
        query->surveyed = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        add_get(query, &(struct get){0}, IBS_ATTR_NODE_INFO, 0);
    }
    return query;
}

void ibs_port_query_free(struct ibs_port_query *query)
{
    if (!query)
        return;
    g_queue_clear(&query->changed);
    g_queue_clear_full(&query->reading, g_free);
    g_queue_clear_full(&query->survey, g_free);
    g_clear_pointer(&query->surveyed, g_hash_table_unref);
    g_free(query->asked);
    g_free(query->switches);
    g_free(query);
}

void ibs_port_query_add_switch(struct ibs_port_query *query, uint32_t lid)
{
    if (!lid || lid >= UNICAST_LIDS || query->switches[lid].queued)
        return;
    query->switches[lid].queued = true;
    g_queue_push_tail(&query->changed, GUINT_TO_POINTER(lid));
}

static void read_again_at(struct ibs_port_query *query, uint32_t lid, int64_t when_us)
{
    query->switches[lid].again_us = when_us;
    query->soonest_us = MIN(query->soonest_us, when_us);
}

void ibs_port_query_doubt_switch(struct ibs_port_query *query, uint32_t lid)
{
    if (lid && lid < UNICAST_LIDS)
        read_again_at(query, lid, query->switches[lid].read_us + REREAD_US);
}

/* Each of these two returns a LID, or 0. */
static uint32_t take_changed(struct ibs_port_query *query, int64_t now_us)
{
    uint32_t lid = GPOINTER_TO_UINT(g_queue_peek_head(&query->changed));
    struct known_switch *next = &query->switches[lid];
    if (next->read_us && now_us - next->read_us < REREAD_US)
        return 0;
    g_queue_pop_head(&query->changed);
    next->queued = false;
    next->pause_seconds = FIRST_PAUSE_SECONDS;
    return lid;
}

static uint32_t find_due(struct ibs_port_query *query, int64_t now_us)
{
    if (now_us < query->soonest_us)
        return 0;
    uint32_t first = 0;
    query->soonest_us = INT64_MAX;
    for (uint32_t lid = 1; lid < UNICAST_LIDS; lid++) {
        if (query->switches[lid].again_us && query->switches[lid].again_us < query->soonest_us) {
            query->soonest_us = query->switches[lid].again_us;
            first = lid;
        }
    }
    return now_us < query->soonest_us ? 0 : first;
}

static void start_reading(struct ibs_port_query *query, int64_t now_us)
{
    if (query->reading.length)
        return;
    uint32_t lid = query->changed.length ? take_changed(query, now_us) : find_due(query, now_us);
    if (!lid)
        return;
    struct known_switch *next = &query->switches[lid];
    next->read_us = now_us;
    next->again_us = 0;
    if (next->pause_seconds)
        read_again_at(query, lid, now_us + (int64_t)next->pause_seconds * G_USEC_PER_SEC);
    next->pause_seconds = 2 * next->pause_seconds <= LONGEST_PAUSE_SECONDS ? 2 * next->pause_seconds : 0;
    add_get(query, &(struct get){.lid = lid}, IBS_ATTR_NODE_INFO, 0);
}

static struct ibs_datagram smp_for(const struct ibs_port_query *query, const struct get *get)
{
    struct ibs_datagram request = ibs_mad_port_smp_get(query->port, get->lid, get->attribute_id, query->m_key);
    ibs_mad_set_attribute_modifier(request.mad, get->port);
    if (!get->lid) {
        ibs_dr_smp_set_hop_count(request.mad, get->hops);
        memcpy((uint8_t *)ibs_dr_smp_initial_path(request.mad), get->route, sizeof get->route);
    }
    return request;
}

static struct ibs_datagram sa_get_for(const struct ibs_port_query *query, const struct get *get)
{
    struct ibs_datagram request = ibs_mad_port_request(query->port, IBS_CLASS_SA, IBS_METHOD_GET, get->attribute_id);
    struct ibs_mad_port_status status = ibs_mad_port_status(query->port);
    bool is_link = get->attribute_id == IBS_ATTR_LINK_RECORD;
    uint8_t *record = request.mad + IBS_SA_DATA_OFFSET;
    request.lid = status.master_lid;
    request.sl = status.master_sl;
    ibs_sa_set_component_mask(request.mad + IBS_SA_OFFSET, is_link ? BY_LID_AND_PORT : BY_LID);
    if (is_link) {
        ibs_link_record_set_from_lid(record, get->lid);
        ibs_link_record_set_from_port(record, get->port);
    } else {
        ibs_node_record_set_lid(record, get->far_lid);
    }
    return request;
}

static void send_get(struct ibs_port_query *query, int64_t now_us)
{
    struct ibs_datagram *request = &query->request;
    *request = query->asked->asks_sa ? sa_get_for(query, query->asked) : smp_for(query, query->asked);
    ibs_mad_port_send(query->port, request, ANSWER_MS);
    query->tries++;
    query->sent_us = now_us;
}

static void set_idle(struct ibs_port_query *query, const struct get *get, bool is_idle)
{
    uint8_t *bits = &query->switches[get->lid].idle_ports[get->port / CHAR_BIT];
    *bits = (uint8_t)((*bits & ~(1U << get->port % CHAR_BIT)) | (unsigned)is_idle << get->port % CHAR_BIT);
}

/* An SA that is busy is asked again at the switch's next reading. */
static void give_up(struct ibs_port_query *query)
{
    uint32_t lid = query->asked->asks_sa ? 0 : query->asked->lid;
    if (query->asked->asks_sa)
        set_idle(query, query->asked, true);
    if (lid && !query->switches[lid].silence_told)
        ibs_say(&query->messenger, "the switch at LID %u does not answer SMPs; it may be cut off, or want --m-key",
                lid);
    if (lid) {
        query->switches[lid].silence_told = true;
        g_queue_clear_full(&query->reading, g_free);
    }
    query->survey_misses += !query->asked->lid;
    g_clear_pointer(&query->asked, g_free);
}

static void end_survey(struct ibs_port_query *query)
{
    g_autoptr(GString) line = g_string_new("surveyed ");
    ibs_append_count(line, g_hash_table_size(query->surveyed), "node");
    if (query->survey_misses)
        g_string_append_printf(line, "; %u of the Gets went unanswered, and may want --m-key", query->survey_misses);
    ibs_say(&query->messenger, "%s", line->str);
    g_clear_pointer(&query->surveyed, g_hash_table_unref);
}

int64_t ibs_port_query_work(struct ibs_port_query *query, int64_t now_us)
{
    int64_t due_us = query->sent_us + (query->asked ? ANSWER_MS * 1000 : PACE_US);
    if (now_us < due_us)
        return due_us;
    if (query->asked && query->tries == (query->asked->asks_sa ? 1 : TRIES))
        give_up(query);
    if (!query->asked) {
        if (query->surveyed && !query->survey.length)
            end_survey(query);
        start_reading(query, now_us);
        query->asked = g_queue_pop_head(query->reading.length ? &query->reading : &query->survey);
        query->tries = 0;
    }
    if (!query->asked)
        return INT64_MAX;
    send_get(query, now_us);
    return now_us + ANSWER_MS * 1000;
}

static void go_through(struct ibs_port_query *query, const struct get *from, uint32_t port)
{
    struct get next = *from;
    if (from->lid || from->hops == IBS_SMP_MAX_HOPS)
        return;
    next.route[++next.hops] = (uint8_t)port;
    add_get(query, &next, IBS_ATTR_NODE_INFO, 0);
}

static bool is_first_visit(struct ibs_port_query *query, uint64_t guid)
{
    return g_hash_table_size(query->surveyed) < MAX_SURVEYED_NODES &&
           g_hash_table_add(query->surveyed, g_memdup2(&guid, sizeof guid));
}

static void take_node(struct ibs_port_query *query, const struct get *get, const uint8_t *info)
{
    bool is_switch = ibs_node_info_node_type(info) == IBS_NODE_SWITCH;
    bool is_due = get->lid || is_first_visit(query, ibs_node_info_node_guid(info));
    if (is_due)
        add_get(query, get, IBS_ATTR_NODE_DESCRIPTION, 0);
    for (uint32_t port = 0; is_switch && is_due && port <= ibs_node_info_num_ports(info); port++)
        add_get(query, get, IBS_ATTR_PORT_INFO, port);
    if (!is_switch)
        add_get(query, get, IBS_ATTR_PORT_INFO, 0);
    if (!is_switch && get->hops == 0)
        go_through(query, get, ibs_node_info_local_port_num(info));
}

/* A link that has come up may lead to another node than before. */
static void take_port(struct ibs_port_query *query, const struct get *get, uint64_t state)
{
    bool was_idle = query->switches[get->lid].idle_ports[get->port / CHAR_BIT] >> get->port % CHAR_BIT & 1;
    if (!get->lid && state > IBS_PORT_DOWN)
        go_through(query, get, get->port);
    if (get->lid && was_idle && state == IBS_PORT_ACTIVE)
        add_get(query, &(struct get){.lid = get->lid, .asks_sa = true}, IBS_ATTR_LINK_RECORD, get->port);
    set_idle(query, get, state != IBS_PORT_ACTIVE);
}

/* The link only names a LID, so it means something once the node with that LID is known. */
static bool take_record(struct ibs_port_query *query, struct get *get, const uint8_t *record)
{
    if (get->far_lid)
        return true;
    get->far_lid = (uint32_t)ibs_link_record_to_lid(record);
    if (get->far_lid) {
        add_get(query, get, IBS_ATTR_NODE_RECORD, get->port);
        add_get(query, get, IBS_ATTR_LINK_RECORD, get->port);
    }
    return false;
}

bool ibs_port_query_take(struct ibs_port_query *query, const struct ibs_datagram *datagram)
{
    if (!query->asked || !ibs_datagram_answers(datagram, &query->request))
        return false;
    g_autofree struct get *get = g_steal_pointer(&query->asked);
    const uint8_t *attribute = datagram->mad + IBS_SMP_DATA_OFFSET;
    if (ibs_mad_status(datagram->mad) != 0)
        return false;
    if (get->asks_sa)
        return take_record(query, get, datagram->mad + IBS_SA_DATA_OFFSET);
    query->switches[get->lid].silence_told = false;
    if (get->attribute_id == IBS_ATTR_NODE_INFO)
        take_node(query, get, attribute);
    else if (get->attribute_id == IBS_ATTR_PORT_INFO && get->port)
        take_port(query, get, ibs_port_info_port_state(attribute));
    return true;
}
