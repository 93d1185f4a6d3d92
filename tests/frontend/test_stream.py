import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from twoears_expert.frontend import FEATURES, HAIR_CELLS, FrontEnd, Request, features


def kinds(front_end):
    return Counter(type(stage).__name__ for stage in front_end.stages)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    sizes=st.lists(st.integers(0, 4) | st.integers(0, 900), max_size=12),
    rate=st.sampled_from([8000, 16000, 22050]),
    hair_cell=st.sampled_from(HAIR_CELLS),
    hop_s=st.sampled_from([0.01, 0.0071, 0.033]),
)
def test_any_chunking_gives_the_same_numbers(noise, sizes, rate, hair_cell, hop_s):
    requests = [Request(name, 14, hair_cell=hair_cell, hop_s=hop_s) for name in FEATURES]
    whole = FrontEnd(rate, requests).process(noise)
    front_end = FrontEnd(rate, requests)
    pieces = [front_end.process(noise[a:b]) for a, b in pairwise([0, *np.cumsum(sizes), len(noise)])]
    for request in requests:
        assert_array_equal(np.concatenate([piece[request] for piece in pieces]), whole[request], request.name)


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_is_the_same_alone_as_in_company(noise, name):
    alone = features(noise[:2000], 16000, name, hair_cell="halfwave")[name]
    assert len(alone) and alone.dtype == np.float32 and alone.flags.c_contiguous
    assert_array_equal(alone, features(noise[:2000], 16000, FEATURES, hair_cell="halfwave")[name])


@pytest.mark.parametrize("hair_cell", HAIR_CELLS)
@pytest.mark.parametrize("gain", [0, 1e-30, 1e-9, 1e6])
def test_every_level_gives_finite_features(noise, hair_cell, gain):
    found = features(gain * noise[:1000], 16000, FEATURES, hair_cell=hair_cell)
    found["pitch"] = found["pitch"][:, 1:]
    assert [name for name, values in found.items() if not np.isfinite(values).all()] == []


def test_requests_share_the_stages_on_which_they_agree():
    front_end = FrontEnd(
        16000, [Request("itd"), Request("ic", coefficients=5), Request("gammatone", hop_s=1)]
    )
    front_end.add(Request("ild", hair_cell="square", max_delay_s=0.002))
    assert [kinds(front_end)[kind] for kind in ("Gammatone", "CrossCorrelation", "Peaks")] == [1, 1, 1]


def test_removal_is_counted_and_stops_only_what_is_no_longer_needed(noise):
    itd, ild = Request("itd"), Request("ild")
    front_end = FrontEnd(16000, [itd, itd, ild])
    front_end.remove(itd)
    before = front_end.process(noise[:1000])
    front_end.remove(itd)
    after = front_end.process(noise[1000:])
    assert (set(before), set(after)) == ({itd, ild}, {ild})
    assert set(front_end.stages) == set(FrontEnd(16000, [ild]).stages)
    assert_array_equal(np.vstack([before[ild], after[ild]]), features(noise, 16000, "ild")["ild"])
    front_end.remove(ild)
    assert front_end.stages == []


@pytest.mark.parametrize("name", ["ild", "ratemap", "ams_linear"])
def test_a_late_request_falls_on_the_same_frames(noise, name):
    front_end = FrontEnd(16000)
    front_end.process(noise[:1001])
    front_end.add(Request(name))
    late = front_end.process(noise[1001:])[Request(name)]
    assert_allclose(late[-5:], features(noise, 16000, name)[name][-5:], rtol=1e-3, atol=1e-3 * late.max())


def test_memory_stays_flat(noise):
    front_end = FrontEnd(16000, [Request(name, 13) for name in FEATURES])
    held_bytes = []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(30):
            front_end.process(noise[:1600])
        held_bytes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held_bytes[1] - held_bytes[0] < 30_000


def test_localisation_cues_need_no_scipy():
    script = """if True:
        import sys, numpy
        from twoears_expert.frontend import Resampler, features
        audio = Resampler(48000, 16000).process(numpy.zeros((4800, 2)))
        features(audio, 16000, ["itd", "ild", "ic", "ratemap"], hair_cell="halfwave")
        print("scipy.signal" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
