/* libibumad's part in a subscription. */
#include "lib/sources/subscription/mad_port.h"

#include <errno.h>
#include <string.h>

#include <glib.h>

#include "dissectors/mad/port.h"

enum {
    SMP_VERSION = 1,
    SA_VERSION = 2
};

struct ibs_mad_port {
    char *device, *name;
    int number, descriptor;
    int sa_agent, smp_agent, directed_agent;
    int p_key_index;
    uint32_t transaction;
    unsigned failures; /* in a row */
    void *buffer;
};

const char *ibs_mad_port_name(const struct ibs_mad_port *port)
{
    return port->name;
}

int ibs_mad_port_descriptor(const struct ibs_mad_port *port)
{
    return port->descriptor;
}

struct ibs_datagram ibs_mad_port_request(struct ibs_mad_port *port, uint32_t mgmt_class, uint32_t method,
                                         uint32_t attribute_id)
{
    bool is_smp = ibs_mad_class_is_smp(mgmt_class);
    struct ibs_datagram request = {.qp = is_smp ? 0 : 1};
    ibs_mad_set_base_version(request.mad, 1);
    ibs_mad_set_mgmt_class(request.mad, mgmt_class);
    ibs_mad_set_class_version(request.mad, is_smp ? SMP_VERSION : SA_VERSION);
    ibs_mad_set_method(request.mad, method);
    ibs_mad_set_transaction_id(request.mad, ++port->transaction);
    ibs_mad_set_attribute_id(request.mad, attribute_id);
    return request;
}

/* The kernel puts its own number in the upper half of a transaction ID. */
bool ibs_datagram_answers(const struct ibs_datagram *answer, const struct ibs_datagram *request)
{
    return ibs_mad_is_response(answer->mad) && ibs_mad_mgmt_class(answer->mad) == ibs_mad_mgmt_class(request->mad) &&
           (uint32_t)ibs_mad_transaction_id(answer->mad) == (uint32_t)ibs_mad_transaction_id(request->mad);
}

#ifdef IBSCOPE_HAVE_UMAD

#include <infiniband/umad.h>

enum {
    DEFAULT_PARTITION = 0x7FFF,
    FAILURES_BORNE = 20,
    FAILURE_PAUSE_US = 50 * 1000
};

static bool find_port(struct ibs_mad_port *port, const char *device, int number, struct ibs_error *error)
{
    umad_port_t found;
    if (umad_init() < 0 || umad_get_port(device, number, &found) < 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "found no %sInfiniBand port to subscribe from: 'ibscope devices' lists them, and the module "
                        "ib_umad must be loaded",
                        device || number ? "such " : "");
    bool is_roce = strcmp(found.link_layer, "Ethernet") == 0;
    port->device = g_strndup(found.ca_name, sizeof found.ca_name);
    port->number = found.portnum;
    port->name = g_strdup_printf("%s port %d", port->device, port->number);
    umad_release_port(&found);
    return !is_roce ||
           ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "%s carries RoCE, which has no subnet manager to subscribe to: watch its traffic with -i instead",
                    port->name);
}

static bool register_agents(struct ibs_mad_port *port, bool smps, struct ibs_error *error)
{
    long methods[16 / sizeof(long)] = {1L << IBS_METHOD_REPORT};
    port->descriptor = umad_open_port(port->device, port->number);
    if (port->descriptor < 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "cannot open %s: load the module ib_umad, and run as root or with access to "
                        "/dev/infiniband/umad*",
                        port->name);
    port->sa_agent = umad_register(port->descriptor, IBS_CLASS_SA, SA_VERSION, 0, methods);
    if (port->sa_agent < 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "cannot take the Reports of %s: only one program on a port can, so stop the other or choose "
                        "another port with -d and -i",
                        port->name);
    if (!smps)
        return true;
    port->smp_agent = umad_register(port->descriptor, IBS_CLASS_SMP, SMP_VERSION, 0, NULL);
    port->directed_agent = umad_register(port->descriptor, IBS_CLASS_SMP_DIRECTED, SMP_VERSION, 0, NULL);
    return (port->smp_agent >= 0 && port->directed_agent >= 0) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "%s may not send SMPs, as is usual for a virtual function: leave out --query-ports", port->name);
}

struct ibs_mad_port *ibs_mad_port_open(const char *device, int number, bool smps, struct ibs_error *error)
{
    struct ibs_mad_port *port = g_new(struct ibs_mad_port, 1);
    *port = (struct ibs_mad_port){.descriptor = -1, .transaction = g_random_int()};
    if (!find_port(port, device, number, error) || !register_agents(port, smps, error)) {
        ibs_mad_port_close(port);
        return NULL;
    }
    /* The size of its header is known only once a port is open. */
    port->buffer = g_malloc0(umad_size() + IBS_MAD_BYTES);
    return port;
}

