"""What a service tells its operator."""

import hashlib
import re
import time
import urllib.error
import urllib.request

from support.program import TIMEOUT_S


class Operations:
    """The probes and metrics of `self.service`."""

    metric_prefix = None

    @property
    def operations_address(self):
        return self.service.wait_for(r"operations on (\S+)")[1]

    def get(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.operations_address}{path}", timeout=TIMEOUT_S) as response:
            return response.read().decode()

    def ready(self):
        try:
            return "ok" in self.get("/readyz")
        except urllib.error.HTTPError as refusal:
            with refusal:
                if refusal.code != 503:
                    raise
                return False

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        series = re.findall(
            rf"^{self.metric_prefix}_{name}(\{{.*\}})? (\S+)$", self.get("/metrics"), re.M
        )
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for found, value in series if all(w in found for w in wanted))

    def has_in_force(self, trust):
        """Whether its metrics show the hash of that trust file."""
        return self.metric("trust_info", sha384=hashlib.sha384(trust.read_bytes()).hexdigest()) == 1

    def await_trust(self, trust):
        deadline = time.monotonic() + TIMEOUT_S
        while not self.has_in_force(trust):
            assert time.monotonic() < deadline, self.service.stderr
            time.sleep(0.05)
