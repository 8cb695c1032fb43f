"""Debug info that declares each local, which `debugify` does not, so that fragments arise."""

from .contents import Object

HEADER = """\
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, \
emissionKind: FullDebug)
!1 = !DIFile(filename: "aggregates.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})"""


class DebugInfo:
    def __init__(self) -> None:
        self.nodes: list[str] = []

    def node(self, text: str) -> str:
        name = f"!{len(self.nodes) + 4}"
        self.nodes.append(f"{name} = {text}")
        return name

    def subprogram(self, name: str) -> str:
        fields = "file: !1, type: !3, unit: !0, spFlags: DISPFlagDefinition | DISPFlagOptimized"
        return self.node(f'distinct !DISubprogram(name: "{name[1:]}", {fields})')

    def declare(self, local: Object, scope: str) -> str:
        bits = 8 * local.type.stride
        type = f"!DICompositeType(tag: DW_TAG_structure_type, size: {bits}, elements: !{{}})"
        variable = f'!DILocalVariable(name: "{local.name[1:]}", scope: {scope}, type: {type})'
        operands = f"{self.node(variable)}, !DIExpression(), {location(1, scope)}"
        return f"    #dbg_declare(ptr {local.name}, {operands})"

    def text(self) -> str:
        return "\n".join([HEADER, *self.nodes, ""])


def location(line: int, scope: str) -> str:
    return f"!DILocation(line: {line}, scope: {scope})"


def located(lines: list[str], scope: str) -> list[str]:
    return [
        line if line.endswith(":") else f"{line}, !dbg {location(number, scope)}"
        for number, line in enumerate(lines, 1)
    ]
