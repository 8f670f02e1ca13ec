"""Running `for i in I, j in J if ...`, within the limit on passes."""

from collections.abc import Callable, Iterator

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset.scope import Scope
from scribble_dsl.frontends.kset.source import Node, Source, parts
from scribble_dsl.frontends.kset.values import Axis, Member, Members

Pass = tuple[Member, ...]


class Loops:
    def __init__(
        self,
        scope: Scope,
        source: Source,
        members: Callable[[Node], Members],
        holds: Callable[[Node], bool],
    ) -> None:
        self._scope, self._source, self._members, self._holds = scope, source, members, holds
        self._count = 0
        self._repeats = 1  # the passes of the enclosing loops, multiplied together

    def passes(self, loops: Node) -> Iterator[Pass]:
        """Each pass's members, which are bound to their indices until the next is asked for."""
        outer, repeats = self._scope.indices, self._repeats
        names: list[str] = []
        passes: list[Pass] = [()]

        def each(chosen: list[Pass]) -> Iterator[Pass]:
            self._repeats = repeats * len(chosen)
            for members in chosen:
                self._scope.indices = outer | dict(zip(names, members, strict=True))
                yield members
            self._scope.indices, self._repeats = outer, repeats

        limits.NESTING.check(len(parts(loops)) // 2)
        for binding in parts(loops)[1::2]:
            name, _, domain, *condition = parts(binding)
            if name in names:
                raise ModelError(f"the index {name} is used twice", self._source.span(name))
            longer: list[Pass] = []
            for members in each(passes):
                added = self._members(domain).order
                self._charge(len(added), (len(longer) + len(added)) * repeats, domain)
                longer.extend((*members, member) for member in added)
            names.append(str(name))
            passes = longer
            if condition:
                passes = [members for members in each(passes) if self._holds(condition[1])]
        yield from each(passes)

    def axis(self, loops: Node) -> Axis:
        """The set that labels the passes, where there is one loop and it has no filter."""
        _, binding, *others = parts(loops)
        _, _, domain, *condition = parts(binding)
        members = None if others or condition else self._members(domain)
        return members if members and members.named else None

    def _charge(self, count: int, projected: int, domain: Node) -> None:
        """Nested loops are refused on their first pass, from what they would come to in all."""
        self._count += count
        if max(self._count, projected) > limits.LOOP_PASSES.most:
            limits.LOOP_PASSES.check(max(self._count, projected), self._source.span(domain))
