"""Carries out a plan: checks, analyses, and the result folder."""

import datetime
import itertools
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from . import report, results
from .keys import NUMERIC_LIBRARIES, installed_versions, path_digest
from .plan import Plan, resolved_config
from .registry import registry
from .sections import Section
from .tables import write_csv
from .wording import counted, some

SAVED_CONFIG = "repeat"
FIXED_FILES = (results.REPORT, "problems.csv", f"{SAVED_CONFIG}.yaml")


def new_folder(name: str) -> Path:
    """A new folder under `results/`, so that no run replaces another unless asked to."""
    stamp = datetime.datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    for attempt in itertools.count():
        folder = Path("results", name, f"{stamp}_{attempt}" if attempt else stamp)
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


def _write(plan: Plan, sections: Mapping[str, Section], folder: Path) -> None:
    engine = plan.study.engine
    config = resolved_config(plan)
    config_text = OmegaConf.to_yaml(config)
    packages = {offer.package for kind in registry().offers.values() for offer in kind.values()}
    manifest: dict[str, Any] = {}
    with results.replacing(folder, manifest) as staging:
        with engine.stage("report"):
            items = report.write_sections(sections, staging)
            tables = {"problems": write_csv(_problem_table(plan), staging / "problems.csv")}
            page = report.render_page(
                name=plan.name,
                summary=_summary(plan, config["defaults"][1]["suite"]),
                notes=_notes(plan),
                sections=sections,
                items=items,
                config=config_text,
                command=f"python -m framework --config-dir {shlex.quote(str(folder.absolute()))} "
                f"--config-name {SAVED_CONFIG}",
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
            tables=tables | {item["stem"]: item["types"] for item in shown if "types" in item},
        )


def execute(plan: Plan) -> tuple[Path, str]:
    """Run the plan, and return its result folder and its notes and headline tables as text."""
    import matplotlib

    study = plan.study
    out = study.settings.out.expanduser() if study.settings.out else None
    with study.engine.stage("checks"):
        if out:
            results.check_free(out, FIXED_FILES)
        plan.check()
        _record_inputs(plan)
        if out:
            out.mkdir(parents=True, exist_ok=True)
    sections = {}
    with matplotlib.rc_context(report.FIGURE_STYLE):
        for name, analysis in plan.analyses.items():
            with study.engine.stage(f"analysis {name}"):
                clusters = "partitions" in analysis.needs
                sections[name] = analysis.analyse(study.described if clusters else study)
        folder = out or new_folder(plan.name)
        _write(plan, sections, folder)
    return folder, "".join(f"\n{note}" for note in _notes(plan)) + report.headline_text(sections)
