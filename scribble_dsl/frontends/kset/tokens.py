"""Cutting a stream of tokens into statements, and reading numbers and signs however typed."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator

from lark import Token, Tree

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset.source import Node, Source, kind

_SPELLINGS = {
    "<=": ["<", "=<", "≤", "⩽", "≦"],
    ">=": [">", "=>", "≥", "⩾", "≧"],
    "==": ["="],
    "!=": ["≠"],
    ">>": ["⪰", "≽"],
    "<<": ["⪯", "≼"],
    "-": ["−", "–"],
    "*": ["×", "∗"],
    "·": ["⋅", "∙"],
    "/": ["÷"],
}
_PLAIN = {spelling: plain for plain, spellings in _SPELLINGS.items() for spelling in spellings}
_CLOSERS = {"LPAR": ")", "LSQB": "]", "LBRACE": "}"}
_CLOSING = {"RPAR", "RSQB", "RBRACE"}
_AWAITS_MORE = {"SIGN", "TIMES", "RAISE", "COMPARATOR", "EQUALS", "COMMA", "COLON", "DOTS"}
_AWAITS_MORE |= {"FOR", "IN", "IF", "ELSE", "AND", "OR"}
_CONTINUES = {"FOR", "IF", "ELSE", "COMPARATOR", "EQUALS"}
_PARALLEL_LINK = re.compile(r"(->|→)\s*\w+#[0-9]+\]")
_SYMBOL_FIXES = {
    "∈": "Write x in [0, 1].",
    "∀": "Write x[i] <= 1 for i in I.",
    "∑": "Write sum(x), or sum(x[i] for i in I).",
    "√": "Write sqrt(x).",
    "‖": "Write norm(x).",
}
_DIGIT_GROUPS = re.compile(r"[0-9]+(,[0-9]+)+")


def sign(token: Node) -> str:
    """An operator's plain spelling. A strict inequality becomes its closure."""
    return _PLAIN.get(str(token), str(token))


def word(token: Node) -> str:
    """A name, or a string without its quotes."""
    return str(token)[1:-1] if kind(token) == "STRING" else str(token)


def position(token: Node) -> int:
    """The 12 of `[12]`."""
    return int(str(token)[1:-1])


def split_term(term: Token) -> tuple[float, Node]:
    """The -2.5 of `- 2.5*x[12]`, and the tree that the parser would make of its `x[12]`."""
    factor, _, entry = term.partition("*")
    name, subscript = entry[: entry.index("[")].lstrip(), entry[entry.index("[") :]
    size = number(factor[1:].strip())
    pieces: list[Node] = [_piece(term, "NAME", name), _piece(term, "POSITION", subscript)]
    return (size if factor[0] == "+" else -size), Tree("indexed", pieces)


def _piece(token: Token, terminal: str, text: str) -> Token:
    """The last occurrence of the text in the token, as a token at its own place in the source."""
    assert token.start_pos is not None and token.column
    shift = token.rindex(text)
    start = token.start_pos + shift
    return Token(terminal, text, start, token.line, token.column + shift, end_pos=start + len(text))


def number(token: Node | str) -> float:
    text = str(token)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if math.isinf(value):
        raise ModelError("this number is too large", fix="Numbers reach to about 1e308.")
    return value


def statements(stream: Iterable[Token], source: Source) -> Iterator[list[Token]]:
    """Each statement's tokens, with its brackets matched."""
    statement: list[Token] = []
    brackets: list[Token] = []
    line_ended = False
    for token in stream:
        terminal = token.type
        if terminal == "NEWLINE":
            line_ended = not brackets and bool(statement) and statement[-1].type not in _AWAITS_MORE
            continue
        separates = terminal == "SEMICOLON" and not brackets
        if statement and (separates or (line_ended and terminal not in _CONTINUES)):
            yield statement
            statement = []
        line_ended = False
        if separates:
            continue
        if terminal in _CLOSERS:
            brackets.append(token)
            if len(brackets) > limits.NESTING.most:
                limits.NESTING.check(len(brackets), source.span(token))
        elif terminal in _CLOSING:
            _close(brackets, token, source)
        elif terminal == "NUMBER" and len(statement) > 1 and statement[-1].type == "COMMA":
            _check_comma(statement[-2], token, brackets, source)
        elif terminal == "NAME" and not token.isascii():
            _check_letters(token, source)
        statement.append(token)
    if brackets:
        opener = brackets[-1]
        fix = f"Add the missing {_CLOSERS[opener.type]}."
        if _PARALLEL_LINK.search(source.span(opener).text):
            fix = 'A # starts a comment. Quote a parallel link, as in x["3->4#2"].'
        raise ModelError(f"this {opener} is never closed", source.span(opener), fix)
    if statement:
        yield statement


def _close(brackets: list[Token], closer: Token, source: Source) -> None:
    if not brackets:
        fix = "Remove it, or add the opening bracket."
        raise ModelError(f"this {closer} closes nothing", source.span(closer), fix)
    opener = brackets.pop()
    if closer != _CLOSERS[opener.type]:
        raise ModelError(
            f"this {closer} does not match the {opener} at line {opener.line}, "
            f"column {opener.column}",
            source.span(closer),
            f"Close that with {_CLOSERS[opener.type]}. An interval is closed: write x in [0, 1].",
        )


def _check_comma(before: Token, after: Token, brackets: list[Token], source: Source) -> None:
    """Refuse 10,000 and 0,5. In brackets a comma separates, so only a group like 000 is suspect."""
    if before.type != "NUMBER" or (before.end_pos or 0) + 1 != after.start_pos:
        return
    if brackets and not re.match(r"0[0-9]{2}(?![0-9])", after):
        return
    groups = _DIGIT_GROUPS.match(source.text, before.start_pos or 0)
    written = groups[0] if groups and not brackets else f"{before},{after}"
    raise ModelError(
        f"the comma in {written} has two readings",
        source.span(before, after),
        f"Write {written.replace(',', '_')} for thousands, or {before}.{after} for a decimal."
        if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?", written)
        else "Write a decimal with a point, and thousands as in 10_000"
        + (f": {before}.{after}" if before.isdigit() else "."),
    )


def _check_letters(name: Token, source: Source) -> None:
    for letter in name if name != "∞" else "":
        if not unicodedata.normalize("NFKC", "_" + letter).isidentifier():
            raise stray_character(letter, source, name)


def stray_character(character: str, source: Source, place: Token) -> ModelError:
    described = unicodedata.name(character, f"U+{ord(character):04X}").lower()
    return ModelError(
        f"the character {character!r} ({described}) has no meaning here",
        source.span(place),
        _SYMBOL_FIXES.get(character)
        or 'Remove it. Text goes in "quotes", and a comment starts with #.',
    )
