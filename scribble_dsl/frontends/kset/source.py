"""A model's text, and the places of its syntax trees in it."""

import unicodedata

from lark import Token, Tree

from scribble_dsl.errors import Span

Node = Tree | Token


class Source:
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        # NFC makes an accented name the same however the editor composed it.
        self.lines = unicodedata.normalize("NFC", text.removeprefix("\ufeff")).splitlines()
        self.text = "\n".join(self.lines)

    def span(self, node: Node, until: Node | None = None) -> Span:
        """From the start of `node` to its end, or to that of `until`."""
        first, last = _edge(node, 0), _edge(until or node, -1)
        assert first.line and first.column and first.start_pos is not None and last.end_pos
        length = last.end_pos - first.start_pos
        return Span(self.file, first.line, first.column, length, self.lines[first.line - 1])

    def quote(self, node: Node, until: Node | None = None) -> str:
        """The same stretch as it was written, on one line."""
        written = self.text[_edge(node, 0).start_pos : _edge(until or node, -1).end_pos]
        return " ".join(line.strip() for line in written.split("\n"))


def kind(node: Node) -> str:
    """A tree's rule, in lower case, or a token's terminal, in upper case."""
    return node.type if isinstance(node, Token) else node.data


def parts(node: Node) -> list[Node]:
    """A tree's children, punctuation included."""
    return node.children if isinstance(node, Tree) else []


def items(nodes: list[Node]) -> list[Node]:
    """The nodes without the commas between them."""
    return [node for node in nodes if kind(node) != "COMMA"]


def contains(node: Node, rule: str) -> bool:
    return isinstance(node, Tree) and any(tree.data == rule for tree in node.iter_subtrees())


def _edge(node: Node, end: int) -> Token:
    while isinstance(node, Tree):
        node = node.children[end]
    return node
