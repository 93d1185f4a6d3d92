"""The XML in which the Two!Ears toolbox describes a blackboard system (report figure 3.3)."""

from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from twoears_expert.blackboard import FIRED, Mode
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.formats.text import check_size

MAX_BYTES = 1_000_000
DATA_CONNECTION = "dataConnect"
_PARAMETER_TYPES = {"char": str, "ref": str, "double": float, "int": int}


class SourceEntry(NamedTuple):
    name: str
    type: str
    parameters: tuple[str | float, ...]  # without references to the robot


class Connection(NamedTuple):
    sources: tuple[str, ...]
    sinks: tuple[str, ...]
    mode: str = Mode.ADD
    event: str = FIRED


def read_system(path: Path) -> tuple[list[SourceEntry], list[Connection]]:
    check_size(path, "system file", MAX_BYTES)
    try:
        root = ElementTree.parse(path).getroot()
        if root.tag != "blackboardsystem":
            raise TwoEarsError(f"Its root is <{root.tag}>, but a system's is <blackboardsystem>.")
        _check_children(root, "dataConnection", "KS", "Connection")
        if len(root.findall("dataConnection")) != 1:
            raise TwoEarsError('It needs one <dataConnection Type="AuditoryFrontEndKS"/>.')
        entries = [_entry(element) for element in root if element.tag != "Connection"]
        return entries, [_connection(element) for element in root.findall("Connection")]
    except (ParseError, DefusedXmlException, LookupError) as error:
        raise TwoEarsError(f"{path} is not plain, well-formed XML: {error}.") from error
    except TwoEarsError as error:
        raise TwoEarsError(f"{path}: {error}") from error


def _entry(element: Element) -> SourceEntry:
    _check_children(element, "Param")
    name = _attribute(element, "Name") if element.tag == "KS" else DATA_CONNECTION
    parameters = []
    for parameter in element:
        kind, text = _attribute(parameter, "Type"), (parameter.text or "").strip()
        if kind not in _PARAMETER_TYPES:
            raise TwoEarsError(f"{name} has a Param of Type {kind}. {suggestion(kind, _PARAMETER_TYPES)}")
        try:
            parameters += [] if kind == "ref" else [_PARAMETER_TYPES[kind](text)]
        except ValueError:
            raise TwoEarsError(f"{name} has a Param of Type {kind} that holds `{text}`.") from None
    return SourceEntry(name, _attribute(element, "Type"), tuple(parameters))


def _connection(element: Element) -> Connection:
    _check_children(element, "source", "sink")
    sources, sinks = (
        tuple((end.text or "").strip() for end in element.findall(tag)) for tag in ("source", "sink")
    )
    if not (sources and sinks):
        raise TwoEarsError("Each <Connection> needs a <source> and a <sink>.")
    return Connection(
        sources, sinks, _attribute(element, "Mode"), element.get("Event", FIRED).strip() or FIRED
    )


def _attribute(element: Element, name: str) -> str:
    if not (value := element.get(name, "").strip()):
        raise TwoEarsError(f"A <{element.tag}> has no {name}. Give it one.")
    return value


def _check_children(element: Element, *tags: str) -> None:
    for child in element:
        if child.tag not in tags:
            raise TwoEarsError(f"<{element.tag}> cannot hold <{child.tag}>. {suggestion(child.tag, tags)}")
