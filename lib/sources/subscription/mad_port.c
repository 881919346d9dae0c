/* All calls of libibumad. */
#include "lib/sources/subscription/mad_port.h"

#include <errno.h>
#include <string.h>

#include <glib.h>

#include "dissectors/link.h"
#include "dissectors/mad/port.h"
#include "lib/base/text.h"

enum {
    CLASS_VERSION = 1,
    SA_VERSION = 2
};

/* An open port of one device. */
struct channel {
    char *device;
    int number, descriptor;
};

struct ibs_mad_port {
    char *name;
    struct ibs_messenger messenger;
    struct channel general, planar; /* the second is open only on a multi-plane adapter, for its SMPs */
    int either;                     /* an epoll of the two, or -1 */
    int sa_agent, perf_agent, smp_agent, directed_agent;
    int p_key_index;
    uint64_t gid_prefix;
    bool needs_grh;
    bool refusal_told[2]; /* of other MADs, and of SMPs */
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
    return port->either >= 0 ? port->either : port->general.descriptor;
}

bool ibs_mad_port_sends_smps(const struct ibs_mad_port *port)
{
    return port->smp_agent >= 0 && port->directed_agent >= 0;
}

struct ibs_datagram ibs_mad_port_request(struct ibs_mad_port *port, uint32_t mgmt_class, uint32_t method,
                                         uint32_t attribute_id)
{
    bool is_smp = ibs_mad_class_is_smp(mgmt_class);
    struct ibs_datagram request = {.qp = is_smp ? 0 : 1};
    ibs_mad_set_base_version(request.mad, 1);
    ibs_mad_set_mgmt_class(request.mad, mgmt_class);
    ibs_mad_set_class_version(request.mad, mgmt_class == IBS_CLASS_SA ? SA_VERSION : CLASS_VERSION);
    ibs_mad_set_method(request.mad, method);
    ibs_mad_set_transaction_id(request.mad, ++port->transaction);
    ibs_mad_set_attribute_id(request.mad, attribute_id);
    return request;
}

struct ibs_datagram ibs_mad_port_smp_get(struct ibs_mad_port *port, uint32_t lid, uint32_t attribute_id, uint64_t m_key)
{
    struct ibs_datagram request =
        ibs_mad_port_request(port, lid ? IBS_CLASS_SMP : IBS_CLASS_SMP_DIRECTED, IBS_METHOD_GET, attribute_id);
    request.lid = lid ? lid : IBS_PERMISSIVE_LID;
    ibs_smp_set_m_key(request.mad, m_key);
    if (!lid) {
        ibs_dr_smp_set_dr_slid(request.mad, IBS_PERMISSIVE_LID);
        ibs_dr_smp_set_dr_dlid(request.mad, IBS_PERMISSIVE_LID);
    }
    return request;
}

/* The kernel puts its own number in the upper half of a transaction ID. */
bool ibs_datagram_answers(const struct ibs_datagram *answer, const struct ibs_datagram *request)
{
    return ibs_mad_is_response(answer->mad) && ibs_mad_mgmt_class(answer->mad) == ibs_mad_mgmt_class(request->mad) &&
           (uint32_t)ibs_mad_transaction_id(answer->mad) == (uint32_t)ibs_mad_transaction_id(request->mad);
}

#ifdef IBSCOPE_HAVE_UMAD

#include <endian.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <infiniband/umad.h>

#include "lib/base/late_library.h"

/* One keeps its prefix, since `register` is a keyword. */
/* clang-format off */
#define FUNCTIONS(X) \
    X(umad, umad_, close_port) X(umad, umad_, get_cas_names) X(umad, umad_, get_mad) X(umad, umad_, get_mad_addr) \
    X(umad, umad_, get_port) X(umad, umad_, init) X(umad, umad_, open_port) X(umad, umad_, poll) \
    X(umad, umad_, recv) X(umad, , umad_register) X(umad, umad_, release_port) X(umad, umad_, send) \
    X(umad, umad_, set_addr) X(umad, umad_, set_pkey) X(umad, umad_, size) X(umad, umad_, status)
/* clang-format on */
IBS_LATE_LIBRARY(umad, FUNCTIONS);

