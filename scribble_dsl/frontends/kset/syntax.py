"""Text to syntax trees, one statement at a time, by the grammar in `grammar/kset.lark`."""

import functools
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from scribble_dsl.frontends.kset import mistakes, tokens
from scribble_dsl.frontends.kset.source import Node, Source, kind, parts

_TAKES_COLON = {"MINIMIZE", "MINIMISE", "MAXIMIZE", "MAXIMISE"}


class _KeepSeparators(PostLex):
    """Lark drops the terminals that no rule uses, unless a post-lexer asks for them."""

    always_accept = ("NEWLINE", "SEMICOLON")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@functools.cache
def _parser() -> Lark:
    # A wheel has the grammar inside the package; a checkout has it beside the package.
    package = Path(__file__).parents[2]
    folder = package / "grammar" if (package / "grammar").is_dir() else package.parent / "grammar"
    # Lark's own default is the shared temporary folder, where anyone could leave a pickle for it.
    cache = Path(__file__).with_name("__pycache__") / "kset.lark.cache"
    with suppress(OSError):
        cache.parent.mkdir(exist_ok=True)
    return Lark(
        (folder / "kset.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start="statement",
        postlex=_KeepSeparators(),
        keep_all_tokens=True,
        cache=str(cache),
    )


@functools.cache
def _soft_keywords() -> frozenset[str]:
    words = {terminal.name for terminal in _parser().terminals if terminal.pattern.value.isalpha()}
    return frozenset(words - mistakes.RESERVED)


def statements(source: Source, declared: Container[str]) -> Iterator[Node]:
    """The statements in order. `declared` is read afresh for each, so it may grow meanwhile."""
    for statement in tokens.statements(_lex(source), source):
        body = parts(_parse(statement, source, declared))[-1]
        if kind(body) != "SUBJECT_TO":
            yield body


def _lex(source: Source) -> Iterator[Token]:
    parser = _parser().parse_interactive(source.text)
    try:
        yield from parser.lexer_thread.lex(parser.parser_state)
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        stray = Token("STRAY", error.char, start, error.line, error.column, end_pos=start + 1)
        raise mistakes.explain(source, stray) from None


def _parse(statement: list[Token], source: Source, declared: Container[str]) -> Node:
    parser = _parser().parse_interactive()
    soft_keywords, feed = _soft_keywords(), parser.parser_state.feed_token
    labelled = len(statement) > 2 and statement[1].type == "COLON"
    if labelled and statement[0].type in soft_keywords - _TAKES_COLON:
        statement[0].type = "NAME"
    try:
        for token in statement:
            if token.type in soft_keywords:
                choices = parser.choices()
                if token.type not in choices or (token in declared and "NAME" in choices):
                    token.type = "NAME"
            feed(token)
        return parser.feed_eof(statement[-1])
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise mistakes.unfinished(source, statement) from None
        raise mistakes.explain(source, error.token, statement) from None
