"""The real Alertmanager, on loopback."""
import json
import subprocess

from support.watching import fetch, program, reserve_port, until


class Alertmanager:
    def __init__(self, folder):
        self.folder, self.holder, self.process = folder, reserve_port(), None
        self.address = "127.0.0.1:%d" % self.holder.getsockname()[1]
        self.url = f"http://{self.address}"
        (folder / "alertmanager.yml").write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")

    def start(self):
        self.process = subprocess.Popen(
            [program("prometheus-alertmanager"), "--config.file=alertmanager.yml", "--storage.path=data",
             "--cluster.listen-address=", f"--web.listen-address={self.address}"],
            cwd=self.folder, stderr=subprocess.DEVNULL)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def active(self):
        """By rule; None while it is down."""
        try:
            return {alert["labels"]["alertname"]: alert for alert in json.loads(fetch(f"{self.url}/api/v2/alerts"))}
        except OSError:
            return None

    def shows(self, *rules):
        until(lambda: set(self.active() or ()) == set(rules), lambda: f"{rules} in {self.active()}")
        return self.active()
