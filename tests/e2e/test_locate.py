"""locate, against the log of the relay that lost and delayed real traffic, and against generated paths."""
import gzip
import random

import pytest

from support import link, paths, pcap, transport
from support.fabric_path import FRAMINGS, US, FabricPath, Point, line

RECORDINGS = ["three_taps", "bad_ecmp_path", "two_ends_loss_ba", "two_ends_remark", "two_ends_host_drop"]
MINUTE = 60 * pcap.SECOND


def hops_of(document):
    return {f"{hop['from']}>{hop['to']}": hop for hop in document["hops"]}


def points_of(document):
    return {point["name"]: point for point in document["points"]}


def troubles(document):
    """Each as its kind and its hops, or else its point."""
    return sorted((finding["kind"], *([f"{hop['from']}>{hop['to']}" for hop in finding["hops"]] or [finding["point"]]))
                  for finding in document["findings"] if finding["severity"] != "info")


def recorded(name):
    truth = paths.expected(f"paths/{name}")
    return truth, {tap: paths.CAPTURES / "paths" / facts["file"] for tap, facts in truth["taps"].items()}


def operands(files):
    return [f"{name}={path}" for name, path in files.items()]


def without_identification(path, folder):
    """Its resends then equal their originals in every header."""
    return pcap.write(folder / path.name, [record._replace(data=record.data[:18] + bytes(2) + record.data[20:])
                                           for record in pcap.read(path).records], nanoseconds=True)


@pytest.mark.parametrize("are_resends_equal", [False, True])
@pytest.mark.parametrize("name, wanted", zip(RECORDINGS, [
    [("packet_loss", "mid>b")], [("bad_path", "a>b")], [("packet_loss", "b>a")],
    [("congestion", "a>b"), ("dscp_changed", "a>b")], [("receiver_drop", "b")]]), ids=RECORDINGS)
def test_each_hop_agrees_with_the_relay(ibscope, tmp_path, name, wanted, are_resends_equal):
    truth, files = recorded(name)
    if are_resends_equal:
        files = {tap: without_identification(path, tmp_path) for tap, path in files.items()}
    document = ibscope.json("locate", *reversed(operands(files)))
    hops = hops_of(document)
    assert hops.keys() == truth["hops"].keys()
    for ends, logged in truth["hops"].items():
        hop = hops[ends]
        assert [hop[key] for key in ("packets", "lost", "uncertain", "reordered", "ce_marked", "dscp_changed")] == [
            logged["entered"], logged["lost"], 0, logged["overtaken"], logged["ce_marked"], logged["dscp_rewritten"]]
        assert hop["lost_frames"] == logged.get("lost_frames_at_entry", [])
        median = logged["delay_ns"]["p50"]
        assert abs(hop["delay_ns"]["p50"] - median) <= hop["delay_error_ns"] + median / 20
    assert troubles(document) == wanted


def test_the_bad_path_is_the_relays_port(ibscope):
    truth, files = recorded("bad_ecmp_path")
    finding = ibscope.json("locate", *operands(files))["findings"][0]
    assert finding["udp_source_ports"] == list(map(int, truth["hops"]["a>b"]["lost_by_source_port"]))


def test_the_text_marks_the_hop(ibscope):
    lines = ibscope("locate", *operands(recorded("three_taps")[1])).lines
    assert "    a ---> mid --[ 24 lost ]--> b" in lines and "    b ---> mid ---> a" in lines


@pytest.fixture
def locate(ibscope, tmp_path):
    def run(fabric):
        names = fabric.write(tmp_path)
        fabric.random.shuffle(names)
        return ibscope.json("locate", *names)

    return run


def apart(count, seed=0, **options):
    """Points whose clocks are minutes apart and drift."""
    chance = random.Random(seed)
    return [Point(chance.randrange(-5 * MINUTE, 5 * MINUTE), chance.uniform(-50, 50), **options) for _ in range(count)]


