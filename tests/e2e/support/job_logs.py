"""Lines of NCCL and UCX in each of their wordings, for a made-up job. Host N is gpuN, with the RDMA address
198.51.100.N or the LID N, and the socket address 192.0.2.N."""
import ipaddress

STATUS_NAMES = {4: "LOC_PROT_ERR", 5: "WR_FLUSH_ERR", 10: "REM_ACCESS_ERR", 12: "RETRY_EXC_ERR",
                13: "RNR_RETRY_EXC_ERR"}
OLD = "with error {status}, opcode 0, len 0, vendor err 129"
KEYED = "with status={status} opcode=32552 len=0 vendor err 129 (Send)"
NAMED = "with status=IBV_WC_{name}({status}) opcode=IBV_WC_SEND(0)"
GIDS, HCA = " localGid {local} remoteGids{remote}", " hca {device}"
# By version: how it starts, what follows the peer, and what only RoCE adds.
COMPLETIONS = {
    "2.12": ("NET/IB : ", OLD, "", ""),
    "2.18": ("NET/IB : ", OLD + " (Recv)", " localGid {local} remoteGid {remote}", ""),
    "2.20": ("NET/IB : ", KEYED, GIDS, ""),
    "2.22": ("NET/IB: ", KEYED, GIDS, HCA),
    "2.28": ("NET/IB: ", NAMED + " reqSize=0 vendor_err=129 req_type=Send", GIDS, HCA),
    "2.29": ("NET/IB: ", NAMED + " vendor_err=129 ", GIDS, HCA),
    "gin": ("NET/IB/GIN: ", KEYED, GIDS, HCA),
    "plugin": ("NET/IBP:", KEYED, GIDS, ""),
}
QUERY_ECE = "query_ece={supported=1, vendor_id=0x15b3, options=0x0, comp_mask=0x0} "
CONNECTIONS = {
    "2.12 IB": "NET/IB: Dev 1 Port 1 qpn {qpn} mtu 5 LID {lid}",
    "2.12 RoCE": "NET/IB: Dev 1 Port 1 qpn {qpn} mtu 5 GID 3 ({halves})",
    "2.19 RoCE": "NET/IB: Dev 1 Port 1 qpn {qpn} mtu 5 {ece}GID 3 ({halves})",
    "2.20 IB": "NET/IB: NCCL MergedDev 0 IbDev 1 Port 1 qpn {qpn} mtu 5 LID {lid} fifoRkey=0x1 fifoLkey=0x1",
    "2.22 IB": "NET/IB: NCCL Dev 0 IbDev 1 Port 1 qpn {qpn} mtu 5 LID {lid} subnet-prefix 33022  FLID 0 fifoRkey=0x1",
    "2.20 RoCE": "NET/IB: NCCL Dev 0 IbDev 1 Port 1 qpn {qpn} mtu 5 {ece}GID 3 ({halves}) fifoRkey=0x1 fifoLkey=0x1",
    "2.29 RoCE": "NET/IB: ncclIbConnect: NCCL Dev 0 IbDev 1 Port 1 qp_num {qpn} mtu 5 GID 3 ({halves}) ctsFifoRkey=0x1",
}


def gid(host):
    """Of a host's number, or of an IPv4 address."""
    return f"::ffff:198.51.100.{host}" if isinstance(host, int) else f"::ffff:{host}"


def info(host, text, gpu=3):
    return f"gpu{host}:4121:4190 [{gpu}] NCCL INFO {text}"


def warn(host, text, time=None):
    return f"{f'[{time}] ' if time else ''}gpu{host}:4121:4260 [3] transport/net_ib.cc:2458 NCCL WARN {text}"


def completion_text(host, peer, status=12, version="2.22", roce=True, device="mlx5_2", addresses=None):
    start, middle, gids, end = COMPLETIONS[version]
    local, remote = map(gid, addresses or (host, peer))
    return f"{start}Got completion from peer 192.0.2.{peer}<{40000 + host}> " + (middle + gids * roce + end).format(
        status=status, name=STATUS_NAMES[status], local=local, remote=remote, device=device)


def completion(host, peer, *arguments, time=None, **options):
    return warn(host, completion_text(host, peer, *arguments, **options), time)


def start(host, rank=None, ranks=64):
    rank = host if rank is None else rank
    return [info(host, f"NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_2:1/RoCE [RO]; OOB eth0:192.0.2.{host}<0>"),
            info(host, f"comm 0x7f10 rank {rank} nranks {ranks} cudaDev 3 busId 80 - Init START")]


def channel(host, rank, peer_rank):
    return info(host, f"Channel 00/0 : {rank}[3] -> {peer_rank}[3] [send] via NET/IB/1/GDRDMA")


def connection(host, qpn, version="2.20 RoCE", address=None):
    packed = ipaddress.IPv6Address(gid(address or host)).packed
    halves = "/".join(f"{int.from_bytes(half, 'little'):X}" for half in (packed[:8], packed[8:]))
    return info(host, CONNECTIONS[version].format(qpn=qpn, lid=host, halves=halves, ece=QUERY_ECE))


def ucx(host, text, time=1772856941.120443, fatal=False):
    if fatal:
        return f"[gpu{host}:4121 :0:4121] ib_mlx5_log.c:179  {text}"
    return f"[{time:.6f}] [gpu{host}:4121 :0]     ib_mlx5_log.c:179  UCX  ERROR {text}"


def ucx_error(host, peer, qpn=0x1267, peer_qpn=0x2A1, syndrome=0x15, **options):
    """`peer` is a LID, or an IPv4 address."""
    route = f"dlid={peer} sl=0 port=1" if isinstance(peer, int) else (
        f"dlid=49152 sl=0 port=1 dgid={gid(peer)} sgid_index=3")
    return [ucx(host, text, **options) for text in (
        f"Transport retry count exceeded on mlx5_2:1/IB (synd {syndrome:#x} vend 0x81 hw_synd 0/0)",
        f"RC QP {qpn:#x} wqe[88]: RDMA_WRITE s-- [rva 0x7f0000 rkey 0x1a2b] [rqpn {peer_qpn:#x} {route}]")]


def samples():
    """Short logs that between them hold every kind of line."""
    for version in COMPLETIONS:
        yield [completion(host, 9, status, version, time="2026-03-07 04:15:41")
               for host, status in ((1, 12), (2, 12), (3, 5), (9, 4))] + [completion_text(1, 9)]
    for version in CONNECTIONS:
        yield [*start(1), channel(1, 1, 2), connection(1, 17, version), "\x1b[31m" + completion(1, 2, roce=False)]
    yield [*ucx_error(1, 9), *ucx_error(2, "198.51.100.9", fatal=True), ucx(9, "IB Async event on mlx5_2: port error"),
           ucx(3, "send completion with error: remote access error [qpn 0x12 wrid 0x58 vendor_err 0x88]"),
           ucx(3, "[rqpn 0x2a1 dlid=9 sl=0]"), ucx(4, "UD endpoint 0x7f10 to <no debug data>: unhandled timeout error")]
    yield [warn(1, "NET/IB: Got CQE with error (devIndex=0, qp_num=4711)"), completion(1, 2),
           warn(1, "NET/IB : mlx5_2:1 Got non-fatal async event: port error(10)"),
           warn(2, f"Call to ibv_modify_qp failed with 110, on dev mlx5_2:1, local GID {gid(2)}, remote GID {gid(1)}")]
