/* Preloaded in place of libibumad: a multi-plane adapter whose port requires a GRH, in a subnet of its own.
 *
 * It refuses what Linux refuses: an address without a GRH (rdma_check_ah_attr), and SMI agents on the main device.
 * Each request is answered with its own bytes, and one Report follows the first. What is sent goes to $UMAD_LOG. */
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <infiniband/umad.h>

enum {
    MAD_BYTES = 256,
    METHOD = 3,
    SA = 3,
    REPORT = 0x06,
    GET_RESP = 0x81
};

static const char *const devices[] = {"mlx5_0", "smi0", "smi1"}; /* smi0 is another adapter's */
static int pipes[3][2];

static int index_of(const char *name)
{
    return !name || strcmp(name, devices[0]) == 0 ? 0 : name[3] - '0' + 1;
}

static int device_of(int descriptor)
{
    return descriptor == pipes[0][0] ? 0 : descriptor == pipes[1][0] ? 1 : 2;
}

int umad_get_cas_names(char names[][UMAD_CA_NAME_LEN], int most)
{
    for (int i = 0; i < 3 && i < most; i++)
        snprintf(names[i], UMAD_CA_NAME_LEN, "%s", devices[i]);
    return 3;
}

int umad_get_port(const char *name, int number, umad_port_t *port)
{
    int device = index_of(name);
    *port = (umad_port_t){.portnum = number ? number : 1,
                          .base_lid = 7,
                          .sm_lid = 1,
                          .state = 4,
                          .capmask = htobe32(device == 0 ? 1 << 10 : 0),
                          .gid_prefix = htobe64(0xfec0000000000005),
                          .port_guid = htobe64(device == 1 ? 0x99 : 0x77),
                          .link_layer = "InfiniBand"};
    snprintf(port->ca_name, sizeof port->ca_name, "%s", devices[device]);
    return 0;
}

int umad_open_port(const char *name, int number)
{
    return number == 1 && pipe(pipes[index_of(name)]) == 0 ? pipes[index_of(name)][0] : -EINVAL;
}

int umad_register(int descriptor, int mgmt_class, int version, uint8_t rmpp, long methods[16 / sizeof(long)])
{
    (void)version, (void)rmpp, (void)methods;
    return (mgmt_class == SA) == (device_of(descriptor) == 0) ? mgmt_class : -EPERM;
}

static void come_back(int device, void *umad, uint8_t method)
{
    ((uint8_t *)umad_get_mad(umad))[METHOD] = method;
    if (write(pipes[device][1], umad, umad_size() + MAD_BYTES) < 0)
        abort();
}

int umad_send(int descriptor, int agent, void *umad, int length, int timeout_ms, int retries)
{
    static int sent;
    ib_mad_addr_t *address = umad_get_mad_addr(umad);
    int device = device_of(descriptor);
    (void)length, (void)retries;
    if (getenv("UMAD_REFUSES") || (agent == SA && !address->grh_present)) {
        errno = EINVAL;
        return -EIO;
    }
    FILE *log = fopen(getenv("UMAD_LOG"), "a");
    fprintf(log, "%s %02x %02x %016" PRIx64 ":%016" PRIx64 "\n", devices[device], agent,
            ((uint8_t *)umad_get_mad(umad))[METHOD], be64toh(address->ib_gid.global.subnet_prefix),
            be64toh(address->ib_gid.global.interface_id));
    fclose(log);
    if (timeout_ms)
        come_back(device, umad, GET_RESP);
    if (!sent++) {
        address->ib_gid.global.interface_id = htobe64(0x11);
        come_back(device, umad, REPORT);
    }
    return 0;
}

int umad_recv(int descriptor, void *umad, int *length, int timeout_ms)
{
    (void)timeout_ms;
    return read(descriptor, umad, umad_size() + (size_t)*length) < 0 ? -errno : 0;
}