def require_exact(document, fabric):
    assert {ends: (hop["packets"], hop["lost"], hop["lost_frames"], hop["uncertain"], hop["reordered"])
            for ends, hop in hops_of(document).items()} == {
        f"p{start}>p{end}": (truth.entered, len(truth.lost_frames), truth.lost_frames[:100], 0, 0)
        for (start, end), truth in fabric.truth.items()}


@pytest.mark.parametrize("seed", range(16))
def test_loss_is_placed_on_its_hop(locate, seed):
    chance = random.Random(seed)
    count = chance.choice([2, 3, 4])
    hops = line(count, delay_ns=chance.choice([2, 20, 100]) * US, jitter_ns=chance.choice([0, 5, 50]) * US)
    start, end = chance.choice(list(hops))
    hops[start, end].loss = 0.04
    fabric = FabricPath(seed, apart(count, seed, nanoseconds=seed % 3 > 0), hops, FRAMINGS[seed % 4])
    document = locate(fabric)
    require_exact(document, fabric)
    assert troubles(document) == [("packet_loss", f"p{start}>p{end}")]


def lossy_line(count, ends, **options):
    hops = line(count, **options)
    hops[ends].loss = 0.05
    return hops


def test_snap_lengths_tunnels_and_double_records_change_nothing(locate):
    points = apart(4)
    points[0].snap_length, points[1].tunnelled, points[2].doubles, points[3].snap_length = 60, True, True, 1000
    for framing in "roce", "routed":
        fabric = FabricPath(1, points, lossy_line(4, (1, 2), delay_ns=5 * US), framing)
        document = locate(fabric)
        require_exact(document, fabric)
        assert troubles(document) == [("packet_loss", "p1>p2")]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("fault", ["hop", "sender", "receiver"])
def test_a_point_that_misses_packets_puts_no_blame_on_another_hop(locate, fault, seed):
    points = apart(3, seed)
    points[seed % 3].miss = 0.05
    hops = lossy_line(3, (1, 2)) if fault == "hop" else line(3)
    fabric = FabricPath(seed, points, hops, FRAMINGS[seed % 4], **({} if fault == "hop" else {f"{fault}_loss": 0.05}))
    document = locate(fabric)
    for (start, end), truth in fabric.truth.items():
        assert hops_of(document)[f"p{start}>p{end}"]["lost"] <= len(truth.lost_frames)
    for index in range(3):
        proved = points_of(document)[f"p{index}"]["missed_by_capture"]
        assert bool(fabric.missed[index]) <= proved <= fabric.missed[index]
    placed = [trouble for trouble in troubles(document) if ">" in trouble[1] or trouble[0] == "receiver_drop"]
    assert placed == {"hop": [("packet_loss", "p1>p2")], "sender": [], "receiver": [("receiver_drop", "p2")]}[fault]


def test_a_point_that_goes_blind_in_a_burst_is_not_blamed_for_the_loss_behind_it(locate):
    points, hops = apart(3), line(3)
    points[1].blind_ns = range(500 * US, 1500 * US)
    hops[1, 2].lossy_ns, hops[1, 2].loss = range(600 * US, 1400 * US), 0.2
    fabric = FabricPath(1, points, hops, "routed", qps=4, packets=1500)
    hop = hops_of(locate(fabric))["p0>p1"]
    assert hop["lost"] == 0 and hop["uncertain"] >= len(fabric.truth[1, 2].lost_frames) > 10


def test_loss_in_front_of_the_first_point_is_told_beside_that_of_a_hop(locate):
    alone = locate(FabricPath(1, apart(3), line(3), sender_loss=0.05))
    assert troubles(alone) == [("packet_loss", "p0")]
    message = alone["findings"][0]["message"]
    assert "lost before the capture point" in message and "no hop lost any" in message
    both = locate(FabricPath(1, apart(3), lossy_line(3, (1, 2)), sender_loss=0.05))
    assert troubles(both) == [("packet_loss", "p0"), ("packet_loss", "p1>p2")]


