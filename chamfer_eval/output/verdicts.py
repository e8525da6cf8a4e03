"""Gates' verdicts, for a person and for a CI server."""

from collections.abc import Iterable
from xml.etree import ElementTree

from chamfer_eval.gates import Verdict
from chamfer_eval.output.run import run_sheets
from chamfer_eval.output.sheet import Bold, Sheet
from chamfer_eval.output.text import printable
from chamfer_eval.run import Item, Run


def verdict_sheet(verdicts: list[Verdict]) -> Sheet:
    rows = [["pass" if verdict.passed else Bold("FAIL"), verdict.gate, verdict.detail] for verdict in verdicts]
    return Sheet("", ["verdict", "gate", "found"], rows, words=3)


def markdown_summary(verdicts: list[Verdict], run: Run, items: Iterable[Item]) -> str:
    lost = [[item.id, item.status, item.error or ""] for item in items if item.status != "ok"][:100]
    sheets = [verdict_sheet(verdicts)] * bool(verdicts) + [Sheet("", ["item", "status", "why"], lost, words=3)] * bool(
        lost
    )
    return "\n".join(sheet.markdown() for sheet in (*sheets, *run_sheets(run, items))) + "\n"


def junit(verdicts: list[Verdict], run: Run, items: Iterable[Item]) -> str:
    """A test for each gate, and a failed one for each item that was not scored."""
    cases = [
        *verdicts,
        *(Verdict(item.id, False, f"{item.status}: {item.error}") for item in items if item.status != "ok"),
    ]
    root = ElementTree.Element("testsuites")
    counts = {"tests": str(len(cases)), "failures": str(sum(not case.passed for case in cases))}
    suite = ElementTree.SubElement(root, "testsuite", counts, name=printable(run.title))
    for case in cases:
        test = ElementTree.SubElement(suite, "testcase", classname="chamfer-eval", name=printable(case.gate))
        detail = printable(case.detail)
        ElementTree.SubElement(
            test, *(("system-out", {}) if case.passed else ("failure", {"message": detail}))
        ).text = detail
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
