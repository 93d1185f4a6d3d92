from itertools import pairwise

import numpy as np
import pytest
from scipy.fft import dct
from stage import talker

from twoears_expert.frontend import FrontEnd, Request
from twoears_expert.hearing.events import REQUESTS, SAMPLE_RATE, Segmenter
from twoears_expert.training.event_scenes import LEAD_S, EventScenes, find_events


def bursts(duration_s, *spans, background=0.001):
    """White noise, which between each (start_s, end_s, above_db) is that much louder."""
    time_s = np.arange(round(duration_s * SAMPLE_RATE)) / SAMPLE_RATE
    gain = np.ones_like(time_s)
    for start_s, end_s, above_db in spans:
        gain[(start_s <= time_s) & (time_s < end_s)] = 10 ** (above_db / 20)
    noise = np.random.default_rng(0).standard_normal((len(time_s), 2))
    return (background * gain[:, None] * noise).astype(np.float32)


def times(events):
    return np.array([(event.start_s, event.end_s) for event in events]).reshape(-1, 2)


@pytest.mark.parametrize("background", [1e-5, 1e-2])
@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        pytest.param([], [], id="background alone"),
        pytest.param([(1, 2, 4)], [], id="too faint"),
        pytest.param([(1, 1.5, 25), (3, 3.2, 25)], [(1, 1.5), (3, 3.2)], id="apart"),
        pytest.param([(1, 1.5, 25), (1.8, 2.3, 25)], [(1, 2.3)], id="a short pause"),
        pytest.param([(1, 2, 15), (2, 3, 45)], [(1, 2), (2, 3)], id="drowned by a louder one"),
        pytest.param([(0, 1, 25)], [(0, 1)], id="before any background"),
        pytest.param([(3, 4, 25)], [(3, 4)], id="cut off by the end"),
    ],
)
def test_events_lie_where_the_sounds_were_at_any_gain(spans, expected, background):
    found = times(find_events(bursts(4, *spans, background=background)))
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 2)), atol=0.09)


def test_digital_silence_holds_no_event_and_hides_none():
    ears = bursts(3, (1, 2, 30))
    ears[:SAMPLE_RATE] = ears[2 * SAMPLE_RATE :] = 0
    assert not find_events(0 * ears)
    np.testing.assert_allclose(times(find_events(ears)), [(1, 2)], atol=0.1)


@pytest.mark.parametrize("silence_s", [0.05, 2.03])
def test_silence_before_a_recording_is_not_its_background(silence_s):
    ears = np.pad(bursts(4, (1, 1.5, 25)), [(round(silence_s * SAMPLE_RATE), 0), (0, 0)])
    np.testing.assert_allclose(times(find_events(ears)) - silence_s, [(1, 1.5)], atol=0.09)


def test_a_sound_that_never_stops_becomes_background():
    first, second = find_events(bursts(20, (1, 20, 20), (15, 16, 45)))
    assert 8 < first.end_s < 10
    assert second.level_db == pytest.approx(25, abs=1.5)


def test_the_background_is_subtracted_from_the_spectrum():
    time_s = np.arange(3 * SAMPLE_RATE) / SAMPLE_RATE
    hum, beep = (np.sin(2 * np.pi * hz * time_s) for hz in (200, 2000))
    ears = bursts(3) + (0.01 * hum + 0.05 * beep * (abs(time_s - 1.5) < 0.5))[:, None]
    (event,) = find_events(ears)
    centres_hz = REQUESTS["ratemap"].centres_hz(SAMPLE_RATE)
    hum_band, beep_band = (abs(centres_hz - hz).argmin() for hz in (200, 2000))
    assert event.spectrum.argmax() == beep_band
    assert event.spectrum[hum_band] < 0.2 * event.frames["ratemap"][:, hum_band].mean()
    np.testing.assert_allclose(event.gfcc, dct(10 * np.log10(event.spectrum), norm="ortho")[:16], atol=1e-2)


def test_streamed_events_carry_the_front_ends_own_frames():
    ears = bursts(12, (1, 2, 25), (5, 9.5, 25))
    requests = REQUESTS | {"fast": Request("ratemap", frame_s=0.004, hop_s=0.002)}
    front_end, segmenter = FrontEnd(SAMPLE_RATE), Segmenter(requests)
    for request in requests.values():
        front_end.add(request)
    events, fast, open_ends_s = [], [], []
    for chunk in np.split(ears, 120):
        frames = front_end.process(chunk)
        fast.append(frames[requests["fast"]].copy())
        events += segmenter.push({name: frames[request] for name, request in requests.items()})
        open_ends_s += [segmenter.open.end_s] if segmenter.open else []

    np.testing.assert_allclose(times(events), times(find_events(ears)), atol=0.02)
    assert len(open_ends_s) > 55 and all(earlier <= later for earlier, later in pairwise(open_ends_s))
    for event in (*events, events[1].part(6, 7)):
        first, last = round(event.start_s / 0.002), round(event.end_s / 0.002)
        np.testing.assert_array_equal(event.frames["fast"], np.concatenate(fast)[first:last])


def test_a_clip_in_a_random_room_is_found_where_it_was_played():
    scenes, rng = EventScenes(), np.random.default_rng(0)
    for _ in range(10):
        (event,), _ = scenes.hear(rng.standard_normal(SAMPLE_RATE), rng)
        assert event.start_s == pytest.approx(LEAD_S, abs=0.15)
        assert 0.9 < event.duration_s < 1.5


def test_talkers_who_fill_each_others_pauses_from_the_start_are_no_background():
    ears = talker(30, seconds=4) + talker(-30, "female_1", 4) + talker(70, "male_2", 4)
    assert sum(event.duration_s for event in find_events(ears)) > 3.5
