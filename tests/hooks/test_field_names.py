"""The plugin has no generated code: it spells the contract's names as strings, which javac cannot check."""

import re

import pytest
import regex
from google.protobuf.descriptor import FieldDescriptor as Field

from sidecar.deploy.plugin import SOURCES
from sidecar.serve.v1 import didyoumean_pb2 as pb

JAVA = "\n".join(path.read_text() for path in sorted(SOURCES.glob("src/*/*.java")))
SERVICE = pb.DESCRIPTOR.services_by_name["DidYouMeanService"]
READERS = {
    "text": (Field.CPPTYPE_STRING, False),
    "number": (Field.CPPTYPE_UINT32, False),
    "fraction": (Field.CPPTYPE_DOUBLE, False),
    "bytes": (Field.CPPTYPE_STRING, False),
    "child": (Field.CPPTYPE_MESSAGE, False),
    "children": (Field.CPPTYPE_MESSAGE, True),
    "texts": (Field.CPPTYPE_STRING, True),
}
"""The methods of Message.java, each with the type that it casts to, and whether that is a list."""
VARIABLES = {
    "answer": pb.RescueResponse,
    "attempt": pb.Attempt,
    "candidate": pb.Candidate,
    "candidates": pb.Candidate,
    "check": pb.Check,
    "checks": pb.Check,
    "each": pb.Candidate,
    "replacement": pb.Replacement,
    "response": pb.ReportResponse,
    "suggestion": pb.Suggestion,
}
"""What the Java keeps under each name. Add to it when the Java reads from a new one."""
CALL = rf'\.({"|".join(READERS)})\("(\w+)"\)'
READS = re.findall(rf"(\w+)(?:\.get\(\w+\))?\s*{CALL}", JAVA)
MAPS = [
    regex.findall(r'(?:^|,)\s*"(\w+)"\s*,', regex.sub(r"(\((?:[^()]|(?1))*\))", "", found[1][1:-1]))
    for found in regex.finditer(r'Map\.of(?=\(\s*")(\((?:[^()]|(?1))*\))', JAVA, overlapped=True)
]
"""The keys of each `Map.of("…", …)`, which is how the Java writes a message."""


def test_no_reader_and_no_call_of_one_is_missed():
    message = (SOURCES / "src/didyoumean/Message.java").read_text()
    assert set(re.findall(r"^    \S+ (\w+)\(String name\)", message, re.MULTILINE)) == READERS.keys()
    assert len(READS) == len(re.findall(CALL, JAVA)) > 0


@pytest.mark.parametrize(("variable", "reader", "name"), sorted(set(READS)))
def test_a_field_has_the_type_that_it_is_read_as(variable, reader, name):
    field = VARIABLES[variable].DESCRIPTOR.fields_by_name[name]
    assert (field.cpp_type, field.is_repeated) == READERS[reader]
    assert (field.type == Field.TYPE_BYTES) == (reader == "bytes")


def within(message):
    yield message
    for field in message.fields:
        yield from within(field.message_type) if field.message_type else ()


def test_what_is_written_fits_a_message_of_a_call_that_exists():
    methods = [SERVICE.methods_by_name[name] for name in re.findall(r'Message\.method\("(\w+)"\)', JAVA)]
    messages = [set(each.fields_by_name) for method in methods for each in within(method.input_type)]
    assert MAPS
    for keys in MAPS:
        assert keys and any(set(keys) <= fields for fields in messages), keys
