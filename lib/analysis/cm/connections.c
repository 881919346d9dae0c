#include "lib/analysis/cm/connections.h"

#include "dissectors/link.h"
#include "dissectors/mad/cm.h"
#include "dissectors/mad/mad.h"
#include "lib/analysis/qp/qps.h"
#include "lib/base/text.h"

enum {
    ACTIVE,
    PASSIVE,
    LARGEST_MTU_CODE = 5
};

/* The active side's communication ID names a connection. Every message after the REQ carries it. */
struct key {
    struct ibs_address active;
    uint32_t id;
    uint32_t hash;
};

struct record {
    struct key key;
    struct ibs_connection connection;
    struct ibs_qp_end ends[2];
    uint32_t mtu;
    bool is_connected; /* RC, UC or XRC, so that its QPs have each other alone */
    int64_t last_ns;
};

struct ibs_connections {
    struct ibs_event_stream *events;
    struct ibs_qps *qps;
    uint64_t seed;
    GPtrArray *records;
    GHashTable *by_key; /* the latest record of each key */
};

struct message {
    struct ibs_packet *packet;
    struct ibs_header body;
    struct ibs_address source, destination;
};

static unsigned key_hash(const void *key)
{
    return ((const struct key *)key)->hash;
}

static int keys_equal(const void *left, const void *right)
{
    const struct key *a = left;
    const struct key *b = right;
    return a->id == b->id && memcmp(&a->active, &b->active, sizeof a->active) == 0;
}

static struct key key_of(const struct ibs_connections *connections, const struct ibs_address *active, uint32_t id)
{
    return (struct key){*active, id, (uint32_t)(ibs_hash_bytes(connections->seed ^ id, active, sizeof *active) >> 32)};
}

static struct record *find(const struct ibs_connections *connections, const struct ibs_address *active, uint32_t id)
{
    struct key key = key_of(connections, active, id);
    return g_hash_table_lookup(connections->by_key, &key);
}

struct ibs_connections *ibs_connections_new(struct ibs_event_stream *events, struct ibs_qps *qps)
{
    struct ibs_connections *connections = g_new(struct ibs_connections, 1);
    *connections = (struct ibs_connections){events, qps, ibs_hash_seed(), g_ptr_array_new(),
                                            g_hash_table_new(key_hash, keys_equal)};
    return connections;
}

void ibs_connections_free(struct ibs_connections *connections)
{
    g_hash_table_unref(connections->by_key);
    g_ptr_array_set_free_func(connections->records, g_free);
    g_ptr_array_unref(connections->records);
    g_free(connections);
}

size_t ibs_connections_count(const struct ibs_connections *connections)
{
    return connections->records->len;
}

const struct ibs_connection *ibs_connections_at(const struct ibs_connections *connections, size_t index)
{
    return &((const struct record *)connections->records->pdata[index])->connection;
}

const char *ibs_connection_state_key(enum ibs_connection_state state)
{
    static const char *const keys[] = {
        [IBS_CONNECTION_REQUESTED] = "requested",       [IBS_CONNECTION_ACCEPTED] = "accepted",
        [IBS_CONNECTION_ESTABLISHED] = "established",   [IBS_CONNECTION_REJECTED] = "rejected",
        [IBS_CONNECTION_DISCONNECTED] = "disconnected",
    };
    return keys[state];
}

/* On InfiniBand the data may take another path than the handshake, with or without a GRH. */
static void take_path(struct record *record, const struct message *message)
{
    const uint8_t *path = ibs_cm_req_primary(message->body.bytes);
    struct ibs_address *active = &record->ends[ACTIVE].address;
    struct ibs_address *passive = &record->ends[PASSIVE].address;
    uint32_t local_lid = ibs_cm_path_local_port_lid(path);
    *active = message->source;
    *passive = message->destination;
    if (message->packet->dissection.lrh == IBS_ABSENT)
        return;
    if (ibs_cm_path_hop_limit(path) > 1) {
        *active = ibs_address_of(IBS_ADDRESS_GID, ibs_cm_path_local_port_gid(path));
        *passive = ibs_address_of(IBS_ADDRESS_GID, ibs_cm_path_remote_port_gid(path));
    } else if (active->kind == IBS_ADDRESS_LID && local_lid && local_lid != IBS_PERMISSIVE_LID) {
        *active = ibs_address_of_lid(local_lid);
        *passive = ibs_address_of_lid(ibs_cm_path_remote_port_lid(path));
    }
}

