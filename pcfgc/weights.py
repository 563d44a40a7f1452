"""Weights as text. Inside they are logarithms, so that 1e-400 loads and prints."""

import math
import re
from decimal import Context, Decimal

from pcfgc import limits

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WEIGHT = re.compile(rf"\+?({_NUMBER})(?:\s*/\s*({_NUMBER}))?")
_WIDE = Context(prec=40, Emin=-(10**15), Emax=10**15)


def read_weight(text: str) -> float:
    """The logarithm of `0.5`, `5e-1` or `1/2`. A ValueError says what is wrong with other text."""
    text = text.strip()
    match = _WEIGHT.fullmatch(text)
    if match is None:
        if _WEIGHT.fullmatch(text.lstrip("-−")):
            raise ValueError(f"the weight {text} is negative")
        if _WEIGHT.fullmatch(pointed := text.replace(",", ".")):
            raise ValueError(f"the weight {text} has a decimal comma: write {pointed}")
        raise ValueError(f"{text!r} is not a weight such as 0.5, 5e-1 or 1/2")
    if match[2] is None and (1e-300 < (value := float(text)) < 0.99 or 1 <= value < 1e300):
        return math.log(value)
    if any(
        abs(float(power)) > limits.WEIGHT_EXPONENT for power in re.findall("[eE](.[0-9]*)", text)
    ):
        raise ValueError(f"the exponent of {text} is past the limit of ±{limits.WEIGHT_EXPONENT:,}")
    above, below = Decimal(match[1]), Decimal(match[2] or 1)
    if not below:
        raise ValueError(f"the weight {text} divides by zero")
    return float(_WIDE.ln(_WIDE.divide(above, below))) if above else -math.inf


def write_weight(log: float, digits: int = 15) -> str:
    """A weight, to at most that many digits, without those that the logarithm has blurred."""
    if math.isinf(log):
        return "0" if log < 0 else "inf"
    digits = max(1, min(digits, 16 - len(str(int(abs(log) * 5)))))
    if abs(log) < 700:
        return f"{math.exp(log):.{digits}g}"
    rounded = Context(prec=digits, Emin=_WIDE.Emin, Emax=_WIDE.Emax)
    return f"{Decimal(log).exp(rounded).normalize(rounded):e}"
