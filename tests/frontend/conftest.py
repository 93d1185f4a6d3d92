import numpy as np
import pytest


@pytest.fixture(scope="session")
def noise():
    """Half a second at 16 kHz, swelling and fading, partly shared between the ears."""
    white = np.random.default_rng(1).standard_normal((8000, 2))
    white[:, 0] += np.roll(white[:, 1], 3)
    swell = 0.06 + 0.05 * np.sin(np.arange(8000) / 300)
    return (white * swell[:, None]).astype(np.float32)