#define SA_WELL_KNOWN_GUID UINT64_C(0x0200000000000002)

enum {
    LIMITED_DEFAULT_P_KEY = 0x7FFF,
    FULL_DEFAULT_P_KEY = 0xFFFF,
    MOST_DEVICES = 256,
    FAILURES_BORNE = 20,
    FAILURE_PAUSE_US = 50 * 1000
};

static bool is_sm_disabled(const umad_port_t *port)
{
    return port->capmask & IBS_PORT_CAP_SM_DISAB;
}

/* A multi-plane adapter's port says IsSMDisabled. Its planes are the ports of another device, with the same GUID. */
static void find_plane(struct channel *planar, const umad_port_t *whole)
{
    char names[MOST_DEVICES][UMAD_CA_NAME_LEN];
    int count = is_sm_disabled(whole) ? umad.get_cas_names(names, MOST_DEVICES) : 0;
    for (int i = 0; i < count && !planar->device; i++) {
        umad_port_t plane; /* number 0 asks for an active one, if there is any */
        if (umad.get_port(names[i], 0, &plane) < 0)
            continue;
        if (plane.port_guid == whole->port_guid && !is_sm_disabled(&plane))
            *planar = (struct channel){g_strndup(names[i], sizeof names[i]), plane.portnum, .descriptor = -1};
        umad.release_port(&plane);
    }
}

static bool find_port(struct ibs_mad_port *port, const char *device, const char *typed, struct ibs_error *error)
{
    g_auto(GStrv) parts = g_strsplit(device ? device : "", ":", 2);
    if (!typed && parts[0])
        typed = parts[1];
    uint64_t number = 0;
    if (typed && !(ibs_parse_number(typed, UINT8_MAX, &number) && number > 0))
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "here -d names the device and -i its port's number, not '%s'",
                        typed);
    umad_port_t found;
    if (umad.init() < 0 || umad.get_port(parts[0], (int)number, &found) < 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "found no %sInfiniBand port: 'ibscope devices' lists them, and the module ib_umad must be "
                        "loaded",
                        parts[0] || number ? "such " : "");
    bool is_roce = strcmp(found.link_layer, "Ethernet") == 0;
    port->general.device = g_strndup(found.ca_name, sizeof found.ca_name);
    port->general.number = found.portnum;
    port->name = g_strdup_printf("%s port %d", port->general.device, found.portnum);
    find_plane(&port->planar, &found);
    umad.release_port(&found);
    return !is_roce ||
           ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "%s carries RoCE, which has no subnet management: watch its traffic with -i instead", port->name);
}

static bool open_channel(struct channel *channel, struct ibs_error *error)
{
    channel->descriptor = umad.open_port(channel->device, channel->number);
    return channel->descriptor >= 0 ||
           ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "cannot open %s port %d: load the module ib_umad, and run as root or with access to "
                    "/dev/infiniband/umad*",
                    channel->device, channel->number);
}

static bool open_plane(struct ibs_mad_port *port, struct ibs_error *error)
{
    struct epoll_event readable = {.events = EPOLLIN};
    if (!open_channel(&port->planar, error))
        return false;
    port->either = epoll_create1(EPOLL_CLOEXEC);
    return (port->either >= 0 && epoll_ctl(port->either, EPOLL_CTL_ADD, port->general.descriptor, &readable) == 0 &&
            epoll_ctl(port->either, EPOLL_CTL_ADD, port->planar.descriptor, &readable) == 0) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot wait for %s: %s", port->name, g_strerror(errno));
}

static struct channel *channel_of_smps(struct ibs_mad_port *port)
{
    return port->planar.device ? &port->planar : &port->general;
}

