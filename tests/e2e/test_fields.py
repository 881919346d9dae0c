"""fields, and the manual's page that it generates."""
from support import link, paths, transport


def test_the_reference_is_current(ibscope):
    current = (paths.ROOT / "docs/fields.md").read_text() == ibscope("fields", "--markdown").stdout
    assert current, "docs/fields.md is stale: run build/bin/ibscope fields --markdown > docs/fields.md"


def test_text_and_json_list_each_field_once(ibscope):
    names = [field["name"] for field in ibscope.json_lines("fields")]
    assert names == [line.split()[0] for line in ibscope("fields").lines]
    assert len(set(names)) == len(names) and {"bth.psn", "notice.details.qp1", "analysis.retransmission"} <= set(names)


def test_every_listed_value_is_a_column(ibscope, captures):
    names = [field["name"] for field in ibscope.json_lines("fields") if field["type"] not in ("group", "list")]
    line, = ibscope("dump", "-c", 1, "-e", ",".join(names), captures / "roce/ud.pcap").lines
    assert line.count("\t") == len(names) - 1


def test_a_word_narrows_the_list(ibscope):
    field, = ibscope.json_lines("fields", "BTH.PSN")
    assert (field["name"], field["type"], field["bits"]) == ("bth.psn", "number", 24)
    assert "    128  link state change" in ibscope("fields", "-v", "notice.trap_number").lines
    assert "did you mean 'bth.psn'" in ibscope("fields", "bth.pns", status=2).stderr


def test_payload_length_is_as_sent_and_without_padding(ibscope, write_capture):
    sends = [link.roce_v2(transport.packet(transport.SEND_ONLY, 0x22, psn, payload=bytes(size)))
             for psn, size in enumerate((0, 5, 1024))]
    capture = write_capture([*sends, link.ethernet(0x0806, bytes(46))], snap_length=64)
    assert [packet.get("payload_length") for packet in ibscope.json_lines("dump", "--all", capture)] == [
        0, 5, 1024, None]
    assert ibscope("dump", "--all", "-e", "payload_length", capture).lines == ["0", "5", "1024", ""]
    assert ibscope("dump", "--all", "-e", "frame", "--where", "payload_length > 4", capture).lines == ["2", "3"]
    assert ibscope.json_lines("fields", "payload_length")[0]["name"] == "payload_length"
