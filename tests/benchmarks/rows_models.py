"""Training and parsing with the treebank models, as whole processes, beside the Berkeley parser."""

import functools
import subprocess
import time

import pcfgc
from pcfgc.treebank import induce
from tests.benchmarks.harness import DATA, PEERS, Job, Timed, row

TRAIN, DEV = DATA / "gum" / "train.mrg", DATA / "gum" / "dev.txt"


def _berkeley(program, *arguments, input=b""):
    jar = (PEERS / "berkeley.jar").resolve(strict=True)
    command = ["java", "-cp", jar, f"edu.berkeley.nlp.PCFGLA.{program}", *arguments]
    started = time.perf_counter()
    subprocess.run(command, input=input, capture_output=True, check=True)
    return Timed(time.perf_counter() - started)


@functools.cache
def _berkeley_training(folder):
    options = "-treebank", "SINGLEFILE", "-SMcycles", "4", "-out", folder / "g.gr"
    return _berkeley("GrammarTrainer", "-path", TRAIN, *options)


def _berkeley_parsing(folder):
    _berkeley_training(folder)
    return _berkeley("BerkeleyParser", "-gr", folder / "g.gr", input=DEV.read_bytes())


def _training(scale, folder, model):
    TRAIN.resolve(strict=True)
    command = ["induce", TRAIN, "--model", model, "-o", folder / "m.pcfgc"]
    return Job("3,707 trees", cli=command, peers={"Berkeley": lambda: _berkeley_training(folder)})


def _parsing(scale, folder, model):
    pcfgc.save(induce(TRAIN, model=model), folder / "m.pcfgc")
    command = ["parse", folder / "m.pcfgc", "-i", DEV, "--decode", "mbr", "--format", "brackets"]
    return Job("438 sentences", cli=command, peers={"Berkeley": lambda: _berkeley_parsing(folder)})


for kind in ("latent", "lexicalized"):
    row(f"{kind}-training", scales=(1,))(functools.partial(_training, model=kind))
    row(f"{kind}-parsing", scales=(1,))(functools.partial(_parsing, model=kind))