static bool register_agents(struct ibs_mad_port *port, unsigned uses, struct ibs_error *error)
{
    long methods[16 / sizeof(long)] = {1L << IBS_METHOD_REPORT};
    int general = port->general.descriptor;
    if (uses & IBS_PORT_FOR_SA &&
        (port->sa_agent = umad.umad_register(general, IBS_CLASS_SA, SA_VERSION, 0, methods)) < 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "cannot take the Reports of %s: only one program on a port can, so stop the other or choose "
                        "another port with -d and -i",
                        port->name);
    if (uses & IBS_PORT_FOR_PERF &&
        (port->perf_agent = umad.umad_register(general, IBS_CLASS_PERF, CLASS_VERSION, 0, NULL)) < 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE,
                        "%s may not send PerfMgt queries: choose another port with -d and -i", port->name);
    int smi = channel_of_smps(port)->descriptor;
    port->smp_agent = umad.umad_register(smi, IBS_CLASS_SMP, CLASS_VERSION, 0, NULL);
    port->directed_agent = umad.umad_register(smi, IBS_CLASS_SMP_DIRECTED, CLASS_VERSION, 0, NULL);
    return !(uses & IBS_PORT_FOR_SMPS) || ibs_mad_port_sends_smps(port) ||
           ibs_fail(error, IBS_FAULT_UNUSABLE,
                    "%s may not send the SMPs that read the switches: use a physical function or, on a multi-plane "
                    "adapter, add its SMI device with 'rdma dev add'",
                    port->name);
}

struct ibs_mad_port *ibs_mad_port_open(const char *device, const char *number, unsigned uses,
                                       struct ibs_messenger messenger, struct ibs_error *error)
{
    if (!ibs_load_library("libibumad.so.3", umad_symbols, error))
        return NULL;
    struct ibs_mad_port *port = g_new(struct ibs_mad_port, 1);
    *port = (struct ibs_mad_port){.messenger = messenger,
                                  .general.descriptor = -1,
                                  .planar.descriptor = -1,
                                  .either = -1,
                                  .transaction = g_random_int()};
    if (!find_port(port, device, number, error) || !open_channel(&port->general, error) ||
        (port->planar.device && !open_plane(port, error)) || !register_agents(port, uses, error)) {
        ibs_mad_port_close(port);
        return NULL;
    }
    /* The size of its header is known only once a port is open. */
    port->buffer = g_malloc0(umad.size() + IBS_MAD_BYTES);
    return port;
}

static void close_channel(struct channel *channel)
{
    if (channel->descriptor >= 0)
        umad.close_port(channel->descriptor);
    g_free(channel->device);
}

void ibs_mad_port_close(struct ibs_mad_port *port)
{
    if (port->either >= 0)
        close(port->either);
    close_channel(&port->general);
    close_channel(&port->planar);
    g_free(port->name);
    g_free(port->buffer);
    g_free(port);
}

struct ibs_mad_port_status ibs_mad_port_status(struct ibs_mad_port *port)
{
    umad_port_t found;
    if (umad.get_port(port->general.device, port->general.number, &found) < 0)
        return (struct ibs_mad_port_status){0};
    struct ibs_mad_port_status status = {found.state, found.base_lid, found.sm_lid, found.sm_sl, false};
    port->gid_prefix = be64toh(found.gid_prefix);
    for (unsigned i = 0; i < found.pkeys_size; i++) {
        if ((found.pkeys[i] & LIMITED_DEFAULT_P_KEY) != LIMITED_DEFAULT_P_KEY)
            continue;
        port->p_key_index = (int)i;
        status.is_limited = found.pkeys[i] != FULL_DEFAULT_P_KEY;
        if (!status.is_limited)
            break;
    }
    umad.release_port(&found);
    return status;
}

static int agent_of(const struct ibs_mad_port *port, uint32_t mgmt_class)
{
    if (ibs_mad_class_is_smp(mgmt_class))
        return mgmt_class == IBS_CLASS_SMP ? port->smp_agent : port->directed_agent;
    return mgmt_class == IBS_CLASS_SA ? port->sa_agent : port->perf_agent;
}

