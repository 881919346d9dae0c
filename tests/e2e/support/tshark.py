"""Wireshark's own dissector, as a second opinion."""
import subprocess


def fields(path, *names, display_filter=None, options=()):
    """A dict of text by field name for each frame. An absent field is "", and a repeated one gives its first value."""
    command = ["tshark", "-n", "-r", str(path), "-T", "fields", "-E", "occurrence=f", *options]
    for name in names:
        command += ["-e", name]
    if display_filter:
        command += ["-Y", display_filter]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [dict(zip(names, line.split("\t"))) for line in output.splitlines()]


def numbers(path, *names, **options):
    """As fields(), with integers for values and None for absent ones."""
    return [{name: int(text, 0) if text else None for name, text in row.items()}
            for row in fields(path, *names, **options)]
