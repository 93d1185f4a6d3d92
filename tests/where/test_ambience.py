from functools import cache

import numpy as np
import pytest
from scipy.signal import butter, fftconvolve, sosfilt
from stage import RATE, talker

from twoears_expert import Listener
from twoears_expert.formats.sofa import default_head
from twoears_expert.geometry import lateral_deg
from twoears_expert.memory.ambience import Ambience
from twoears_expert.memory.glimpses import Glimpse
from twoears_expert.world.diffuse import diffuse_noise


@cache
def hiss(azimuth_deg):
    noise = sosfilt(
        butter(4, 2500, "high", fs=RATE, output="sos"), np.random.default_rng(0).normal(size=9 * RATE)
    )
    ears = fftconvolve(noise[:, None], default_head().nearest(azimuth_deg).T, axes=0)[: len(noise)]
    return ears / ears.std()


def in_ambience(azimuth_deg, **options):
    """Talk from 2 s to 5 s, over a diffuse noise and a hiss that comes and goes straight ahead."""
    diffuse = diffuse_noise(default_head(), 9 * RATE, np.random.default_rng(1))
    splashes = np.sin(2 * np.pi * 3 * np.arange(9 * RATE) / RATE)[:, None] > 0.3
    ears = 0.004 * (diffuse / diffuse.std() + 2 * splashes * hiss(0))
    ears[2 * RATE : 5 * RATE] += talker(azimuth_deg)
    listener = Listener(RATE, **options)
    listener.step(ears)
    return listener.finish()


def places_deg(things):
    return [lateral_deg(one.azimuth_deg) for one in things]


@pytest.mark.parametrize("azimuth_deg", [-40, 0])
def test_an_ambience_is_no_source_and_hides_none(azimuth_deg):
    scene = in_ambience(azimuth_deg)
    assert places_deg(scene.sources) == pytest.approx([azimuth_deg], abs=3)
    assert places_deg(scene.events) == pytest.approx([azimuth_deg] * max(len(scene.events), 1), abs=3)


def test_that_is_the_knowledge_s_decision():
    assert sorted(places_deg(in_ambience(-40, disable="ambient").sources)) == pytest.approx([-40, 0], abs=3)


def test_a_steady_sound_from_one_place_is_a_source_without_an_event():
    listener = Listener(RATE)
    listener.step(0.01 * hiss(30))
    scene = listener.finish()
    assert places_deg(scene.sources) == pytest.approx([30], abs=3)
    assert not scene.events


def test_talk_that_was_taken_for_a_lull_is_forgotten():
    ambience = Ambience(sure_s=0.9)
    for tick in range(1, 21):
        front_deg = 0 if tick <= 10 else 40
        ambience.learn(tick / 10, [Glimpse(tick, tick / 10, front_deg, 180 - front_deg, 0.03, 0.5)])
    assert (ambience.share_at(0), ambience.share_at(140)) == pytest.approx((0.15, 0.15))
    ambience.forget_since(1.05)
    assert (ambience.share_at(0), ambience.share_at(40)) == pytest.approx((0.3, 0))
