/* Preloaded into vendstat in place of a port: every vendor MAD is answered with the one on standard input. */
#include <infiniband/mad.h>
#include <stdio.h>
#include <string.h>

struct ibmad_ports_pair;

/* Newer releases open a pair of ports, and only pass on the pointers in it. */
static void *port[64];

static void *open_port(void)
{
    for (size_t i = 0; i < sizeof port / sizeof *port; i++)
        port[i] = port;
    return port;
}

struct ibmad_port *mad_rpc_open_port(char *device, int number, int *classes, int count)
{
    return open_port();
}

struct ibmad_ports_pair *mad_rpc_open_port2(char *device, int number, int *classes, int count, unsigned enforce_smi)
{
    return open_port();
}

void mad_rpc_close_port(struct ibmad_port *closed)
{
}

void mad_rpc_close_port2(struct ibmad_ports_pair *closed)
{
}

uint8_t *ib_vendor_call_via(void *data, ib_portid_t *to, ib_vendor_call_t *call, struct ibmad_port *from)
{
    static uint8_t mad[IB_MAD_SIZE];
    if (!mad[0] && fread(mad, sizeof mad, 1, stdin) != 1)
        return NULL;
    return memcpy(data, mad + IB_VENDOR_RANGE1_DATA_OFFS, IB_VENDOR_RANGE1_DATA_SIZE);
}