static bool take_request(struct ibs_connections *connections, const struct message *message, struct ibs_error *error)
{
    const uint8_t *request = message->body.bytes;
    const struct ibs_packet *packet = message->packet;
    struct record *record = find(connections, &message->source, ibs_cm_req_local_comm_id(request));
    bool is_repeat = record && record->connection.state != IBS_CONNECTION_DISCONNECTED &&
                     record->ends[ACTIVE].qpn == ibs_cm_req_local_qpn(request) &&
                     record->ends[PASSIVE].first_psn == ibs_cm_req_starting_psn(request);
    if (is_repeat)
        return true;
    if (connections->records->len == IBS_MAX_CONNECTIONS)
        return ibs_fail(error, IBS_FAULT_DAMAGED,
                        "more than %d connection requests, which is the limit: split the capture", IBS_MAX_CONNECTIONS);

    struct ibs_value port;
    bool has_port = ibs_field_read(ibs_layout_field(&ibs_cm_req_layout, "service_port"), &message->body, &port);
    uint32_t mtu_code = ibs_cm_req_path_packet_payload_mtu(request);
    record = g_new(struct record, 1);
    *record = (struct record){
        .key = key_of(connections, &message->source, ibs_cm_req_local_comm_id(request)),
        .connection = {.active = message->source,
                       .passive = message->destination,
                       .active_qpn = (int32_t)ibs_cm_req_local_qpn(request),
                       .passive_qpn = IBS_UNKNOWN,
                       .service_id = ibs_cm_req_service_id(request),
                       .port = has_port ? (int32_t)port.number : IBS_UNKNOWN,
                       .first_frame = packet->id,
                       .requested_ns = packet->frame.time_ns,
                       .setup_ns = IBS_UNKNOWN,
                       .ended_ns = IBS_UNKNOWN,
                       .reject_reason = IBS_UNKNOWN},
        /* Each side names the PSN that it expects first. */
        .ends = {[ACTIVE] = {.qpn = ibs_cm_req_local_qpn(request),
                             .has_responder_resources = ibs_cm_req_responder_resources(request) != 0},
                 [PASSIVE] = {.first_psn = ibs_cm_req_starting_psn(request)}},
        .mtu = mtu_code && mtu_code <= LARGEST_MTU_CODE ? 128U << mtu_code : 0,
        .is_connected = ibs_cm_req_transport_service_type(request) != IBS_CM_RD,
        .last_ns = packet->frame.time_ns,
    };
    /* The REQ sets the retry count of both ends. */
    record->ends[ACTIVE].most_sends = record->ends[PASSIVE].most_sends = (uint8_t)(ibs_cm_req_retry_count(request) + 1);
    take_path(record, message);
    g_ptr_array_add(connections->records, record);
    g_hash_table_add(connections->by_key, record);
    return true;
}

/* The ends under the addresses of the handshake itself. False where these are the path's. */
static bool ends_of_handshake(const struct record *record, struct ibs_qp_end ends[2])
{
    memcpy(ends, record->ends, sizeof record->ends);
    ends[ACTIVE].address = record->connection.active;
    ends[PASSIVE].address = record->connection.passive;
    return memcmp(&ends[ACTIVE].address, &record->ends[ACTIVE].address, sizeof ends->address) != 0 ||
           memcmp(&ends[PASSIVE].address, &record->ends[PASSIVE].address, sizeof ends->address) != 0;
}

