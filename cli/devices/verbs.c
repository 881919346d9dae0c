/* Asks libibverbs about an RDMA device. */
#include "cli/devices/verbs.h"

#include <glib.h>

#ifdef IBSCOPE_HAVE_VERBS

#include <infiniband/verbs.h>
#include <string.h>

#include "lib/base/late_library.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(verbs, ibv_, close_device) X(verbs, ibv_, free_device_list) X(verbs, ibv_, get_device_list) \
    X(verbs, ibv_, get_device_name) X(verbs, ibv_, open_device) X(verbs, ibv_, query_device)
/* clang-format on */
IBS_LATE_LIBRARY(verbs, FUNCTIONS);

const char *cli_load_verbs(void)
{
    static struct ibs_error error;
    return ibs_load_library("libibverbs.so.1", verbs_symbols, &error) ? NULL : error.message;
}

static const char *atomic_cap_key(enum ibv_atomic_cap cap)
{
    if (cap == IBV_ATOMIC_GLOB)
        return "global";
    return cap == IBV_ATOMIC_HCA ? "hca" : "none";
}

static const char *query(struct ibv_device *device, struct cli_device_attributes *attributes)
{
    struct ibv_context *context = verbs.open_device(device);
    if (!context)
        return "the device cannot be opened; check the permissions of /dev/infiniband/uverbs*";
    struct ibv_device_attr found;
    int failure = verbs.query_device(context, &found);
    verbs.close_device(context);
    if (failure)
        return g_strerror(failure);

#define LIMIT(name) {#name, (uint64_t)found.name}
    *attributes = (struct cli_device_attributes){.node_guid = GUINT64_FROM_BE(found.node_guid),
                                                 .system_image_guid = GUINT64_FROM_BE(found.sys_image_guid),
                                                 .vendor_id = found.vendor_id,
                                                 .vendor_part_id = found.vendor_part_id,
                                                 .hardware_version = found.hw_ver,
                                                 .atomic_cap = atomic_cap_key(found.atomic_cap),
                                                 .limits = {LIMIT(max_qp), LIMIT(max_qp_wr), LIMIT(max_cq),
                                                            LIMIT(max_cqe), LIMIT(max_mr), LIMIT(max_pd),
                                                            LIMIT(max_sge), LIMIT(max_sge_rd), LIMIT(max_qp_rd_atom),
                                                            LIMIT(max_qp_init_rd_atom), LIMIT(max_res_rd_atom)}};
    memcpy(attributes->firmware, found.fw_ver, sizeof attributes->firmware - 1);
    return NULL;
}

const char *cli_query_device(const char *name, struct cli_device_attributes *attributes)
{
    const char *problem = "libibverbs does not list the device; install its provider (ibverbs-providers) and load "
                          "ib_uverbs";
    struct ibv_device **all = verbs.get_device_list(NULL);
    if (!all)
        return problem;
    for (struct ibv_device **device = all; *device; device++)
        if (strcmp(verbs.get_device_name(*device), name) == 0)
            problem = query(*device, attributes);
    verbs.free_device_list(all);
    return problem;
}

#else

const char *cli_load_verbs(void)
{
    return "ibscope was built without libibverbs";
}

const char *cli_query_device(const char *name G_GNUC_UNUSED, struct cli_device_attributes *attributes G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

#endif
