"""Made-up lines of OpenSM's log."""


def line(text, time="Mar 07 04:15:09", level=0x02):
    return f"{time} 120443 [9A7FC6C0] 0x{level:02x} -> {text}\n"


def port_trap(lid, time="Mar 07 04:15:09"):
    return line("log_trap_info: Received Generic Notice type:1 num:129 (Local Link integrity threshold reached) "
                f"Producer:2 (Switch) from LID:{lid} Port 17 TID:0x0000000000000a31", time, 0x01)


NVIDIA = "".join([
    line("log_trap_info: Received Generic Notice type:1 num:128 (Link state change) Producer:2 (Switch) from LID:41 "
         "TID:0x0000000000000a31", level=0x01),
    line("log_notice: Reporting Generic Notice type:1 num:128 (Link state change) from LID:41 GID:fe80::2:c903:aa:10"),
    line("do_sweep: Entering heavy sweep with flags: force_heavy_sweep 1, coming out of standby 0"),
    line("osm_spst_rcv_process: Switch 0x2c90300aa0010 MF0;leaf 7:MQM9700/U1 port 17 (sw9p1) changed state from "
         "ACTIVE to DOWN"),
    line("log_notice: Reporting Generic Notice type:3 num:65 (GID out of service) from LID:1 GID:fe80::2:c903:bb:21"),
    line("osm_pi_rcv_process: Switch 0x2c90300aa0010 MF0;leaf 7:MQM9700/U1 port 17(1/9/1) changed state from DOWN to "
         "INIT", "Mar 07 04:16:09"),
    line("log_trap_info: Received Generic Notice type:2 num:257 (Bad P_Key) Producer:1 (Channel Adapter) from LID:93 "
         "TID:0x0000000000000a32", "Mar 07 04:16:10", 0x01),
    line("log_trap_info: Bad P_Key:0x8012 on SL:0 from LID1:77 QP1:0x2a1 to LID2:93 QP2:0x48", "Mar 07 04:16:10", 0x01),
    line("log_notice: Reporting Generic Notice type:2 num:257 (Bad P_Key) from LID:93 GID:fe80::2:c903:bb:31",
         "Mar 07 04:16:10"),
    line("log_trap_info: Received Vendor Notice type:1 vend:0x0002C9 dev:54002 from LID:41 TID:0x0000000000000a33",
         "Mar 07 04:16:11", 0x01),
    line("log_notice: Reporting Vendor Notice type:1 vend:713 dev:54002 from LID:41 GID:fe80::2:c903:aa:10",
         "Mar 07 04:16:11"),
])
