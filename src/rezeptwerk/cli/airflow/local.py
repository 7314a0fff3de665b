"""Runs an Airflow for one home, on loopback. `airflow standalone` would open log servers to the network."""

import json
import logging
import os
import secrets
import socket
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rezeptwerk.cli.airflow.api import USER, AirflowApi
from rezeptwerk.cli.airflow.processes import Services
from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import atomic_file
from rezeptwerk.pipeline.airflow_names import CRAWL_POOL, CRAWL_SLOTS, DAG_IDS
from rezeptwerk.sample.server import serve_sample
from rezeptwerk.schemas.settings.loading import ENVIRONMENT_PREFIX
from rezeptwerk.schemas.settings.root import ModelSettings
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.locks import lock_file

HOST = "127.0.0.1"
USUAL_PORT, USUAL_REPORTS_PORT = 8080, 8081
DAGS_FOLDER = (Path(__file__).parents[2] / "dags").resolve()
AIRFLOW = (sys.executable, "-P", "-m", "airflow")
REZEPTWERK = (sys.executable, "-P", "-m", "rezeptwerk")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalAirflow:
    api: AirflowApi
    services: Services
    reports_url: str


@contextmanager
def local_airflow(
    home: Home,
    variables: Mapping[str, str],
    port: int | None = None,
    *,
    reports_port: int | None = None,
    reports_url: str | None = None,
) -> Iterator[LocalAirflow]:
    """Run an Airflow with the DAGs for as long as the block lasts. `variables` are settings for its tasks.

    `reports_url` is the address of a proxy in front of the server of the reports.
    """
    folder = home.root / "airflow"
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        if not stack.enter_context(lock_file(folder / "running.lock")):
            raise InputError(f"An Airflow is running for {home.root} already. Stop that one first.")
        port, reports_port = _free_ports(port, reports_port)
        reports_url = reports_url or f"http://{HOST}:{reports_port}"
        api = AirflowApi(f"http://{HOST}:{port}", _password(folder))
        environment = {**airflow_environment(home, folder, port), **variables}
        environment |= as_variables([f"airflow.reports_url={reports_url}"])
        services = stack.enter_context(Services(folder / "logs", environment))
        services.start(
            "reports", [*REZEPTWERK, "serve", "--reports", "--host", HOST, "--port", str(reports_port)]
        )
        _start(services, api)
        services.wait_until(lambda: _is_listening(reports_port), "the reports")
        yield LocalAirflow(api, services, reports_url)


@contextmanager
def sample_variables(models: ModelSettings) -> Iterator[dict[str, str]]:
    """Serves the sample, and gives the settings that crawl it and train quickly."""
    with serve_sample() as base_urls:
        table = ", ".join(f'{portal} = "{url}"' for portal, url in base_urls.items())
        yield {
            "REZEPTWERK_CRAWL_BASE_URLS": f"{{{table}}}",
            "REZEPTWERK_CRAWL_PORTALS": ",".join(base_urls),
            "REZEPTWERK_TRAIN_PRESET": "tiny",
            # The sample's home has its own settings, but an offline host needs these from the user's.
            **as_variables(f"models.{name}={folder}" for name, folder in models if folder),
        }


def as_variables(assignments: Iterable[str]) -> dict[str, str]:
    """Turn `--set` arguments into the environment variables by which they reach the tasks."""
    pairs = (assignment.partition("=") for assignment in assignments)
    return {
        ENVIRONMENT_PREFIX + key.strip().replace(".", "__").upper(): value.strip() for key, _, value in pairs
    }


