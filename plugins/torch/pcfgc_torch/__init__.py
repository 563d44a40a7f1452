"""pcfgc with PyTorch: gradients through grammars, grammar discovery, and a neural parser."""

import lazy_loader

# The stub beside this file lists the names. Each is imported on first use, and torch with it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
