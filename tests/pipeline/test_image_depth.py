from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from collective.feedfiller.pipeline.images import shrunk


@pytest.mark.parametrize("width", [40, 2000])
@pytest.mark.parametrize("how", [{}, {"transparency": 0}])
def test_sixteen_bit_grey_keeps_its_shades(width, how):
    pixels = np.random.default_rng(0).integers(16_000, 17_000, (200, width), dtype=np.uint16)
    Image.fromarray(pixels).save(png := BytesIO(), "PNG", **how)
    kept = Image.open(BytesIO(shrunk(png.getvalue()).content))
    assert np.asarray(kept.convert("L")).mean() == pytest.approx(64, abs=2)
