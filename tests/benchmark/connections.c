/* Interleaved RC connections. Each in its turn sends a request, or the answer to its last one. */
#include "tests/benchmark/connections.h"

#include <glib.h>

#include "tests/benchmark/wire.h"

enum {
    SEND_ONLY = 0x04,
    WRITE_FIRST = 0x06,
    WRITE_MIDDLE = 0x07,
    WRITE_LAST = 0x08,
    READ_REQUEST = 0x0C,
    READ_RESPONSE_FIRST = 0x0D,
    READ_RESPONSE_LAST = 0x0F,
    ACKNOWLEDGE = 0x11
};
enum {
    SYNDROME_ACK = 0x1F,
    SYNDROME_SEQUENCE_NAK = 0x60,
    FIRST_QPN = 0x100,
    WRITE_PACKETS = 4,
    READ_PACKETS = 2,
    SEND_SIZE = 256
};

enum next_step {
    REQUEST,
    ACK,
    NAK,
    RESEND,
    READ_RESPONSE
};

struct connection {
    struct wire_route forward, back;
    uint32_t psn; /* just past the last request */
    uint32_t msn;
    enum next_step step;
};

struct generator {
    struct output *output;
    GRand *random;
    uint32_t mtu;
    struct traffic_counts counts;
};

static uint32_t random_below(struct generator *generator, uint32_t limit)
{
    return g_rand_int(generator->random) % limit;
}

/* `reth_length` is 0 for an opcode without a RETH. */
static void put_request(struct generator *generator, struct connection *connection, uint32_t opcode,
                        uint32_t reth_length, uint32_t payload)
{
    const uint32_t reth[] = {0x7F00, 0x1000, 0x1234, reth_length};
    struct wire_packet packet = {connection->forward, opcode, connection->psn++, reth, reth_length ? 4 : 0, payload};
    generator->output->is_reply = false;
    wire_write(generator->output, &packet);
}

static void put_response(struct generator *generator, const struct connection *connection, uint32_t opcode,
                         uint32_t psns_back, uint32_t syndrome)
{
    const uint32_t aeth = syndrome << 24 | (connection->msn & 0xFFFFFF);
    uint32_t payload = opcode == ACKNOWLEDGE ? 0 : generator->mtu;
    struct wire_packet packet = {connection->back, opcode, connection->psn - psns_back, &aeth, 1, payload};
    generator->output->is_reply = true;
    wire_write(generator->output, &packet);
}

static void put_rest_of_write(struct generator *generator, struct connection *connection, bool loses_second)
{
    for (int i = 2; i <= WRITE_PACKETS; i++) {
        generator->output->is_lost = loses_second && i == 2;
        put_request(generator, connection, i < WRITE_PACKETS ? WRITE_MIDDLE : WRITE_LAST, 0, generator->mtu);
    }
}

static enum next_step begin_message(struct generator *generator, struct connection *connection)
{
    uint32_t dice = random_below(generator, 200);
    uint32_t size = dice < 100   ? WRITE_PACKETS * generator->mtu
                    : dice < 150 ? READ_PACKETS * generator->mtu
                                 : SEND_SIZE;
    generator->counts.messages++;
    generator->counts.message_bytes += size;
    if (dice < 100) {
        put_request(generator, connection, WRITE_FIRST, size, generator->mtu);
        put_rest_of_write(generator, connection, dice == 0);
        return dice == 0 ? NAK : ACK;
    }
    if (dice < 150) {
        put_request(generator, connection, READ_REQUEST, size, 0);
        connection->psn += READ_PACKETS - 1;
        return READ_RESPONSE;
    }
    put_request(generator, connection, SEND_ONLY, 0, size);
    return ACK;
}

static enum next_step take_step(struct generator *generator, struct connection *connection)
{
    switch (connection->step) {
    case REQUEST:
        return begin_message(generator, connection);
    case NAK:
        put_response(generator, connection, ACKNOWLEDGE, WRITE_PACKETS - 1, SYNDROME_SEQUENCE_NAK);
        return RESEND;
    case RESEND:
        connection->psn -= WRITE_PACKETS - 1;
        put_rest_of_write(generator, connection, false);
        generator->counts.retransmitted_packets += WRITE_PACKETS - 1;
        return ACK;
    case ACK:
        connection->msn++;
        put_response(generator, connection, ACKNOWLEDGE, 1, SYNDROME_ACK);
        break;
    case READ_RESPONSE:
        connection->msn++;
        put_response(generator, connection, READ_RESPONSE_FIRST, READ_PACKETS, SYNDROME_ACK);
        put_response(generator, connection, READ_RESPONSE_LAST, 1, SYNDROME_ACK);
        break;
    }
    return REQUEST;
}

static struct connection connect_hosts(struct generator *generator, const struct traffic *traffic, uint32_t index)
{
    uint32_t client = index % (traffic->hosts / 2) + 1;
    uint32_t server = traffic->hosts - random_below(generator, traffic->hosts / 2);
    uint32_t port = 0xC000 + (traffic->alike ? 0 : random_below(generator, 0x4000));
    return (struct connection){
        .forward = {client, server, port, (FIRST_QPN + index) | RESPONDER_QPN_BIT},
        .back = {server, client, port, FIRST_QPN + index},
        .psn = traffic->alike ? 0 : random_below(generator, 1 << 24),
    };
}

struct traffic_counts write_connections(struct output *output, const struct traffic *traffic)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct generator generator = {.output = output, .random = random, .mtu = traffic->mtu};
    g_autofree struct connection *connections = g_new(struct connection, traffic->connections);
    for (uint32_t i = 0; i < traffic->connections; i++) {
        connections[i] = connect_hosts(&generator, traffic, i);
        connections[i].step = take_step(&generator, &connections[i]);
    }
    while (output->frames < traffic->packets) {
        struct connection *connection = &connections[random_below(&generator, traffic->connections)];
        connection->step = take_step(&generator, connection);
    }
    for (uint32_t i = 0; i < traffic->connections; i++)
        while (connections[i].step != REQUEST)
            connections[i].step = take_step(&generator, &connections[i]);
    return generator.counts;
}
