"""_core.pyi has what the module has. mypy's stubtest cannot see into nanobind's functions."""

import ast
from pathlib import Path

from nanobind.stubgen import StubGen

from lexatlas import _core


def interface(nodes, prefix=""):
    """Each public name, and for a function how many arguments it takes."""
    classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
    found = set()
    for node in nodes:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            bases = [classes[base.id] for base in node.bases if getattr(base, "id", "") in classes]
            members = [member for part in (node, *bases) for member in part.body]
            found |= {node.name} | interface(members, f"{node.name}.")
        elif isinstance(node, ast.AnnAssign) and not node.target.id.startswith("_"):
            found.add(prefix + node.target.id)
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            marks = {ast.unparse(mark).split(".")[-1] for mark in node.decorator_list}
            arguments = {one.arg for one in node.args.posonlyargs + node.args.args} - {
                "self",
                "cls",
            }
            call = "" if marks & {"property", "setter"} else f"({len(arguments)})"
            found.add(prefix + node.name + call)
    return found


def test_the_stub_is_the_modules():
    generator = StubGen(_core)
    generator.put(_core)
    built = interface(ast.parse(generator.get()).body)
    assert "Model.train(3)" in built
    folder = Path(_core.__file__).parent
    assert interface(ast.parse((folder / "_core.pyi").read_text()).body) == built
    assert (folder / "py.typed").exists()
