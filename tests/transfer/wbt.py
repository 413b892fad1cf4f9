"""Reads the text of a Webots world into a tree of nodes."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|#[^\n]*|[{}\[\]]|[^\s,{}\[\]"#]+')
NUMBER = re.compile(r"[-+]?\.?\d")


@dataclass
class Node:
    """Each field is a flat list of values, whether the file gives one or many."""

    kind: str
    fields: dict[str, list["Node | float | str"]] = field(default_factory=dict)

    def numbers(self, name: str, *default: float) -> list[float]:
        return [value for value in self.fields.get(name, default) if isinstance(value, float | int)]

    def number(self, name: str, default: float) -> float:
        return self.numbers(name, default)[0]

    def text(self, name: str, default: str = "") -> str:
        return str(self.fields.get(name, [default])[0])

    def children(self, name: str) -> list["Node"]:
        return [value for value in self.fields.get(name, []) if isinstance(value, Node)]

    def find(self, *kinds: str) -> Iterator["Node"]:
        """This node and those under it, if they are of one of these kinds."""
        if self.kind in kinds:
            yield self
        for name in self.fields:
            for child in self.children(name):
                yield from child.find(*kinds)


def parse(text: str) -> Node:
    """Gives a root whose field `children` holds the world's nodes."""
    tokens = deque(token for token in TOKEN.findall(text) if not token.startswith("#"))
    defined: dict[str, Node] = {}

    def read_values() -> list[Node | float | str]:
        token = tokens.popleft()
        values: list[Node | float | str] = []
        if token == "[":
            while tokens[0] != "]":
                values += read_values()
            tokens.popleft()
        elif NUMBER.match(token):
            values.append(float(token))
            while NUMBER.match(tokens[0]):
                values.append(float(tokens.popleft()))
        elif token.startswith('"') or token in ("TRUE", "FALSE", "NULL"):
            values.append(token.strip('"'))
        elif token == "EXTERNPROTO":
            tokens.popleft()
        elif token == "USE":
            values.append(defined[tokens.popleft()])
        elif token == "DEF":
            name = tokens.popleft()
            defined[name] = read_node(tokens.popleft())
            values.append(defined[name])
        else:
            values.append(read_node(token))
        return values

    def read_node(kind: str) -> Node:
        if tokens.popleft() != "{":
            raise ValueError(f"expected {{ after {kind}")
        node = Node(kind)
        while (name := tokens.popleft()) != "}":
            node.fields[name] = read_values()
        return node

    children = []
    while tokens:
        children += read_values()
    return Node("World", {"children": children})
