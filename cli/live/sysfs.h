/* The local RDMA devices, as sysfs shows them. An attribute that the kernel or driver lacks is NULL. */
#ifndef CLI_LIVE_SYSFS_H
#define CLI_LIVE_SYSFS_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

struct cli_gid {
    unsigned index;
    uint8_t bytes[16];
    unsigned roce_version; /* 0: not RoCE, or not stated */
    char *interface;
};

struct cli_p_key {
    unsigned index;
    uint16_t value;
};

struct cli_rdma_port {
    unsigned number;
    char *state;          /* "ACTIVE" */
    char *physical_state; /* "LinkUp" */
    char *rate;           /* "200 Gb/sec (4X HDR)" */
    char *link_layer;     /* "InfiniBand" or "Ethernet" */
    int lid;              /* -1 where unknown, and on Ethernet */
    int sm_lid;
    GArray *gids; /* only the entries in use, of both tables */
    GArray *p_keys;
};

struct cli_rdma_device {
    char *name;
    char *board_id;
    char *description;
    char *firmware;
    uint64_t node_guid; /* 0 where unknown */
    uint64_t system_image_guid;
    char *soft_roce_interface; /* the interface that carries all its packets; NULL unless it is Soft-RoCE */
    bool is_nvidia;
    GArray *ports;
};

/* Of struct cli_rdma_device, in the natural order of their names. Like libibverbs, it honours SYSFS_PATH. */
GArray *cli_read_rdma_devices(void);
/* A NULL `name` finds the first. */
const struct cli_rdma_device *cli_find_rdma_device(const GArray *devices, const char *name);
const struct cli_rdma_port *cli_find_rdma_port(const struct cli_rdma_device *device, uint64_t number);
/* Whether RDMA hardware shares this network interface's port: RoCE, or the adapter under IPoIB. */
bool cli_rdma_port_has_interface(const struct cli_rdma_device *device, const struct cli_rdma_port *port,
                                 const char *interface);

#endif