/* The data may come under either pair of addresses. The pair that carries none gets no row. */
static bool connect_qps(struct ibs_qps *qps, const struct record *record)
{
    struct ibs_qp_end ends[2];
    return ibs_qps_connect(qps, record->ends, record->mtu, record->last_ns) &&
           (!ends_of_handshake(record, ends) || ibs_qps_connect(qps, ends, record->mtu, record->last_ns));
}

static void disconnect_qps(struct ibs_qps *qps, const struct record *record)
{
    struct ibs_qp_end ends[2];
    ibs_qps_disconnect(qps, record->ends);
    if (ends_of_handshake(record, ends))
        ibs_qps_disconnect(qps, ends);
}

static bool take_reply(struct ibs_connections *connections, const struct message *message, struct ibs_error *error)
{
    const uint8_t *reply = message->body.bytes;
    struct record *record = find(connections, &message->destination, ibs_cm_rep_remote_comm_id(reply));
    if (!record || record->connection.state != IBS_CONNECTION_REQUESTED)
        return true;
    record->connection.state = IBS_CONNECTION_ACCEPTED;
    record->connection.passive_qpn = (int32_t)ibs_cm_rep_local_qpn(reply);
    record->ends[PASSIVE].qpn = ibs_cm_rep_local_qpn(reply);
    record->ends[PASSIVE].has_responder_resources = ibs_cm_rep_responder_resources(reply) != 0;
    record->ends[ACTIVE].first_psn = ibs_cm_rep_starting_psn(reply);
    record->last_ns = message->packet->frame.time_ns;
    return !record->is_connected || connect_qps(connections->qps, record) || ibs_qps_fail(error);
}

static void take_ready(struct ibs_connections *connections, const struct message *message)
{
    struct record *record = find(connections, &message->source, ibs_cm_rtu_local_comm_id(message->body.bytes));
    if (!record || record->connection.state > IBS_CONNECTION_ACCEPTED)
        return;
    record->last_ns = message->packet->frame.time_ns;
    record->connection.state = IBS_CONNECTION_ESTABLISHED;
    record->connection.setup_ns = ibs_elapsed_ns(record->connection.requested_ns, record->last_ns);
}

static bool has_ended(const struct record *record)
{
    return record->connection.state >= IBS_CONNECTION_REJECTED;
}

/* Either side may send a REJ or a DREQ. Both start with the sender's ID, then the receiver's. */
static struct record *find_for_either_side(const struct ibs_connections *connections, const struct message *message)
{
    struct record *record = find(connections, &message->source, ibs_cm_dreq_local_comm_id(message->body.bytes));
    if (record && memcmp(&record->connection.passive, &message->destination, sizeof message->destination) == 0)
        return record;
    return find(connections, &message->destination, ibs_cm_dreq_remote_comm_id(message->body.bytes));
}

static void end(struct ibs_connections *connections, struct record *record, const struct message *message,
                enum ibs_connection_state state)
{
    struct ibs_connection *connection = &record->connection;
    connection->state = state;
    connection->end_frame = message->packet->id;
    connection->ended_ns = record->last_ns = message->packet->frame.time_ns;
    connection->ended_by_active =
        find(connections, &message->source, ibs_cm_dreq_local_comm_id(message->body.bytes)) == record;
    if (connection->passive_qpn != IBS_UNKNOWN)
        disconnect_qps(connections->qps, record);
}

/* The one fact is the reason. The variant is too, but those that have no name are one. */
static void tell_reject(GString *text, const struct ibs_evidence *evidence)
{
    const char *name = ibs_name_of(ibs_cm_reject_reason_names, evidence->facts[0]);
    ibs_append_count(text, evidence->count, "connection");
    if (!name && evidence->count > 1)
        ibs_append(text, " rejected for reasons that have no name");
    else
        g_string_append_printf(text, " rejected: %s (reason %u)", name ? name : "unknown",
                               (unsigned)evidence->facts[0]);
}

