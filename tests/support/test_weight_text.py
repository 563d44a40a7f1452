import math
import random

import pytest

from pcfgc.support.weight_text import read_weight, write_weight

LOG_TEN = math.log(10)


@pytest.mark.parametrize(
    ("text", "log"),
    [
        ("1", 0),
        ("1.", 0),
        ("3/3", 0),
        ("+.5", -math.log(2)),
        ("1 / 3", -math.log(3)),
        ("0", -math.inf),
        ("0e5/2", -math.inf),
        ("1e-400", -400 * LOG_TEN),
        ("1E+400", 400 * LOG_TEN),
        ("1e-400/1e-399", -LOG_TEN),
        ("0.999999999999999999", -1e-18),
        ("1" + "0" * 5000, 5000 * LOG_TEN),
    ],
    ids=lambda value: str(value)[:20],
)
def test_reading(text, log):
    assert read_weight(text) == pytest.approx(log, rel=1e-14, abs=0)


@pytest.mark.parametrize(
    "text", ["", "inf", "nan", "1_0", "0x1", "1/2/3", "50%", "1e", "1e99999999999"]
)
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match=r"not a weight|limit"):
        read_weight(text)


@pytest.mark.parametrize(
    "text", ["0", "1", "0.1", "0.25", "1e-05", "123.456", "1e-400", "2.5e+999"]
)
def test_short_weights_print_as_they_were_written(text):
    assert write_weight(read_weight(text)) == text


def test_any_weight_loads_again():
    draw = random.Random(0)
    for _ in range(500):
        log = draw.uniform(-1, 1) * 10 ** draw.uniform(-3, 6)
        assert read_weight(write_weight(log)) == pytest.approx(log, rel=1e-12, abs=1e-13)
