"""On a real cluster of two worker processes, on loopback."""

import importlib
import itertools
import logging
import os
import signal
import socket
import sys
import time
from pathlib import Path

import pytest

import pcfgc
from pcfgc.cli.run.output import Stream
from pcfgc.corpus.batch import ordered_map
from pcfgc.training.em import train
from tests.cli.processes import running

distributed = pytest.importorskip("distributed")

WORDS = ["well", "yes", "no", "wéll"]
SENTENCES = [" ".join(some) for n in range(4) for some in itertools.product(WORDS, repeat=n)]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "n_workers": 2,
        "threads_per_worker": 2,
        "local_directory": str(tmp_path_factory.mktemp("dask")),
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        "silence_logs": logging.CRITICAL,
    }
    with (
        distributed.LocalCluster(**settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def both(run, client, *arguments):
    """What a command gives here and on the cluster."""
    for more in ([], ["--cluster", client.scheduler.address]):
        done = run(*arguments, *more, input="\n".join(SENTENCES))
        yield done.stdout_bytes, done.exit_code


@pytest.mark.parametrize(
    "arguments",
    [
        ("parse", "cycles", "--format", "jsonl", "-k3", "--inside", "--count"),
        ("parse", "telescope", "--all", "I saw a man with a dog", "dog"),
        ("surprisal", "cycles", "--format", "tsv"),
        ("correct", "cycles", "--format", "jsonl"),
        ("train", "cycles", "--iterations", 3),
    ],
    ids=lambda arguments: " ".join(arguments[:2]),
)
def test_output_is_the_local_runs(run, client, arguments):
    local, remote = both(run, client, *arguments)
    assert len(local[0]) > 200
    assert remote == local


def test_training_gives_the_same_bits(client):
    grammar = pcfgc.load("cycles")
    local, remote = (train(grammar, SENTENCES, 3, cluster=where) for where in (None, client))
    assert local.weights.tobytes() == remote.weights.tobytes()


def test_a_job_is_built_once_on_each_worker_and_then_removed(client, tmp_path):
    def build():
        with (tmp_path / "built").open("a") as log:
            print(os.getpid(), file=log)
        return lambda number: (time.sleep(0.01), number, os.getpid())[1:]

    class Job:
        def __reduce__(self):
            return build, ()

    client.wait_for_workers(2)
    numbers, workers = zip(*ordered_map(Job(), range(60), cluster=client), strict=True)
    assert numbers == tuple(range(60))
    assert sorted(map(int, (tmp_path / "built").read_text().split())) == sorted(set(workers))
    assert len(set(workers)) == 2
    left = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "pcfgc" not in str(left)


def test_an_exception_comes_back_in_its_turn(client):
    outputs = []
    with pytest.raises(ZeroDivisionError):
        outputs.extend(ordered_map(lambda n: 6 // (3 - n), range(9), cluster=client))
    assert outputs == [2, 3, 6]


def test_a_module_that_the_workers_lack_is_named(client):
    class Job:
        def __reduce__(self):
            return importlib.import_module, ("absent_plugin",)

    with pytest.raises(pcfgc.PcfgcError, match=r"workers lack .*absent_plugin"):
        list(ordered_map(Job(), [1], cluster=client))


def test_a_worker_may_be_killed_midway(run, client, monkeypatch):
    arguments = ("parse", "cycles", "--format", "jsonl", "--inside")
    runs = both(run, client, *arguments)
    local, victims, real = next(runs), list(client.run(os.getpid).values())[:1], Stream.end_record

    def end_record(self, line, ok):
        if line.number == 5:
            os.kill(victims.pop(), signal.SIGKILL)
        real(self, line, ok)

    monkeypatch.setattr(Stream, "end_record", end_record)
    assert (next(runs), victims) == (local, [])


def test_an_unreachable_address_is_a_clear_error(run, monkeypatch, tmp_path):
    monkeypatch.setattr("pcfgc.corpus.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # reserved, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = run("parse", "cycles", "yes", "--cluster", address, "-o", tmp_path / "out")
    assert done.exit_code == 2
    assert done.stderr.startswith(f"error: cannot reach a Dask scheduler at {address}")
    assert list(Path(tmp_path).iterdir()) == []


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:x", "foo://127.0.0.1:1"])
def test_a_malformed_address(run, address):
    done = run("parse", "cycles", "yes", "--cluster", address)
    assert (done.exit_code, "is not an address" in done.stderr) == (2, True)


def test_without_dask_the_message_gives_the_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "pcfgc.corpus.cluster", raising=False)
    done = run("parse", "cycles", "yes", "--cluster", "tcp://127.0.0.1:1")
    assert (done.exit_code, 'pip install "pcfgc[dask]"' in done.stderr) == (2, True)


def test_tls_without_certificates_is_named(run):
    done = run("parse", "cycles", "yes", "--cluster", "tls://127.0.0.1:1")
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert "needs TLS certificates" in done.stderr


def test_another_version_of_dask_is_named(run, client, monkeypatch):
    theirs = distributed.__version__
    monkeypatch.setattr("pcfgc.corpus.cluster._DASK_VERSION", "2020.1.0")
    done = run("parse", "cycles", "yes", "--cluster", client.scheduler.address)
    assert done.exit_code == 2
    assert f"runs Dask {theirs}, and this machine has 2020.1.0" in done.stderr


def test_sigterm_takes_the_job_off_the_workers(client):
    def plugins():
        return str(client.run(lambda dask_worker: list(dask_worker.plugins)))

    with running("parse", "cycles", "--format=jsonl", "--cluster", client.scheduler.address) as job:
        job.stdin.write(b"yes\n")
        assert job.stdout.readline() and "pcfgc" in plugins()
        job.terminate()
        assert (job.wait(), job.stderr.read()) == (128 + signal.SIGTERM, b"")
    assert "pcfgc" not in plugins()
