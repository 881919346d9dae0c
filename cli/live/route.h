/* How a port's packets can be had on this machine. */
#ifndef CLI_LIVE_ROUTE_H
#define CLI_LIVE_ROUTE_H

#include "cli/live/sysfs.h"

enum cli_route {
    CLI_ROUTE_INTERFACE, /* the network interface under Soft-RoCE */
    CLI_ROUTE_SNIFFER,   /* libpcap's RDMA sniffer */
    CLI_ROUTE_IBDUMP,    /* only through a pipe */
    CLI_ROUTE_MIRROR,    /* not at all: ibdump supports only NVIDIA's adapters */
};

enum cli_route cli_route_to(const struct cli_rdma_device *device);
/* The shell command that runs an ibscope `command` on that port, or NULL. The caller frees it. */
char *cli_route_command(const struct cli_rdma_device *device, unsigned port, const char *command);
/* `word`, quoted if a shell would need that. The caller frees it. */
char *cli_shell_word(const char *word);

#endif
