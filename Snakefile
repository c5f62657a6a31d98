# From death counts or well results to a report: ingest, baseline, fit, flag, plot, report, then publish.
# docs/workflow.md shows how to run it, extend it, and import it as a module.

import os

from snakemake.utils import min_version

from exceedance.core.places import PROJECT
from exceedance.runs.launch import engine, internals, outcome
from exceedance.runs.launch.plan import SHEETS

min_version("9.27")

# Only where no config is given, since Snakemake would merge the examples into a user's own.
if not config.get("analyses") and not engine.is_planned():

    configfile: "config.yaml" if os.path.exists("config.yaml") else PROJECT / "config.yaml"


# The checked config, and the content keys of its inputs, settings and code. Nothing is written until a job starts.
PLAN = engine.plan_of(workflow, config)
WORK = engine.work_folder(PLAN)
IS_MODULE = internals.is_module(workflow)
engine.lock_for_module(workflow, PLAN)


include: "workflow/rules/common.smk"
include: "workflow/rules/stage.smk"
include: "workflow/rules/ingest.smk"
include: "workflow/rules/baseline.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/flag.smk"
include: "workflow/rules/plot.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"


onstart:
    engine.start(PLAN, WORK)


onsuccess:
    engine.finish(PLAN)


rule all:
    input:
        rules.fresh.output if IS_MODULE else rules.publish.output,