@pytest.mark.parametrize("framing", FRAMINGS)
def test_files_that_start_and_end_at_other_times_lose_nothing_by_that(locate, framing):
    points = apart(3)
    points[0].from_ns, points[1].until_ns = 400 * US, 2000 * US
    points[2].from_ns, points[2].until_ns = 700 * US, 1700 * US
    fabric = FabricPath(1, points, line(3, jitter_ns=5 * US), framing)
    document = locate(fabric)
    assert len(document["hops"]) == 4 and document["findings"] == []
    assert all(100 < hop["packets"] < 250 and hop["lost"] + hop["uncertain"] == 0 for hop in document["hops"])


def test_a_flows_path_is_the_points_that_show_it(locate):
    points, hops = apart(3), line(3)
    points[1].shows, points[2].shows = (lambda qp, _: qp == 0), (lambda qp, _: qp < 2)
    hops[1, 2].loss, hops[1, 2].lossy_qps = 0.05, [1]
    fabric = FabricPath(1, points, hops, qps=3)
    document = locate(fabric)
    assert sorted(path["points"] for path in document["paths"]) == [
        ["p0", "p1", "p2"], ["p0", "p2"], ["p2", "p0"], ["p2", "p1", "p0"]]
    assert hops_of(document)["p0>p2"]["lost_frames"] and troubles(document) == [("packet_loss", "p0>p2")]
    lone = sorted((flow["point"], flow["peer_qpn"]) for flow in document["lone_flows"])
    assert lone == [("p0", 0x102), ("p0", 0x202)]


def test_clocks_are_fitted_over_minutes_and_the_error_covers_unequal_directions(locate):
    points, hops = apart(2), line(2, jitter_ns=10 * US)
    hops[1, 0].delay_ns = 30 * US
    fabric = FabricPath(1, points, hops, packets=600, gap_ns=100_000 * US)
    document = locate(fabric)
    first, second = (points[int(point["name"][1])] for point in document["points"])
    fitted = document["points"][1]
    start_ns = min(record.time_ns for record in fabric.records[0][1:]) - points[0].clock(0)
    offset_ns = second.clock(start_ns) - first.clock(start_ns)
    assert abs(fitted["clock_offset_ns"] - offset_ns) <= fitted["clock_error_ns"] < 27 * US
    assert fitted["clock_drift_ppm"] == pytest.approx(second.drift_ppm - first.drift_ppm, abs=0.1)
    for (start, end), truth in fabric.truth.items():
        delay = hops_of(document)[f"p{start}>p{end}"]["delay_ns"]
        assert delay["min"] == pytest.approx(25 * US, abs=US)
        assert delay["max"] - delay["min"] == pytest.approx(max(truth.delays) - min(truth.delays), abs=US)


@pytest.mark.parametrize("framing", FRAMINGS)
def test_with_one_direction_the_delay_is_that_above_its_minimum(locate, framing):
    points = apart(2, shows=lambda _, backwards: not backwards)
    fabric = FabricPath(1, points, lossy_line(2, (0, 1), delay_ns=200 * US, jitter_ns=10 * US), framing)
    document = locate(fabric)
    (hop,), truth = document["hops"], fabric.truth[0, 1]
    assert (hop["from"], hop["lost"], hop["order_guessed"]) == ("p0", len(truth.lost_frames), "routed" not in framing)
    assert (hop["delay_ns"]["min"], hop["delay_error_ns"], document["points"][1]["clock_error_ns"]) == (0, None, None)
    assert hop["delay_ns"]["max"] == pytest.approx(max(truth.delays) - min(truth.delays), abs=US)


@pytest.mark.parametrize("framing", ["routed", "infiniband"])
@pytest.mark.parametrize("step_ns", [0, 50 * pcap.MILLISECOND, -3 * pcap.SECOND])
def test_a_clock_that_is_stepped_draws_a_warning_and_loses_nothing(ibscope, tmp_path, framing, step_ns):
    fabric = FabricPath(1, apart(2), line(2), framing, gap_ns=20_000 * US, packets=400)
    fabric.records[1][800:] = [record._replace(time_ns=record.time_ns + step_ns) for record in fabric.records[1][800:]]
    result = ibscope("locate", "--json", *fabric.write(tmp_path))
    require_exact(result.json(), fabric)
    assert ("no steady clock" in result.stderr) == bool(step_ns)


