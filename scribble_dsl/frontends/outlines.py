"""A first pass over MPS and LP text: where names stand, and the damage that HiGHS lets through."""

import re
from dataclasses import dataclass, field

from scribble_dsl.errors import ModelError, Span

# How many fields a line of each MPS section may have.
_FIELD_COUNTS = {
    "ROWS": (2,),
    "COLUMNS": (3, 5),
    "RHS": (2, 3, 4, 5),
    "RANGES": (2, 3, 4, 5),
    "BOUNDS": (2, 3, 4),
}
_SENSES = {"MAX", "MAXIMIZE", "MAXIMISE", "MIN", "MINIMIZE", "MINIMISE"}
_BOUNDS_WITHOUT_VALUE = ("FR", "MI", "PL", "BV")
# HiGHS reads a quadratic objective, and refuses the others by name.
_OTHER_SECTIONS = {"QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX", "CSECTION", "SOS", "INDICATORS"}
_MPS_COMMENT = re.compile(r"\*|\s+\*+(\s|$)")
_LP_LABEL = re.compile(r"(?<!\S)([^\s:]+)\s*:")


@dataclass
class Outline:
    file: str
    lines: list[str]
    text: str = ""  # what HiGHS is given, line for line
    rows: dict[str, int] = field(default_factory=dict)  # name -> line
    columns: dict[str, int] = field(default_factory=dict)  # name -> line of its bounds
    maximize: bool = False  # by OBJSENSE, of which HiGHS misses some spellings

    def span(self, line: int | None, column: int = 1) -> Span | None:
        if not line or line > len(self.lines):
            return None
        return Span(self.file, line, column, 1, self.lines[line - 1])


def of_lp(lines: list[str], file: str) -> Outline:
    outline = Outline(file, lines, "\n".join(lines) + "\n")
    ended = False
    for number, line in enumerate(lines, 1):
        code = line.partition("\\")[0]
        ended |= code.lower().split()[-1:] == ["end"]
        for name in _LP_LABEL.findall(code):
            # A repeated label cannot be placed.
            outline.rows[name] = 0 if name in outline.rows else number
    if not ended:
        cause = "there is no `End`: the file is cut off, or is not in CPLEX LP format"
        raise ModelError(cause, outline.span(len(lines)))
    return outline


def of_mps(lines: list[str], file: str) -> Outline:
    outline = Outline(file, lines)
    if not any(line.strip().upper() == "ENDATA" for line in lines):
        cause = "there is no ENDATA: the file is cut off, or is not in MPS format"
        raise ModelError(cause, outline.span(len(lines)))
    reader, kept = _MpsPass(outline), []
    for number, line in enumerate(lines, 1):
        fields = [] if _MPS_COMMENT.match(line) else line.split()
        try:
            kept.append(reader.take(fields, number, line[:1].isspace()) if fields else "*")
        except ModelError as error:
            raise error.at(outline.span(number)) from None
    outline.text = "\n".join(kept) + "\n"
    return outline


class _MpsPass:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.section = ""
        self.column = ""
        self.vectors: dict[str, str] = {}  # section -> the name of its vector

    def take(self, fields: list[str], number: int, indented: bool) -> str:
        """Checks one line, and returns what HiGHS should see of it."""
        word = fields[0].upper()
        if self.section == "ENDATA":
            raise ModelError("there is more text after ENDATA")
        if self._is_heading(word, len(fields), indented):
            self.section, fields = word, fields[1:]
            if word != "OBJSENSE":
                return " ".join([word, *fields])
        if self.section == "OBJSENSE":
            if sense := " ".join(fields).upper():
                if sense not in _SENSES:
                    raise ModelError("OBJSENSE has to be MAX or MIN")
                self.outline.maximize = sense.startswith("MAX")
            return "*"
        if self.section in _FIELD_COUNTS:
            self._check_entry(fields, number)
            if self.section == "RANGES" and len(fields) % 2 == 0:  # HiGHS needs the vector's name
                fields = ["RANGE", *fields]
        elif self.section not in _OTHER_SECTIONS:
            fix = "The sections are NAME, OBJSENSE, ROWS, COLUMNS, RHS, RANGES, BOUNDS and ENDATA."
            raise ModelError(f"expected a section, not `{fields[0][:40]}`", fix=fix)
        return " " + " ".join(fields)

    def _is_heading(self, word: str, count: int, indented: bool) -> bool:
        if word in ("NAME", "OBJSENSE"):
            return self.section in ("", "NAME", "OBJSENSE")
        if word in _OTHER_SECTIONS:
            return count == 1 or (not indented and word not in self.outline.columns)
        return count == 1 and (word in _FIELD_COUNTS or word == "ENDATA")

    def _check_entry(self, fields: list[str], number: int) -> None:
        if len(fields) not in _FIELD_COUNTS[self.section]:
            cause = f"this is neither a section heading nor a whole line of {self.section}"
            raise ModelError(cause, fix="Look for a lost or extra field, or a space in a name.")
        if self.section == "ROWS":
            self._add_row(fields[0], fields[1], number)
        elif self.section == "BOUNDS":
            self._add_bound(fields, number)
        elif fields[1] != "'MARKER'":
            named = len(fields) % 2
            for row in fields[named::2]:
                if row not in self.outline.rows:
                    raise ModelError(f"the row `{row}` is not declared in ROWS")
            if self.section == "COLUMNS":
                self._add_column(fields[0], number)
            elif named:
                self._check_vector(fields[0])

    def _add_row(self, kind: str, name: str, number: int) -> None:
        if kind not in ("N", "L", "G", "E"):
            raise ModelError(f"a row's type is N, L, G or E, not `{kind}`")
        if self.outline.rows.setdefault(name, number) != number:
            raise ModelError(f"the row `{name}` is declared twice")

    def _add_column(self, name: str, number: int) -> None:
        if name != self.column and self.outline.columns.setdefault(name, number) != number:
            raise ModelError(f"the lines of the column `{name}` do not stand together")
        self.column = name

    def _add_bound(self, fields: list[str], number: int) -> None:
        """`type [vector] column [value]`"""
        named = len(fields) == 4 or (len(fields) == 3 and fields[0] in _BOUNDS_WITHOUT_VALUE)
        name = fields[2 if named else 1]
        if name not in self.outline.columns:
            raise ModelError(f"this bound has no value, or `{name}` is not declared in COLUMNS")
        self.outline.columns[name] = number
        if named:
            self._check_vector(fields[1])

    def _check_vector(self, name: str) -> None:
        """Solvers differ on several vectors: some use the first, and HiGHS merges them."""
        if (first := self.vectors.setdefault(self.section, name)) != name:
            cause = f"{self.section} holds two vectors, `{first}` and `{name}`"
            raise ModelError(cause, fix="Keep one, or give them the same name.")
