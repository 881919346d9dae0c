/* Every kind of finding: its key, its usual severity, its title, and what to check next. A new kind goes last, since
 * its place is its bit in the field analysis.findings. */
#ifndef IBS_EVENTS_FINDING_KINDS_H
#define IBS_EVENTS_FINDING_KINDS_H

/* clang-format off */
#define IBS_FINDING_TABLE(X) \
    X(PACKET_LOSS, packet_loss, WARNING, "Packets lost in the fabric", \
      "Read the error and discard counters of each port on the path; on RoCE, check that PFC and ECN are on for " \
      "this traffic class at every hop.") \
    X(CAPTURE_LOSS, capture_loss, INFO, "Packets missed by the capture", \
      "The fabric is not at fault. Capture with a snap length or a larger buffer, or write to a faster disk.") \
    X(RNR_STALL, rnr_stall, WARNING, "Receiver not ready", \
      "Post receives earlier or keep more of them posted; a lower min_rnr_timer shortens each wait.") \
    X(REMOTE_ACCESS_ERROR, remote_access_error, ERROR, "Remote access error", \
      "Check the R_Key, the address range and the access flags of the responder's memory region, and that it was " \
      "still registered.") \
    X(REMOTE_OPERATIONAL_ERROR, remote_operational_error, ERROR, "Remote operational error", \
      "Look for a failed completion or an asynchronous event on the responder; often its receive names a bad L_Key " \
      "or buffer.") \
    X(INVALID_REQUEST, invalid_request, ERROR, "Invalid request", \
      "Check that the receive buffer is long enough, that both ends use one MTU, and the responder's QP access " \
      "flags and max_dest_rd_atomic.") \
    X(ATOMIC_REFUSED, atomic_refused, ERROR, "Atomic operation refused", \
      "Check atomic_cap on the responder ('ibscope devices'), IBV_ACCESS_REMOTE_ATOMIC on its QP, and " \
      "max_dest_rd_atomic.") \
    X(PROTOCOL_VIOLATION, protocol_violation, WARNING, "Protocol violation", \
      "The sender's RDMA stack is at fault: look at the frame with 'ibscope dump -v'.") \
    X(REORDERING, reordering, INFO, "Packets reordered", \
      "Expected with adaptive routing or packet spraying; otherwise check how the switches hash this traffic.") \
    X(ONE_DIRECTION_ONLY, one_direction_only, INFO, "Only one direction was captured", \
      "Mirror both directions of the port to get pairing, latency and NAKs.") \
    X(DUPLICATE_PACKETS, duplicate_packets, INFO, "Packets recorded twice", \
      "Capture on one interface, or mirror each packet at one point only.") \
    X(PEER_NEVER_ANSWERED, peer_never_answered, ERROR, "The peer never answered", \
      "Check the GID index and RoCE version at both ends, the peer's QPN and P_Key, that its QP reached RTR, and " \
      "the route back.") \
    X(PEER_STOPPED_ANSWERING, peer_stopped_answering, ERROR, "The peer stopped answering", \
      "See whether the peer's process ended, its QP went into the error state or a link went down at that time.") \
    X(CM_REJECTED, cm_rejected, WARNING, "Connection rejected", \
      "Check that the server listens on that address and port, and its log for why it refused.") \
    X(MAD_UNANSWERED, mad_unanswered, WARNING, "Management request unanswered", \
      "Check that the target is up, routed and serves this class; for an SMP, also its M_Key and VL15Dropped on the" \
      " path.") \
    X(MAD_ERROR, mad_error, WARNING, "Management request refused", \
      "Compare the request with what the target supports; 'ibscope dump -v' shows both.") \
    X(BAD_CRC, bad_crc, ERROR, "Bad CRC", \
      "If only some packets are bad, check cables and symbol errors; if all of one sender's are, its ICRC code or a" \
      " device that rewrites headers.") \
    X(CONGESTION, congestion, INFO, "Congestion", \
      "Look for many senders to one receiver or an oversubscribed uplink, and at the switches' marking thresholds.") \
    X(PFC_PAUSE, pfc_pause, INFO, "Link paused", \
      "The sender of the pauses cannot drain its buffer: check its PCIe and memory bandwidth, or the congestion " \
      "beyond it.") \
    X(DEGRADED_LINK, degraded_link, WARNING, "Degraded link", \
      "Reseat or replace the cable, and check the widths and speeds enabled at both ends.") \
    X(NO_RDMA_TRAFFIC, no_rdma_traffic, INFO, "No RDMA traffic", \
      "RDMA hardware bypasses the kernel, so an ordinary interface does not show it: use ibdump, 'ibscope capture " \
      "-d DEVICE' or a switch's mirror port.") \
    X(ATOMICS_SUPPORTED, atomics_supported, INFO, "Atomics are supported", \
      "Nothing to mend. 'ibscope devices' on that host tells whether they are atomic for the adapter alone or for " \
      "the whole system.") \
    X(UNEXPLAINED_RESENDS, unexplained_resends, WARNING, "Resends with their cause out of view", \
      "Capture both directions in full, from before the trouble starts. On the two hosts, the counters " \
      "rnr_nak_retry_err, packet_seq_err, local_ack_timeout_err and duplicate_request tell the causes apart.") \
    X(TIMEOUT_TOO_SHORT, timeout_too_short, WARNING, "The ACK timeout is shorter than the round trip", \
      "These resends are no sign of loss. Raise the QP's timeout (NCCL_IB_TIMEOUT, UCX_RC_TIMEOUT), or find out why the " \
      "replies take so long.") \
    X(MTU_BLACK_HOLE, mtu_black_hole, ERROR, "Large packets never arrive", \
      "Find the hop with the smaller MTU (on RoCE with ping -M do -s SIZE, on InfiniBand with ibtracert and " \
      "smpquery portinfo) and raise it, or lower the QP's path MTU.") \
    X(BAD_PATH, bad_path, WARNING, "One of several paths loses packets", \
      "Trace the route of these source ports to UDP port 4791 (traceroute -U -p 4791 --sport=PORT), and read the " \
      "error counters of the links that the other ports do not take.") \
    X(PAGE_FAULT_STALL, page_fault_stall, WARNING, "The responder waited for a page fault", \
      "Its memory is registered for on-demand paging. Prefetch it with ibv_advise_mr, or register it without " \
      "IBV_ACCESS_ON_DEMAND.") \
    X(DSCP_CHANGED, dscp_changed, WARNING, "A QP's DSCP changed", \
      "Packets with another DSCP may leave the lossless class. Check the QP's traffic class, and the trust and " \
      "remarking settings of each hop before the capture point.") \
    X(SAMPLED_CAPTURE, sampled_capture, INFO, "The capture is a sample", \
      "Do not take the lack of other findings for health: capture every packet of one QP, cut at 128 bytes, to " \
      "judge it.") \
    X(UNPAIRED_QPS, unpaired_qps, INFO, "Replies fit several QPs", \
      "Capture the CM handshake, or QPs that start at different PSNs, to get their latencies. Their other counts " \
      "hold.") \
    X(TRAP, trap, WARNING, "Trap or notice", \
      "Look it up in the manual of the device that sent it.") \
    X(TRUNCATED_MADS, truncated_mads, WARNING, "Management packets cut off", \
      "Capture again with a snap length of 400 bytes or more, and see that no mirror truncates.") \
    X(RECEIVER_DROP, receiver_drop, WARNING, "Packets dropped at the receiver", \
      "On that host, read the adapter's rx_discards_phy and its PCIe bandwidth; if the last point is a mirror, also " \
      "the link behind it. If it counts ICRC errors, the packets came damaged: run stats --verify-crc on each capture.") \
    X(SWITCH_DROP, switch_drop, WARNING, "Packets dropped by a switch", \
      "Look the reason up in that switch's log of drops, and check its routes, VLANs and ACLs for these addresses.") \
    X(SWITCH_DOWN, switch_down, ERROR, "Switch down", \
      "Unless it was shut down, check its power, and then its uplinks.") \
    X(HOSTS_DOWN, hosts_down, WARNING, "Hosts down", \
      "Unless they were rebooted or shut down, check what they share, such as a rack's power.") \
    X(LINK_DOWN, link_down, WARNING, "Link down", \
      "Unless it was unplugged or shut down, check the cable and the far end.") \
    X(LINK_BOUNCED, link_bounced, WARNING, "Link went down and came back", \
      "Read its error counters with perfquery.") \
    X(LINK_FLAP, link_flap, ERROR, "Flapping link", \
      "Reseat or replace its cable; LinkDowned in ibqueryerrors confirms which.") \
    X(LINK_DEGRADED, link_degraded, WARNING, "Link slower than before", \
      "Reseat or replace the cable, and check the widths and speeds enabled at both ends.") \
    X(RECABLED, recabled, WARNING, "Cabling changed", \
      "Unless that was planned, put the cables back. If it was, renew the topology file.") \
    X(COUNTER_ERRORS, counter_errors, WARNING, "Error counters rise", \
      "For symbol and receive errors check the cable; for discards, congestion and routes.")
/* clang-format on */

#endif
