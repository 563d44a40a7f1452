from .dense import dense_inside as dense_inside
from .discovery.modules import CompoundPCFG as CompoundPCFG
from .discovery.modules import NeuralPCFG as NeuralPCFG
from .discovery.training import Discovery as Discovery
from .discovery.training import discover as discover
from .plugin import Neural as Neural
from .sparse.inside import Inside as Inside