/* Returns 0, or an errno. */
static int hand_to_kernel(struct ibs_mad_port *port, const struct channel *channel, const struct ibs_datagram *datagram,
                          bool with_grh, int timeout_ms)
{
    memset(port->buffer, 0, umad.size());
    memcpy(umad.get_mad(port->buffer), datagram->mad, IBS_MAD_BYTES);
    umad.set_addr(port->buffer, (int)datagram->lid, (int)datagram->qp, (int)datagram->sl,
                  datagram->qp ? (int)IBS_GSI_Q_KEY : 0);
    umad.set_pkey(port->buffer, datagram->qp ? port->p_key_index : 0);
    if (with_grh) {
        ib_mad_addr_t *address = umad.get_mad_addr(port->buffer);
        uint64_t gid[] = {htobe64(port->gid_prefix), htobe64(datagram->guid ? datagram->guid : SA_WELL_KNOWN_GUID)};
        address->grh_present = 1;
        memcpy(address->gid, gid, sizeof gid);
    }
    errno = 0;
    int result = umad.send(channel->descriptor, agent_of(port, ibs_mad_mgmt_class(datagram->mad)), port->buffer,
                           IBS_MAD_BYTES, timeout_ms, 0);
    return result >= 0 ? 0 : errno ? errno : -result;
}

bool ibs_mad_port_send(struct ibs_mad_port *port, const struct ibs_datagram *datagram, int timeout_ms)
{
    bool is_smp = datagram->qp == 0;
    struct channel *channel = is_smp ? channel_of_smps(port) : &port->general;
    bool with_grh = !is_smp && (port->needs_grh || datagram->has_grh);
    int failure = hand_to_kernel(port, channel, datagram, with_grh, timeout_ms);
    /* sysfs does not say which ports require a GRH. They refuse an address that has none. */
    if (failure == EINVAL && !is_smp && !with_grh) {
        failure = hand_to_kernel(port, channel, datagram, true, timeout_ms);
        port->needs_grh = !failure;
    }
    if (failure && !port->refusal_told[is_smp])
        ibs_say(&port->messenger, "%s refuses to send %s: %s", port->name, is_smp ? "SMPs" : "MADs",
                g_strerror(failure));
    port->refusal_told[is_smp] = failure;
    return !failure;
}

static int read_channel(struct ibs_mad_port *port, const struct channel *channel)
{
    int size = IBS_MAD_BYTES;
    int result = umad.poll(channel->descriptor, 0);
    return result == 0 ? umad.recv(channel->descriptor, port->buffer, &size, 0) : result;
}

bool ibs_mad_port_receive(struct ibs_mad_port *port, struct ibs_datagram *datagram, struct ibs_error *error)
{
    memset(umad.get_mad(port->buffer), 0, IBS_MAD_BYTES);
    int result = read_channel(port, &port->general);
    if (result == -ETIMEDOUT && port->planar.device)
        result = read_channel(port, &port->planar);
    bool failed = result < 0 && result != -ETIMEDOUT && errno != EINTR && errno != EAGAIN;
    port->failures = failed ? port->failures + 1 : 0;
    if (port->failures > FAILURES_BORNE)
        return ibs_fail(error, IBS_FAULT_DAMAGED, "cannot read from %s any more (%s): was its driver unloaded?",
                        port->name, g_strerror(-result));
    if (failed)
        g_usleep(FAILURE_PAUSE_US);
    /* With a status, it is a request of our own that has come back unanswered. */
    if (result < 0 || umad.status(port->buffer) != 0)
        return false;
    const ib_mad_addr_t *sender = umad.get_mad_addr(port->buffer);
    *datagram = (struct ibs_datagram){.lid = IBS_NTOH16(sender->lid),
                                      .qp = IBS_NTOH32(sender->qpn),
                                      .sl = sender->sl,
                                      .guid = sender->grh_present ? ibs_be64(sender->gid + sizeof(uint64_t)) : 0,
                                      .has_grh = sender->grh_present};
    memcpy(datagram->mad, umad.get_mad(port->buffer), IBS_MAD_BYTES);
    return true;
}

#else

struct ibs_mad_port *ibs_mad_port_open(G_GNUC_UNUSED const char *device, G_GNUC_UNUSED const char *number,
                                       G_GNUC_UNUSED unsigned uses, G_GNUC_UNUSED struct ibs_messenger messenger,
                                       struct ibs_error *error)
{
    ibs_fail(error, IBS_FAULT_UNUSABLE, "this build has no libibumad, which sends MADs: install it and rebuild");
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

bool ibs_mad_port_send(G_GNUC_UNUSED struct ibs_mad_port *port, G_GNUC_UNUSED const struct ibs_datagram *datagram,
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
