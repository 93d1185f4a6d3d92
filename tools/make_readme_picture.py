"""Draws docs/plots/demo.png from the demo.

Run as: python tools/make_readme_picture.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from twoears_expert import listen_to
from twoears_expert.report.plots import save_plot
from twoears_expert.world import DEMO_SCENE

PICTURE = Path(__file__).parents[1] / "docs" / "plots" / "demo.png"

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        run, plot = Path(scratch, "demo.run"), Path(scratch, "demo.png")
        listen_to(DEMO_SCENE, run=run)
        save_plot(run, plot)
        Image.open(plot).convert("RGB").reduce(2).save(PICTURE, optimize=True)  # for a screen, not for print
