"""A run of `moorline eval`: each result is shown as it comes, and kept for JSON and the report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

from moorline import Engine, Policy, evaluate
from moorline.cli.terminal import note, progress, say, say_json, say_table
from moorline.errors import InvalidInputError
from moorline.evaluate import BASELINES, CHECKS, Bench, DriftCase, RecallCase, Verdict, sections
from moorline.evaluate.cases import Case, DocumentCase
from moorline.evaluate.report import Section, html_report


def named_policies(sources: Iterable[str]) -> dict[str, Policy]:
    """Each under its own name, or if that is taken, under what the user typed."""
    named: dict[str, Policy] = {}
    for source in dict.fromkeys(sources):
        policy = Policy.of(source)
        named[source if policy.name in (*named, *BASELINES) else policy.name] = policy
    return named


class Scoring:
    def __init__(
        self, engine: Engine, policies: Mapping[str, Policy], report: Path | None, as_json: bool
    ) -> None:
        if report and not report.parent.is_dir():
            raise InvalidInputError(f"cannot write {report}: there is no such folder")
        self._engine, self._policies = engine, policies
        self._report, self._as_json = report, as_json
        self._data: dict[str, Any] = {}
        self._sections: list[Section] = []
        self._remarks: list[str] = []
        self.failed: list[str] = []
        self._data["embedder"] = name = engine.wait_for_embedder()
        self._remark(f"Embedder: {name}." if name else "No embedder: scored on words alone.")

    def cases(self, file: str, cases: Sequence[Case], budgets: Sequence[int]) -> None:
        if recall := [case for case in cases if isinstance(case, RecallCase)]:
            self._recall(file, recall, budgets)
        if documents := [case for case in cases if isinstance(case, DocumentCase)]:
            self._documents(file, documents, budgets)
        if drift := [case for case in cases if isinstance(case, DriftCase)]:
            verdicts = {name: self.verdicts(file, drift, policy) for name, policy in self._rivals()}
            scores = [
                {"method": name} | asdict(evaluate.drift_score(own))
                for name, own in verdicts.items()
            ]
            data = [*self._data.get("drift", ()), {"file": file, "scores": scores}]
            self.add("drift", data, sections.drift_section(file, verdicts))

    def verdicts(
        self, label: str, cases: Sequence[DriftCase], policy: Policy | None
    ) -> list[Verdict]:
        with _steps(label, len(cases)) as step:
            return evaluate.score_drift(self._engine, cases, policy=policy, progress=step)

    def checks(self, names: Sequence[str], bench: Bench) -> None:
        self._data["model"] = bench.model.name if bench.model else None
        self._remark(
            f"The checks score prompts, and the answers of {bench.model.name}."
            if bench.model
            else "No model is asked, so the checks score prompts, not answers."
        )
        self._remark(f"Their material is model-written. Budget: {bench.budget:,} tokens.")
        for name in names:
            for method, policy in self._rivals():
                with progress(f"Checking {name}", measured=False):
                    check = CHECKS[name](replace(bench, policy=policy))
                result = asdict(check) | {"method": method, "passed": check.passed}
                result["runs"] = [asdict(run) | run.figures() for run in check.runs]
                section = sections.check_section(check, method if policy else "")
                self.add("checks", [*self._data.get("checks", ()), result], section)
                self.failed += [] if check.passed else [section.title.lower()]

    def add(self, key: str, data: object, section: Section) -> None:
        self._data[key] = data
        self._sections.append(section)
        if self._as_json:
            return
        say(f"\n{section.title}", "bold")
        say(section.remark, "dim")
        for table in section.tables:
            say(f"\n{table.caption}" if table.caption else "")
            say_table(table.columns, table.rows, ["red" * ("FAIL" in row) for row in table.rows])

    def finish(self) -> None:
        if self._as_json:
            say_json(self._data)
        else:
            say()
        if self._report:
            page = html_report("Moorline evaluation", self._remarks, self._sections)
            self._report.write_text(page, encoding="utf-8")
            note(f"Wrote {self._report}.")

    def _rivals(self) -> list[tuple[str, Policy | None]]:
        return [*self._policies.items()] or [("moorline", None)]

    def _recall(self, file: str, cases: Sequence[RecallCase], budgets: Sequence[int]) -> None:
        with _steps(file, sum(len(case.probes) for case in cases)) as step:
            trials = evaluate.score_recall(
                self._engine, cases, budgets, policies=self._policies, progress=step
            )
        first, *others = dict(self._rivals())
        comparisons = [c for other in others for c in evaluate.compare(trials, first, other)]
        result = {
            "file": file,
            "scores": [asdict(score) for score in evaluate.summarise(trials)],
            "comparisons": [asdict(comparison) for comparison in comparisons],
            "misses": [asdict(t) for t in trials if not t.holds and t.method not in BASELINES],
        }
        section = sections.recall_section(file, trials, comparisons)
        self.add("recall", [*self._data.get("recall", ()), result], section)

    def _documents(self, file: str, cases: Sequence[DocumentCase], budgets: Sequence[int]) -> None:
        with _steps(file, sum(len(case.probes) for case in cases)) as step:
            scores = evaluate.score_documents(
                self._engine, cases, budgets, policies=self._policies, progress=step
            )
        result = {"file": file, "scores": list(map(asdict, scores))}
        section = sections.documents_section(file, scores)
        self.add("documents", [*self._data.get("documents", ()), result], section)

    def _remark(self, text: str) -> None:
        self._remarks.append(text)
        (note if self._as_json else say)(text)


@contextmanager
def _steps(label: str, total: int) -> Iterator[Callable[[], None]]:
    done = count(1)
    with progress(label) as advance:
        yield lambda: advance(next(done) / total)
