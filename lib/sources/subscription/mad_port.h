/* A local InfiniBand port that sends and receives MADs, through libibumad. */
#ifndef IBS_SOURCES_SUBSCRIPTION_MAD_PORT_H
#define IBS_SOURCES_SUBSCRIPTION_MAD_PORT_H

#include "dissectors/mad/mad.h"
#include "lib/base/error.h"

#define IBS_GSI_Q_KEY IBS_NTOH32(IBS_QP1_WELL_KNOWN_Q_KEY)

struct ibs_datagram {
    uint8_t mad[IBS_MAD_BYTES];
    uint32_t lid, qp, sl; /* of the far end */
    uint64_t guid;        /* of its port, where a GRH is needed; 0 is the SA */
    bool has_grh;
};

/* As the kernel last heard from the SM. */
struct ibs_mad_port_status {
    uint32_t state; /* enum ibs_port_state; 0 where the port is gone */
    uint32_t lid, master_lid, master_sl;
    bool is_limited; /* a member of the default partition, but no full one */
};

/* What a port must be able to do. It sends SMPs wherever it may. */
enum {
    IBS_PORT_FOR_SA = 1, /* and takes its Reports */
    IBS_PORT_FOR_SMPS = 2,
    IBS_PORT_FOR_PERF = 4
};

struct ibs_mad_port;

/* `device` and `number` are as -d and -i give them; NULL chooses the first active port. */
struct ibs_mad_port *ibs_mad_port_open(const char *device, const char *number, unsigned uses,
                                       struct ibs_messenger messenger, struct ibs_error *error);
void ibs_mad_port_close(struct ibs_mad_port *port);
/* "mlx5_0 port 1". */
const char *ibs_mad_port_name(const struct ibs_mad_port *port);
bool ibs_mad_port_sends_smps(const struct ibs_mad_port *port);
/* Reads it anew. */
struct ibs_mad_port_status ibs_mad_port_status(struct ibs_mad_port *port);

/* Starts a request with a new transaction ID, for the QP of its class. */
struct ibs_datagram ibs_mad_port_request(struct ibs_mad_port *port, uint32_t mgmt_class, uint32_t method,
                                         uint32_t attribute_id);
/* With a `lid` of 0 it goes by directed route, so far of no hops. */
struct ibs_datagram ibs_mad_port_smp_get(struct ibs_mad_port *port, uint32_t lid, uint32_t attribute_id,
                                         uint64_t m_key);
bool ibs_datagram_answers(const struct ibs_datagram *answer, const struct ibs_datagram *request);
/* An answer that takes longer than `timeout_ms` is dropped; 0 expects none. False where the kernel refuses the MAD,
 * which the messenger hears of once for each run of refusals. */
bool ibs_mad_port_send(struct ibs_mad_port *port, const struct ibs_datagram *datagram, int timeout_ms);
/* Can be read while a MAD waits. */
int ibs_mad_port_descriptor(const struct ibs_mad_port *port);
/* False where none waits. A port that is lost for good sets `error->fault`. */
bool ibs_mad_port_receive(struct ibs_mad_port *port, struct ibs_datagram *datagram, struct ibs_error *error);

#endif
