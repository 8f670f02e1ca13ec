"""Naming a mistake in the text, and what to write instead."""

import difflib
import re
from collections.abc import Sequence

from lark import Token

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.functions import find
from scribble_dsl.frontends.kset import tokens
from scribble_dsl.frontends.kset.source import Node, Source

RESERVED = {"SET", "PARAM", "VAR", "AUX", "LET", "FOR", "IN", "IF", "ELSE", "ROUND"}
INTEGER_WORDS = ("int", "integer", "bin", "binary", "bool", "boolean")
INTEGERS = "integer variables are not supported: the set must be convex"
RELAX = "Let the variable take every value in a range, as in x in [0, 1]."

_DECLARING = ("set", "param", "var", "aux", "let")
_FORMULAS = ("minimize", "maximize", "barrier", "theta")
_SETTINGS = ("rounds", "method", "seed", "exploration", "forget")
_STATEMENT_WORDS = (*_DECLARING, *_FORMULAS, *_SETTINGS, "graph", "path")
_PATH = 'Write path x in G from a to b. Quote a name with spaces or signs: "New York".'
_GRAPH = 'Write graph G = "net.tntp", with the quotes, or graph G = {s->a, a->t}.'
_INTEGER = rf"({'|'.join(INTEGER_WORDS)})\b"

# Patterns for the line before the offending token and from it on; then the cause and the fix.
_KNOWN = [
    (
        r"/$|^\s*$",
        r"/",
        "// is neither a comment nor a division here",
        "Start a comment with #. Divide with /, or with floor(a / b) to round down.",
    ),
    (r"/$", r"\*", "/* does not start a comment", "Start each line of a comment with #."),
    (r"<$", r">", "<> does not give a convex set", "Keep one side of it, with <= or >=."),
    (r"[<>=]\s+$", r"=", "a space splits this comparison", "Write <=, >= or ==."),
    (r"\bin\s*\([^()]*$", r",", "an interval is closed", "Write x in [0, 1]."),
    (r"\)\s*$", r"\(", "an operator is missing between brackets", "Write (...) * (...)."),
    (r"", r"\|\|", "double bars have two readings", "Write norm(x), or the word or."),
    (r"", r"\|", "bars have two readings", "Write abs(x) for an absolute value, or norm(x)."),
    (
        r"",
        r"&",
        "& is not an operator",
        "Write the word and in a condition, or ; between constraints.",
    ),
    (
        r"",
        r"%",
        "% only follows a number, as in 5%",
        "Write mod(a, b) for a remainder. Start a comment with #.",
    ),
    (r"", r'["“”]', "this quote is never closed", 'Close the text with " on the same line.'),
    (r"", r"\.T\b", ".T is not an operator", "Write x' for the transpose."),
    (r"", r"\.[*/^]", "there are no dotted operators", "* / and ^ already act entry by entry."),
    (r"\b(cp|np|cvxpy|numpy|math)$", r"\.", "functions take no prefix", "Write sum(x) or norm(x)."),
    (
        r"\[[^\]]*$",
        r":",
        "a slice with a colon has two readings",
        "Write a range such as x[1..5]: indices start at 1, and both ends are included.",
    ),
    (r"\[[^\]]*:\s*$", r"", "a colon stands alone, for all indices", "Write a range: x[1..5]."),
    (r"\b(in|=)[^:]*$|=\s*\w+\s*$", r":(?!=)", "a colon does not make a range", "Write 1..n."),
    (r"[<>=≤≥]", r"and\b", "and does not join constraints", "Separate them with ;."),
    (r"[<>=≤≥]", r"or\b", "a union of sets need not be convex", "Keep one of the alternatives."),
    (r"", r"\\\s*$", "a backslash does not continue a line", "Break the line after an operator."),
    (r"^\s*$", r"for\b", "a loop comes after its constraint", "Write x[i] <= 1 for i in I."),
    (
        rf"^\s*({'|'.join(_DECLARING)})\s+$",
        r"[-−0-9]",
        "a declaration starts with a name",
        "Put the name first, as in var x in [0, 1].",
    ),
    (
        r"\{[^}]*\w\s+$",
        r"[^\W0-9]",
        "two words stand side by side in a set",
        'Separate members with commas, and quote a member of several words: "paid mail".',
    ),
    (r"^\s*path\s+\w", r"", "this does not fit a path statement", _PATH),
    (r"^\s*graph\s+\w", r"", "this does not fit a graph statement", _GRAPH),
    (r"", r":=", ":= is not an operator", "Write =."),
    (r":$", r"=", ":= is not an operator", "Write param n = 3 for data, or == for a constraint."),
    (r"^\s*(var|aux)\b", _INTEGER, INTEGERS, RELAX),
    (rf"^\s*{_INTEGER}\s*$", r"", INTEGERS, RELAX),
    (
        r"^\s*(var|aux)\b[^<>=]*[\w\]]\s*$",
        r"\w",
        "this cannot follow a variable's name",
        "Separate names with commas. After them may come symmetric, or bounds such as >= 0.",
    ),
    (
        r"[<>=≤≥]",
        r",",
        "a comma after a comparison has two readings",
        "Separate constraints with ; or list the names first, as in x, y in [0, 1].",
    ),
    (r"\[[^\]]*$", r";", "; does not separate rows", "Write a matrix as [[1, 2], [3, 4]]."),
    (
        r"[0-9]\s+$",
        r"[0-9]",
        "two numbers stand side by side",
        "Separate them with a comma or an operator. Write thousands as in 10_000.",
    ),
]
_OPERANDS = {"NAME", "NUMBER", "LPAR", "STRING"}
_OPERAND_ENDS = {"NAME", "NUMBER", "RPAR", "RSQB", "POSITION", "PRIME", "SUPERSCRIPT", "ROUND"}


