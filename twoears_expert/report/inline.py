"""A matplotlib figure as SVG inside a page: small, and with its gids as data attributes."""

import re
from base64 import b64decode, b64encode
from io import BytesIO
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib.figure import Figure
from PIL import Image

HREF = "{http://www.w3.org/1999/xlink}href"
_GID = re.compile(r"(?P<kind>event|turn|head|presence)-(?P<number>\d+)(?:-(?P<part>\w+))?")


def inline_svg(figure: Figure, description: str) -> Markup:
    figure.savefig(saved := BytesIO(), format="svg", transparent=True)
    root = ElementTree.fromstring(saved.getvalue())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for element in root.iter():
        element[:] = [child for child in element if child.tag not in ("metadata", "style")]
        element.tail, element.text = None, element.text if element.tag == "text" else None
        if element.tag == "g" and (gid := _GID.fullmatch(element.attrib.pop("id", ""))):
            element.attrib |= {f"data-{gid['kind']}": gid["number"], "data-part": gid["part"] or ""}
        if link := element.attrib.pop(HREF, None):
            element.set("href", _lighter(link) if element.tag == "image" else link)
        if path := element.get("d"):
            element.set("d", re.sub(r"(\.\d\d)\d+", r"\1", " ".join(path.split())))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    return Markup(ElementTree.tostring(root, "unicode"))


def _lighter(png_url: str) -> str:
    """A tenth of the size."""
    Image.open(BytesIO(b64decode(png_url.partition(",")[2]))).save(
        out := BytesIO(), "webp", quality=80, method=2
    )
    return f"data:image/webp;base64,{b64encode(out.getvalue()).decode()}"
