"""A video file, with its own sound or a separate recording."""

from pathlib import Path

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.audio import ChannelPair, open_ears
from twoears_expert.formats.video import Pictures
from twoears_expert.world.filming import cut_at_frames
from twoears_expert.world.interface import Block
from twoears_expert.world.recording import Recording

TYPICAL_FOV_DEG = 65.0  # of a webcam, or a phone's main camera held sideways


class Video(Recording):
    """Time counts from the first sample of the sound, which lies at `offset_s` on the video's clock."""

    def __init__(
        self,
        path: Path,
        yaw: Path | str | None = None,
        audio: Path | str | None = None,
        offset_s: float = 0.0,
        camera_fov_deg: float | None = None,
        channels: ChannelPair | None = None,
    ) -> None:
        self.camera_fov_deg = TYPICAL_FOV_DEG if camera_fov_deg is None else camera_fov_deg
        if not 10 <= self.camera_fov_deg < 180:
            raise TwoEarsError(
                f"A camera cannot have a field of view of {camera_fov_deg:g}°. "
                "Give --camera-fov in degrees, from 10 to below 180."
            )
        if offset_s and not audio:
            raise TwoEarsError("--offset places a separate recording. Add --audio, or remove --offset.")
        pictures = Pictures(path)
        super().__init__(open_ears(audio or path, channels), yaw)
        self.files = list(dict.fromkeys([path, *self.files]))
        self._frames = pictures.frames()
        if audio and not -self.duration_s < offset_s < pictures.duration_s:
            self.close()
            raise TwoEarsError(
                f"At an offset of {offset_s:g} s, {audio} and {path} do not overlap. "
                f"Give --offset in seconds, between {-self.duration_s:g} and {pictures.duration_s:g}."
            )
        shots = ((time_s - offset_s, make_frame) for time_s, make_frame in self._frames)
        self._filmed = cut_at_frames(iter(super().read, None), shots, self.sample_rate)

    def read(self) -> Block | None:
        return next(self._filmed, None)

    def close(self) -> None:
        self._frames.close()
        super().close()