static const struct ibs_diagnosis rejected = {IBS_FINDING_CM_REJECTED, tell_reject, .lists_bare_subjects = true};

/* A REJ whose REQ came before the capture is a reject all the same. */
static struct record *record_without_request(struct ibs_connections *connections, const struct message *message)
{
    struct record *record = g_new(struct record, 1);
    *record = (struct record){
        .key = key_of(connections, &message->destination, ibs_cm_rej_remote_comm_id(message->body.bytes)),
        .connection = {.active = message->destination,
                       .passive = message->source,
                       .active_qpn = IBS_UNKNOWN,
                       .passive_qpn = IBS_UNKNOWN,
                       .port = IBS_UNKNOWN,
                       .first_frame = message->packet->id,
                       .requested_ns = message->packet->frame.time_ns,
                       .setup_ns = IBS_UNKNOWN},
    };
    g_ptr_array_add(connections->records, record);
    g_hash_table_add(connections->by_key, record);
    return record;
}

static void take_reject(struct ibs_connections *connections, const struct message *message)
{
    struct ibs_packet *packet = message->packet;
    struct record *record = find_for_either_side(connections, message);
    ibs_finding_set_add(&packet->verdict.findings, IBS_FINDING_CM_REJECTED);
    if (!record && connections->records->len < IBS_MAX_CONNECTIONS)
        record = record_without_request(connections, message);
    if (!record || has_ended(record))
        return;
    end(connections, record, message, IBS_CONNECTION_REJECTED);
    uint32_t reason = ibs_cm_rej_reason(message->body.bytes);
    const char *name = record->connection.reject_reason_name = ibs_name_of(ibs_cm_reject_reason_names, reason);
    record->connection.reject_reason = (int32_t)reason;

    const struct ibs_connection *asked = &record->connection;
    struct ibs_subject service = {IBS_ABOUT_SERVICE,
                                  .service = {asked->active, asked->passive, asked->port, asked->service_id}};
    struct ibs_evidence evidence = ibs_evidence_of(&rejected, &service, packet->id, packet->frame.time_ns);
    evidence.count = 1;
    evidence.facts[0] = reason;
    evidence.variant = name ? reason : UINT32_MAX;
    ibs_stream_tell_evidence(connections->events, &evidence);
}

bool ibs_connections_feed(struct ibs_connections *connections, struct ibs_packet *packet, const uint8_t *mad,
                          uint32_t size, struct ibs_error *error)
{
    struct message message = {.packet = packet};
    if (!ibs_mad_attribute(mad, size, &message.body))
        return true;
    ibs_dissection_addresses(&packet->dissection, &message.source, &message.destination);
    const struct ibs_layout *layout = message.body.layout;
    if (layout == &ibs_cm_req_layout)
        return take_request(connections, &message, error);
    if (layout == &ibs_cm_rep_layout)
        return take_reply(connections, &message, error);
    if (layout == &ibs_cm_rtu_layout) {
        take_ready(connections, &message);
    } else if (layout == &ibs_cm_rej_layout) {
        take_reject(connections, &message);
    } else if (layout == &ibs_cm_dreq_layout) {
        struct record *record = find_for_either_side(connections, &message);
        if (record && !has_ended(record))
            end(connections, record, &message, IBS_CONNECTION_DISCONNECTED);
    }
    return true;
}

void ibs_connections_expire(struct ibs_connections *connections, int64_t before_ns)
{
    GPtrArray *records = connections->records;
    int kept = 0;
    for (unsigned i = 0; i < records->len; i++) {
        struct record *record = records->pdata[i];
        if (record->last_ns >= before_ns) {
            records->pdata[kept++] = record;
            continue;
        }
        if (g_hash_table_lookup(connections->by_key, record) == record)
            g_hash_table_remove(connections->by_key, record);
        g_free(record);
    }
    g_ptr_array_set_size(records, kept);
}
