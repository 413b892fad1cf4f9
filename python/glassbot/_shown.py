"""How things look in a terminal and in a notebook."""

import html
from collections.abc import Iterable
from dataclasses import dataclass, field

from . import _native


@dataclass(frozen=True)
class Picture:
    """A figure. `svg` is the whole text of an SVG file."""

    caption: str
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


def as_html(text: str, pictures: Iterable[Picture]) -> str:
    figures = "".join(
        f'<figure style="margin:0;width:min-content">{picture.svg}'
        f"<figcaption>{html.escape(picture.caption)}</figcaption></figure>"
        for picture in pictures
    )
    return f'<pre>{html.escape(text)}</pre><div style="display:flex;flex-wrap:wrap;gap:1em">{figures}</div>'


class LazyPictures:
    """A result's pictures, which are drawn when they are first asked for or pickled."""

    def __init__(self, drawing: _native.Drawing | None) -> None:
        self._drawing = drawing
        self._pictures: list[Picture] = []

    def get(self) -> list[Picture]:
        if (drawing := self._drawing) is not None:
            self._pictures = [Picture(*picture) for picture in drawing.draw()]
            self._drawing = None
        return self._pictures

    def __getstate__(self) -> dict[str, object]:
        return {"_drawing": None, "_pictures": self.get()}
