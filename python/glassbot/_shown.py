"""How things look in a terminal and in a notebook."""

import html
from collections.abc import Iterable
from dataclasses import dataclass, field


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
