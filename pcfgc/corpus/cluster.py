"""A Dask cluster as a pool of workers."""

import asyncio
import contextlib
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from pcfgc.support.diagnostics import PcfgcError

try:
    import cloudpickle  # type: ignore[import-untyped]
    import distributed
except ImportError:
    raise PcfgcError('a cluster needs Dask: pip install "pcfgc[dask]"') from None

Value = TypeVar("Value")

CONNECT_SECONDS = 10.0
_DASK_VERSION = distributed.__version__
_RECOUNT_SECONDS = 2.0


@contextlib.contextmanager
def connect(cluster: Any) -> Iterator["Cluster"]:
    """`cluster` is a scheduler's address, a Dask cluster object, or a Client, which stays open."""
    with contextlib.ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, distributed.Client):
            # Dask logs a traceback for each thing that goes wrong; one error here says it all.
            log = logging.getLogger("distributed.client")
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
            client = _open_client(cluster)
            stack.callback(client.close)
        yield stack.enter_context(contextlib.closing(Cluster(client)))


def _open_client(cluster: Any) -> Any:
    if isinstance(cluster, str):
        try:  # a Client that is given a malformed address hangs as it closes
            distributed.comm.get_address_host_port(cluster)
        except ValueError:
            raise PcfgcError(f"{cluster!r} is not an address such as tcp://HOST:8786") from None
    try:
        if isinstance(cluster, str):
            with ThreadPoolExecutor(1) as aside:  # a notebook's own thread already runs a loop
                aside.submit(lambda: asyncio.run(_check_scheduler(cluster))).result()
        return distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PcfgcError(f"cannot reach a Dask scheduler at {cluster}: {error}") from None


async def _check_scheduler(address: str) -> None:
    """A Client that meets one of these faults does not name it, and hangs as it closes."""
    settings = distributed.Security().get_connection_args("client")
    if address.startswith(("tls:", "wss:")) and settings["ssl_context"] is None:
        raise PcfgcError(
            f"{address} needs TLS certificates: set distributed.comm.tls.ca-file, client.cert and "
            "client.key in Dask's configuration"
        )
    if settings["require_encryption"] and not address.startswith(("tls:", "wss:")):
        raise PcfgcError(f"Dask's configuration requires encryption, which {address} lacks")
    link = await distributed.comm.connect(address, timeout=CONNECT_SECONDS, **settings)
    try:
        await link.write({"op": "versions", "reply": True})
        theirs = (await link.read())["packages"]["distributed"]
    finally:
        await link.close()
    if theirs != _DASK_VERSION:
        raise PcfgcError(
            f"the scheduler at {address} runs Dask {theirs}, and this machine has "
            f"{_DASK_VERSION}: install the same version on both"
        )


class _Shared(distributed.WorkerPlugin):  # type: ignore[misc]
    """The scheduler gives a plugin to each worker once, also to those that join or restart later.

    The first task unpacks it, as the worker's event loop must not wait for a grammar to compile.
    """

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    def setup(self, worker: object) -> None:
        self._lock = threading.Lock()

    def value(self) -> Any:
        with self._lock:
            if self._pickled:
                self._value, self._pickled = pickle.loads(self._pickled), b""
            return self._value


def _fetch(name: str) -> Any:
    return distributed.get_worker().plugins[name].value()


class Cluster:
    chunk_seconds = 0.1

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._prefix = f"pcfgc-{uuid.uuid4().hex}"
        self._names: set[str] = set()
        self._count_threads()
        if not self._threads:
            logging.getLogger("pcfgc").warning("the cluster has no workers yet; waiting for one")

    def size(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._count_threads()
        return max(self._threads, 1)

    def share(self, value: Value, slot: str) -> Callable[[], Value]:
        name, plugin = f"{self._prefix}-{slot}", _Shared(cloudpickle.dumps(value))
        self._names.add(name)
        with self._explained():
            try:
                self._client.register_plugin(plugin, name)
            except OSError:  # a worker died just then, and the scheduler has since dropped it
                self._client.register_plugin(plugin, name)
        return partial(_fetch, name)

    def submit(self, task: Callable[..., Value], *arguments: Any) -> Future[Value]:
        # Bound in a partial, the arguments are not searched for Dask's own task tuples and keys.
        with self._explained():
            future: Future[Value] = self._executor.submit(partial(task, *arguments))
        return future

    def result(self, future: Future[Value]) -> Value:
        with self._explained():
            return future.result()

    def close(self) -> None:
        if self._client.status != "running":
            return
        self._executor.shutdown(wait=False)
        for name in self._names:
            with contextlib.suppress(OSError, ValueError):  # it may never have arrived
                self._client.unregister_worker_plugin(name)

    def _count_threads(self) -> None:
        with self._explained():
            self._threads: int = sum(self._client.nthreads().values())
        self._counted = time.monotonic()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise PcfgcError(
                "the cluster's workers keep dying on one sentence; they may be out of memory"
            ) from None
        except ImportError as error:
            raise PcfgcError(f"the cluster's workers lack what this job needs: {error}") from None
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise PcfgcError("the connection to the cluster was lost") from error