void ibs_mad_port_close(struct ibs_mad_port *port)
{
    if (port->descriptor >= 0)
        umad_close_port(port->descriptor);
    g_free(port->device);
    g_free(port->name);
    g_free(port->buffer);
    g_free(port);
}

struct ibs_mad_port_status ibs_mad_port_status(struct ibs_mad_port *port)
{
    umad_port_t found;
    if (umad_get_port(port->device, port->number, &found) < 0)
        return (struct ibs_mad_port_status){0};
    struct ibs_mad_port_status status = {found.state == IBS_PORT_ACTIVE, found.base_lid, found.sm_lid, found.sm_sl};
    for (unsigned i = found.pkeys_size; i-- > 0;)
        if ((found.pkeys[i] & DEFAULT_PARTITION) == DEFAULT_PARTITION)
            port->p_key_index = (int)i;
    umad_release_port(&found);
    return status;
}

void ibs_mad_port_send(struct ibs_mad_port *port, const struct ibs_datagram *datagram, int timeout_ms)
{
    uint32_t mgmt_class = ibs_mad_mgmt_class(datagram->mad);
    int agent = mgmt_class == IBS_CLASS_SMP ? port->smp_agent : port->directed_agent;
    memset(port->buffer, 0, umad_size());
    memcpy(umad_get_mad(port->buffer), datagram->mad, IBS_MAD_BYTES);
    umad_set_addr(port->buffer, (int)datagram->lid, (int)datagram->qp, (int)datagram->sl,
                  datagram->qp ? (int)IBS_GSI_Q_KEY : 0);
    umad_set_pkey(port->buffer, datagram->qp ? port->p_key_index : 0);
    umad_send(port->descriptor, mgmt_class == IBS_CLASS_SA ? port->sa_agent : agent, port->buffer, IBS_MAD_BYTES,
              timeout_ms, 0);
}

bool ibs_mad_port_receive(struct ibs_mad_port *port, struct ibs_datagram *datagram, struct ibs_error *error)
{
    int size = IBS_MAD_BYTES;
    memset(umad_get_mad(port->buffer), 0, IBS_MAD_BYTES);
    int result = umad_poll(port->descriptor, 0);
    if (result == 0)
        result = umad_recv(port->descriptor, port->buffer, &size, 0);
    bool failed = result < 0 && result != -ETIMEDOUT && errno != EINTR && errno != EAGAIN;
    port->failures = failed ? port->failures + 1 : 0;
    if (port->failures > FAILURES_BORNE)
        return ibs_fail(error, IBS_FAULT_DAMAGED, "cannot read from %s any more (%s): was its driver unloaded?",
                        port->name, g_strerror(-result));
    if (failed)
        g_usleep(FAILURE_PAUSE_US);
    /* With a status, it is a request of our own that has come back unanswered. */
    if (result < 0 || umad_status(port->buffer) != 0)
        return false;
    const ib_mad_addr_t *sender = umad_get_mad_addr(port->buffer);
    *datagram = (struct ibs_datagram){.lid = IBS_NTOH16(sender->lid), .qp = IBS_NTOH32(sender->qpn), .sl = sender->sl};
    memcpy(datagram->mad, umad_get_mad(port->buffer), IBS_MAD_BYTES);
    return true;
}

#else

struct ibs_mad_port *ibs_mad_port_open(G_GNUC_UNUSED const char *device, G_GNUC_UNUSED int number,
                                       G_GNUC_UNUSED bool smps, struct ibs_error *error)
{
    ibs_fail(error, IBS_FAULT_UNUSABLE, "this build has no libibumad, which --subscribe needs: install it and rebuild");
    return NULL;
}

/* With no port to be had, none of these is reached. */
void ibs_mad_port_close(G_GNUC_UNUSED struct ibs_mad_port *port)
{
    g_assert_not_reached();
}

struct ibs_mad_port_status ibs_mad_port_status(G_GNUC_UNUSED struct ibs_mad_port *port)
{
    g_assert_not_reached();
}

void ibs_mad_port_send(G_GNUC_UNUSED struct ibs_mad_port *port, G_GNUC_UNUSED const struct ibs_datagram *datagram,
                       G_GNUC_UNUSED int timeout_ms)
{
    g_assert_not_reached();
}

bool ibs_mad_port_receive(G_GNUC_UNUSED struct ibs_mad_port *port, G_GNUC_UNUSED struct ibs_datagram *datagram,
                          G_GNUC_UNUSED struct ibs_error *error)
{
    g_assert_not_reached();
}

#endif
