"""A pretrained encoder as plain data: fetched once, and then kept whole in the model's file.

Only architectures that `transformers` itself holds are built, from settings that are plain numbers
and names, so neither a download nor a stored model can bring code.
"""

import contextlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from pcfgc import LimitError, PcfgcError, limits
from pcfgc_torch.parser.encoder import Encoder
from pcfgc_torch.parser.processor import quick_type

_MOST_LAYERS = 100
_WIDEST_WINDOW = 512
_ROOM = limits.FILE_BYTES - 10 * 2**20  # the rest is for the classifier and the grammar
_SCALE = ":scale"


class Pretrained(NamedTuple):
    config: dict[str, Any]
    tokenizer: str
    """As JSON."""
    tensors: dict[str, Tensor]
    """A matrix has a byte for each number, and a scale for each row."""

    def encoder(self) -> Encoder:
        config = _config(self.config)
        with torch.device("meta"):
            network = _without_pooler(
                transformers.AutoModel.from_config(config, trust_remote_code=False)
            )
        for name, empty in _tensors(network).items():
            tensor = self.tensors[name]
            if tensor.shape != empty.shape:
                raise ValueError(f"{name} has the wrong shape")
            if name + _SCALE in self.tensors:
                tensor = (tensor * self.tensors[name + _SCALE]).to(quick_type())
            owner, _, own = name.rpartition(".")
            is_parameter = isinstance(empty, torch.nn.Parameter)
            tensor = torch.nn.Parameter(tensor, requires_grad=False) if is_parameter else tensor
            setattr(network.get_submodule(owner), own, tensor)
        # RoBERTa's positions start at 2.
        window = min(getattr(config, "max_position_embeddings", 1 << 20) - 2, _WIDEST_WINDOW)
        return Encoder(network, Tokenizer.from_str(self.tokenizer), window)


def fetch(name: str, layers: int) -> Pretrained:
    """The encoder's first layers, from Hugging Face or a folder."""
    try:
        with _quiet():
            given = transformers.PretrainedConfig.get_config_dict(name)[0]
            config = _config(given)
            config.num_hidden_layers = min(config.num_hidden_layers, layers)
            safely = {"config": config, "trust_remote_code": False}
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, **safely
            )
            network, notes = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **safely
            )
            text = tokenizer.backend_tokenizer.to_str()
    except Exception as error:  # of many kinds, from the network, the disk and three libraries
        place = "read" if Path(name).is_dir() else "fetch"
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise PcfgcError(f"cannot {place} the encoder {name}: {reason}") from None
    tensors = _tensors(_without_pooler(network))
    if missing := tensors.keys() & notes["missing_keys"]:
        raise PcfgcError(f"the encoder {name} has no weights for {min(missing)}")
    tensors = dict(chain.from_iterable(_in_bytes(*own) for own in tensors.items()))
    size = len(text.encode()) + sum(tensor.nbytes for tensor in tensors.values())
    if size > _ROOM:
        raise LimitError(
            f"{config.num_hidden_layers} layers of {name} take {size >> 20} MiB, and a file "
            f"has room for {_ROOM >> 20}: give fewer with --layers, or a smaller encoder"
        )
    return Pretrained(_plain(config.to_dict()), text, tensors)


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Without the settings that can name code to load."""
    return {
        key: value
        for key, value in settings.items()
        if not key.startswith("_")
        and not any(
            word in key for word in ("implementation", "auto_map", "quantization", "kernel_config")
        )
    }


def _config(settings: dict[str, Any]) -> Any:
    kind = settings.get("model_type")
    if kind is None:
        raise ValueError("it has no config.json that names a model type")
    usual = kind in MODEL_FOR_MASKED_LM_MAPPING_NAMES and transformers.AutoConfig.for_model(kind)
    if not usual or usual.is_encoder_decoder:
        raise ValueError(f"a model of the type {kind} is not a text encoder such as BERT")
    known = usual.to_dict().keys() - {"dtype", "transformers_version"}
    config = type(usual).from_dict({k: v for k, v in _plain(settings).items() if k in known})
    if not 0 < config.num_hidden_layers <= _MOST_LAYERS:
        raise ValueError(f"an encoder has from 1 to {_MOST_LAYERS} layers")
    return config


def _without_pooler(network: Any) -> Any:
    if hasattr(network, "pooler"):
        network.pooler = None
    return network


def _tensors(network: Any) -> dict[str, Tensor]:
    parameters = network.named_parameters(remove_duplicate=False)
    return dict(chain(parameters, network.named_buffers(remove_duplicate=False)))


def _in_bytes(name: str, tensor: Tensor) -> Iterator[tuple[str, Tensor]]:
    tensor = tensor.detach()
    if tensor.dim() == 2 and tensor.is_floating_point() and len(tensor) > 2:
        scale = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
        yield name + _SCALE, scale
        tensor = (tensor / scale).round().to(torch.int8)
    yield name, tensor.clone(memory_format=torch.contiguous_format)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """`transformers` would list every weight of the layers that are left out."""
    logging = transformers.logging
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