def airflow_environment(home: Home, folder: Path, port: int = USUAL_PORT) -> dict[str, str]:
    # The variables of the user's own Airflow would have this one migrate its database.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW__")}
    options = {
        "core.dags_folder": DAGS_FOLDER,
        "core.load_examples": False,
        "core.dags_are_paused_at_creation": False,
        "core.executor": "LocalExecutor",
        "core.parallelism": CRAWL_SLOTS + 2,
        "core.dagbag_import_timeout": 240,
        "core.execution_api_server_url": f"http://{HOST}:{port}/execution/",
        "database.sql_alchemy_conn": f"sqlite:///{folder / 'airflow.db'}?timeout=60",
        "api.host": HOST,
        "api.port": port,
        "api.base_url": f"http://{HOST}:{port}",
        "api_auth.jwt_secret": secrets.token_hex(64),
        "dag_processor.dag_file_processor_timeout": 300,
        "dag_processor.min_file_process_interval": 120,
        "dag_processor.parsing_processes": 1,
        "scheduler.enable_health_check": False,
        "workers.execution_api_timeout": 60,
    }
    return {
        **inherited,
        **{f"AIRFLOW__{key.replace('.', '__').upper()}": str(value) for key, value in options.items()},
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW_CONFIG": str(folder / "airflow.cfg"),
        "REZEPTWERK_HOME": str(home.root),
        "no_proxy": f"{HOST},{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
    }


def _start(services: Services, api: AirflowApi) -> None:
    log.info("Preparing Airflow's database")
    services.run("migration", [*AIRFLOW, "db", "migrate"])
    log.info("Starting the API server and reading the DAGs")
    services.start("api-server", [*AIRFLOW, "api-server"])
    services.start("dag-processor", [*AIRFLOW, "dag-processor"])
    # A task that starts before the API server is warm times out.
    services.wait_until(api.serves_tasks, "the API server")
    if CRAWL_POOL not in {pool["name"] for pool in api.call("GET", "pools")["pools"]}:
        api.call(
            "POST", "pools", {"name": CRAWL_POOL, "slots": CRAWL_SLOTS, "description": "One slot a portal"}
        )
    log.info("Starting the scheduler")
    for name in ("scheduler", "triggerer"):
        services.start(name, [*AIRFLOW, name, "--skip-serve-logs"])
    services.wait_until(lambda: _has_dags(api), "the DAGs")
    services.wait_until(lambda: api.health()["scheduler"] == "healthy", "the scheduler")


def _has_dags(api: AirflowApi) -> bool:
    if {dag["dag_id"] for dag in api.call("GET", "dags")["dags"]} >= set(DAG_IDS):
        return True
    for error in api.call("GET", "importErrors")["import_errors"]:
        cause = error["stack_trace"].strip().rpartition("\n")[2]
        raise RezeptwerkError(f"Airflow cannot read the DAG in {error['filename']}: {cause}")
    return False


def _free_ports(port: int | None, reports_port: int | None) -> tuple[int, int]:
    """Choose the ports. The usual one is preferred, so that the links of earlier runs still work."""
    with ExitStack() as stack:
        # Each is held meanwhile, so that they differ.
        first = stack.enter_context(_probe(port, USUAL_PORT, "--port"))
        second = stack.enter_context(_probe(reports_port, USUAL_REPORTS_PORT, "--reports-port"))
        return first.getsockname()[1], second.getsockname()[1]


def _probe(wanted: int | None, usual: int, option: str) -> socket.socket:
    try:
        return socket.create_server((HOST, usual if wanted is None else wanted))
    except OSError as error:
        if wanted is None:
            return _probe(0, usual, option)
        raise InputError(
            f"Cannot listen on {HOST}:{wanted} ({error.strerror}). Choose another {option}."
        ) from error


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def _password(folder: Path) -> str:
    path = folder / "simple_auth_manager_passwords.json.generated"
    if not path.exists():
        with atomic_file(path) as scratch:
            scratch.write_text(json.dumps({USER: secrets.token_hex(10)}))
    try:
        return str(json.loads(path.read_bytes())[USER])
    except (ValueError, KeyError, TypeError) as error:
        raise RezeptwerkError(f"{path} has no password for {USER}. Delete it to get a new one.") from error
