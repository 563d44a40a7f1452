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
    above, below = float(match[1]), float(match[2] or 1)
    if 1e-150 < above < 1e150 and 1e-150 < below < 1e150 and not 0.99 < above / below < 1.01:
        return math.log(above / below)
    # Near 1 a float would blur what is left of 1, and far from it would overflow.
    if any(
        abs(float(power)) > limits.WEIGHT_EXPONENT for power in re.findall("[eE](.[0-9]*)", text)
    ):
        raise ValueError(f"the exponent of {text} is past the limit of ±{limits.WEIGHT_EXPONENT:,}")
    if not (divisor := Decimal(match[2] or 1)):
        raise ValueError(f"the weight {text} divides by zero")
    exact = _WIDE.divide(Decimal(match[1]), divisor)
    if 0.5 < exact < 2:
        return math.log1p(float(_WIDE.subtract(exact, 1)))
    return float(_WIDE.ln(exact))


def write_weight(log: float, digits: int = 15) -> str:
    """A weight, to at most that many digits, without those that the logarithm has blurred."""
    if math.isinf(log):
        return "0" if log < 0 else "inf"
    digits = max(1, min(digits, 16 - len(str(int(abs(log) * 5)))))
    if abs(log) < 700:
        return f"{math.exp(log):.{digits}g}"
    rounded = Context(prec=digits, Emin=_WIDE.Emin, Emax=_WIDE.Emax)
    return f"{Decimal(log).exp(rounded).normalize(rounded):e}"