def test_a_slow_host_is_told_from_a_slow_fabric(locate):
    for delay_ns, turnaround_ns in (300 * US, 5 * US), (5 * US, 300 * US):
        document = locate(FabricPath(1, apart(2), line(2, delay_ns=delay_ns), turnaround_ns=turnaround_ns))
        (responder,) = document["responders"]
        assert (responder["address"], responder["point"]) == (link.HOST_B, "p1")
        assert responder["turnaround_ns"]["p50"] == pytest.approx(turnaround_ns, rel=0.04)
        assert document["hops"][0]["delay_ns"]["p50"] == pytest.approx(delay_ns, rel=0.04)


def test_sixty_four_points_work_and_more_are_refused(ibscope, locate, tmp_path):
    fabric = FabricPath(1, apart(64), lossy_line(64, (40, 41), delay_ns=2 * US), "infiniband", packets=40)
    require_exact(locate(fabric), fabric)
    refusal = ibscope("locate", *fabric.write(tmp_path), f"more={tmp_path}/p0.pcap", status=2)
    assert "more than 64 points" in refusal.stderr


def twice(sample, folder, keeps=lambda record: True):
    """A recording at its requester, and what a point 2 us nearer to the responder would show."""
    records = pcap.read(paths.CAPTURES / f"{sample}.pcap").records
    requester = link.packed(link.HOST_A)
    further = [record._replace(time_ns=record.time_ns + (2 * US if record.data[26:30] == requester else -2 * US))
               for record in records if keeps(record)]
    return f"a={paths.CAPTURES}/{sample}.pcap", f"b={pcap.write(folder / 'b.pcap', sorted(further), nanoseconds=True)}"


@pytest.mark.parametrize("sample, wanted", [
    ("paths/lost_read_responses", ("packet_loss", "a")), ("roce/rnr", ("rnr_stall", "a")),
    ("paths/mid_rnr_stall", ("rnr_stall", "a")), ("paths/short_ack_timeout", ("timeout_too_short", "a")),
    ("paths/mtu_black_hole", ("mtu_black_hole", "a"))])
def test_other_causes_are_told_once_and_blame_no_hop(ibscope, tmp_path, sample, wanted):
    assert troubles(ibscope.json("locate", *twice(sample, tmp_path))) == [wanted]


def test_both_receivers_are_named_where_requests_and_read_responses_vanish_behind_the_points(ibscope, tmp_path):
    document = ibscope.json("locate", *twice("roce/loss", tmp_path))
    assert troubles(document) == [("receiver_drop", "a"), ("receiver_drop", "b")]


def test_a_black_hole_is_placed_and_is_no_packet_loss(ibscope, tmp_path):
    shortest = paths.expected("paths/mtu_black_hole")["hops"]["a>b"]["shortest_lost_bytes"]
    document = ibscope.json("locate", *twice("paths/mtu_black_hole", tmp_path, lambda record: record.length < shortest))
    assert troubles(document) == [("mtu_black_hole", "a>b")]


@pytest.mark.parametrize("identification", [0, 1], ids=["equal resends", "numbered"])
def test_a_packet_that_is_overtaken_is_not_lost(ibscope, tmp_path, identification):
    def frame(psn):
        data = link.roce_v2(transport.packet(transport.SEND_ONLY, 0x11, psn, payload=8))
        return data[:19] + bytes([psn * identification]) + data[20:]

    def acks(shift):
        return [pcap.at(psn * 1e-4 + shift, link.roce_v2(transport.ack(0x12, psn), link.HOST_B, link.HOST_A))
                for psn in (5, 39)]

    a = pcap.write(tmp_path / "a", sorted([pcap.at(psn * 1e-4, frame(psn)) for psn in range(40)] + acks(5e-5)))
    b = pcap.write(tmp_path / "b", sorted([pcap.at(psn * 1e-4 + (25e-5 if psn in (10, 20) else 2e-5), frame(psn))
                                           for psn in range(40)] + acks(3e-5)))
    hop = hops_of(ibscope.json("locate", a, b))["a>b"]
    assert [hop[key] for key in ("packets", "reordered", "lost", "uncertain")] == [40, 2, 0, 0]
    assert hop["delay_ns"]["max"] == pytest.approx(250 * US, abs=US)


