import numpy as np
import pytest
from scipy.signal import butter, resample, sosfilt
from stage import RATE, STEP, talker

from twoears_expert import Listener
from twoears_expert.hearing.signal_chain import Conditioner, MonoCheck


def hiss(samples, rms, seed=0):
    return np.random.default_rng(seed).normal(0, rms, (samples, 2)).astype(np.float32)


def in_a_room(azimuth_deg):
    ears = np.pad(talker(azimuth_deg, seconds=2), [(RATE, 0), (0, 0)])
    return ears + hiss(len(ears), 1e-3)


def ticks(audio):
    return np.split(np.ascontiguousarray(audio, np.float32), len(audio) // STEP)


def events(audio, rate=RATE):
    listener = Listener(rate)
    listener.step(audio)
    return listener.finish().events


def conditioned(audio):
    return np.concatenate(list(map(Conditioner().process, ticks(audio))))


def verdicts(audio):
    check = MonoCheck()
    return [check.follow(tick) or check.is_mono for tick in ticks(audio)]


@pytest.mark.parametrize(("gain", "offset"), [(1e-3, 0), (3e4, 0), (1, [0.3, -0.1]), (1e-2, 0.05)])
def test_level_and_offset_change_nothing(gain, offset):
    (clean,), (changed,) = events(in_a_room(40)), events(gain * in_a_room(40).astype(float) + offset)
    assert (changed.label, changed.start_s) == (clean.label, clean.start_s)
    assert changed.azimuth_deg == pytest.approx(clean.azimuth_deg, abs=1)


def test_a_copy_at_another_rate_is_cut_into_the_same_frames():
    bursts = hiss(7 * RATE, 1e-4)
    for second in range(1, 6):  # 2 ms apart within their frames, so that any shift moves one to the next
        bursts[second * (RATE + 32) :][:1000] = hiss(1000, 0.1)
    original, copy = events(bursts), events(resample(bursts, 3 * len(bursts)), 3 * RATE)
    assert len(original) == 5 and [event.start_s for event in copy] == [event.start_s for event in original]


def test_ordinary_audio_passes_unchanged():
    np.testing.assert_array_equal(conditioned(in_a_room(40)), in_a_room(40))


def test_an_offset_that_starts_late_or_drifts_makes_no_click():
    noise = hiss(3 * RATE, 1e-3)
    audio = noise + np.linspace(0.2, 0.19, len(noise))[:, None]
    audio[:2000] = noise[:2000] = 0
    error = conditioned(audio) - noise
    assert (
        not error[:2000].any() and np.abs(error).max() < 1e-3 and np.abs(np.diff(error[2000:].T)).max() < 1e-5
    )


def test_a_constant_is_silence_and_a_faint_start_leaves_room_for_any_level():
    assert not conditioned(np.full((RATE, 2), -1 / 128)).any()
    assert np.abs(conditioned(np.vstack([hiss(STEP, 1e-6), hiss(STEP, 3e4)]))).max() < 1e6


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1)])
def test_one_signal_with_coding_noise_is_named_but_not_placed(gains):
    audio = in_a_room(40)[:, :1] * gains
    (event,) = events(audio + hiss(len(audio), 1e-5))
    assert (event.label, event.speaker, event.azimuth_deg) == ("male_speech", "p1", None)


def test_mono_with_a_codec_s_treble_in_each_channel_is_mono():
    treble = sosfilt(butter(6, 5000, "high", fs=RATE, output="sos"), hiss(3 * RATE, 0.008), axis=0)
    treble[: 3 * STEP] = 0
    assert all(verdicts(talker(0) + treble)[2:])


def test_a_head_that_is_all_but_symmetric_is_not_mono():
    assert not any(verdicts(talker(0) * [1, 0.88]))
    assert not any(verdicts(in_a_room(0)))


def test_mono_outlasts_a_damaged_packet_but_not_a_second_signal():
    damaged = talker(0).copy()
    damaged[RATE : RATE + 4 * STEP] = hiss(4 * STEP, 0.5)
    assert all(verdicts(damaged)[2:])
    later = verdicts(np.vstack([talker(0), talker(30), talker(0)]))
    assert later[29] and not any(later[40:])
