"""What the build promises now, in the form of tests/baselines/. Run as a module, it writes that folder anew."""
import re
import subprocess

from support import job_logs, paths, pcap, program, switches

FOLDER = paths.ROOT / "tests/baselines"
LIBRARY = paths.BUILD / "lib/libibscope.so"
HEADERS = paths.ROOT / "lib/include"
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def fields(ibscope):
    return {f"{field['name']} {field['type']}" for field in ibscope.json_lines("fields")}


def key_paths(value, path):
    if value is not None:
        yield f"{path} {JSON_TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from key_paths(member, f"{path}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from key_paths(member, f"{path}[]")


def json_keys(ibscope):
    """Each key and its type, as the samples draw them out. A packet's headers are in the baseline of the fields."""
    found = {line for field in ibscope.json_lines("fields") for line in key_paths(field, "fields")}
    for sample in paths.samples():
        for command, *options in ("stats", "--verify-crc"), ("fabric",), ("watch",), ("dump", "-c", "20"):
            for document in ibscope.json_lines(command, *options, sample):
                found.update(key_paths(document, command))
    for name in "three_taps", "bad_ecmp_path":
        found.update(key_paths(ibscope.json("locate", *sorted(paths.CAPTURES.glob(f"paths/{name}.*.pcap"))), "locate"))
    others = [switches.ip(132, bytes(40)), switches.ip(50, bytes(40))]  # kinds of frame that no sample has
    found.update(key_paths(ibscope.json("stats", "-", stdin=pcap.encode(others)), "stats"))
    for lines in job_logs.samples():
        found.update(key_paths(ibscope.json("explain", "-", stdin="\n".join(lines).encode()), "explain"))
    return found


def options(ibscope):
    overview = ibscope("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    return {f"{command} {option}" for command in re.findall(r"^  (\w+)", overview, re.M)
            for both in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", ibscope(command, "--help").stdout, re.M)
            for option in both if option}


NAME_LISTS = {"fields.txt": fields, "json-keys.txt": json_keys, "options.txt": options}


def abi():
    return subprocess.check_output(
        ["abidw", "--headers-dir", HEADERS, "--drop-private-types", "--exported-interfaces-only", "--no-architecture",
         "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed",
         "--no-parameter-names", "--short-locs", LIBRARY], text=True)


if __name__ == "__main__":
    for name, collect in NAME_LISTS.items():
        lines = sorted(collect(program.Program(paths.BUILD / "bin/ibscope")))
        (FOLDER / name).write_text("".join(f"{line}\n" for line in lines))
    (FOLDER / "libibscope.abi").write_text(abi())
