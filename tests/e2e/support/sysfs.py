"""Made-up sysfs trees, laid out as the kernel's sysfs-class-infiniband describes."""
NO_GID = "0000:0000:0000:0000:0000:0000:0000:0000"

INFINIBAND_ADAPTER = {
    "device/vendor": "0x15b3", "board_id": "MT_0000000223", "fw_ver": "20.39.1002", "node_desc": "node01 HCA-1",
    "node_guid": "b859:9f03:00d4:1f2a", "sys_image_guid": "b859:9f03:00d4:1f28",
    "ports/1/state": "4: ACTIVE", "ports/1/phys_state": "5: LinkUp", "ports/1/rate": "200 Gb/sec (4X HDR)",
    "ports/1/link_layer": "InfiniBand", "ports/1/lid": "0x1c", "ports/1/sm_lid": "0x1",
    "ports/1/gids/0": "fe80:0000:0000:0000:b859:9f03:00d4:1f2a", "ports/1/gid_attrs/types/0": "IB/RoCE v1",
    "ports/1/gids/1": "fe80:0000:0000:0000:0000:0000:0000:0000",
    "ports/1/pkeys/0": "0xffff", "ports/1/pkeys/1": "0x0000", "ports/1/pkeys/2": "0x8000", "ports/1/pkeys/10": "0x8012",
    "ports/2/state": "1: DOWN", "ports/2/link_layer": "InfiniBand",
}


def roce_adapter(interface, vendor="0x15b3"):
    return {
        "device/vendor": vendor,
        "ports/1/state": "4: ACTIVE", "ports/1/link_layer": "Ethernet", "ports/1/lid": "0x0",
        "ports/1/gids/0": "fe80:0000:0000:0000:ba59:9fff:fed4:1f2a", "ports/1/gids/2": NO_GID,
        "ports/1/gids/11": "0000:0000:0000:0000:0000:ffff:c000:0201",
        "ports/1/gid_attrs/types/0": "IB/RoCE v1", "ports/1/gid_attrs/ndevs/0": interface,
        "ports/1/gid_attrs/types/11": "RoCE v2", "ports/1/gid_attrs/ndevs/11": interface,
    }


def soft_roce(interface):
    return {**roce_adapter(interface), "parent": interface}


def write(root, **devices):
    """Each device is a dict from an attribute's path to its text. Returns the environment that points at the tree."""
    for name, attributes in devices.items():
        folder = root / "class" / "infiniband" / name
        folder.mkdir(parents=True)
        for attribute, text in attributes.items():
            (folder / attribute).parent.mkdir(parents=True, exist_ok=True)
            (folder / attribute).write_bytes(text.encode(errors="surrogateescape") + b"\n")
    return {"SYSFS_PATH": str(root)}
