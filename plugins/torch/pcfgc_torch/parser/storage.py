"""A neural model in a grammar's `ModelData`. Its weights are the bytes of safetensors files."""

from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from attrs import evolve

from pcfgc.plugin import Grammar, ModelData, PcfgcError
from pcfgc_torch.parser.classifier import Classifier
from pcfgc_torch.parser.encoder import Encoder
from pcfgc_torch.parser.pretrained import Pretrained
from pcfgc_torch.parser.processor import pack_weights
from pcfgc_torch.parser.skeleton import Outputs
from pcfgc_torch.plugin import Neural

_VERSION = 1


class Network(NamedTuple):
    encoder: Encoder
    classifier: Classifier
    outputs: Outputs


def stored(grammar: Grammar, pretrained: Pretrained, classifier: Classifier) -> Grammar:
    halves = {name: own.half() for name, own in classifier.state_dict().items()}
    files = {
        "encoder.safetensors": safetensors.torch.save(pretrained.tensors),
        "classifier.safetensors": safetensors.torch.save(halves),
        "tokenizer.json": pretrained.tokenizer.encode(),
    }
    arrays = {name: np.frombuffer(data, np.uint8) for name, data in files.items()}
    settings = {"version": _VERSION, "encoder": pretrained.config}
    return evolve(grammar, model=ModelData(Neural.name, settings, arrays))


def restore(grammar: Grammar) -> Network:
    assert grammar.model
    settings, arrays = grammar.model.settings, grammar.model.arrays
    if settings.get("version") != _VERSION:
        raise PcfgcError("this neural model is from another version of pcfgc: train it again")
    try:
        weights, own = (
            safetensors.torch.load(arrays[f"{name}.safetensors"].tobytes())
            for name in ("encoder", "classifier")
        )
        tokenizer, outputs = arrays["tokenizer.json"].tobytes().decode(), Outputs.of(grammar)
        encoder = Pretrained(settings["encoder"], tokenizer, weights).encoder()
        with torch.device("meta"):
            classifier = Classifier(encoder.size, *outputs.sizes)
        classifier.load_state_dict(own, assign=True)
    except Exception as error:  # safetensors and tokenizers raise plain exceptions
        reason = str(error).strip().partition("\n")[0]
        raise PcfgcError(f"the neural model in this file is not sound: {reason}") from None
    pack_weights(classifier.float().eval().requires_grad_(False))
    return Network(encoder, classifier, outputs)
