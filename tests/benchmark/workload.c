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

/* Each switch is two sources: its trap 128, and trap 129 for its port 1. */
static void write_traps(struct output *output, uint64_t count, uint32_t sources)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t source = g_rand_int(random) % sources;
        uint32_t lid = SM_LID + 1 + source / 2;
        uint32_t trap = 128 + source % 2;
        const uint32_t deth_and_mad[] = {
            [2] = 0x01010105,  /* a LID-routed Trap */
            [5] = i + 1,       /* the transaction ID */
            [6] = 0x00020000,  /* Notice */
            [18] = 0x81000002, /* generic, urgent, from a switch */
            [19] = trap << 16 | lid,
            [20] = trap == 128 ? lid : 0,
            [21] = trap == 129 ? lid << 16 | 1 << 8 : 0,
        };
        struct wire_packet packet = {.route = {.source = lid, .destination = SM_LID},
                                     .opcode = UD_SEND_ONLY,
                                     .psn = i,
                                     .words = deth_and_mad,
                                     .word_count = G_N_ELEMENTS(deth_and_mad),
                                     .zeros = 8 + MAD_SIZE - sizeof deth_and_mad};
        wire_write(output, &packet);
    }
}

int main(int argc, char **argv)
{
    int packets = 1000, connections = 16, hosts = 64, snap_length = 65535, trap_sources = 0;
    gboolean infiniband = FALSE, pcapng = FALSE, alike = FALSE;
    const GOptionEntry entries[] = {
        {"packets", 0, 0, G_OPTION_ARG_INT, &packets, "Write at least N packets", "N"},
        {"connections", 0, 0, G_OPTION_ARG_INT, &connections, "Of N connections, each two QPs", "N"},
        {"hosts", 0, 0, G_OPTION_ARG_INT, &hosts, "Among N hosts", "N"},
        {"alike", 0, 0, G_OPTION_ARG_NONE, &alike, "That all start at PSN 0, from one UDP port", NULL},
        {"trap-sources", 0, 0, G_OPTION_ARG_INT, &trap_sources, "Write traps from N sources instead", "N"},
        {"snap-length", 0, 0, G_OPTION_ARG_INT, &snap_length, "Cut frames at N bytes", "N"},
        {"infiniband", 0, 0, G_OPTION_ARG_NONE, &infiniband, "Native InfiniBand, not RoCE v2", NULL},
        {"pcapng", 0, 0, G_OPTION_ARG_NONE, &pcapng, "pcapng, not pcap", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("> CAPTURE");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc > 1 || packets < 1 || connections < 1 ||
        hosts < 2 || snap_length < 1 || trap_sources < 0) {
        fputs("workload: bad usage: see --help\n", stderr);
        return 2;
    }

    struct output output = {infiniband || trap_sources, pcapng, (uint32_t)snap_length, 0};
    struct traffic traffic = {(uint64_t)packets, (uint32_t)connections, (uint32_t)hosts, alike};
    struct traffic_counts counts = {0};
    output_begin(&output);
    if (trap_sources)
        write_traps(&output, traffic.packets, (uint32_t)trap_sources);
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