def test_directed_route_smps_have_no_path(ibscope, tmp_path):
    """Their addresses stand for every node, and a host sees only those that are meant for it."""
    manager = paths.CAPTURES / "mad/linkflap.pcap"
    records = pcap.read(manager).records
    kept = [record for number, record in enumerate(records)
            if record.data[18:20] != b"\xff\xff" or number % 5 == 0]
    document = ibscope.json("locate", manager, pcap.write(tmp_path / "host", kept, pcap.ERF))
    assert len(kept) < len(records) and document["hops"]
    assert sum(hop["lost"] + hop["uncertain"] for hop in document["hops"]) == 0


def test_files_under_one_name_are_one_point(ibscope, tmp_path):
    truth, files = recorded("three_taps")
    records = pcap.read(files["mid"]).records
    early = pcap.write(tmp_path / "early", records[:400], nanoseconds=True)
    late = tmp_path / "late.gz"
    late.write_bytes(gzip.compress(pcap.encode(records[400:], nanoseconds=True)))
    hop = hops_of(ibscope.json("locate", f"mid={late}", f"b={files['b']}", f"mid={early}"))["mid>b"]
    assert list(zip(hop["lost_frame_files"], hop["lost_frames"])) == [
        (str(early), frame) if frame <= 400 else (str(late), frame - 400)
        for frame in truth["hops"]["mid>b"]["lost_frames_at_entry"]]


def test_what_cannot_be_joined_gets_a_message(ibscope, captures, tmp_path):
    loss, other = captures / "roce/loss.pcap", captures / "roce/ipv6.pcap"
    for arguments, words in (([loss, other], "nothing in common"), ([loss], "two points or more"),
                             ([loss, "-"], "read twice"), ([loss, tmp_path / "absent"], "No such file")):
        assert words in ibscope("locate", *arguments, status=2).stderr
    assert "ipv6.pcap has no packet in common" in ibscope("locate", *operands(recorded("three_taps")[1]), other).stderr


def test_exit_statuses(ibscope, tmp_path):
    _, files = recorded("three_taps")
    ibscope("locate", "--fail-on", "warning", files["mid"], files["b"], status=1)
    ibscope("locate", "--fail-on", "error", files["mid"], files["b"])
    cut = tmp_path / "cut"
    cut.write_bytes(files["mid"].read_bytes()[:50_001])
    assert [hop["lost"] for hop in ibscope.json("locate", files["a"], cut, status=3)["hops"]] == [0, 0]


@pytest.mark.parametrize("content", [b"", b"no capture at all" * 4, None], ids=["empty", "text", "absent"])
@pytest.mark.parametrize("point", ["b", "another"])
def test_one_unusable_file_leaves_the_results_of_the_rest(ibscope, tmp_path, point, content):
    _, files = recorded("three_taps")
    if content is not None:
        (tmp_path / "unusable").write_bytes(content)
    good = f"mid={files['mid']}", f"b={files['b']}"
    result = ibscope("locate", "--json", *good, f"{point}={tmp_path}/unusable", status=3)
    assert "unusable: " in result.stderr
    lost = {name: hop["lost"] for name, hop in hops_of(result.json()).items()}
    assert lost["mid>b"] and lost == {name: hop["lost"] for name, hop in hops_of(ibscope.json("locate", *good)).items()}


def test_stats_on_several_points_names_locate(ibscope):
    assert "use 'ibscope locate'" in ibscope("stats", *recorded("three_taps")[1].values()).stderr
