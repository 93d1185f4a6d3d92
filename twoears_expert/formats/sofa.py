"""Measured heads and rooms: the horizontal plane of a SOFA file (AES69), or an .npz of the same."""

import logging
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.arrays import read_arrays
from twoears_expert.formats.head_responses import HeadResponses
from twoears_expert.geometry import lateral_deg, wrap_deg

if TYPE_CHECKING:
    import h5py

__all__ = ["DEFAULT_HEAD", "HeadResponses", "default_head", "read_head"]

DEFAULT_HEAD = Path(__file__).parents[1] / "data" / "mit_kemar.npz"
NPZ_RATE = 16000  # of an .npz that does not hold a sample_rate
MAX_VALUES = 200_000_000
MAX_ELEVATION_DEG = 10.0
MAX_DELAY_SPREAD_S = 0.1


@cache
def default_head(sample_rate: int = 16000) -> HeadResponses:
    """MIT's KEMAR (Gardner and Martin 1994), every 5°. It holds nothing above 8 kHz."""
    head = read_head(DEFAULT_HEAD, sample_rate)
    head.ir.flags.writeable = False  # every caller shares it
    return head


@np.errstate(all="ignore")  # what overflows is refused as not finite
def read_head(path: Path | str, sample_rate: int = 16000) -> HeadResponses:
    """Read responses at the given rate. Azimuths that count to the right are corrected, with a warning."""
    path = Path(path)
    if not path.is_file():
        raise TwoEarsError(f"There is no head file {path}. Check the path.")
    try:
        azimuth_deg, ir, file_rate = _read_npz(path) if path.suffix.lower() == ".npz" else _read_sofa(path)
    except (OSError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise TwoEarsError(
            f"Cannot read {path} as a head: {error}. "
            "Give a SOFA file of impulse responses, or an .npz with azimuth_deg and ir."
        ) from error
    _check_values(path, azimuth_deg, ir, file_rate)
    if _is_mirrored(path, azimuth_deg, ir, file_rate):
        logging.getLogger(__name__).warning(
            "%s is mirrored: its left ear is the nearer one on the right. Its azimuths were negated.", path
        )
        azimuth_deg = -azimuth_deg
    azimuth_deg, first = np.unique(wrap_deg(azimuth_deg.round(3)).round(3), return_index=True)
    return HeadResponses(azimuth_deg, ir[first], round(file_rate)).at_rate(sample_rate)


def _read_npz(path: Path) -> tuple[np.ndarray, np.ndarray, float]:
    arrays = read_arrays(path)
    azimuth_deg, ir = arrays["azimuth_deg"].astype(float), arrays["ir"].astype(np.float32)
    rate = float(arrays.get("sample_rate", np.array(NPZ_RATE)).item())
    _check_shape(path, ir.shape)
    if azimuth_deg.shape != ir.shape[:1]:
        raise ValueError(f"it has {len(ir)} responses, but azimuths of shape {azimuth_deg.shape}")
    return azimuth_deg, ir, rate


def _read_sofa(path: Path) -> tuple[np.ndarray, np.ndarray, float]:
    import h5py  # slow to import, and the default head does not need it

    with h5py.File(path, "r") as sofa:
        for name in ("Data.IR", "Data.SamplingRate", "SourcePosition"):
            if name not in sofa:
                raise ValueError(f"it has no {name}")
        _check_shape(path, sofa["Data.IR"].shape)
        count = len(sofa["Data.IR"])
        offset = _cartesian(sofa, "SourcePosition", count) - _cartesian(sofa, "ListenerPosition", count)
        view = _cartesian(sofa, "ListenerView", count)
        rows = _horizontal_rows(path, offset)
        ir = sofa["Data.IR"].astype(np.float32)[:][rows]
        rate = float(np.ravel(sofa["Data.SamplingRate"])[0])
        delay = np.broadcast_to(np.asarray(sofa.get("Data.Delay", 0.0)), (count, 2))[rows]
    azimuth_rad = np.arctan2(offset[:, 1], offset[:, 0]) - np.arctan2(view[:, 1], view[:, 0])
    return np.degrees(azimuth_rad[rows]), _delayed(ir, delay - delay.min(), rate), rate


def _cartesian(sofa: "h5py.File", name: str, count: int) -> np.ndarray:
    """A position variable as (count, 3): x ahead, y left, z up."""
    if name not in sofa:
        return np.zeros((count, 3))
    values = np.broadcast_to(np.asarray(sofa[name], float), (count, 3))
    if not np.isfinite(values).all():
        raise ValueError(f"its {name} holds NaN or infinity")
    usual_type = "spherical" if name == "SourcePosition" else "cartesian"
    if "cartesian" in str(sofa[name].attrs.get("Type", usual_type)).lower():
        return values
    in_radians = "rad" in str(sofa[name].attrs.get("Units", "")).lower()
    azimuth, elevation = values.T[:2] if in_radians else np.radians(values.T[:2])
    unit = [np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
    return np.transpose(unit) * values[:, 2:]


def _horizontal_rows(path: Path, offset: np.ndarray) -> np.ndarray:
    """The measurements nearest to ear level, farthest first, as those win where a direction repeats."""
    distance = np.linalg.norm(offset, axis=1)
    if not distance.all():
        raise ValueError("it puts a source at the centre of the head, which gives no direction")
    tilt_deg = np.abs(np.degrees(np.arcsin(offset[:, 2] / distance)))
    if tilt_deg.min() > MAX_ELEVATION_DEG:
        raise TwoEarsError(
            f"{path} has no direction within {MAX_ELEVATION_DEG:g}° of ear level. "
            "Use a set that includes the horizontal plane."
        )
    rows = np.flatnonzero(tilt_deg <= tilt_deg.min() + 0.5)
    return rows[np.argsort(-distance[rows].round(3), kind="stable")]


def _delayed(ir: np.ndarray, delay_samples: np.ndarray, rate: float) -> np.ndarray:
    """Put back the delays, whole or fractional, that the file keeps apart from its responses."""
    if not delay_samples.any():
        return ir
    if not delay_samples.max() <= MAX_DELAY_SPREAD_S * rate:
        raise ValueError(f"its Data.Delay values are not within {MAX_DELAY_SPREAD_S} s of each other")
    margin = 32  # a fractional delay rings on both sides
    taps = ir.shape[-1] + int(delay_samples.max()) + 2 * margin
    phase = np.exp(-2j * np.pi * np.fft.rfftfreq(taps) * (delay_samples[..., None] + margin))
    return np.fft.irfft(np.fft.rfft(ir, taps) * phase, taps).astype(np.float32)


def _check_shape(path: Path, shape: tuple[int, ...]) -> None:
    if len(shape) != 3 or shape[1] != 2 or 0 in shape:
        raise TwoEarsError(
            f"{path} holds responses of shape {shape}, not (directions, 2 ears, taps). "
            "Save one head, with one source per direction."
        )
    if np.prod(shape, dtype=float) > MAX_VALUES:
        raise TwoEarsError(f"{path} holds over {MAX_VALUES:,} values. Keep only its horizontal plane.")


def _check_values(path: Path, azimuth_deg: np.ndarray, ir: np.ndarray, rate: float) -> None:
    if not 8000 <= rate <= 384_000:
        raise TwoEarsError(f"{path} states a sample rate of {rate:g} Hz. It must be 8,000 to 384,000.")
    if not (np.isfinite(ir).all() and np.isfinite(azimuth_deg).all()):
        raise TwoEarsError(f"{path} holds NaN or infinity. Remove the measurements that do.")
    if not (heard := ir.any(axis=-1).all(axis=-1)).all():
        raise TwoEarsError(
            f"{path} has a silent response at {azimuth_deg[heard.argmin()]:g}°. Remove that measurement."
        )
    if len(azimuth_deg) > 8 and np.abs(azimuth_deg).max() <= 2 * np.pi:
        raise TwoEarsError(f"The azimuths in {path} look like radians. Save them in degrees.")


def _is_mirrored(path: Path, azimuth_deg: np.ndarray, ir: np.ndarray, rate: float) -> bool:
    """Whether the first ear is nearer on the side labelled right. The nearer ear is earlier and louder.

    ReceiverPosition is no guide: well-known files state it the wrong way round.
    """
    aside = np.abs(lateral_deg(azimuth_deg)) >= 20
    if not aside.any():
        return False
    side = np.sign(lateral_deg(azimuth_deg[aside]))
    lead_s, louder_db = _first_ear_advantage(ir[aside], rate)
    votes = np.concatenate(
        [(side * lead_s)[np.abs(lead_s) > 5e-5], (side * louder_db)[np.abs(louder_db) > 3]]
    )
    if not len(votes):
        raise TwoEarsError(
            f"In {path} both ears hear the same from every side, so it gives no directions. "
            "Check that it holds two different microphones."
        )
    share_as_labelled = (votes > 0).mean()
    if 0.2 < share_as_labelled < 0.8:
        raise TwoEarsError(
            f"In {path} the earlier and louder ear is not consistently on the source's side, so left cannot "
            "be told from right. Check its delays, and that azimuth 0 is straight ahead."
        )
    return bool(share_as_labelled <= 0.2)


def _first_ear_advantage(ir: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """How much earlier (s) and louder (dB) the direct sound is in the first ear, for each direction."""
    loudest_ear = np.abs(ir).max(axis=1)
    onset = (loudest_ear >= 0.3 * loudest_ear.max(axis=-1, keepdims=True)).argmax(axis=-1)
    before, length = round(0.001 * rate), round(0.004 * rate)  # a room's reflections come later
    padded = np.pad(ir.astype(float), [(0, 0), (0, 0), (before, length)])
    direct = np.take_along_axis(padded, onset[:, None, None] + np.arange(length), axis=-1)
    first, second = np.fft.rfft(direct, 2 * length).transpose(1, 0, 2)
    correlation = np.fft.fftshift(np.fft.irfft(second * first.conj()), axes=-1)
    level_db = 10 * np.log10((direct**2).sum(axis=-1) + 1e-30)
    return (correlation.argmax(axis=-1) - length) / rate, level_db[:, 0] - level_db[:, 1]
