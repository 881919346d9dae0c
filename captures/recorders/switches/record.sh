#!/bin/bash
# Sends the first frames of roce/atomic.pcap through Open vSwitch, which mirrors, tunnels and samples them.
# usage: unshare --net captures/recorders/switches/record.sh     Needs openvswitch-switch, tcpdump, tshark and python3.
set -euo pipefail
captures=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
export OVS_RUNDIR=$work OVS_LOGDIR=$work OVS_DBDIR=$work OVS_SYSCONFDIR=$work
trap 'jobs -p | xargs kill; wait; rm -r "$work"' EXIT

rm -f "$captures/switches/tunnels.pcap" # it would be appended to
ip link set lo up
ovsdb-tool create "$work/conf.db" /usr/share/openvswitch/vswitch.ovsschema
ovsdb-server "$work/conf.db" --remote="punix:$work/db.sock" -vconsole:err &
ovs-vsctl --retry --no-wait init
ovs-vswitchd --enable-dummy --disable-system --disable-system-route --pidfile -vconsole:err &
# With no collector, "port unreachable" would cost every second datagram.
python3 -c 'import signal, socket; s = socket.socket(type=socket.SOCK_DGRAM); s.bind(("127.0.0.1", 6343)); signal.pause()' &
tcpdump -i lo -U -w - udp dst port 6343 >"$captures/switches/sflow.pcap" &

ovs-vsctl add-br underlay -- set bridge underlay datapath_type=dummy other-config:hwaddr=02:00:00:00:00:09 \
    -- add-port underlay wire -- set interface wire type=dummy options:tx_pcap="$captures/switches/tunnels.pcap"
ovs-appctl netdev-dummy/ip4addr underlay 203.0.113.9/24
ovs-appctl ovs/route/add 203.0.113.0/24 underlay
ovs-appctl tnl/neigh/set underlay 203.0.113.2 02:00:00:00:00:02

ovs-vsctl add-br leaf -- set bridge leaf datapath_type=dummy fail_mode=secure
add_port() { # NUMBER TYPE OPTION...
    local options=("${@:3}")
    ovs-vsctl add-port leaf "port$1" -- set interface "port$1" ofport_request="$1" type="$2" "${options[@]/#/options:}"
}
add_port 1 dummy ifindex=3
add_port 2 dummy ifindex=4
add_port 3 erspan remote_ip=203.0.113.2 key=4 erspan_ver=1 erspan_idx=7
add_port 4 erspan remote_ip=203.0.113.2 key=9 erspan_ver=2 erspan_dir=1 erspan_hwid=5
add_port 5 geneve remote_ip=203.0.113.2 key=7
add_port 6 vxlan remote_ip=203.0.113.2 key=8
add_port 7 gre remote_ip=203.0.113.2 key=6
ovs-ofctl add-flow leaf in_port=1,actions=3,4,5,6,7
ovs-vsctl -- --id=@sflow create sflow agent=203.0.113.9 target='"127.0.0.1:6343"' sampling=1 polling=1 \
    -- set bridge leaf sflow=@sflow

mapfile -t frames < <(tshark -r "$captures/roce/atomic.pcap" -Y 'udp.port == 4791' -T ek -x |
    grep -oP '"frame_raw":"\K\w+')
for frame in "${frames[@]:0:30}"; do
    ovs-appctl netdev-dummy/receive port1 "$frame"
    sleep 0.4
done
# No flow takes what comes in by the second port.
ovs-appctl netdev-dummy/receive port2 "${frames[0]}"
sleep 3
