"""Inner loops that run as plain Python on toy jobs and as machine code on real ones."""

from pcfgc.kernels.jit import Buffer, Kernel, apart

__all__ = ["Buffer", "Kernel", "apart"]
