/* Writes a synthetic capture to standard output, and what it holds to standard error, as JSON. */
#include <inttypes.h>
#include <stdio.h>

#include <glib.h>

#include "tests/benchmark/connections.h"
#include "tests/benchmark/wire.h"

enum {
    UD_SEND_ONLY = 0x64,
    SM_LID = 1,
    MAD_SIZE = 256
};

struct storm {
    uint32_t traps, sources;
    bool of_keys, repressed;
};

/* Each LID is two sources. Of links: trap 128, and 129 for port 1. Of keys: 257 and 258, about the next LID. */
static void write_trap(struct output *output, const struct storm *storm, uint32_t number, uint32_t source, bool repress)
{
    uint32_t lid = SM_LID + 1 + source / 2;
    uint32_t trap = (storm->of_keys ? 257 : 128) + source % 2;
    uint32_t more_details = storm->of_keys ? (lid + 1) << 16 | lid : lid << 16 | 1 << 8;
    const uint32_t deth_and_mad[] = {
        [2] = repress ? 0x01010107 : 0x01010105,         /* a LID-routed TrapRepress or Trap */
        [5] = number + 1,                                /* the transaction ID */
        [6] = 0x00020000,                                /* Notice */
        [18] = storm->of_keys ? 0x82000001 : 0x81000002, /* generic: of security from a CA, or urgent from a switch */
        [19] = trap << 16 | lid,
        [20] = trap == 128 ? lid : 0,
        [21] = trap == 128 ? 0 : more_details,
    };
    struct wire_packet packet = {.route = {.source = repress ? SM_LID : lid, .destination = repress ? lid : SM_LID},
                                 .opcode = UD_SEND_ONLY,
                                 .psn = number,
                                 .words = deth_and_mad,
                                 .word_count = G_N_ELEMENTS(deth_and_mad),
                                 .zeros = 8 + MAD_SIZE - sizeof deth_and_mad};
    wire_write(output, &packet);
}

static void write_storm(struct output *output, const struct storm *storm)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t number = 0; number < storm->traps; number++) {
        uint32_t source = g_rand_int(random) % storm->sources;
        write_trap(output, storm, number, source, false);
        if (storm->repressed)
            write_trap(output, storm, number, source, true);
    }
}

int main(int argc, char **argv)
{
    int packets = 1000, connections = 16, hosts = 64, mtu = WIRE_MTU, snap_length = 65535, trap_sources = 0, point = 0;
    gboolean infiniband = FALSE, pcapng = FALSE, alike = FALSE, key_traps = FALSE, repressed = FALSE,
             behind_loss = FALSE;
    const GOptionEntry entries[] = {
        {"packets", 0, 0, G_OPTION_ARG_INT, &packets, "Write at least N packets", "N"},
        {"connections", 0, 0, G_OPTION_ARG_INT, &connections, "Of N connections, each two QPs", "N"},
        {"hosts", 0, 0, G_OPTION_ARG_INT, &hosts, "Among N hosts", "N"},
        {"mtu", 0, 0, G_OPTION_ARG_INT, &mtu, "With N bytes in a full packet", "N"},
        {"alike", 0, 0, G_OPTION_ARG_NONE, &alike, "That all start at PSN 0, from one UDP port", NULL},
        {"trap-sources", 0, 0, G_OPTION_ARG_INT, &trap_sources, "Write traps from N sources instead", "N"},
        {"key-traps", 0, 0, G_OPTION_ARG_NONE, &key_traps, "That tell of wrong keys, not of links", NULL},
        {"repressed", 0, 0, G_OPTION_ARG_NONE, &repressed, "Each with its TrapRepress, on top of --packets", NULL},
        {"point", 0, 0, G_OPTION_ARG_INT, &point, "As point N of a line sees it, on its own clock", "N"},
        {"behind-loss", 0, 0, G_OPTION_ARG_NONE, &behind_loss, "Without the packets that draw NAKs", NULL},
        {"snap-length", 0, 0, G_OPTION_ARG_INT, &snap_length, "Cut frames at N bytes", "N"},
        {"infiniband", 0, 0, G_OPTION_ARG_NONE, &infiniband, "Native InfiniBand, not RoCE v2", NULL},
        {"pcapng", 0, 0, G_OPTION_ARG_NONE, &pcapng, "pcapng, not pcap", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("> CAPTURE");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc > 1 || packets < 1 || connections < 1 ||
        hosts < 2 || mtu < 256 || mtu > WIRE_MTU || snap_length < 1 || trap_sources < 0 || point < 0 ||
        point > OUTPUT_MOST_POINTS || (point && pcapng)) {
        fputs("workload: bad usage: see --help\n", stderr);
        return 2;
    }

    struct output output = {infiniband || trap_sources, pcapng, (uint32_t)snap_length, .point = (uint32_t)point,
                            behind_loss};
    struct traffic traffic = {(uint64_t)packets, (uint32_t)connections, (uint32_t)hosts, (uint32_t)mtu, alike};
    struct traffic_counts counts = {0};
    output_begin(&output);
    if (trap_sources)
        write_storm(&output, &(struct storm){(uint32_t)packets, (uint32_t)trap_sources, key_traps, repressed});
    else
        counts = write_connections(&output, &traffic);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("workload: cannot write the capture");
        return 2;
    }
    fprintf(stderr,
            "{\"packets\": %" PRIu64 ", \"messages\": %" PRIu64 ", \"message_bytes\": %" PRIu64
            ", \"retransmitted_packets\": %" PRIu64 "}\n",
            output.frames, counts.messages, counts.message_bytes, counts.retransmitted_packets);
    return 0;
}
