"""Charts of bars that lie on their sides, as SVG."""


class Chart:
    """Labels end at `left`, where the bars begin. The bars lie above `bottom`."""

    def __init__(self, left: int, bottom: int) -> None:
        self.left, self.bottom = left, bottom
        self.parts: list[str] = []

    def text(self, x: float, y: float, words: str, extra: str = "") -> None:
        self.parts.append(f'<text x="{x:.0f}" y="{y:.0f}"{extra}>{words}</text>')

    def label(self, y: float, words: str) -> None:
        self.text(self.left - 8, y, words, ' text-anchor="end"')

    def tick(self, x: float, words: str, colour: str = "#ddd") -> None:
        self.parts.append(f'<path d="M{x:.0f} 32V{self.bottom}" stroke="{colour}"/>')
        self.text(x, self.bottom + 16, words, ' text-anchor="middle"')

    def bar(self, y: int, end: float, colour: str, words: str) -> None:
        size = f'width="{end - self.left:.0f}" height="16"'
        self.parts.append(f'<rect x="{self.left}" y="{y}" {size} fill="{colour}"/>')
        self.text(end + 5, y + 13, words)

    def svg(self) -> str:
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" width="700"'
            f' height="{self.bottom + 26}" font-family="sans-serif" font-size="13">\n'
            '<rect width="100%" height="100%" fill="white"/>\n'
            + "\n".join(self.parts)
            + "\n</svg>\n"
        )
