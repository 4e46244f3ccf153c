"""Carries out a plan: checks, analyses, and the result folder."""

import datetime
import itertools
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from . import report, results
from .blame import blamed
from .errors import UsageError
from .keys import NUMERIC_LIBRARIES, installed_versions, path_digest
from .live import is_live
from .objects import sent_whole
from .overrides import plugins_override
from .plan import Plan, resolved_config
from .registry import registry
from .sections import Section, Table
from .tables import write_csv
from .wording import counted, some

SAVED_CONFIG = "repeat"
FIXED_FILES = (results.REPORT, "problems.csv", f"{SAVED_CONFIG}.yaml")


def new_folder(parent: Path) -> Path:
    """A new folder named by the time, so that no run replaces another unless asked to."""
    stamp = datetime.datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    for attempt in itertools.count():
        folder = parent / (f"{stamp}_{attempt}" if attempt else stamp)
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def _problem_table(plan: Plan) -> pd.DataFrame:
    return pd.DataFrame(
        {"problem": each.id, "group": each.group, "dim": each.dim or None, **each.metadata}
        for each in plan.study.problems
    )


def _summary(plan: Plan, suite: str) -> str:
    problems = plan.study.problems
    dims = sorted({problem.dim for problem in problems} - {0})
    groups = len({problem.group for problem in problems})
    grouped = f" in {counted(groups, 'group')}" * (groups > 1)
    sized = f", dimension {some(dims, 6)}" * bool(dims)
    return (
        f"Suite {suite}: {counted(len(problems), 'problem')}{grouped}{sized}. "
        f"Seed {plan.study.settings.seed}."
    )


def _notes(plan: Plan) -> list[str]:
    return list(dict.fromkeys(plan.study.notes))


def _record_inputs(plan: Plan) -> None:
    study = plan.study
    if study.supply:
        # Only the files that were read: their folder may hold much else.
        study.engine.inputs.update({str(file): path_digest(file) for file in study.supply.files})
    else:
        study.engine.record_inputs(study.suite)
    for components in plan.components.values():
        for component in components.values():
            study.engine.record_inputs(component)


def _repeating(plan: Plan, folder: Path) -> str:
    command = ["python", "-m", "framework", "--config-dir", str(folder.absolute())]
    command += ["--config-name", SAVED_CONFIG]
    files = plan.study.settings.plugins
    return shlex.join([*command, plugins_override(files)] if files else command)


def _write(plan: Plan, sections: Mapping[str, Section], folder: Path) -> None:
    engine = plan.study.engine
    config = resolved_config(plan)
    config_text = OmegaConf.to_yaml(config)
    packages = {offer.package for kind in registry().offers.values() for offer in kind.values()}
    manifest: dict[str, Any] = {}
    with results.replacing(folder, manifest) as staging:
        with engine.stage("report"):
            items = report.write_sections(sections, staging, engine)
            tables = {"problems": write_csv(_problem_table(plan), staging / "problems.csv")}
            page = report.render_page(
                name=plan.name,
                summary=_summary(plan, config["defaults"][1]["suite"]),
                notes=_notes(plan),
                sections=sections,
                items=items,
                config=config_text,
                command=_repeating(plan, folder),
            )
            (staging / results.REPORT).write_text(page, encoding="utf-8")
            (staging / f"{SAVED_CONFIG}.yaml").write_text(config_text, encoding="utf-8")
        shown = itertools.chain(*items.values())
        manifest.update(
            config=config,
            versions=installed_versions(*sorted(packages), *NUMERIC_LIBRARIES, "pandas"),
            inputs=engine.inputs,
            seconds={stage: round(seconds, 3) for stage, seconds in engine.seconds.items()},
            evaluations=engine.evaluations,
            notes=_notes(plan),
            findings=[finding for section in sections.values() for finding in section.findings],
            headlines=[
                written["stem"]
                for name, section in sections.items()
                for item, written in zip(section.items, items[name], strict=True)
                if isinstance(item, Table) and item.headline
            ],
            tables=tables | {item["stem"]: item["types"] for item in shown if "types" in item},
        )


def _analyse(plan: Plan, name: str, components: list[Any]) -> Section:
    study, analysis = plan.study, plan.analyses[name]
    with study.engine.stage(f"analysis {name}"), blamed([analysis, *components]):
        section = analysis.analyse(study.described if "partitions" in analysis.needs else study)
    if not isinstance(section, Section):
        raise UsageError(f"the analysis {name} returned a {type(section).__name__}, not a Section")
    return section


def execute(plan: Plan) -> tuple[Path, str]:
    """Run the plan, and return its result folder and its notes and headline tables as text."""
    import matplotlib

    study = plan.study
    out = study.settings.out.expanduser() if study.settings.out else None
    components = [study.suite, *(c for kind in plan.components.values() for c in kind.values())]
    live = [each for each in components if is_live(type(each))]
    with sent_whole(live) as sendable, matplotlib.rc_context(report.figures.STYLE):
        if not sendable:
            study.engine.workers, study.engine.scheduler = 1, None
        with study.engine.stage("checks"), blamed(components, or_first=False):
            if out:
                results.check_free(out, FIXED_FILES)
            plan.check()
            _record_inputs(plan)
            if out:
                out.mkdir(parents=True, exist_ok=True)
        for failure in registry().failures:
            print(f"warning: {failure}", file=sys.stderr)
        sections = {name: _analyse(plan, name, components) for name in plan.analyses}
        folder = out or new_folder(Path("results", plan.name))
        _write(plan, sections, folder)
    return folder, "".join(f"\n{note}" for note in _notes(plan)) + report.headline_text(sections)
