"""Whether a speaker who has left the view is still known, and how fast video runs.

Run as: OMP_NUM_THREADS=1 python benchmarks/audiovisual.py DATA [--only PART ...]
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from tables import parser_for, row, table

from twoears_expert import listen_to
from twoears_expert.formats.audio import read_audio
from twoears_expert.training.data_folder import paths_by_speaker
from twoears_expert.world import DEMO_SCENE
from twoears_expert.world.render import render_scene

SCENES, TURN_S = 40, 4.5
IN_VIEW, GONE = [0, 1, 2, 0, 1, 2], [1, 2, 0, 1, 2]  # who speaks before and after 1 and 2 have left
WIDTH, HEIGHT, FRAME_RATE_HZ, VIDEO_S = 640, 480, 25, 19


def leaving_scene(sentences: list[list[Path]], rng: np.random.Generator) -> str:
    """Three people speak twice in view. Two then go to new places out of view, and say new sentences."""
    gone_s = len(IN_VIEW) * TURN_S
    text = f"seed = {rng.integers(1000)}\n[head]\nrange_deg = [0, 0]\n[camera]\nfov_deg = 80\n[noise]\n"
    text += f"[room]\nrt60_s = {rng.uniform(0.2, 0.5):.2f}\n"
    for person, (first_deg, later_deg) in enumerate(
        zip([0, 28, -28], [0, *rng.permutation([65, -65])], strict=True)
    ):
        text += f'[[person]]\nname = "{person}"\ndistance_m = 1.2\n'
        text += f"path = [[{gone_s}, {first_deg}], [{gone_s + 2}, {later_deg}]]\n"
    for turn, person in enumerate(IN_VIEW + GONE):
        start_s = 0.5 + turn * TURN_S + 3 * (turn >= len(IN_VIEW))
        text += f'[[source]]\nperson = "{person}"\nfile = "{sentences[person].pop()}"\n'
        text += f"start_s = {start_s}\nend_s = {start_s + TURN_S - 0.9}\n"
    return text


def leaving(data: Path, folder: Path) -> None:
    speakers = [paths for paths in paths_by_speaker(data.resolve(), "test").values() if len(paths) >= 4]
    rng, hits = np.random.default_rng(0), []
    for _ in range(SCENES):
        cast = [
            list(rng.permutation(speakers[index])) for index in rng.choice(len(speakers), 3, replace=False)
        ]
        (folder / "scene.toml").write_text(leaving_scene(cast, rng))
        events = [event for event in listen_to(folder / "scene.toml").events if event.speaker]
        longest = {}
        for event in sorted(events, key=lambda event: event.end_s - event.start_s):
            middle_s = (event.start_s + event.end_s) / 2
            longest[int((middle_s - 3 * (middle_s > len(IN_VIEW) * TURN_S + 1)) // TURN_S)] = event.speaker
        for turn, person in enumerate(GONE, len(IN_VIEW)):
            if person:
                hits.append(turn in longest and longest[turn] == longest.get(IN_VIEW.index(person)))
    table("with a camera", "new sentences", "given to the right person, %")
    row("after leaving the view", str(len(hits)), np.mean(hits))


def film(data: Path, path: Path) -> None:
    """Two real talking heads side by side, as H.264."""
    clips = []
    for talker in sorted(data.glob("video/talking/*"))[:2]:
        with av.open(str(min(talker.iterdir()))) as file:
            clips.append(
                [frame.to_ndarray(width=320, height=256, format="rgb24") for frame in file.decode(video=0)]
            )
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", FRAME_RATE_HZ, width=WIDTH, height=HEIGHT)
        for number in range(VIDEO_S * FRAME_RATE_HZ):
            pair = np.hstack([clip[abs(number % (2 * len(clip) - 2) - len(clip) + 1)] for clip in clips])
            picture = np.pad(pair, [(112, 112), (0, 0), (0, 0)], mode="edge")
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())


def speed(data: Path, folder: Path) -> None:
    film(data, folder / "talk.mp4")
    render_scene(DEMO_SCENE, folder / "talk.wav", None, overwrite=False)
    audio, rate = read_audio(folder / "talk.wav")
    spans_s = []
    for _ in range(3):
        start = time.process_time()
        scene = listen_to(
            folder / "talk.mp4", audio=folder / "talk.wav", run=folder / "talk.run", overwrite=True
        )
        spans_s.append(time.process_time() - start)
    assert sum(person.seen for person in scene.people) == 2
    pace = len(audio) / rate / min(spans_s)
    print(f"{WIDTH}×{HEIGHT} video at {FRAME_RATE_HZ} Hz: {pace:.1f} times real time")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, leaving)}
    args = parser_for(__doc__, parts).parse_args()
    with TemporaryDirectory() as scratch:
        for name in args.only:
            parts[name](args.data, Path(scratch))
