/* A local InfiniBand port that sends and receives MADs, through libibumad. */
#ifndef CLI_ALERT_SUBSCRIPTION_MAD_PORT_H
#define CLI_ALERT_SUBSCRIPTION_MAD_PORT_H

#include "dissectors/mad/mad.h"
#include "lib/error.h"

#define CLI_GSI_Q_KEY IBS_NTOH32(IBS_QP1_WELL_KNOWN_Q_KEY)

struct cli_datagram {
    uint8_t mad[IBS_MAD_BYTES];
    uint32_t lid, qp, sl; /* of the far end */
};

/* As the kernel last heard from the SM. */
struct cli_port_status {
    bool active;
    uint32_t lid, master_lid, master_sl;
};

struct cli_mad_port;

/* NULL and 0 choose the first active port. It takes the SA's Reports, and with `smps` can send SMPs too. */
struct cli_mad_port *cli_mad_port_open(const char *device, int number, bool smps, struct ibs_error *error);
void cli_mad_port_close(struct cli_mad_port *port);
/* "mlx5_0 port 1". */
const char *cli_mad_port_name(const struct cli_mad_port *port);
/* Reads it anew. */
struct cli_port_status cli_mad_port_status(struct cli_mad_port *port);

/* Starts a request with a new transaction ID, for the QP of its class. */
struct cli_datagram cli_mad_port_request(struct cli_mad_port *port, uint32_t mgmt_class, uint32_t method,
                                         uint32_t attribute_id);
bool cli_datagram_answers(const struct cli_datagram *answer, const struct cli_datagram *request);
/* An answer that takes longer than `timeout_ms` is dropped; 0 expects none. A failure shows as a missing answer. */
void cli_mad_port_send(struct cli_mad_port *port, const struct cli_datagram *datagram, int timeout_ms);
/* False where none came in time. A port that is lost for good sets `error->fault`. */
bool cli_mad_port_receive(struct cli_mad_port *port, struct cli_datagram *datagram, int timeout_ms,
                          struct ibs_error *error);

#endif