def common(source: Source, token: Node) -> ModelError | None:
    """The error for a common mistake at this token, if it is one."""
    span = source.span(token)
    before = span.text[: span.column - 1].rpartition(";")[2][-200:]
    rest = span.text[span.column - 1 :]
    for behind, ahead, cause, fix in _KNOWN:
        if re.match(ahead, rest, re.IGNORECASE) and re.search(behind, before, re.IGNORECASE):
            return ModelError(cause, span, fix)
    return None


def explain(source: Source, token: Token, statement: Sequence[Token] = ()) -> ModelError:
    """The error for a token that cannot stand where it does."""
    if error := common(source, token):
        return error
    span = source.span(token)
    if not statement:
        return tokens.stray_character(str(token), source, token)
    place = next(place for place, other in enumerate(statement) if other is token)
    previous = statement[place - 1] if place else None
    if previous and previous.line != token.line and (opener := _open_bracket(statement[:place])):
        cause = f"unexpected {token} inside the {opener} opened on line {opener.line}"
        return ModelError(cause, span, "Close that bracket, or add a comma or an operator.")
    for word in (token, previous):
        if word and word.type in RESERVED and (word is token or token.type not in _OPERANDS):
            return ModelError(
                f"unexpected {token}: {word.lower()} is a reserved word",
                span,
                f'If {word} is meant as a name, choose another. As a member, write "{word}".',
            )
    if place == 1 and token.type in _OPERANDS and (error := _misspelt_start(source, statement[0])):
        return error
    if previous and previous.type in _OPERAND_ENDS and token.type in _OPERANDS:
        return ModelError(
            f"an operator is missing between {previous} and {token}",
            span,
            f"Write {previous}(...) to call the function."
            if find(previous)
            else f"Write {previous} * {token} for a product, or @ for a matrix product.",
        )
    after = f"after {previous}" if previous else "at the start of a statement"
    return ModelError(f"unexpected {token} {after}", span, "Remove it, or add what is missing.")


def _misspelt_start(source: Source, first: Token) -> ModelError | None:
    """The error for a first word that resembles a statement's, such as `max` or `parma`."""
    word = first.lower()
    near = [known for known in _STATEMENT_WORDS if known.startswith(word) or word.startswith(known)]
    near += difflib.get_close_matches(word, _STATEMENT_WORDS, n=1, cutoff=0.7)
    if first.type != "NAME" or len(word) < 3 or not near:
        return None
    fix = f"Did you mean {near[0]}?"
    if word in _STATEMENT_WORDS:
        fix = f"The file has made {first} a name: rename that to use the keyword."
    return ModelError(f"{first} does not start a statement here", source.span(first), fix)


def unfinished(source: Source, statement: Sequence[Token]) -> ModelError:
    last = statement[-1]
    fix = _PATH if statement[0].type == "PATH" else "Add what should follow."
    if any(token.type == "IF" for token in statement):
        fix += " A choice is `a if c else b`; a filter follows a loop, as in `for i in I if c`."
    return ModelError(f"the statement ends too soon, after {last}", source.span(last), fix)


def _open_bracket(statement: Sequence[Token]) -> Token | None:
    opened = []
    for token in statement:
        if token in ("(", "[", "{"):
            opened.append(token)
        elif token in (")", "]", "}"):
            opened.pop()
    return opened[-1] if opened else None
