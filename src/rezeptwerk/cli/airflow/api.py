"""A client for Airflow's REST API."""

import json
import urllib.request
from dataclasses import dataclass
from functools import cached_property
from typing import Any

USER = "admin"
TIMEOUT_SECONDS = 120

# A proxy from the environment could not reach loopback, and must not see the password.
_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class AirflowApi:
    url: str
    password: str

    def call(self, method: str, path: str, body: object = None) -> Any:
        return self._request(method, f"/api/v2/{path}", body, {"Authorization": f"Bearer {self._token}"})

    def health(self) -> dict[str, str | None]:
        """Ask for each component's status, such as `{'scheduler': 'healthy'}`."""
        components = self._request("GET", "/api/v2/monitor/health", None, {})
        return {name: component["status"] for name, component in components.items() if component}

    def serves_tasks(self) -> bool:
        """Tell whether the tasks' API answers. It builds its routes on the first request, and stalls
        meanwhile.
        """
        return bool(self._request("GET", "/execution/health", None, {})["status"] == "healthy")

    @cached_property
    def _token(self) -> str:
        login = {"username": USER, "password": self.password}
        return str(self._request("POST", "/auth/token", login, {})["access_token"])

    def _request(self, method: str, path: str, body: object, headers: dict[str, str]) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/json", "Content-Type": "application/json", **headers}
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        with _opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)
