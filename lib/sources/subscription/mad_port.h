/* A local InfiniBand port that sends and receives MADs, through libibumad. */
#ifndef IBS_SOURCES_SUBSCRIPTION_MAD_PORT_H
#define IBS_SOURCES_SUBSCRIPTION_MAD_PORT_H

#include "dissectors/mad/mad.h"
#include "lib/base/error.h"

#define IBS_GSI_Q_KEY IBS_NTOH32(IBS_QP1_WELL_KNOWN_Q_KEY)

struct ibs_datagram {
    uint8_t mad[IBS_MAD_BYTES];
    uint32_t lid, qp, sl; /* of the far end */
};

/* As the kernel last heard from the SM. */
struct ibs_mad_port_status {
    bool active;
    uint32_t lid, master_lid, master_sl;
};

struct ibs_mad_port;

/* NULL and 0 choose the first active port. It takes the SA's Reports, and with `smps` can send SMPs too. */
struct ibs_mad_port *ibs_mad_port_open(const char *device, int number, bool smps, struct ibs_error *error);
void ibs_mad_port_close(struct ibs_mad_port *port);
/* "mlx5_0 port 1". */
const char *ibs_mad_port_name(const struct ibs_mad_port *port);
/* Reads it anew. */
struct ibs_mad_port_status ibs_mad_port_status(struct ibs_mad_port *port);

/* Starts a request with a new transaction ID, for the QP of its class. */
struct ibs_datagram ibs_mad_port_request(struct ibs_mad_port *port, uint32_t mgmt_class, uint32_t method,
                                         uint32_t attribute_id);
bool ibs_datagram_answers(const struct ibs_datagram *answer, const struct ibs_datagram *request);
/* An answer that takes longer than `timeout_ms` is dropped; 0 expects none. A failure shows as a missing answer. */
void ibs_mad_port_send(struct ibs_mad_port *port, const struct ibs_datagram *datagram, int timeout_ms);
/* Can be read while a MAD waits. */
int ibs_mad_port_descriptor(const struct ibs_mad_port *port);
/* False where none waits. A port that is lost for good sets `error->fault`. */
bool ibs_mad_port_receive(struct ibs_mad_port *port, struct ibs_datagram *datagram, struct ibs_error *error);

#endif
