/* What only the driver, and not sysfs, can tell of an RDMA device. */
#ifndef CLI_DEVICES_VERBS_H
#define CLI_DEVICES_VERBS_H

#include <stdint.h>

enum {
    CLI_DEVICE_LIMITS = 11
};

struct cli_device_attributes {
    char firmware[64];
    uint64_t node_guid;
    uint64_t system_image_guid;
    uint32_t vendor_id;
    uint32_t vendor_part_id;
    uint32_t hardware_version;
    const char *atomic_cap; /* "none", "hca" or "global" */
    struct cli_device_limit {
        const char *key; /* as in ibv_query_device(3) */
        uint64_t value;
    } limits[CLI_DEVICE_LIMITS];
};

/* Returns NULL, or else why libibverbs cannot be had. */
const char *cli_load_verbs(void);
/* Once it is loaded. Returns NULL, or else why the attributes cannot be had. */
const char *cli_query_device(const char *name, struct cli_device_attributes *attributes);

#endif
